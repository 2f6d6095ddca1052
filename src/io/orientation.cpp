#include "io/orientation.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace pixlane::io {

Format Orientation::turn(Format format) const {
  if (transpose) std::swap(format.width, format.height);
  return format;
}

void Orientation::turn(const FrameView& stored, const MutableFrameView& upright) const {
  const Format& format = upright.format();
  const auto pixel = static_cast<std::ptrdiff_t>(format.channels * sample_bytes(format.type));
  const std::ptrdiff_t stride = stored.plane(0).stride;
  const std::ptrdiff_t step_x = transpose ? stride : pixel;
  const std::ptrdiff_t step_y = transpose ? pixel : stride;
  const std::byte* const origin = stored.row(0);
  // Narrow bands keep the stored rows that a transposed band reads in cache.
  const std::int64_t band = transpose ? 64 : format.width;
  for (std::int64_t left = 0; left < format.width; left += band) {
    const std::int64_t right = std::min(left + band, format.width);
    for (std::int64_t y = 0; y < format.height; ++y) {
      const std::byte* from = origin + (mirror_y ? format.height - 1 - y : y) * step_y;
      std::byte* to = upright.row(y);
      for (std::int64_t x = left; x < right; ++x) {
        std::memcpy(to + x * pixel, from + (mirror_x ? format.width - 1 - x : x) * step_x, pixel);
      }
    }
  }
}

Orientation orientation_of_tag(std::uint64_t value) {
  constexpr std::array<Orientation, 9> by_value{{{},
                                                 {},
                                                 {false, true, false},
                                                 {false, true, true},
                                                 {false, false, true},
                                                 {true, false, false},
                                                 {true, true, false},
                                                 {true, true, true},
                                                 {true, false, true}}};
  return value < by_value.size() ? by_value[value] : Orientation{};
}

Orientation exif_orientation(std::span<const std::uint8_t> exif) {
  constexpr std::uint64_t orientation_tag = 0x0112;
  constexpr std::uint64_t long_type = 4;
  constexpr std::uint64_t entry_bytes = 12;

  // Beyond the end every number is 0, which is no tag and no orientation.
  const auto number = [&](std::uint64_t offset, std::uint64_t bytes) {
    std::uint64_t value = 0;
    if (offset + bytes > exif.size()) return value;
    for (std::uint64_t index = 0; index < bytes; ++index) {
      value = value << 8 | exif[offset + (exif[0] == 'M' ? index : bytes - 1 - index)];
    }
    return value;
  };
  if (number(2, 2) != 42) return {};
  const std::uint64_t directory = number(4, 4);
  for (std::uint64_t index = 0; index < number(directory, 2); ++index) {
    const std::uint64_t entry = directory + 2 + index * entry_bytes;
    if (number(entry, 2) != orientation_tag) continue;
    return orientation_of_tag(number(entry + 8, number(entry + 2, 2) == long_type ? 4 : 2));
  }
  return {};
}

}  // namespace pixlane::io
