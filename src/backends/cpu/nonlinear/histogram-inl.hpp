// Histogram and TileCounts.
#if defined(PIXLANE_NONLINEAR_HISTOGRAM_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PIXLANE_NONLINEAR_HISTOGRAM_INL
#undef PIXLANE_NONLINEAR_HISTOGRAM_INL
#else
#define PIXLANE_NONLINEAR_HISTOGRAM_INL
#endif

#include <numeric>
#include <optional>
#include <utility>

#include "backends/cpu/nonlinear/byte_tally-inl.hpp"
#include "backends/cpu/nonlinear/slot_counts-inl.hpp"
#include "core/border.hpp"

#if PIXLANE_HAS_SIMD
HWY_BEFORE_NAMESPACE();
namespace pixlane::cpu::nonlinear::HWY_NAMESPACE {

inline const std::uint8_t* mask_row(std::span<const HostPlane> inputs, int y) {
  return inputs.size() > 1 ? inputs[1].row<std::uint8_t>(y) : nullptr;
}

/// The first of `rows` that together are few enough to count in 32 bits.
inline RowRange countable_rows(RowRange rows, int width) {
  return {rows.begin, rows.begin + std::min(INT32_MAX / width, rows.size())};
}

HWY_NOINLINE inline void add_to_totals(const std::uint32_t* counts, std::size_t size,
                                       std::uint64_t* totals) {
  for (std::size_t i = 0; i < size; ++i) totals[i] += counts[i];
}

class ByteHistogramKernel final : public SimdKernel {
 public:
  void run(std::span<const HostPlane> inputs, const HostPlane& output, RowRange rows,
           Scratch& scratch) const override {
    const int width = inputs[0].shape.width;
    PixelTally tally(inputs[0].shape.channels, scratch);
    for (RowRange batch; !rows.empty(); rows.begin = batch.end) {
      batch = countable_rows(rows, width);
      tally.start(std::int64_t{batch.size()} * width);
      for (int y = batch.begin; y < batch.end; ++y) {
        tally.add(inputs[0].row<std::uint8_t>(y), mask_row(inputs, y), width);
      }
      const auto counts = tally.finish();
      for (int c = 0; c < inputs[0].shape.channels; ++c) {
        add_to_totals(counts[c], byte_values, output.row<std::uint64_t>(c));
      }
    }
  }
};

template <class T, class Slots>
class WideHistogramKernel final : public SimdKernel {
 public:
  explicit WideHistogramKernel(const Slots& rule) : rule_(rule) {}

  void run(std::span<const HostPlane> inputs, const HostPlane& output, RowRange rows,
           Scratch& scratch) const override {
    const Shape& shape = inputs[0].shape;
    const std::ptrdiff_t slots = output.shape.width / std::ptrdiff_t{sizeof(std::uint64_t)};
    auto* totals = output.row<std::uint64_t>(0);
    // Narrower counters miss the cache less, if there are enough pixels to pay for summing them.
    if (slots > max_narrow_slots) return count(inputs, rows, totals, slots);
    const std::size_t size = slots * shape.channels;
    auto* counts = scratch.take<std::uint32_t>(size);
    if (std::int64_t{rows.size()} * shape.width < 2 * slots)
      return count(inputs, rows, totals, slots);
    for (RowRange batch; !rows.empty(); rows.begin = batch.end) {
      batch = countable_rows(rows, shape.width);
      std::fill_n(counts, size, 0);
      count(inputs, batch, counts, slots);
      add_to_totals(counts, size, totals);
    }
  }

 private:
  static constexpr int max_narrow_slots = 1 << 17;

  template <class Count>
  void count(std::span<const HostPlane> inputs, RowRange rows, Count* counts,
             std::ptrdiff_t slots) const {
    const Shape& shape = inputs[0].shape;
    const SlotTable<Count> table{counts, slots, shape.channels};
    for (int y = rows.begin; y < rows.end; ++y) {
      table.add(inputs[0].row<T>(y), mask_row(inputs, y), shape.width, rule_);
    }
  }

