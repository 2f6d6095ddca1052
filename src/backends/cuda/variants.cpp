#include "backends/cuda/variants.hpp"

#include <algorithm>

#include "backends/portable/recipe.hpp"
#include "core/integer_math.hpp"

namespace pixlane::cuda {
namespace {

using namespace primitives;

Variant bilateral_variant(const Node& node, const FixedBilateral& filter, const Gpu& gpu) {
  const int channels = node.shape.channels;
  const int radius = filter.radius();
  const int side = filter.window.width;
  std::vector<int> weights;
  for (int dx = 0; dx <= FixedBilateral::max_radius; ++dx) {
    std::vector<int> column(FixedBilateral::max_radius + 1);
    int reach = 0;
    for (int dy = 0; dy <= radius && dx <= radius; ++dy) {
      column[dy] = filter.space[(radius + dy) * side + radius + dx];
      if (column[dy] != 0) reach = dy;
    }
    weights.push_back(reach);
    weights.insert(weights.end(), column.begin(), column.end());
  }
  // With several channels the kernel clamps distances, so the table can end at its first zero.
  auto end = filter.range.end();
  while (channels > 1 && end[-1] == 0 && end[-2] == 0) --end;
  weights.insert(weights.end(), filter.range.begin(), end);

  const int lead = round_up(radius * channels, 8);
  Tiling tiling{.width = bilateral_table::tile_width,
                .height = bilateral_table::tile_height,
                .lead = lead,
                .pitch = bilateral_table::tile_width * channels + 2 * lead,
                .entries = static_cast<int>(end - filter.range.begin()),
                .table_shift = 7};
  const auto shared_bytes = [&] {
    return (tiling.entries << tiling.table_shift) + tiling.pitch * (tiling.height + 2 * radius);
  };
  while (shared_bytes() > gpu.shared_bytes && tiling.table_shift > 4) --tiling.table_shift;
  return {.name = "lane-tables",
          .kernel = bilateral_table::kernel(channels),
          .threads = bilateral_table::threads,
          .tiling = tiling,
          .row_units = node.shape.width,
          .shared_bytes = shared_bytes(),
          .weights = bytes_of(weights),
          .blocks_stay = true};
}

Variant histogram_variant(const Shape& input) {
  // Its tiles only decide how many blocks a small frame is worth.
  return {.name = "lane-tables",
          .kernel = histogram_lanes::kernel(input.channels),
          .threads = histogram_lanes::threads,
          .tiling = {.width = input.row_samples(), .height = divide_up(32768, input.row_samples())},
          .row_units = input.row_samples(),
          .shared_bytes = std::int64_t{input.channels} * histogram_lanes::bytes_per_channel,
          .weights = std::vector<std::byte>(2 * sizeof(std::uint32_t)),
          .blocks_stay = true};
}

std::optional<Variant> word_variant(const Node& node) {
  const int channels = node.input_shapes[0].channels;
  Variant variant{.name = "words",
                  .threads = words::threads,
                  .tiling = {.width = words::tile_width, .height = words::tile_height},
                  .row_units = node.shape.width};
  if (node.as<Luma>() != nullptr) variant.kernel = words::luma_kernel(channels);
  if (node.as<AddLuma>() != nullptr) variant.kernel = words::add_luma_kernel(channels);
  if (node.as<ClaheBlend>() != nullptr) variant.kernel = words::clahe_blend_kernel();
  if (const auto* counts = node.as<TileCounts>()) {
    const TileGrid& grid = counts->grid;
    variant.kernel = words::tile_counts_kernel();
    variant.tiling = {.width = grid.tile_width,
                      .height = std::min(divide_up(8192, grid.tile_width), grid.tile_height)};
    variant.row_units = grid.tiles_x * grid.tile_width;
    variant.needs_cleared_table = true;
  }
  if (variant.kernel == nullptr) return std::nullopt;
  return variant;
}

/// A variant on a tile of floats that is `samples` wide before its halo.
Variant float_tile_variant(const Node& node, const Window& window, KernelAddress kernel,
                           int samples) {
  const int pitch = samples + (window.width - 1) * node.shape.channels;
  return {.name = "tiled",
          .kernel = kernel,
          .threads = float_tile::threads,
          .tiling = {.width = samples, .height = float_tile::tile_height, .pitch = pitch},
          .row_units = node.shape.row_samples(),
          .shared_bytes = std::int64_t{4} * pitch * (float_tile::tile_height + window.height - 1)};
}

/// Gives `variant` the list of the taps that `counts` accepts, row by row.
template <class Counts>
Variant with_taps(Variant variant, const Node& node, const Window& window,
                  const std::vector<float>& weights, Counts counts) {
  std::vector<float_tile::Tap> taps;
  for (int index = 0; index < std::ssize(weights); ++index) {
    if (!counts(weights[index])) continue;
    taps.push_back(
        {index / window.width * variant.tiling.pitch + index % window.width * node.shape.channels,
         weights[index]});
  }
  variant.tiling.entries = static_cast<int>(taps.size());
  variant.weights = bytes_of(taps);
  return variant;
}

Variant float_separable_variant(const Node& node, const Window& window, bool fixed_point) {
  Variant variant = float_tile_variant(node, window, float_tile::separable_kernel(fixed_point),
                                       float_tile::tile_width);
  variant.shared_bytes += std::int64_t{4} * variant.tiling.pitch * float_tile::tile_height;
  variant.weights = portable::recipe_for(node).weights;
  return variant;
}

Variant float_bilateral_variant(const Node& node, const FloatBilateral& filter) {
  const int channels = node.shape.channels;
  Variant variant = float_tile_variant(
      node, filter.window,
      float_tile::bilateral_kernel(channels, filter.alpha, filter.may_approximate),
      float_tile::bilateral_tile_width * channels);
  variant.tiling.width = float_tile::bilateral_tile_width;
  variant.row_units = node.shape.width;
  return with_taps(std::move(variant), node, filter.window, filter.space,
                   [](float exponent) { return exponent > FloatBilateral::min_exponent; });
}

Variant median_variant(const Shape& shape, const Window& window) {
  const int width = median::tile_bytes(static_cast<int>(sample_bytes(shape.type)));
  const int lead = round_up(window.anchor_x * static_cast<int>(shape.pixel_bytes()), 8);
  const Tiling tiling{
      .width = width, .height = median::tile_height, .lead = lead, .pitch = width + 2 * lead};
  return {.name = "network",
          .kernel = median::kernel(static_cast<int>(shape.type), window.width),
          .threads = median::threads,
          .tiling = tiling,
          .row_units = static_cast<int>(shape.row_bytes()),
          .shared_bytes = std::int64_t{tiling.pitch} * (tiling.height + window.height - 1)};
}

std::optional<Variant> candidate(const Node& node, const Gpu& gpu) {
  if (auto variant = tensor_variant(node, gpu)) return variant;
  if (auto variant = geometry_variant(node, gpu)) return variant;
  if (auto variant = point_variant(node)) return variant;
  if (const auto* filter = node.as<FixedBilateral>()) return bilateral_variant(node, *filter, gpu);
  if (const auto* filter = node.as<FloatBilateral>()) return float_bilateral_variant(node, *filter);
  if (const auto* filter = node.as<WindowMedian>())
    return median_variant(node.shape, filter->window);
  if (auto variant = channel_variant(node)) return variant;
  if (const auto* filter = node.as<FloatSeparable>())
    return float_separable_variant(node, filter->window, false);
  if (const auto* filter = node.as<FloatDense>()) {
    return with_taps(float_tile_variant(node, filter->window, float_tile::dense_kernel(),
                                        float_tile::tile_width),
                     node, filter->window, filter->weights,
                     [](float weight) { return weight != 0; });
  }
  const Shape& input = node.input_shapes[0];
  if (input.type == SampleType::u16 && node.as<FixedSeparable>() != nullptr) {
    return float_separable_variant(node, node.as<FixedSeparable>()->window, true);
  }
  if (input.type != SampleType::u8) return std::nullopt;
  if (node.as<Histogram>() != nullptr && node.inputs.size() == 1) return histogram_variant(input);
  return word_variant(node);
}

}  // namespace

std::optional<Variant> tuned_variant(const Node& node, const Gpu& gpu) {
  std::optional<Variant> variant = candidate(node, gpu);
  if (variant && variant->shared_bytes > gpu.shared_bytes) return std::nullopt;
  return variant;
}

}  // namespace pixlane::cuda
