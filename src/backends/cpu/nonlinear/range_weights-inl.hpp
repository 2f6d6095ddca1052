// FixedBilateral's weights, for rows of pairs of pixels.
#if defined(PIXLANE_NONLINEAR_RANGE_WEIGHTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PIXLANE_NONLINEAR_RANGE_WEIGHTS_INL
#undef PIXLANE_NONLINEAR_RANGE_WEIGHTS_INL
#else
#define PIXLANE_NONLINEAR_RANGE_WEIGHTS_INL
#endif

#include "backends/cpu/nonlinear/vectors-inl.hpp"

#if PIXLANE_HAS_SIMD
HWY_BEFORE_NAMESPACE();
namespace pixlane::cpu::nonlinear::HWY_NAMESPACE {

/// Evaluates a RangeCurve for planar pixels whose channels are `PlaneStride` apart.
template <int Channels, std::ptrdiff_t PlaneStride>
class RangeWeights {
 public:
  explicit RangeWeights(const primitives::RangeCurve& curve) : curve_(curve) {}

  /// Weighs `first[x]` against `second[x]`, rounding `count` up to a multiple of 128 at most.
  /// `weights` is aligned.
  HWY_NOINLINE void weigh(const std::int16_t* first, const std::int16_t* second, int count,
                          std::int16_t space, std::int16_t* weights) const {
    const primitives::RangeCurve curve = curve_;
    for (std::ptrdiff_t x = 0; x < count; x += unroll * word_lanes) {
      Words values[unroll];
      PIXLANE_EACH for (std::ptrdiff_t i = 0; i < unroll; ++i) {
        values[i] = distance(first, second, x + i * word_lanes);
      }
      evaluate(curve, values);
      PIXLANE_EACH for (std::ptrdiff_t i = 0; i < unroll; ++i) {
        hn::Store(hn::MulFixedPoint15(values[i], hn::Set(di16, space)), di16,
                  weights + x + i * word_lanes);
      }
    }
  }

 private:
  /// The curve is one long chain, so several vectors go through it in step.
  static constexpr int unroll = 4;

  static HWY_INLINE Words distance(const std::int16_t* first, const std::int16_t* second,
                                   std::ptrdiff_t x) {
    Words sum = hn::Zero(di16);
    PIXLANE_EACH for (int c = 0; c < Channels; ++c, x += PlaneStride) {
      sum = hn::Add(sum, hn::Abs(hn::Sub(hn::LoadU(di16, first + x), hn::LoadU(di16, second + x))));
    }
    return sum;
  }

  static HWY_INLINE Words product(Words a, Words b) {
    return in_register(hn::MulFixedPoint15(a, b));
  }

  static HWY_INLINE void evaluate(const primitives::RangeCurve& curve, Words (&values)[unroll]) {
    Words squares[unroll];
    PIXLANE_EACH for (int i = 0; i < unroll; ++i) {
      const Words x =
          hn::Mul(hn::Min(values[i], hn::Set(di16, curve.limit)), hn::Set(di16, curve.scale));
      squares[i] = product(x, x);
      values[i] = hn::Set(di16, curve.coefficients[0]);
    }
    PIXLANE_EACH for (std::size_t k = 1; k < curve.coefficients.size(); ++k) {
      PIXLANE_EACH for (int i = 0; i < unroll; ++i) {
        values[i] = in_register(
            hn::Add(product(values[i], squares[i]), hn::Set(di16, curve.coefficients[k])));
      }
    }
    PIXLANE_EACH for (int k = 0; k < primitives::RangeCurve::squarings; ++k) {
      PIXLANE_EACH for (Words& value : values) value = product(value, value);
    }
  }

  primitives::RangeCurve curve_;
};

}  // namespace pixlane::cpu::nonlinear::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
