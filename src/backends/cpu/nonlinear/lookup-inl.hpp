// Lookup and ClaheBlend: from samples to new levels, through tables.
#if defined(PIXLANE_NONLINEAR_LOOKUP_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PIXLANE_NONLINEAR_LOOKUP_INL
#undef PIXLANE_NONLINEAR_LOOKUP_INL
#else
#define PIXLANE_NONLINEAR_LOOKUP_INL
#endif

#include <vector>

#include "backends/cpu/nonlinear/target_ops-inl.hpp"

#if PIXLANE_HAS_SIMD
HWY_BEFORE_NAMESPACE();
namespace pixlane::cpu::nonlinear::HWY_NAMESPACE {

template <class T>
class LookupKernel final : public SimdKernel {
 public:
  explicit LookupKernel(const Node& /*node*/) {}

  void run(std::span<const HostPlane> inputs, const HostPlane& output, RowRange rows,
           Scratch& /*scratch*/) const override {
    const T* entries = inputs[1].row<T>(0);
    const int width = output.shape.row_samples();
    if (sizeof(T) == 1 && width >= group_bytes) {
      return shuffle_rows(inputs[0], inputs[1].row<std::uint8_t>(0), output, rows);
    }
    for (int y = rows.begin; y < rows.end; ++y) {
      const T* in = inputs[0].row<T>(y);
      T* out = output.row<T>(y);
      _Pragma("GCC unroll 4") for (int x = 0; x < width; ++x) out[x] = entries[in[x]];
    }
  }

 private:
  static void shuffle_rows(const HostPlane& input, const std::uint8_t* entries,
                           const HostPlane& output, RowRange rows) {
    const ByteTable table(entries);
    const int width = output.shape.row_samples();
    for (int y = rows.begin; y < rows.end; ++y) {
      const auto* in = input.row<std::uint8_t>(y);
      auto* out = output.row<std::uint8_t>(y);
      for (int next = 0; next < width; next += group_bytes) {
        const int x = std::min(next, width - group_bytes);
        ByteGroup index;
        ByteGroup found;
        PIXLANE_EACH for (int i = 0; i < group; ++i) {
          index[i] = hn::LoadU(du8, in + x + i * byte_lanes);
        }
        table.look_up(index, found);
        PIXLANE_EACH for (int i = 0; i < group; ++i) {
          hn::StoreU(found[i], du8, out + x + i * byte_lanes);
        }
      }
    }
  }
};

/// The pixels between the centres of the same four tiles make a cell.
template <class T>
class ClaheBlendKernel final : public SimdKernel {
 public:
  explicit ClaheBlendKernel(const Node& node)
      : blend_(*node.as<primitives::ClaheBlend>()),
        levels_(blend_.grid.levels),
        weights_(node.shape.width + byte_lanes) {
    for (int x = 0; x < node.shape.width; ++x) {
      const auto across =
          primitives::tile_position(x, blend_.inverse_tile_width, blend_.grid.tiles_x);
      weights_[x] = across.weight;
      const int left = across.first * levels_.count();
      const int right = across.second * levels_.count();
      if (cells_.empty() || cells_.back().left != left || cells_.back().right != right) {
        cells_.push_back({x, x, left, right});
      }
      ++cells_.back().end;
    }
  }

  void run(std::span<const HostPlane> inputs, const HostPlane& output, RowRange rows,
           Scratch& scratch) const override {
    // A u8 cell's four entries for a value fit 32 bits, so one load can fetch them.
    const std::size_t packed_cells = sizeof(T) == 1 ? cells_.size() : 0;
    auto* packed = scratch.take<std::int32_t>(packed_cells * 256);
    auto* fetched = scratch.take<std::int32_t>(sizeof(T) * weights_.size());
    std::fill_n(fetched, sizeof(T) * weights_.size(), 0);
    for (RowRange band{rows.begin, rows.begin}; band.end < rows.end; band.begin = band.end) {
      const auto down = row_position(band.begin);
      const auto same_tiles = [&](auto at) {
        return at.first == down.first && at.second == down.second;
      };
      while (band.end < rows.end && same_tiles(row_position(band.end))) ++band.end;
      const Band work{
          inputs[0], output, band, inputs[1].row<T>(down.first), inputs[1].row<T>(down.second),
          fetched};
      if constexpr (sizeof(T) == 1) {
        blend_packed(work, packed);
      } else {
        blend_by_cell(work);
      }
    }
  }

 private:
  struct Cell {
    int begin;
    int end;
    int left;  ///< Where a tile's entries start in a row of the tables.
    int right;
  };

  /// One row of cells.
  struct Band {
    const HostPlane& input;
    const HostPlane& output;
    RowRange rows;
    const T* upper;
    const T* lower;
    std::int32_t* fetched;  ///< The entries of each pixel of a row.
  };

  primitives::TilePosition row_position(int y) const {
    return primitives::tile_position(y, blend_.inverse_tile_height, blend_.grid.tiles_y);
  }

  static std::uint32_t entry_pair(const T* tables, const Cell& cell, int bin) {
    return tables[cell.left + bin] | std::uint32_t{tables[cell.right + bin]} << (8 * sizeof(T));
  }

  void pack(const Band& band, const Cell cell, std::int32_t* HWY_RESTRICT entries) const {
    const auto [lowest, highest] = levels_;
    for (int bin = 0; bin <= highest - lowest; ++bin) {
      entries[lowest + bin] = static_cast<std::int32_t>(entry_pair(band.upper, cell, bin) |
                                                        entry_pair(band.lower, cell, bin) << 16);
    }
    std::fill(entries, entries + lowest, entries[lowest]);
    std::fill(entries + highest + 1, entries + 256, entries[highest]);
  }

#if HWY_TARGET == HWY_AVX3_DL
  /// Leaves each byte of the entries in a table of its own, which shuffles can look up.
  static void arrange(std::int32_t* entries) {
    alignas(64) std::array<std::uint8_t, sizeof(*entries) * 256> planes;
    auto* bytes = reinterpret_cast<std::uint8_t*>(entries);
    split_channels<4>(bytes, 256, planes.data(), 256);
    std::ranges::copy(planes, bytes);
  }

