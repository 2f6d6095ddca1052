#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/border.hpp"
#include "primitives/arithmetic.hpp"
#include "primitives/formula.hpp"
#include "primitives/reference.hpp"
#include "primitives/reference_rows.hpp"

namespace pixlane::reference {
namespace {

using primitives::Levels;

int bin_of(float sample, Levels levels) {
  return std::clamp(static_cast<int>(sample), levels.lowest, levels.highest) - levels.lowest;
}

float table_entry(const HostPlane& table, SampleType type, int row, int index) {
  return with_sample_type(
      type, [&](auto entry) { return static_cast<float>(table.row<decltype(entry)>(row)[index]); });
}

/// A table's bytes, seen as rows of `type`.
HostPlane as_plane_of(SampleType type, HostPlane table) {
  table.shape.width /= static_cast<int>(sample_bytes(type));
  table.shape.type = type;
  return table;
}

/// Scales a running count to a bin, as both of OpenCV's equalisers do.
float scaled_count(float count, float scale, Levels levels) {
  return std::min(std::nearbyint(count * scale), static_cast<float>(levels.count() - 1));
}

void clip_and_spread(std::vector<std::uint32_t>& counts, std::uint32_t limit) {
  std::uint32_t excess = 0;
  for (std::uint32_t& count : counts) {
    excess += count - std::min(count, limit);
    count = std::min(count, limit);
  }
  const auto bins = static_cast<std::uint32_t>(counts.size());
  for (std::uint32_t& count : counts) count += excess / bins;
  const std::uint32_t rest = excess % bins;
  for (std::size_t i = 0; i < rest; ++i) ++counts[i * (bins / rest)];
}

Row running_counts(const primitives::ClaheTables& tables, const std::uint32_t* tile) {
  std::vector<std::uint32_t> counts(tile, tile + tables.grid.levels.count());
  if (tables.group > 1) {
    Row running(counts.size());
    primitives::grouped_running_counts(tables, tile, running.data());
    return running;
  }
  if (tables.limit != 0) clip_and_spread(counts, tables.limit);
  std::partial_sum(counts.begin(), counts.end(), counts.begin());
  return {counts.begin(), counts.end()};
}

}  // namespace

void apply(const primitives::Histogram& histogram, const Call& call) {
  const Shape& shape = call.inputs[0].shape;
  const auto slot_of = [&](float sample) -> std::ptrdiff_t {
    if (shape.type != SampleType::f32) return bin_of(sample, primitives::levels_of(shape.type));
    if (std::isnan(sample)) return histogram.slots(shape.type) - 1;
    const std::vector<float>& edges = histogram.edges;
    return std::upper_bound(edges.begin(), edges.end(), sample) - edges.begin();
  };
  for (int y = call.rows.begin; y < call.rows.end; ++y) {
    const Row row = load_row(call.inputs[0], y);
    for (int x = 0; x < shape.width; ++x) {
      if (call.inputs.size() > 1 && call.inputs[1].row<std::uint8_t>(y)[x] == 0) continue;
      for (int c = 0; c < shape.channels; ++c) {
        ++call.output.row<std::uint64_t>(c)[slot_of(row[x * shape.channels + c])];
      }
    }
  }
}

void apply(const primitives::EqualizeTable& equalize, const Call& call) {
  const Levels levels = equalize.levels;
  const int values = primitives::levels_of(equalize.type).count();
  std::vector<std::uint64_t> running(levels.count());
  for (int value = 0; value < values; ++value) {
    running[bin_of(static_cast<float>(value), levels)] +=
        call.inputs[0].row<std::uint64_t>(0)[value];
  }
  std::partial_sum(running.begin(), running.end(), running.begin());
  const std::uint64_t darkest = *std::upper_bound(running.begin(), running.end(), 0U);
  const std::uint64_t others = running.back() - darkest;
  Row table(values);
  for (int value = 0; value < values; ++value) {
    const int bin = bin_of(static_cast<float>(value), levels);
    auto mapped = static_cast<float>(bin);  // A flat image stays as it is.
    if (others != 0) {
      const float scale = static_cast<float>(levels.count() - 1) / static_cast<float>(others);
      mapped = scaled_count(static_cast<float>(std::max(running[bin], darkest) - darkest), scale,
                            levels);
    }
    table[value] = static_cast<float>(levels.lowest) + mapped;
  }
  store_row(table, as_plane_of(equalize.type, call.output), 0);
}

void apply(const primitives::Lookup& lookup, const Call& call) {
  const Shape& shape = call.output.shape;
  const int channels = call.inputs[0].shape.channels;
  Row found(shape.row_samples());
  for (int y = call.rows.begin; y < call.rows.end; ++y) {
    const Row row = load_row(call.inputs[0], y);
    for (int x = 0; x < shape.width; ++x) {
      for (int c = 0; c < shape.channels; ++c) {
        const auto value = static_cast<int>(row[x * channels + std::min(c, channels - 1)]);
        found[x * shape.channels + c] =
            table_entry(call.inputs[1], shape.type, 0,
                        value * lookup.columns + std::min(c, lookup.columns - 1));
      }
    }
    store_row(found, call.output, y);
  }
}

void apply(const primitives::SmoothTable& smooth, const Call& call) {
  for (int y = call.rows.begin; y < call.rows.end; ++y) {
    Row row = load_row(as_plane_of(smooth.from, call.inputs[0]), y);
    for (std::size_t i = 0; call.inputs.size() > 1 && i < row.size(); ++i) {
      row[i] = std::fma(smooth.keep, call.inputs[1].row<float>(y)[i] - row[i], row[i]);
    }
    store_row(row, as_plane_of(smooth.to, call.output), y);
  }
}

void apply(const primitives::Percentiles& percentiles, const Call& call) {
  using Round = primitives::Percentiles::Round;
  auto& limits = *call.output.row<primitives::Percentiles::Limits>(0);
  for (int limit = 0; limit < 2; ++limit) {
    const HostPlane& counts = call.inputs[percentiles.round == Round::fine ? limit : 0];
    std::vector<std::uint64_t> running(counts.shape.width / sizeof(std::uint64_t) -
                                       (percentiles.round == Round::coarse ? 1 : 0));
    for (int channel = 0; channel < percentiles.channels; ++channel) {
      std::transform(running.begin(), running.end(), counts.row<std::uint64_t>(channel),
                     running.begin(), std::plus{});
    }
    std::partial_sum(running.begin(), running.end(), running.begin());
    const auto slot_of = [&](std::uint64_t rank) {
      return static_cast<std::uint32_t>(std::upper_bound(running.begin(), running.end() - 1, rank) -
                                        running.begin());
    };
    if (percentiles.round == Round::fine) {
      const auto& coarse = *call.inputs[2].row<primitives::Percentiles::Limits>(0);
      limits.ranks[limit] = coarse.ranks[limit];
      limits.values[limit] = primitives::float_of_key(
          static_cast<std::uint32_t>(coarse.values[limit]) << 16 | slot_of(coarse.ranks[limit]));
    } else {
      limits.ranks[limit] =
          primitives::percentile_rank(running.back(), percentiles.millionths[limit]);
      limits.values[limit] =
          static_cast<float>(static_cast<int>(slot_of(limits.ranks[limit])) + percentiles.lowest);
    }
  }
}

void apply(const primitives::TileCounts& counts, const Call& call) {
  const primitives::TileGrid& grid = counts.grid;
  const Shape& shape = call.inputs[0].shape;
  for (int y = call.rows.begin; y < call.rows.end; ++y) {
    const Row row = load_row(call.inputs[0], border_index(y, shape.height, Border::reflect101));
    auto* tiles = call.output.row<std::uint32_t>(y / grid.tile_height);
    for (int x = 0; x < grid.tiles_x * grid.tile_width; ++x) {
      const float sample = row[border_index(x, shape.width, Border::reflect101)];
      ++tiles[x / grid.tile_width * grid.levels.count() + bin_of(sample, grid.levels)];
    }
  }
}

void apply(const primitives::ClaheTables& tables, const Call& call) {
  const Levels levels = tables.grid.levels;
  for (int tile_y = call.rows.begin; tile_y < call.rows.end; ++tile_y) {
    const std::uint32_t* first = call.inputs[0].row<std::uint32_t>(tile_y);
    Row entries;
    for (int tile_x = 0; tile_x < tables.grid.tiles_x; ++tile_x, first += levels.count()) {
      for (const float count : running_counts(tables, first)) {
        entries.push_back(scaled_count(count, tables.scale, levels));
      }
    }
    store_row(entries, as_plane_of(tables.type, call.output), tile_y);
  }
}

void apply(const primitives::ClaheBlend& blend, const Call& call) {
  const primitives::TileGrid& grid = blend.grid;
  for (int y = call.rows.begin; y < call.rows.end; ++y) {
    const auto down = primitives::tile_position(y, blend.inverse_tile_height, grid.tiles_y);
    Row row = load_row(call.inputs[0], y);
    for (int x = 0; x < call.output.shape.width; ++x) {
      const auto across = primitives::tile_position(x, blend.inverse_tile_width, grid.tiles_x);
      const auto entry = [&](int tile_y, int tile_x) {
        return table_entry(call.inputs[1], call.output.shape.type, tile_y,
                           tile_x * grid.levels.count() + bin_of(row[x], grid.levels));
      };
      const auto along_row = [&](int tile_y) {
        return entry(tile_y, across.first) * (1 - across.weight) +
               entry(tile_y, across.second) * across.weight;
      };
      const float mixed =
          along_row(down.first) * (1 - down.weight) + along_row(down.second) * down.weight;
      row[x] = std::nearbyint(mixed) + static_cast<float>(grid.levels.lowest);
    }
    store_row(row, call.output, y, grid.levels);
  }
}

}  // namespace pixlane::reference
