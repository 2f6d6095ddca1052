#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <limits>
#include <memory>
#include <system_error>

#include <pixlane/stages.hpp>

#include "core/fail.hpp"
#include "core/npy_header.hpp"
#include "core/text.hpp"
#include "ops/kernel_text.hpp"

namespace pixlane {
namespace {

constexpr std::size_t largest_file = std::size_t{128} << 20;

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

std::string read_file(const std::string& path, const std::string& name) {
  const std::unique_ptr<std::FILE, CloseFile> file(std::fopen(path.c_str(), "rb"));
  std::string bytes;
  std::array<char, 4096> block{};
  while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
    bytes.append(block.data(), std::fread(block.data(), 1, block.size(), file.get()));
    if (bytes.size() > largest_file) {
      fail(ErrorCode::io, "{} is larger than the limit of {} MiB", name, largest_file >> 20);
    }
  }
  if (!file || std::ferror(file.get()) != 0) {
    const std::string cause = std::generic_category().message(errno);
    fail(ErrorCode::io, "cannot read {}: {}", name, cause);
  }
  return bytes;
}

template <class T>
double load_as(const char* item) {
  T value{};
  std::memcpy(&value, item, sizeof value);
  return static_cast<double>(value);
}

double load_float16(const char* item) {
  const auto bits = static_cast<int>(load_as<std::uint16_t>(item));
  const int exponent = bits >> 10 & 0x1f;
  if (exponent == 0x1f) return std::numeric_limits<double>::quiet_NaN();
  const int mantissa = (bits & 0x3ff) | (exponent != 0 ? 0x400 : 0);
  return std::ldexp((bits & 0x8000) != 0 ? -mantissa : mantissa, std::max(exponent, 1) - 25);
}

struct ItemType {
  char kind;
  std::size_t bytes;
  double (*load)(const char*);
};

constexpr std::array<ItemType, 13> item_types{{
    {'b', 1, load_as<std::uint8_t>},
    {'u', 1, load_as<std::uint8_t>},
    {'u', 2, load_as<std::uint16_t>},
    {'u', 4, load_as<std::uint32_t>},
    {'u', 8, load_as<std::uint64_t>},
    {'i', 1, load_as<std::int8_t>},
    {'i', 2, load_as<std::int16_t>},
    {'i', 4, load_as<std::int32_t>},
    {'i', 8, load_as<std::int64_t>},
    {'f', 2, load_float16},
    {'f', 4, load_as<float>},
    {'f', 8, load_as<double>},
    {'f', sizeof(long double), load_as<long double>},
}};

Kernel parse_kernel_array(std::string_view bytes, const std::string& name) {
  const auto read = [&](void* buffer, std::size_t count) {
    if (count > bytes.size()) fail(ErrorCode::io, "{} is truncated", name);
    std::memcpy(buffer, bytes.data(), count);
    bytes.remove_prefix(count);
  };
  const NpyHeader header = read_npy_header(read, name);
  const auto* const type = std::find_if(item_types.begin(), item_types.end(), [&](auto& known) {
    return known.kind == header.kind && known.bytes == header.item_bytes;
  });
  if (type == item_types.end()) {
    fail(ErrorCode::io, "{} holds {}, but weights are real numbers", name, header.type_name());
  }
  if (header.shape.empty() || header.shape.size() > 2 || header.data_bytes() == 0) {
    fail(ErrorCode::io, "{} has the shape {}, but a kernel has 1 or 2 axes and is not empty", name,
         header.shape_text());
  }
  if (header.data_bytes() > bytes.size()) {
    fail(ErrorCode::io, "{} is truncated: {} bytes cannot hold a {} array of {}", name,
         bytes.size(), header.shape_text(), header.type_name());
  }

  const auto width = static_cast<std::size_t>(header.shape.back());
  const auto height = static_cast<std::size_t>(header.shape.size() == 2 ? header.shape[0] : 1);
  Kernel kernel{static_cast<int>(width), static_cast<int>(height),
                std::vector<double>(width * height)};
  for (std::size_t index = 0; index < width * height; ++index) {
    std::array<char, sizeof(long double)> item{};
    read(item.data(), type->bytes);
    if (header.swapped) std::reverse(item.begin(), item.begin() + type->bytes);
    const std::size_t y = header.fortran_order ? index % height : index / width;
    const std::size_t x = header.fortran_order ? index / height : index % width;
    const double weight = type->load(item.data());
    if (!std::isfinite(weight)) {
      fail(ErrorCode::io, "{}: the weight at [{}, {}] is not a finite number", name, y, x);
    }
    kernel.weights[y * width + x] = weight;
  }
  return kernel;
}

}  // namespace

Kernel Kernel::load(const std::string& path) {
  const std::string name = "kernel file " + quote(path);
  const std::string bytes = read_file(path, name);
  return bytes.starts_with(npy_magic) ? parse_kernel_array(bytes, name)
                                      : parse_kernel_text(bytes, name);
}

}  // namespace pixlane
