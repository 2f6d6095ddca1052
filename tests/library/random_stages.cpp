#include "library/random_stages.hpp"

#include <fmt/core.h>

#include <pixlane/pixlane.hpp>

namespace pixlane::test {
namespace {

using Words = std::initializer_list<const char*>;

std::string one_of(Random& random, Words words) { return random.pick(words); }

std::string any_border(Random& random) {
  return one_of(random, {"reflect101", "reflect", "replicate", "wrap", "constant"});
}

std::string any_dtype(Random& random) {
  return one_of(random, {"", "", ",dtype=u8", ",dtype=u16", ",dtype=s16", ",dtype=f32"});
}

std::string geometry_text(const Format& format, Random& random) {
  const auto width = static_cast<int>(format.width);
  const auto height = static_cast<int>(format.height);
  const auto side = [&](int size) {
    return random.pick(
        {(size + 1) / 2, 2 * size, size, random.between(1, 2 * size), random.between(1, 9)});
  };
  const auto margin = [&] { return random.between(0, random.pick({0, 4, 40})); };
  const std::string how = one_of(random, {"nearest", "bilinear", "area", "antialiased"});
  switch (random.between(0, 6)) {
    case 0:
      return fmt::format("crop:x={},y={},width={},height={}", random.between(0, width / 2),
                         random.between(0, height / 2), random.between(0, width / 2),
                         random.between(0, height / 2));
    case 1:
      return fmt::format("pad:top={},bottom={},left={},right={},border={}{}", margin(), margin(),
                         margin(), margin(), any_border(random),
                         one_of(random, {"", ",value=7", ",value=1x2x3"}));
    case 2:
      return "flip:direction=" + one_of(random, {"horizontal", "vertical", "both"});
    case 3:
      return fmt::format("rotate:angle={}", random.pick({90, 180, 270}));
    case 4:
      return fmt::format("resize:scale={},interpolation={}", random.pick({0.5, 0.5, 0.25, 2.0}),
                         how);
    default:
      return fmt::format("resize:size={}x{},interpolation={}", side(width), side(height), how);
  }
}

std::string point_text(Random& random) {
  switch (random.between(0, 5)) {
    case 0:
      return fmt::format("gamma:gamma={}", random.pick({0.45, 2.2}));
    case 1:
      return fmt::format("threshold:thresh={}%,type={}", random.between(-5, 105),
                         one_of(random, {"binary", "binary_inv", "trunc", "tozero", "tozero_inv"}));
    case 2:
      return fmt::format("stretch:low={},high={}{}", random.pick({0.0, 0.5, 30.0}),
                         random.pick({60.0, 99.5, 100.0}), any_dtype(random));
    case 3:
      return "colormap:name=" + one_of(random, {"viridis", "gray"});
    default:
      return fmt::format("convert:scale={},offset={}{}{}",
                         one_of(random, {"1", "1", "0.5", "257", "1/255", "-1.25", "1x0.5x3"}),
                         one_of(random, {"0", "0", "0.5", "-40", "1x2x3x4"}), any_dtype(random),
                         one_of(random, {"", "", ",layout=planar", ",layout=interleaved"}));
  }
}

std::string color_text(Random& random) {
  return fmt::format("color:to={}{}{}{}",
                     one_of(random, {"gray", "rgb", "rgb", "bgr", "rgba", "yuv", "yuv444", "yuv422",
                                     "yuv420", "nv12"}),
                     one_of(random, {"", "", "", ",from=yuv"}),
                     one_of(random, {"", ",matrix=bt709", ",matrix=bt2020"}),
                     one_of(random, {"", ",range=full", ",range=limited"}));
}

std::string branch_text(Random& random) {
  const std::string with = one_of(random, {"@a", "@a", "operand", "operand", "3", "0.25"});
  const std::string between = one_of(random, {"gaussian:ksize=5", "flip:direction=vertical",
                                              "clahe:tiles=2", "convert:scale=0.7"});
  const std::string last = random.between(0, 4) == 0
                               ? "blend:weight=0.3,with=" + with
                               : one_of(random, {"add", "subtract", "multiply", "divide"}) +
                                     ":with=" + with + any_dtype(random);
  return random.between(0, 4) == 0 ? "unsharp:amount=0.5,on=" + one_of(random, {"channels", "luma"})
                                   : fmt::format("tee:name=a {} {}", between, last);
}

Lut random_lut(const Format& format, Random& random) {
  Lut lut{{random.pick({1, 1, 3, format.channels}), 1 << std::min(format.depth(), 16), {}}};
  if (random.between(0, 2) == 0)
    lut.dtype = random.pick({SampleType::u8, SampleType::u16, SampleType::f32});
  for (int entry = 0; entry < lut.table.width * lut.table.height; ++entry)
    lut.table.weights.push_back(random.between(0, 255));
  return lut;
}

/// Tries random stages until the frame that the case has made so far takes one.
void add_one_that_fits(Family family, RandomCase& test, Random& random) {
  const Format format = Pipeline(test.stages).output_format(test.input.format());
  const auto operand = [&](const std::string& /*path*/) {
    Format other = format;
    other.high_bits = false;
    if (!format.is_yuv() && random.between(0, 2) == 0)
      other = {format.width, format.height, 1,
               random.pick({SampleType::u8, SampleType::u16, SampleType::s16, SampleType::f32})};
    return random_frame(other, random, random.pick({Pixels::noise, Pixels::extremes}));
  };
  for (int attempt = 0; attempt < 50; ++attempt) {
    std::string text =
        fmt::format("median:ksize={},border={}", random.pick({3, 5}), any_border(random));
    if (family == Family::geometry) text = geometry_text(format, random);
    if (family == Family::point) text = point_text(random);
    if (family == Family::color) text = color_text(random);
    if (family == Family::branches) text = branch_text(random);
    std::vector<Stage> stages = test.stages;
    for (const Stage& stage : parse_stages(text, operand)) stages.push_back(stage);
    if (family == Family::point && format.type == SampleType::u8 && random.between(0, 4) == 0) {
      text = "lut";
      stages.back() = random_lut(format, random);
    }
    try {
      Pipeline(stages).output_format(test.input.format());
    } catch (const Error&) {
      continue;
    }
    test.stages = std::move(stages);
    test.description += text + " ";
    return;
  }
}

}  // namespace

Format random_stage_format(Random& random) {
  using enum SampleType;
  Format format = random_format(random, {u8, u8, u8, u16, s16, f32});
  if (random.between(0, 5) == 0) format.width = std::int64_t{16} * random.between(1, 70);
  if (format.type == s16 || format.type == f32 || random.between(0, 3) != 0) return format;
  format = {format.width, format.height, 3, format.type,
            random.pick({Layout::yuv420, Layout::yuv422, Layout::yuv444, Layout::nv12})};
  format.bits = format.type == u16 ? 10 : 0;
  format.high_bits = format.bits != 0 && format.layout == Layout::nv12;
  format.range = random.pick({ColorRange::full, ColorRange::limited});
  format.matrix = random.pick({ColorMatrix::unspecified, ColorMatrix::bt709});
  return format;
}

void add_stages(Family family, RandomCase& test, Random& random) {
  add_one_that_fits(family, test, random);
  for (int more = random.pick({0, 0, 1, 2}); more > 0; --more) {
    add_one_that_fits(random.pick({family, family, Family::geometry, Family::point, Family::color,
                                   Family::branches}),
                      test, random);
  }
}

}  // namespace pixlane::test
