// FixedBilateral's weights, for rows of pairs of pixels.
#if defined(PIXLANE_NONLINEAR_RANGE_WEIGHTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PIXLANE_NONLINEAR_RANGE_WEIGHTS_INL
#undef PIXLANE_NONLINEAR_RANGE_WEIGHTS_INL
#else
#define PIXLANE_NONLINEAR_RANGE_WEIGHTS_INL
#endif

#include <vector>

#include "backends/cpu/nonlinear/target_ops-inl.hpp"

#if PIXLANE_HAS_SIMD
HWY_BEFORE_NAMESPACE();
namespace pixlane::cpu::nonlinear::HWY_NAMESPACE {

/// The weights of the taps at one distance from the centre, for planar pixels whose channels are
/// `PlaneStride` apart.
template <int Channels, std::ptrdiff_t PlaneStride>
class RangeWeights {
 public:
  /// `range` falls, and has the weight for each distance between colours.
  explicit RangeWeights(const std::vector<std::int16_t>& range) : near_(range.data(), near_limit) {
    const auto used = static_cast<int>(std::find(range.begin(), range.end(), 0) - range.begin());
    wide_ = Channels > 1 && used > 255;
    for (int first = 0; first < std::max(used, 256); first += Page::size) {
      pages_.emplace_back(&range[first], std::clamp(used - first, 0, Page::size));
    }
  }

  /// Weighs `first[x]` against `second[x]`, rounding `count` up to a multiple of group_bytes.
  /// `weights` is aligned.
  HWY_NOINLINE void weigh(const std::uint8_t* first, const std::uint8_t* second, int count,
                          std::int16_t* weights) const {
    for (std::ptrdiff_t x = 0; x < count; x += group_bytes) {
      ByteGroup found[2];
      look_up(first + x, second + x, found);
      PIXLANE_EACH for (std::ptrdiff_t i = 0; i < group; ++i) {
        const Words lower = hn::BitCast(di16, hn::InterleaveLower(du8, found[0][i], found[1][i]));
        const Words upper = hn::BitCast(di16, hn::InterleaveUpper(du8, found[0][i], found[1][i]));
        std::int16_t* to = weights + x + i * byte_lanes;
        hn::Store(lower, di16, to);
        hn::Store(upper, di16, to + word_lanes);
      }
    }
  }

 private:
  using Page = TablePage<std::int16_t>;
  static constexpr int near_limit = 64;

  static HWY_INLINE Bytes difference(const std::uint8_t* first, const std::uint8_t* second,
                                     std::ptrdiff_t at) {
    const Bytes a = in_register(hn::LoadU(du8, first + at));
    const Bytes b = in_register(hn::LoadU(du8, second + at));
    return hn::Sub(hn::Max(a, b), hn::Min(a, b));
  }

  static HWY_INLINE bool all_below(Bytes values, std::uint8_t limit) {
    return hn::AllTrue(du8, hn::Eq(hn::Min(values, hn::Set(du8, limit - 1)), values));
  }

  HWY_INLINE void look_up(const std::uint8_t* first, const std::uint8_t* second,
                          ByteGroup (&found)[2]) const {
    ByteGroup distances;  // They stop at 255.
    Bytes largest = hn::Zero(du8);
    PIXLANE_EACH for (std::ptrdiff_t i = 0; i < group; ++i) {
      Bytes sum = difference(first, second, i * byte_lanes);
      PIXLANE_EACH for (int c = 1; c < Channels; ++c) {
        sum = hn::SaturatedAdd(sum, difference(first, second, c * PlaneStride + i * byte_lanes));
      }
      largest = i == 0 ? sum : hn::Max(largest, sum);
      distances[i] = order_for_interleave(sum);
      found[0][i] = found[1][i] = hn::Zero(du8);
    }
    if (all_below(largest, near_limit)) return near_.look_up(distances, found);
    if (Channels > 1 && wide_ && !all_below(largest, 255))
      return look_up_wide(first, second, found);
    look_up_byte(pages_.data(), distances, found);
  }

  /// For distances that need two bytes.
  HWY_INLINE void look_up_wide(const std::uint8_t* first, const std::uint8_t* second,
                               ByteGroup (&found)[2]) const {
    ByteGroup low;
    ByteGroup high;
    _Pragma("GCC unroll 1") for (std::ptrdiff_t i = 0; i < group; ++i) {
      Bytes sum = difference(first, second, i * byte_lanes);
      Bytes carries = hn::Zero(du8);
      PIXLANE_EACH for (int c = 1; c < Channels; ++c) {
        const Bytes more = difference(first, second, c * PlaneStride + i * byte_lanes);
        const Bytes capped = hn::SaturatedAdd(sum, more);
        sum = hn::Add(sum, more);
        carries = hn::Sub(carries, hn::VecFromMask(du8, hn::Ne(sum, capped)));
      }
      low[i] = order_for_interleave(sum);
      high[i] = order_for_interleave(carries);
    }
    for (std::size_t page = 0; page < pages_.size(); ++page) {
      const Bytes flip = hn::Set(du8, static_cast<std::uint8_t>(page * Page::size));
      const Bytes own = hn::Set(du8, static_cast<std::uint8_t>(page / 2));
      ByteGroup index;
      PIXLANE_EACH for (int i = 0; i < group; ++i) {
        index[i] = hn::Or(hn::Xor(low[i], flip), hn::VecFromMask(du8, hn::Ne(high[i], own)));
      }
      pages_[page].look_up(index, found);
    }
  }

  Page near_;  ///< Neighbours in a photo are mostly alike, and a short page is quicker.
  std::vector<Page> pages_;
  bool wide_ = false;  ///< Distances of 255 and more have a weight.
};

}  // namespace pixlane::cpu::nonlinear::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
