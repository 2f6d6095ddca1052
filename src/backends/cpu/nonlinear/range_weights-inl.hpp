// FixedBilateral's range weights, for a stream of distances. Each class exchanges `vectors` vectors
// of distances for the weights of those it was given `delay` calls earlier.
#if defined(PIXLANE_NONLINEAR_RANGE_WEIGHTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PIXLANE_NONLINEAR_RANGE_WEIGHTS_INL
#undef PIXLANE_NONLINEAR_RANGE_WEIGHTS_INL
#else
#define PIXLANE_NONLINEAR_RANGE_WEIGHTS_INL
#endif

#include "backends/cpu/nonlinear/target_ops-inl.hpp"

#if PIXLANE_HAS_SIMD
HWY_BEFORE_NAMESPACE();
namespace pixlane::cpu::nonlinear::HWY_NAMESPACE {

/// What the classes below are made from.
struct RangeSource {
  explicit RangeSource(const primitives::FixedBilateral& filter) : curve(filter.curve) {
    for (std::size_t i = 0; i < low.size(); ++i) {
      low[i] = static_cast<std::uint8_t>(filter.range[i]);
      high[i] = static_cast<std::uint8_t>(filter.range[i] >> 8);
    }
  }

  /// The two bytes of each of the first 256 weights.
  alignas(64) std::array<std::uint8_t, 256> low{};
  alignas(64) std::array<std::uint8_t, 256> high{};
  primitives::RangeCurve curve;
};

#if HWY_TARGET == HWY_AVX3_DL
/// Looks the weights up. Distances saturate at 255, so any above must weigh the same.
class TableRange {
 public:
  static constexpr int vectors = 2;
  static constexpr int delay = 0;

  HWY_INLINE explicit TableRange(const RangeSource& source)
      : low_(source.low.data()), high_(source.high.data()) {}

  HWY_INLINE void exchange(Words (&values)[vectors]) const {
    const Bytes distances = pack_blocks(values[0], values[1]);
    const Bytes low = low_.look_up(distances);
    const Bytes high = high_.look_up(distances);
    values[0] = hn::BitCast(di16, hn::InterleaveLower(du8, low, high));
    values[1] = hn::BitCast(di16, hn::InterleaveUpper(du8, low, high));
  }

 private:
  HeldTable low_;
  HeldTable high_;
};
#endif

/// Evaluates the curve. That is one long chain, so it is cut into three stages, which work on
/// successive vectors side by side.
template <int Vectors>
class CurveRange {
 public:
  static constexpr int vectors = Vectors;
  static constexpr int delay = 2;

  HWY_INLINE explicit CurveRange(const RangeSource& source) : curve_(source.curve) {
    PIXLANE_EACH for (int i = 0; i < vectors; ++i) squares_[i] = roots_[i] = hn::Zero(di16);
  }

  HWY_INLINE void exchange(Words (&values)[vectors]) {
    PIXLANE_EACH for (int i = 0; i < vectors; ++i) {
      const Words distance = values[i];
      values[i] = power(roots_[i]);
      roots_[i] = cubic(squares_[i]);
      squares_[i] = scaled_square(distance);
    }
  }

 private:
  HWY_INLINE Words scaled_square(Words distance) const {
    const Words scaled =
        hn::Mul(hn::Min(distance, hn::Set(di16, curve_.limit)), hn::Set(di16, curve_.scale));
    return hn::MulFixedPoint15(scaled, scaled);
  }

  HWY_INLINE Words cubic(Words square) const {
    Words value = hn::Set(di16, curve_.coefficients[0]);
    PIXLANE_EACH for (std::size_t k = 1; k < curve_.coefficients.size(); ++k) {
      value = hn::Add(hn::MulFixedPoint15(value, square), hn::Set(di16, curve_.coefficients[k]));
    }
    return value;
  }

  static HWY_INLINE Words power(Words value) {
    PIXLANE_EACH for (int k = 0; k < primitives::RangeCurve::squarings; ++k) {
      value = hn::MulFixedPoint15(value, value);
    }
    return value;
  }

  primitives::RangeCurve curve_;
  Words squares_[vectors];
  Words roots_[vectors];
};

}  // namespace pixlane::cpu::nonlinear::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
