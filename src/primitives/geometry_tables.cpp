#include "primitives/geometry_tables.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "core/integer_math.hpp"

namespace pixlane::primitives {

std::optional<Gather> as_gather(const Node& node) {
  if (const auto* gather = node.as<Gather>()) return *gather;
  const auto* shuffle = node.as<Shuffle>();
  if (shuffle == nullptr || node.input_shapes[0] == node.shape ||
      node.input_shapes[0].channels != node.shape.channels) {
    return std::nullopt;
  }
  for (int c = 0; c < node.shape.channels; ++c) {
    if (shuffle->sources[c].input != 0 || shuffle->sources[c].channel != c) return std::nullopt;
  }
  Gather crop{std::vector<int>(node.shape.width), std::vector<int>(node.shape.height)};
  std::iota(crop.x_sources.begin(), crop.x_sources.end(), shuffle->left);
  std::iota(crop.y_sources.begin(), crop.y_sources.end(), shuffle->top);
  return crop;
}

std::vector<std::uint8_t> fill_bytes(const Gather& gather, const Shape& output) {
  std::vector<std::uint8_t> bytes(output.row_bytes());
  with_sample_type(output.type, [&](auto sample) {
    for (int index = 0; index < output.row_samples(); ++index) {
      sample = static_cast<decltype(sample)>(gather.fill[index % output.channels]);
      std::memcpy(&bytes[index * sizeof(sample)], &sample, sizeof(sample));
    }
  });
  return bytes;
}

std::vector<int> byte_sources(const Gather& gather, const Shape& output) {
  const std::vector<std::uint8_t> fill = fill_bytes(gather, output);
  const auto pixel_bytes = static_cast<int>(output.pixel_bytes());
  std::vector<int> sources;
  sources.reserve(fill.size());
  for (const int pixel : gather.x_sources) {
    for (int byte = 0; byte < pixel_bytes; ++byte)
      sources.push_back(pixel < 0 ? ~int{fill[byte]} : pixel * pixel_bytes + byte);
  }
  return sources;
}

bool is_turn(const Gather& gather) {
  const std::vector<int>& columns = gather.y_sources;
  const int step = columns.back() < columns.front() ? -1 : 1;
  const auto skips = [step](int column, int next) { return next != column + step; };
  return gather.transposes && std::ranges::min(gather.x_sources) >= 0 &&
         std::ranges::min(columns) >= 0 &&
         std::ranges::adjacent_find(columns, skips) == columns.end();
}

bool has_two_byte_taps(const Resample& resample, SampleType type) {
  return type == SampleType::u8 && resample.x.taps == 2 && resample.y.taps == 2 &&
         resample.levels.lowest == 0 && resample.levels.highest == 255;
}

bool averages_pairs(const Resample::Axis& axis) {
  return std::ranges::all_of(axis.weights, [](float weight) { return weight == 0.5F; });
}

SampleTaps sample_taps(const Resample::Axis& axis, int channels, int multiple) {
  const std::size_t samples = axis.first.size() * channels;
  const auto length = round_up<std::size_t>(samples, multiple);
  SampleTaps result{axis.taps, channels, std::vector<int>(length),
                    std::vector<float>(length * axis.taps)};
  for (std::size_t index = 0; index < samples; ++index) {
    const std::size_t x = index / channels;
    result.first[index] = axis.first[x] * channels + static_cast<int>(index % channels);
    for (int tap = 0; tap < axis.taps; ++tap)
      result.weights[tap * length + index] = axis.weights[x * axis.taps + tap];
  }
  return result;
}

}  // namespace pixlane::primitives
