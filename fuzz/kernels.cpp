// Kernel files: tables of text, and NPY arrays.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include <pixlane/stages.hpp>

#include "core/text.hpp"
#include "npy_file.hpp"
#include "parsers.hpp"

namespace pixlane::fuzz {
namespace {

std::string spell_kernel(const Kernel& kernel) {
  std::string text = fmt::format("{}x{}:", kernel.width, kernel.height);
  for (const double weight : kernel.weights) text += fmt::format(" {}", weight);
  return text;
}

/// Three columns or more, and quarters, so that no spelling of it is ambiguous.
Kernel quarters_kernel(Dice& dice) {
  Kernel kernel{dice.between(3, 7), dice.between(1, 5), {}};
  kernel.weights.resize(static_cast<std::size_t>(kernel.width) * kernel.height);
  for (double& weight : kernel.weights) weight = dice.between(-400, 400) / 4.0;
  return kernel;
}

/// One of the ways in which a table is saved.
class TableStyle {
 public:
  explicit TableStyle(Dice& dice)
      : dice_(dice),
        separator_(dice.pick({",", ", ", ";", "; ", "\t", " \t", " ", "   "})),
        line_end_(dice.pick({"\n", "\r\n", "\r"})),
        quote_(dice.one_in(5) ? "\"" : ""),
        has_decimal_comma_((separator_[0] != ',' || !quote_.empty()) && dice.one_in(2)) {}

  std::string write(const Kernel& kernel) {
    std::string text = dice_.pick({"", "", "\xEF\xBB\xBF"});
    text += dice_.pick({"", "", "Sharpen", "Edge kernel 3x3", "Gau\xC3\x9F, sigma 1.5", "# blur"});
    for (int y = 0; y < kernel.height; ++y) {
      if (dice_.one_in(4)) text += line_end_ + dice_.pick({"", separator_ + separator_});
      std::vector<std::string> cells(kernel.width);
      for (int x = 0; x < kernel.width; ++x) cells[x] = cell(kernel.weights[y * kernel.width + x]);
      text += line_end_ + join(cells, separator_) + (dice_.one_in(6) ? separator_ : "");
    }
    return text + dice_.pick({"", line_end_, line_end_ + line_end_});
  }

 private:
  std::string cell(double weight) {
    std::string number = dice_.pick({fmt::format("{}", weight), fmt::format("{:+.2f}", weight),
                                     fmt::format("{:E}", weight), fmt::format("{}/4", weight * 4)});
    if (has_decimal_comma_) std::ranges::replace(number, '.', ',');
    return quote_ + number + quote_;
  }

  Dice& dice_;
  std::string separator_;
  std::string line_end_;
  std::string quote_;
  bool has_decimal_comma_;
};

Sample kernel_sample(Dice& dice) {
  const Kernel kernel = quarters_kernel(dice);
  if (!dice.one_in(4)) return {TableStyle(dice).write(kernel), spell_kernel(kernel)};
  const std::string items(reinterpret_cast<const char*>(kernel.weights.data()),
                          kernel.weights.size() * sizeof(double));
  return {npy_file(dice, "f8", {kernel.height, kernel.width}, items), spell_kernel(kernel)};
}

std::string read_kernel(std::string_view bytes) {
  const Kernel kernel = Kernel::load(MemoryFile(bytes).path());
  expect(kernel.width > 0 && kernel.height > 0 &&
             std::ssize(kernel.weights) == std::int64_t{kernel.width} * kernel.height,
         "a kernel has a weight for each cell");
  for (const double weight : kernel.weights) expect(std::isfinite(weight), "weights are finite");
  return spell_kernel(kernel);
}

}  // namespace

const Parser kernel_parser{"kernel", kernel_sample, read_kernel};

}  // namespace pixlane::fuzz
