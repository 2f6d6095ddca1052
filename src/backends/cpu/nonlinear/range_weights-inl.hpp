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
  explicit RangeSource(const primitives::FixedBilateral& filter)
      : curve(filter.curve), low(bytes_of(filter, 0)), high(bytes_of(filter, 8)) {}

  static ByteTable bytes_of(const primitives::FixedBilateral& filter, int shift) {
    std::array<std::uint8_t, 256> bytes{};
    for (std::size_t i = 0; i < bytes.size(); ++i)
      bytes[i] = static_cast<std::uint8_t>(filter.range[i] >> shift);
    return ByteTable(bytes.data());
  }

  primitives::RangeCurve curve;
  /// The two bytes of each of the first 256 weights.
  ByteTable low;
  ByteTable high;
};

/// Looks the weights up. Distances saturate at 255, so the curve's limit must be no higher.
class TableRange {
 public:
  static constexpr int vectors = 2 * group;
  static constexpr int delay = 0;

  explicit TableRange(const RangeSource& source) : low_(source.low), high_(source.high) {}

  HWY_INLINE void exchange(Words (&values)[vectors]) const {
    ByteGroup distances;
    ByteGroup low;
    ByteGroup high;
    PIXLANE_EACH for (int i = 0; i < group; ++i) distances[i] =
        pack_blocks(values[i], values[group + i]);
    low_.look_up(distances, low);
    high_.look_up(distances, high);
    PIXLANE_EACH for (int i = 0; i < group; ++i) {
      values[i] = hn::BitCast(di16, hn::InterleaveLower(du8, low[i], high[i]));
      values[group + i] = hn::BitCast(di16, hn::InterleaveUpper(du8, low[i], high[i]));
    }
  }

 private:
  const ByteTable& low_;
  const ByteTable& high_;
};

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
