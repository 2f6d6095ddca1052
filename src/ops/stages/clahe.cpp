#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "core/fail.hpp"
#include "ops/definition.hpp"
#include "ops/point.hpp"

namespace pixlane::ops {
namespace {

/// Tiles times levels. Their counts then take at most 1 GiB.
constexpr std::int64_t max_table_entries = std::int64_t{1} << 28;
constexpr int max_tiles = 4096;

void check(const Clahe& stage) {
  require(stage.clip >= 0, "clip must not be negative, but is {}", stage.clip);
  for (const int tiles : {stage.tiles.x, stage.tiles.y}) {
    require(tiles >= 1 && tiles <= max_tiles, "tiles must be 1 to {}, not {}", max_tiles, tiles);
  }
  check_bits(stage.bits);
  check_share("smooth", stage.smooth);
}

primitives::TileGrid grid_for(Pair<int> tiles, const Part& part) {
  require(std::int64_t{tiles.x} * tiles.y * part.levels.count() <= max_table_entries,
          "{}x{} tiles of {} levels pass the limit of {} table entries; use fewer tiles or bits",
          tiles.x, tiles.y, part.levels.count(), max_table_entries);
  // OpenCV pads both axes when either does not divide, so one that does gains a pixel a tile.
  const int padding = part.shape.width % tiles.x == 0 && part.shape.height % tiles.y == 0 ? 0 : 1;
  return {tiles.x, tiles.y, part.shape.width / tiles.x + padding,
          part.shape.height / tiles.y + padding, part.levels};
}

ValueId clahe(const Clahe& stage, Lowering& lowering, const Part& part) {
  Graph& graph = lowering.graph();
  const primitives::TileGrid grid = grid_for(stage.tiles, part);
  const double area = static_cast<double>(grid.tile_width) * grid.tile_height;
  require(area <= std::numeric_limits<std::int32_t>::max(),
          "a tile of {}x{} pixels is too large; use more tiles", grid.tile_width, grid.tile_height);
  const int bins = part.levels.count();
  // A tile has too few pixels for a limit on each of thousands of levels to mean much. So the
  // depths that OpenCV lacks, 9 to 15 bits, are clipped as their 8-bit version would be.
  const int depth = std::bit_width(static_cast<unsigned>(part.levels.highest));
  const int group = depth > 8 && depth < 16 ? 1 << (depth - 8) : 1;
  const double limit = stage.clip > 0 ? std::clamp(stage.clip * area * group / bins, 1.0, area) : 0;
  const primitives::ClaheTables tables{grid, part.shape.type, static_cast<std::uint32_t>(limit),
                                       static_cast<float>(bins - 1) / static_cast<float>(area),
                                       group};
  const primitives::ClaheBlend blend{grid, 1 / static_cast<float>(grid.tile_width),
                                     1 / static_cast<float>(grid.tile_height)};
  const ValueId counts = graph.add_table(primitives::TileCounts{grid}, {part.value});
  const ValueId smoothed =
      smooth_over_time(lowering, graph.add_table(tables, {counts}), part.shape.type, stage.smooth);
  return graph.add_image(blend, {part.value, smoothed}, part.shape);
}

}  // namespace

Definition define(Clahe& stage) {
  return {
      .name = "clahe",
      .summary = "Contrast-limited adaptive histogram equalisation, as cv::CLAHE.",
      .types = {SampleType::u8, SampleType::u16},
      .parameters = {{"clip", &stage.clip,
                      "The most that a level may count, in multiples of the mean; 0 is no limit."},
                     {"tiles", &stage.tiles, "How many tiles across (X) and down (Y)."},
                     bits_parameter(stage.bits),
                     on_parameter(stage.on),
                     smooth_parameter(stage.smooth)},
      .check = [&stage] { check(stage); },
      .lower =
          [&stage](Lowering& lowering) {
            lowering.filter_channels(stage.on, stage.bits, [&](const Part& part) {
              return clahe(stage, lowering, part);
            });
          },
  };
}

}  // namespace pixlane::ops