  Slots rule_;
};

inline std::unique_ptr<HostKernel> make_histogram(const Node& node) {
  const SampleType type = node.input_shapes[0].type;
  const LevelSlots levels{primitives::levels_of(type)};
  switch (type) {
    case SampleType::u8:
      return std::make_unique<ByteHistogramKernel>();
    case SampleType::u16:
      return std::make_unique<WideHistogramKernel<std::uint16_t, LevelSlots>>(levels);
    case SampleType::s16:
      return std::make_unique<WideHistogramKernel<std::int16_t, LevelSlots>>(levels);
    case SampleType::f32:
      break;
  }
  return std::make_unique<WideHistogramKernel<float, EdgeSlots>>(
      EdgeSlots(node.as<primitives::Histogram>()->edges));
}

template <class T>
class TileCountsKernel final : public SimdKernel {
 public:
  explicit TileCountsKernel(const Node& node) : grid_(node.as<primitives::TileCounts>()->grid) {}

  void run(std::span<const HostPlane> inputs, const HostPlane& output, RowRange rows,
           Scratch& scratch) const override {
    std::optional<PixelTally> tally;
    if (sizeof(T) == 1) tally.emplace(1, scratch);
    for (RowRange band{rows.begin, rows.begin}; band.end < rows.end; band.begin = band.end) {
      const int tile_y = band.begin / grid_.tile_height;
      band.end = std::min(rows.end, (tile_y + 1) * grid_.tile_height);
      const std::int64_t area = std::int64_t{band.size()} * grid_.tile_width;
      auto* counts = output.row<std::uint32_t>(tile_y);
      for (int x = 0; x < grid_.tiles_x; ++x, counts += grid_.levels.count()) {
        const Tile tile{inputs[0], band, x * grid_.tile_width, counts};
        if constexpr (sizeof(T) == 1) {
          if (area >= byte_values) {
            tally->start(area);
            count_with(*tally, tile);
            continue;
          }
        }
        count_directly(tile);
      }
    }
  }

 private:
  /// Some rows of one tile.
  struct Tile {
    const HostPlane& input;
    RowRange rows;
    int left;
    std::uint32_t* counts;
  };

  /// Calls `add(samples, count)` for each row, and counts the padding to its right itself.
  template <class Add>
  void for_each_row(const Tile& tile, const Add& add) const {
    const Shape& shape = tile.input.shape;
    const auto [lowest, highest] = grid_.levels;
    const int right = tile.left + grid_.tile_width;
    const int inside = std::clamp(shape.width, tile.left, right);
    // The next tile of bytes can wait in the second-level cache, if it is small.
    const bool fetches_next =
        sizeof(T) == 1 && std::int64_t{tile.rows.size()} * grid_.tile_width <= 1 << 17;
    const int next_tile_end = fetches_next ? std::min(right + grid_.tile_width, shape.width) : 0;
    const auto row_at = [&](int y) {
      return tile.input.template row<T>(border_index(y, shape.height, Border::reflect101));
    };
    for (int y = tile.rows.begin; y < tile.rows.end; ++y) {
      // A tile's rows are too short for the processor to foresee.
      prefetch_range(row_at(std::min(y + 6, tile.rows.end - 1)) + tile.left,
                     std::min(inside - tile.left, 512));
      const T* row = row_at(y);
      for (int x = inside; x < next_tile_end; x += cache_line_bytes) fetch_later(row + x);
      if (inside > tile.left) add(row + tile.left, inside - tile.left);
      for (int x = inside; x < right; ++x) {
        const int sample = row[border_index(x, shape.width, Border::reflect101)];
        ++tile.counts[std::clamp(sample, lowest, highest) - lowest];
      }
    }
  }

  void count_directly(const Tile& tile) const {
    const SlotTable<std::uint32_t> table{tile.counts, grid_.levels.count(), 1};
    std::int64_t uses = std::int64_t{tile.rows.size()} * grid_.tile_width;
    for_each_row(tile, [&](const T* samples, int count) {
      read_through(tile.counts, grid_.levels, std::span(samples, count), std::exchange(uses, 0));
      table.add(samples, nullptr, count, LevelSlots{grid_.levels});
    });
  }

  void count_with(PixelTally& tally, const Tile& tile) const {
    for_each_row(tile, [&](const T* samples, int count) { tally.add(samples, nullptr, count); });
    const std::uint32_t* counts = tally.finish()[0];
    const auto [lowest, highest] = grid_.levels;
    for (int value = lowest; value <= highest; ++value)
      tile.counts[value - lowest] += counts[value];
    tile.counts[0] += std::accumulate(counts, counts + lowest, 0U);
    tile.counts[highest - lowest] +=
        std::accumulate(counts + highest + 1, counts + byte_values, 0U);
  }

  primitives::TileGrid grid_;
};

}  // namespace pixlane::cpu::nonlinear::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
