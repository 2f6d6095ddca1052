// FloatBilateral's arithmetic, one row of the window at a time.
#if defined(PIXLANE_NONLINEAR_FLOAT_TAPS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PIXLANE_NONLINEAR_FLOAT_TAPS_INL
#undef PIXLANE_NONLINEAR_FLOAT_TAPS_INL
#else
#define PIXLANE_NONLINEAR_FLOAT_TAPS_INL
#endif

#include "backends/cpu/nonlinear/vectors-inl.hpp"

#if PIXLANE_HAS_SIMD
HWY_BEFORE_NAMESPACE();
namespace pixlane::cpu::nonlinear::HWY_NAMESPACE {

/// Two planar rows of pixels, and the taps that lead from the one to the other.
struct TapRow {
  const float* own;
  const float* other;
  float* sums;  ///< Of `own`: a row for each colour, then one for the weights.
  /// Of the middle tap. The weight between pixel x of the upper row and x + i of the lower is at
  /// i * stride + x.
  float* weights;
  std::ptrdiff_t stride;
  const float* space;  ///< Of the middle tap.
  int reach;           ///< The taps on either side of it.
  float color_scale;
};

/// With `Finite` samples, a tap that the contract skips can be added with a weight of 0.
template <int Colors, bool Alpha, bool Finite>
class FloatTaps {
 public:
  /// Adds the taps for pixels `first` up to `last` or a little further, and keeps their weights.
  static void add_downward(const TapRow& shared, int first, int last) {
    const TapRow row = shared;  // The compiler must assume that vector stores change the original.
    for (std::ptrdiff_t x = first; x < last; x += unroll * float_lanes) {
      Sums sums[unroll];
      load_sums(row, x, sums);
      for (std::ptrdiff_t i = -row.reach; i <= row.reach; ++i) {
        Floats weights[unroll];
        weigh(row, x, i, weights);
        PIXLANE_EACH for (int u = 0; u < unroll; ++u) {
          add_tap(row, x + u * float_lanes, i, weights[u], sums[u]);
        }
        PIXLANE_EACH for (int u = 0; u < unroll; ++u) {
          hn::Store(weights[u], df, row.weights + i * row.stride + x + u * float_lanes);
        }
      }
      store_sums(sums, row, x);
    }
  }

  /// The same from the lower row, with the weights that add_downward has kept.
  static void add_upward(const TapRow& shared, int first, int last) {
    const TapRow row = shared;
    for (std::ptrdiff_t x = first; x < last; x += unroll * float_lanes) {
      Sums sums[unroll];
      load_sums(row, x, sums);
      for (std::ptrdiff_t i = -row.reach; i <= row.reach; ++i) {
        PIXLANE_EACH for (int u = 0; u < unroll; ++u) {
          const std::ptrdiff_t at = x + u * float_lanes;
          add_tap(row, at, i, hn::LoadU(df, row.weights - i * row.stride + at + i), sums[u]);
        }
      }
      store_sums(sums, row, x);
    }
  }

 private:
  /// The polynomial is one long chain, so several vectors go through it in step.
  static constexpr int unroll = Colors == 1 ? 4 : 2;
  using Sums = Floats[Colors + 1];

  static HWY_INLINE void load_sums(const TapRow& row, std::ptrdiff_t x, Sums (&sums)[unroll]) {
    PIXLANE_EACH for (int u = 0; u < unroll; ++u) {
      PIXLANE_EACH for (int c = 0; c <= Colors; ++c) {
        sums[u][c] = hn::Load(df, row.sums + c * row.stride + x + u * float_lanes);
      }
    }
  }

  static HWY_INLINE void store_sums(const Sums (&sums)[unroll], const TapRow& row,
                                    std::ptrdiff_t x) {
    PIXLANE_EACH for (int u = 0; u < unroll; ++u) {
      PIXLANE_EACH for (int c = 0; c <= Colors; ++c) {
        hn::Store(sums[u][c], df, row.sums + c * row.stride + x + u * float_lanes);
      }
    }
  }

  static HWY_INLINE Floats difference(const TapRow& row, std::ptrdiff_t x, std::ptrdiff_t i,
                                      int c) {
    return hn::Sub(hn::LoadU(df, row.other + c * row.stride + x + i),
                   hn::Load(df, row.own + c * row.stride + x));
  }

  static HWY_INLINE Floats exponent_at(const TapRow& row, std::ptrdiff_t x, std::ptrdiff_t i) {
    Floats distance = difference(row, x, i, 0);
    if constexpr (Colors > 1) distance = hn::Abs(distance);
    PIXLANE_EACH for (int c = 1; c < Colors; ++c) {
      distance = hn::Add(distance, hn::Abs(difference(row, x, i, c)));
    }
    const Floats scaled = hn::Mul(distance, hn::Set(df, row.color_scale));
    return hn::NegMulAdd(scaled, scaled, hn::Set(df, row.space[i]));
  }

  /// As exp2_polynomial. Only a skipped tap gets 0.
  static HWY_INLINE void weigh(const TapRow& row, std::ptrdiff_t x, std::ptrdiff_t i,
                               Floats (&weights)[unroll]) {
    const Floats magic = hn::Set(df, primitives::rounding_magic);
    const Floats least = hn::Set(df, primitives::FloatBilateral::min_exponent);
    Floats exponent[unroll];
    Floats fraction[unroll];
    PIXLANE_EACH for (int u = 0; u < unroll; ++u) {
      exponent[u] = exponent_at(row, x + u * float_lanes, i);
    }
    PIXLANE_EACH for (int u = 0; u < unroll; ++u) {
      fraction[u] = hn::Sub(exponent[u], hn::Sub(hn::Add(exponent[u], magic), magic));
      weights[u] = hn::Set(df, primitives::exp2_coefficients[0]);
    }
    PIXLANE_EACH for (std::size_t k = 1; k < primitives::exp2_coefficients.size(); ++k) {
      const Floats coefficient = hn::Set(df, primitives::exp2_coefficients[k]);
      PIXLANE_EACH for (int u = 0; u < unroll; ++u) {
        weights[u] = hn::MulAdd(weights[u], fraction[u], coefficient);
      }
    }
    PIXLANE_EACH for (int u = 0; u < unroll; ++u) {
      const Ints whole = hn::ShiftLeft<23>(hn::BitCast(d32, hn::Add(exponent[u], magic)));
      const Floats power = hn::BitCast(df, hn::Add(hn::BitCast(d32, weights[u]), whole));
      weights[u] = hn::IfThenElseZero(hn::Gt(exponent[u], least), power);
    }
  }

  static HWY_INLINE void add_tap(const TapRow& row, std::ptrdiff_t x, std::ptrdiff_t i,
                                 Floats weight, Sums& sums) {
    const auto kept = hn::Gt(weight, hn::Zero(df));
    if constexpr (Alpha) {
      weight = hn::Mul(weight, hn::LoadU(df, row.other + Colors * row.stride + x + i));
      if constexpr (!Finite) weight = hn::IfThenElseZero(kept, weight);
    }
    PIXLANE_EACH for (int c = 0; c < Colors; ++c) {
      const Floats sum = hn::MulAdd(weight, difference(row, x, i, c), sums[c]);
      sums[c] = Finite ? sum : hn::IfThenElse(kept, sum, sums[c]);
    }
    sums[Colors] = hn::Add(sums[Colors], weight);
  }
};

}  // namespace pixlane::cpu::nonlinear::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
