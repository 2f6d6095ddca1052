// Lays out the planes and weights of the filters that take samples of any type.
#include <algorithm>
#include <array>
#include <bit>

#include "backends/cuda/strips.hpp"
#include "backends/portable/long_passes.hpp"
#include "core/integer_math.hpp"

namespace pixlane::cuda {
namespace {

using namespace primitives;

/// A variant on strips of `width` pixels, without its kernel and weights.
Variant strip_variant(const Node& node, const Window& window, Keeps keeps, int width, int threads) {
  const int channels = node.shape.channels;
  const int pixel_bytes = static_cast<int>(node.input_shapes[0].pixel_bytes());
  const int lead = round_up(window.anchor_x * pixel_bytes, 16);
  // Neighbouring samples go to different planes, and neighbouring lanes read different rows. These
  // paddings spread both over the 32 memory banks.
  int plane_cells = width + round_up(window.width, planar::taps_at_once);
  while (channels > 1 && plane_cells % 32 != round_up(32 / channels, 4)) plane_cells += 4;
  const int row_cells = channels * plane_cells | 4;
  Variant variant{
      .name = "planar",
      .threads = threads,
      .tiling = {.width = width,
                 .lead = lead,
                 .pitch = lead +
                          round_up((width + window.width - 1 - window.anchor_x) * pixel_bytes, 16),
                 .step = planar::step,
                 .plane_pitch = 4 * plane_cells,
                 .planes_pitch = 4 * row_cells},
      .row_units = node.shape.width};
  variant.shared_bytes = std::int64_t{planar::step} * variant.tiling.planes_pitch;
  add_rings(variant, window, keeps);
  return variant;
}

/// With strips of `width` pixels, halved until they fit or each channel is down to one warp.
Variant linear_variant(const Node& node, const Window& window, Keeps keeps, int width, int run,
                       const Gpu& gpu) {
  for (;; width /= 2) {
    const int channel_threads = width / run * planar::step;
    Variant variant =
        strip_variant(node, window, keeps, width, channel_threads * node.shape.channels);
    if (variant.shared_bytes <= gpu.shared_bytes || channel_threads == 32) return variant;
  }
}

std::size_t padding_for(std::size_t taps) {
  return round_up<std::size_t>(taps, planar::taps_at_once) - taps;
}

template <class Weight>
void append_row(std::vector<Weight>& weights, std::span<const Weight> row) {
  weights.resize(weights.size() + padding_for(row.size()));
  weights.insert(weights.end(), row.begin(), row.end());
}

Variant dense_variant(const Node& node, const FloatDense& filter, const Gpu& gpu) {
  constexpr std::array widths{256, 128, 128, 64};
  Variant variant = linear_variant(node, filter.window, Keeps::planes,
                                   widths.at(node.shape.channels - 1), planar::dense_run, gpu);
  const std::size_t width = filter.window.width;
  std::vector<float> weights;
  for (std::size_t first = 0; first < filter.weights.size(); first += width)
    append_row(weights, std::span(filter.weights).subspan(first, width));
  variant.kernel = planar::dense_kernel(std::ranges::count(filter.weights, 0.0F) > 0);
  variant.weights = bytes_of(weights);
  return variant;
}

template <class Filter>
std::optional<Variant> separable_variant(const Node& node, const Filter& filter, const Gpu& gpu) {
  if (portable::has_long_window(node)) return std::nullopt;
  constexpr std::array widths{256, 128, 64, 64};
  Variant variant = linear_variant(node, filter.window, Keeps::pixels,
                                   widths.at(node.shape.channels - 1), planar::separable_run, gpu);
  auto weights = filter.y_taps;
  weights.resize(weights.size() + padding_for(weights.size()));
  append_row(weights, std::span(filter.x_taps));
  variant.kernel = planar::separable_kernel(std::is_same_v<Filter, FixedSeparable>);
  variant.weights = bytes_of(weights);
  return variant;
}

Variant bilateral_variant(const Node& node, const FloatBilateral& filter) {
  const int channels = node.shape.channels;
  Variant variant = strip_variant(node, filter.window, Keeps::planes,
                                  planar::bilateral_tile_width(channels), planar::most_threads);
  const int side = filter.window.width;
  std::vector<float> weights;
  for (auto row = filter.space.begin(); row != filter.space.end(); row += side) {
    const auto first = std::find_if(
        row, row + side, [](float exponent) { return exponent > FloatBilateral::min_exponent; });
    const int taps = std::max(side - 2 * static_cast<int>(first - row), 0);
    weights.push_back(std::bit_cast<float>(taps));
    weights.insert(weights.end(), first, first + taps);
  }
  variant.kernel = planar::bilateral_kernel(channels, filter.alpha);
  variant.tiling.approximates = filter.may_approximate;
  variant.weights = bytes_of(weights);
  return variant;
}

}  // namespace

std::optional<Variant> planar_variant(const Node& node, const Gpu& gpu) {
  if (const auto* filter = node.as<FloatDense>()) return dense_variant(node, *filter, gpu);
  if (const auto* filter = node.as<FloatSeparable>()) return separable_variant(node, *filter, gpu);
  if (const auto* filter = node.as<FixedSeparable>()) return separable_variant(node, *filter, gpu);
  if (const auto* filter = node.as<FloatBilateral>()) return bilateral_variant(node, *filter);
  return std::nullopt;
}

}  // namespace pixlane::cuda
