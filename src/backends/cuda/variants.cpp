#include "backends/cuda/variants.hpp"

#include <algorithm>

#include "core/integer_math.hpp"

namespace pixlane::cuda {
namespace {

using namespace primitives;

Variant bilateral_variant(const Node& node, const FixedBilateral& filter, const Gpu& gpu) {
  const int channels = node.shape.channels;
  const int radius = filter.radius();
  static_assert(bilateral_table::max_radius == FixedBilateral::max_radius);
  bilateral_table::Disc disc{};
  for (int dy = 0; dy <= radius; ++dy) {
    for (int dx = 0; dx <= radius; ++dx) {
      disc.space[dy][dx] = 2 * filter.space[(radius + dy) * filter.window.width + radius + dx];
      if (disc.space[dy][dx] != 0) disc.reach[dy] = dx;
    }
  }
  disc.centre_weight = (filter.range[0] * disc.space[0][0] + 32768) >> 16;
  // With several channels the kernel clamps distances, so the table can end at its first zero.
  auto end = filter.range.end();
  while (channels > 1 && end[-1] == 0 && end[-2] == 0) --end;

  const int lead = round_up(radius * channels, 16);
  Variant variant{.name = "lane-tables",
                  .kernel = bilateral_table::kernel(channels),
                  .threads = bilateral_table::threads,
                  .tiling = {.width = bilateral_table::tile_width,
                             .height = bilateral_table::tile_height,
                             .lead = lead,
                             .pitch = bilateral_table::tile_width * channels + 2 * lead,
                             .entries = static_cast<int>(end - filter.range.begin()),
                             .entry_bytes = 128},
                  .row_units = node.shape.width,
                  .weights = bytes_of(std::vector{disc})};
  const std::vector<std::byte> range = bytes_of(std::vector<int>(filter.range.begin(), end));
  variant.weights.insert(variant.weights.end(), range.begin(), range.end());
  Tiling& tiling = variant.tiling;
  variant.shared_bytes = std::int64_t{tiling.pitch} * (tiling.height + 2 * radius);
  // Lanes share copies where shared memory is short, which it never is for one channel.
  const auto table_bytes = [&] { return tiling.entries * tiling.entry_bytes; };
  while (variant.shared_bytes + table_bytes() > gpu.shared_bytes && tiling.entry_bytes > 16)
    tiling.entry_bytes /= 2;
  variant.shared_bytes += table_bytes();
  return variant;
}

Variant histogram_variant(const Shape& input) {
  // Its tiles only decide how many blocks a small frame is worth.
  return {.name = "lane-tables",
          .kernel = histogram_lanes::kernel(input.channels),
          .threads = histogram_lanes::threads,
          .tiling = {.width = input.row_samples(), .height = divide_up(32768, input.row_samples())},
          .row_units = input.row_samples(),
          .shared_bytes = std::int64_t{input.channels} * histogram_lanes::bytes_per_channel,
          .weights = std::vector<std::byte>(3 * sizeof(std::uint32_t)),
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
          .shared_bytes = std::int64_t{tiling.pitch} * (median::tile_height + window.height - 1)};
}

std::optional<Variant> candidate(const Node& node, const Gpu& gpu) {
  if (auto variant = tensor_variant(node, gpu)) return variant;
  if (auto variant = geometry_variant(node, gpu)) return variant;
  if (auto variant = point_variant(node)) return variant;
  if (const auto* filter = node.as<FixedBilateral>()) return bilateral_variant(node, *filter, gpu);
  if (const auto* filter = node.as<WindowMedian>())
    return median_variant(node.shape, filter->window);
  if (auto variant = channel_variant(node)) return variant;
  if (auto variant = planar_variant(node, gpu)) return variant;
  const Shape& input = node.input_shapes[0];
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

std::optional<Variant> aligned_variant(const Node& node, const Variant& general) {
  if (general.aligned_kernel == nullptr) return register_variant(node);
  Variant variant = general;
  variant.kernel = general.aligned_kernel;
  return variant;
}

}  // namespace pixlane::cuda
