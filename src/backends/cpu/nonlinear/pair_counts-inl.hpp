// Counts a long stream of bytes two at a time, since the limit is how fast memory is incremented.
#if defined(PIXLANE_NONLINEAR_PAIR_COUNTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PIXLANE_NONLINEAR_PAIR_COUNTS_INL
#undef PIXLANE_NONLINEAR_PAIR_COUNTS_INL
#else
#define PIXLANE_NONLINEAR_PAIR_COUNTS_INL
#endif

#include <utility>

#include "backends/cpu/nonlinear/vectors-inl.hpp"

#if PIXLANE_HAS_SIMD
HWY_BEFORE_NAMESPACE();
namespace pixlane::cpu::nonlinear::HWY_NAMESPACE {

inline constexpr int byte_values = 256;

/// Adds one table of a count for each byte value to another.
HWY_INLINE void add_counts(const std::uint32_t* from, std::uint32_t* to) {
  const hn::ScalableTag<std::uint32_t> d;
  for (int i = 0; i < byte_values; i += float_lanes) {
    hn::StoreU(hn::Add(hn::LoadU(d, from + i), hn::LoadU(d, to + i)), d, to + i);
  }
}

/// Batcher's merge sort of 16 values, as the pairs to put in order.
inline constexpr auto sorting_network = [] {
  std::array<std::pair<int, int>, 63> pairs{};
  std::size_t count = 0;
  for (int run = 1; run < 16; run *= 2) {
    for (int gap = run; gap >= 1; gap /= 2) {
      for (int i = gap % run; i + gap < 16; ++i) {
        const bool leads = (i - gap % run) / gap % 2 == 0;
        if (leads && i / (2 * run) == (i + gap) / (2 * run)) pairs[count++] = {i, i + gap};
      }
    }
  }
  return pairs;
}();

class PairCounts {
 public:
  static constexpr int block_vectors = 16;
  static constexpr int block_bytes = block_vectors * byte_lanes;
  /// Clearing and summing the table costs what it saves on about this many bytes.
  static constexpr int least_bytes = 100'000;
  /// Several tables push each other out of the cache, so they should take turns this long.
  static constexpr int turn_bytes = 32768;

  PairCounts() = default;
  explicit PairCounts(Scratch& scratch) : table_(scratch.take<std::uint32_t>(entries)) {}

  void start() { std::fill_n(table_, entries, 0); }

  /// Sorting pairs each byte with one close to it, so that even noise uses few rows of the table,
  /// and those fit the first-level cache.
  HWY_INLINE void add(const std::uint8_t* block) {
    Bytes v[block_vectors];
    PIXLANE_EACH for (std::ptrdiff_t i = 0; i < block_vectors; ++i) {
      v[i] = hn::LoadU(du8, block + i * byte_lanes);
    }
    PIXLANE_EACH for (const auto& [low, high] : sorting_network) {
      const Bytes least = hn::Min(v[low], v[high]);
      v[high] = hn::Max(v[low], v[high]);
      v[low] = least;
    }
    alignas(64) std::array<std::uint8_t, block_bytes> places;
    PIXLANE_EACH for (std::size_t i = 0; i < block_vectors; i += 2) {
      const auto copies_by_lane = hn::Set(di32, i % 4 == 0 ? 0x03020100 : 0x01000302);
      store_places(v[i], v[i + 1], hn::BitCast(du8, copies_by_lane), &places[i * byte_lanes]);
    }
    // Going across the ranks keeps equal pairs apart.
    std::uint32_t* table = table_;
    _Pragma("GCC unroll 1") for (std::size_t lane = 0; lane < std::size_t{2} * byte_lanes;
                                 lane += 4) {
      PIXLANE_EACH for (std::size_t i = 0; i < block_vectors; i += 2) {
        std::uint32_t two = 0;
        std::memcpy(&two, &places[i * byte_lanes + lane], sizeof(two));
        ++table[two & 0xFFFF];
        ++table[two >> 16];
      }
    }
  }

  /// Adds what it has counted to `counts`.
  void finish(std::uint32_t* counts) const {
    alignas(64) std::array<std::uint32_t, std::size_t{2} * byte_values> partners{};
    for (std::ptrdiff_t row = 0; row < rows; ++row) {
      const std::ptrdiff_t gap = std::max<std::ptrdiff_t>(row - (equal_rows - 1), 0);
      add_counts(table_ + row * byte_values, counts);
      add_counts(table_ + row * byte_values, &partners[gap]);
    }
    add_counts(&partners[0], counts);
    add_counts(&partners[byte_values], counts);
  }

 private:
  /// A pair's column is one of its values, and its row tells how far above, modulo 256, the other
  /// lies. A gap of 0 has several rows, since increments of one counter wait for each other.
  static constexpr int equal_rows = 4;
  static constexpr int rows = equal_rows + byte_values / 2;
  static constexpr int entries = rows * byte_values;

  /// Writes each pair's 16-bit place in the table.
  static HWY_INLINE void store_places(Bytes low, Bytes high, Bytes copy, std::uint8_t* places) {
    const Bytes rise = hn::Sub(high, low);
    const Bytes gap = hn::Min(rise, hn::Sub(low, high));
    const Bytes column = hn::IfThenElse(hn::Eq(gap, rise), low, high);
    const Bytes row =
        hn::IfThenElse(hn::Eq(low, high), copy, hn::Add(gap, hn::Set(du8, equal_rows - 1)));
    hn::Store(hn::InterleaveLower(du8, column, row), du8, places);
    hn::Store(hn::InterleaveUpper(du8, column, row), du8, places + byte_lanes);
  }

  std::uint32_t* table_ = nullptr;
};

}  // namespace pixlane::cpu::nonlinear::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