  /// Writes up to a vector of bytes' worth of pixels too many.
  static HWY_INLINE void fetch(const std::int32_t* entries, const std::uint8_t* in, int count,
                               std::int32_t* fetched) {
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(entries);
    const HeldTable tables[] = {HeldTable(bytes), HeldTable(bytes + 256), HeldTable(bytes + 512),
                                HeldTable(bytes + 768)};
    for (int x = 0; x < count; x += byte_lanes) {
      const auto inside = hn::FirstN(du8, std::min(count - x, byte_lanes));
      const Bytes values = hn::MaskedLoad(inside, du8, in + x);
      Pixels<std::uint8_t> found;
      PIXLANE_EACH for (int i = 0; i < 4; ++i) found[i] = tables[i].look_up(values);
      store_interleaved<std::uint8_t, 4>(found, reinterpret_cast<std::uint8_t*>(fetched + x));
    }
  }
#else
  static void arrange(std::int32_t* /*entries*/) {}

  static HWY_INLINE void fetch(const std::int32_t* entries, const std::uint8_t* in, int count,
                               std::int32_t* fetched) {
    _Pragma("GCC unroll 8") for (int x = 0; x < count; ++x) fetched[x] = entries[in[x]];
  }
#endif

  void blend_packed(const Band& band, std::int32_t* packed) const {
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      pack(band, cells_[i], packed + i * 256);
      arrange(packed + i * 256);
    }
    for (int y = band.rows.begin; y < band.rows.end; ++y) {
      const T* in = band.input.template row<T>(y);
      const std::int32_t* entries = packed;
      for (const Cell cell : cells_) {
        fetch(entries, in + cell.begin, cell.end - cell.begin, band.fetched + cell.begin);
        entries += 256;
      }
      blend_row(band, y, 0, band.output.shape.width);
    }
  }

  /// The tables of one cell are all that the cache can hold.
  void blend_by_cell(const Band& band) const {
    const auto [lowest, highest] = levels_;
    std::int32_t* upper = band.fetched;
    std::int32_t* lower = upper + weights_.size();
    for (const Cell cell : cells_) {
      const int width = cell.end - cell.begin;
      const std::span first_row(band.input.template row<const T>(band.rows.begin) + cell.begin,
                                width);
      // The cell before has read the left tiles' tables.
      for (const T* tables : {band.upper, band.lower}) {
        read_through(tables + cell.right, levels_, first_row,
                     std::int64_t{band.rows.size()} * width);
      }
      for (int y = band.rows.begin; y < band.rows.end; ++y) {
        // A cell's rows are too short for the processor to foresee.
        const int coming = std::min(y + 2, band.rows.end - 1);
        prefetch_range(band.input.template row<T>(coming) + cell.begin, width);
        prefetch_range(band.output.template row<T>(coming) + cell.begin, width);
        const T* in = band.input.template row<T>(y);
        for (int x = cell.begin; x < cell.end; ++x) {
          const int bin = std::clamp<int>(in[x], lowest, highest) - lowest;
          upper[x] = static_cast<std::int32_t>(entry_pair(band.upper, cell, bin));
          lower[x] = static_cast<std::int32_t>(entry_pair(band.lower, cell, bin));
        }
        blend_row(band, y, cell.begin, cell.end);
      }
    }
  }

  static HWY_INLINE Floats mix(Floats first, Floats second, Floats weight) {
    return hn::Add(hn::Mul(first, hn::Sub(hn::Set(df32, 1), weight)), hn::Mul(second, weight));
  }

  /// Mixes the two entries in the low bits of `pairs`.
  static HWY_INLINE Floats mix_pair(Ints pairs, Floats weight) {
    const Ints entry = hn::Set(di32, std::numeric_limits<T>::max());
    return mix(hn::ConvertTo(df32, hn::And(pairs, entry)),
               hn::ConvertTo(df32, hn::And(hn::ShiftRight<8 * sizeof(T)>(pairs), entry)), weight);
  }

  void blend_row(const Band& band, int y, int begin, int end) const {
    const Floats down = hn::Set(df32, row_position(y).weight);
    const Ints lowest = hn::Set(di32, levels_.lowest);
    const Ints highest = hn::Set(di32, levels_.highest);
    const float* weights = weights_.data();
    const std::int32_t* fetched = band.fetched;
    const std::size_t stride = weights_.size();
    T* out = band.output.template row<T>(y);
    for (int x = begin; x < end; x += float_lanes) {
      const Ints upper = hn::LoadU(di32, fetched + x);
      const Ints lower =
          sizeof(T) == 1 ? hn::ShiftRight<16>(upper) : hn::LoadU(di32, fetched + stride + x);
      const Floats across = hn::LoadU(df32, weights + x);
      const Ints bins = nearest(mix(mix_pair(upper, across), mix_pair(lower, across), down));
      store_narrowed(hn::Min(hn::Add(bins, lowest), highest), out + x, end - x);
    }
  }

  const primitives::ClaheBlend& blend_;
  primitives::Levels levels_;
  std::vector<float> weights_;  ///< Of the right tiles, for each column and some more.
  std::vector<Cell> cells_;
};

}  // namespace pixlane::cpu::nonlinear::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
