// FixedBilateral's weights, for rows of pairs of pixels.
#if defined(PIXLANE_NONLINEAR_RANGE_WEIGHTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PIXLANE_NONLINEAR_RANGE_WEIGHTS_INL
#undef PIXLANE_NONLINEAR_RANGE_WEIGHTS_INL
#else
#define PIXLANE_NONLINEAR_RANGE_WEIGHTS_INL
#endif

#include <span>
#include <vector>

#include "backends/cpu/nonlinear/target_ops-inl.hpp"

#if PIXLANE_HAS_SIMD
HWY_BEFORE_NAMESPACE();
namespace pixlane::cpu::nonlinear::HWY_NAMESPACE {

/// A row of pairs of pixels. Each pointer is to the first channel of a planar row.
struct PixelPairs {
  const std::uint8_t* first;
  const std::uint8_t* second;
  std::int16_t space;
  std::int16_t* weights;  ///< For the result. On a vector boundary.
};

class RangeWeights {
 public:
  static constexpr int max_pairs = 512;  ///< In a row.
  static constexpr int max_rows = 8;
  static constexpr int plane_stride = max_pairs + 128;
  /// The distances' low bytes and high bytes.
  static constexpr int work_bytes = 2 * max_rows * max_pairs;

  explicit RangeWeights(const std::vector<std::int16_t>& range) {
    for (int shift : {0, 8}) {
      BytePlane& plane = planes_[shift / 8];
      std::array<std::uint8_t, max_pages * page> bytes{};
      for (int distance = 0; distance < std::ssize(range); ++distance) {
        bytes[distance] = static_cast<std::uint8_t>(range[distance] >> shift);
        if (bytes[distance] != 0) plane.used = distance + 1;
      }
      for (std::size_t i = 0; i < max_pages; ++i) plane.pages[i] = ByteTable(&bytes[i * page]);
    }
  }

  /// Weighs `count` pairs of each row. Reads and writes up to a multiple of 128.
  template <int Channels>
  void weigh(std::span<const PixelPairs> rows, int count, std::uint8_t* work) const {
    // Neighbours in a photo are mostly alike, and a short piece of the table is quicker to search.
    const int largest = measure<Channels, false>(rows, count, work);
    if constexpr (Channels > 1) {
      if (largest == 255 && std::max(planes_[0].used, planes_[1].used) > 255) {
        const int last_page = measure<Channels, true>(rows, count, work);
        return look_up<true>(rows, count, work, (last_page + 1) * page);
      }
    }
    look_up<false>(rows, count, work, largest + 1);
  }

 private:
  static constexpr int page = ByteTable::size;
  static constexpr std::size_t max_pages = 4;
  static constexpr int group = ByteTable::group;
  static constexpr int high_bytes = work_bytes / 2;

  /// The low or the high bytes of the range table.
  struct BytePlane {
    std::array<ByteTable, max_pages> pages;
    int used = 1;  ///< All later entries are 0.
  };

  static HWY_INLINE Bytes difference(const PixelPairs& row, int offset) {
    const Bytes a = hn::LoadU(d8, row.first + offset);
    const Bytes b = hn::LoadU(d8, row.second + offset);
    return hn::Sub(hn::Max(a, b), hn::Min(a, b));
  }

  /// Stores one vector of distances, and returns their high bytes. Unless `Wide`, they are single
  /// bytes that stop at 255.
  template <int Channels, bool Wide>
  static HWY_INLINE Bytes store_distances(const PixelPairs& row, int x, std::uint8_t* distances) {
    Bytes low = difference(row, x);
    Bytes high = hn::Zero(d8);
    PIXLANE_EACH for (int c = 1; c < Channels; ++c) {
      const Bytes more = difference(row, c * plane_stride + x);
      const Bytes capped = hn::SaturatedAdd(low, more);
      low = Wide ? hn::Add(low, more) : capped;
      if constexpr (Wide) high = hn::Sub(high, hn::VecFromMask(d8, hn::Ne(low, capped)));
    }
    hn::Store(order_for_interleave(low), d8, distances + x);
    if constexpr (Wide) hn::Store(order_for_interleave(high), d8, distances + high_bytes + x);
    return Wide ? high : low;
  }

  /// Returns the largest value of store_distances.
  template <int Channels, bool Wide>
  static int measure(std::span<const PixelPairs> rows, int count, std::uint8_t* distances) {
    const int last = (count - 1) & -byte_lanes;
    const auto wanted = hn::FirstN(d8, count - last);
    Bytes largest = hn::Zero(d8);
    for (const PixelPairs row : rows) {
      for (int x = 0; x < last; x += byte_lanes) {
        largest = hn::Max(largest, store_distances<Channels, Wide>(row, x, distances));
      }
      const Bytes rest = store_distances<Channels, Wide>(row, last, distances);
      largest = hn::Max(largest, hn::IfThenElseZero(wanted, rest));
      distances += max_pairs;
    }
    std::array<std::uint8_t, byte_lanes> lanes;
    hn::StoreU(largest, d8, lanes.data());
    std::uint8_t result = 0;
    for (const std::uint8_t lane : lanes) result = std::max(result, lane);
    return result;
  }

  template <bool Wide>
  static HWY_INLINE void look_up_bytes(const BytePlane& plane, int used,
                                       const std::uint8_t* distances, Bytes (&found)[group]) {
    Bytes index[group];
    PIXLANE_EACH for (int i = 0; i < group; ++i) {
      index[i] = hn::Load(d8, distances + i * byte_lanes);
      found[i] = hn::Zero(d8);
    }
    if constexpr (!Wide) return plane.pages[0].look_up(index, used, found);
    for (int number = 0; number * page < used; ++number) {
      Bytes entries[group];
      plane.pages[number].look_up(index, used - number * page, entries);
      PIXLANE_EACH for (int i = 0; i < group; ++i) {
        const Bytes high = hn::Load(d8, distances + high_bytes + i * byte_lanes);
        found[i] = hn::IfThenElse(hn::Eq(high, hn::Set(d8, number)), entries[i], found[i]);
      }
    }
  }

  /// For distances below `limit`.
  template <bool Wide>
  HWY_NOINLINE void look_up(std::span<const PixelPairs> rows, int count,
                            const std::uint8_t* distances, int limit) const {
    const int low_used = std::min(planes_[0].used, limit);
    const int high_used = std::min(planes_[1].used, limit);
    for (const PixelPairs row : rows) {
      const Words space = hn::Set(d16, row.space);
      for (std::ptrdiff_t x = 0; x < count; x += ByteTable::group_bytes) {
        Bytes low[group];
        Bytes high[group];
        look_up_bytes<Wide>(planes_[0], low_used, distances + x, low);
        look_up_bytes<Wide>(planes_[1], high_used, distances + x, high);
        PIXLANE_EACH for (int i = 0; i < group; ++i) {
          std::int16_t* weights = row.weights + x + i * byte_lanes;
          const Words lower = hn::BitCast(d16, hn::InterleaveLower(d8, low[i], high[i]));
          const Words upper = hn::BitCast(d16, hn::InterleaveUpper(d8, low[i], high[i]));
          hn::Store(hn::MulFixedPoint15(lower, space), d16, weights);
          hn::Store(hn::MulFixedPoint15(upper, space), d16, weights + word_lanes);
        }
      }
      distances += max_pairs;
    }
  }

  std::array<BytePlane, 2> planes_;
};

}  // namespace pixlane::cpu::nonlinear::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
