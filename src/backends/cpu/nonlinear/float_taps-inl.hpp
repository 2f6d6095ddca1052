// FloatBilateral's arithmetic, on planar rows whose channels are `stride` apart. Every function
// rounds its pixels up to a multiple of float_block.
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

/// The polynomial is one long chain, so several vectors go through it in step.
inline constexpr int float_unroll = 4;
inline constexpr int float_block = float_unroll * float_lanes;
/// That takes the registers of AVX-512. Otherwise the exponents wait in memory.
inline constexpr bool weighs_in_one_pass = byte_lanes == 64;

/// The weights that one tap gives a row of pixels. Only a skipped tap gets 0.
struct TapWeights {
  const float* own;    ///< Aligned.
  const float* other;  ///< Under the tap.
  float* weights;      ///< Aligned.
  std::ptrdiff_t stride;
  float space;
  float color_scale;
};

template <int Colors>
HWY_INLINE Floats tap_exponent(const TapWeights& tap, std::ptrdiff_t x) {
  const auto difference = [&](int c) HWY_ATTR {
    return hn::Sub(hn::LoadU(df32, tap.other + c * tap.stride + x),
                   hn::Load(df32, tap.own + c * tap.stride + x));
  };
  Floats distance = Colors == 1 ? difference(0) : hn::Abs(difference(0));
  PIXLANE_EACH for (int c = 1; c < Colors; ++c) distance =
      hn::Add(distance, hn::Abs(difference(c)));
  const Floats scaled = hn::Mul(distance, hn::Set(df32, tap.color_scale));
  return hn::NegMulAdd(scaled, scaled, hn::Set(df32, tap.space));
}

/// Writes the exp2_polynomial of each `exponent_at(x)`, or 0 if the tap is to be skipped.
template <class ExponentAt>
HWY_INLINE void exponentiate(const ExponentAt& exponent_at, int count, float* weights) {
  const Floats magic = hn::Set(df32, primitives::rounding_magic);
  const Floats least = hn::Set(df32, primitives::FloatBilateral::min_exponent);
  for (std::ptrdiff_t x = 0; x < count; x += float_block) {
    Floats exponent[float_unroll];
    Floats fraction[float_unroll];
    Floats power[float_unroll];
    Floats shifted[float_unroll];
    PIXLANE_EACH for (std::ptrdiff_t u = 0; u < float_unroll; ++u) {
      exponent[u] = exponent_at(x + u * float_lanes);
      shifted[u] = hn::Add(exponent[u], magic);
      fraction[u] = in_register(hn::Sub(exponent[u], hn::Sub(shifted[u], magic)));
      power[u] = hn::Set(df32, primitives::exp2_coefficients[0]);
    }
    PIXLANE_EACH for (std::size_t k = 1; k < primitives::exp2_coefficients.size(); ++k) {
      const Floats coefficient = hn::Set(df32, primitives::exp2_coefficients[k]);
      PIXLANE_EACH for (int u = 0; u < float_unroll; ++u) {
        power[u] = in_register(hn::MulAdd(power[u], fraction[u], coefficient));
      }
    }
    PIXLANE_EACH for (std::ptrdiff_t u = 0; u < float_unroll; ++u) {
      const std::ptrdiff_t at = x + u * float_lanes;
      const Ints whole = hn::ShiftLeft<23>(hn::BitCast(di32, shifted[u]));
      const Floats weight = hn::BitCast(df32, hn::Add(hn::BitCast(di32, power[u]), whole));
      // An exponent that waits in memory is loaded again, so that it holds no register meanwhile.
      const auto kept = hn::Gt(weighs_in_one_pass ? exponent[u] : exponent_at(at), least);
      hn::Store(hn::IfThenElseZero(kept, weight), df32, weights + at);
    }
  }
}

HWY_NOINLINE inline void exponentiate_in_place(float* values, int count) {
  exponentiate([=](std::ptrdiff_t x) HWY_ATTR { return hn::Load(df32, values + x); }, count,
               values);
}

template <int Colors>
void weigh_tap(const TapWeights& shared, int count) {
  const TapWeights tap = shared;  // A copy, which no store can be thought to change.
  const auto exponent_at = [&](std::ptrdiff_t x) HWY_ATTR { return tap_exponent<Colors>(tap, x); };
  if constexpr (weighs_in_one_pass) {
    exponentiate(exponent_at, count, tap.weights);
  } else {
    for (std::ptrdiff_t x = 0; x < count; x += float_block) {
      PIXLANE_EACH for (std::ptrdiff_t at = 0; at < float_block; at += float_lanes) {
        hn::Store(exponent_at(x + at), df32, tap.weights + x + at);
      }
    }
    exponentiate_in_place(tap.weights, count);
  }
}

/// Taps that follow each other in a row of the window.
struct TapRun {
  const float* own;      ///< Aligned.
  float* sums;           ///< Aligned: a row for each colour, then one for the weights.
  const float* other;    ///< Under the first tap.
  const float* weights;  ///< Of the first tap.
  std::ptrdiff_t stride;
  std::ptrdiff_t weight_step;  ///< From one tap's weights to the next's.
  int taps;
};

/// With `Finite` samples, a skipped tap can be added like any other.
template <int Colors, bool Alpha, bool Finite>
HWY_INLINE void add_tap(const Floats (&own)[Colors], const float* other, std::ptrdiff_t stride,
                        Floats weight, Floats (&sums)[Colors + 1]) {
  const auto kept = hn::Gt(weight, hn::Zero(df32));
  if constexpr (Alpha) {
    weight = hn::Mul(weight, hn::LoadU(df32, other + Colors * stride));
    if constexpr (!Finite) weight = hn::IfThenElseZero(kept, weight);
  }
  PIXLANE_EACH for (int c = 0; c < Colors; ++c) {
    const Floats sum =
        hn::MulAdd(weight, hn::Sub(hn::LoadU(df32, other + c * stride), own[c]), sums[c]);
    sums[c] = Finite ? sum : hn::IfThenElse(kept, sum, sums[c]);
  }
  sums[Colors] = hn::Add(sums[Colors], weight);
}

template <int Colors, bool Alpha, bool Finite>
void add_run(const TapRun& shared, int count) {
  const TapRun run = shared;
  constexpr int unroll = Colors == 1 ? float_unroll : Colors == 2 || byte_lanes != 32 ? 2 : 1;
  for (std::ptrdiff_t x = 0; x < count; x += unroll * float_lanes) {
    Floats own[unroll][Colors];
    Floats sums[unroll][Colors + 1];
    PIXLANE_EACH for (std::ptrdiff_t u = 0; u < unroll; ++u) {
      PIXLANE_EACH for (int c = 0; c <= Colors; ++c) {
        const std::ptrdiff_t at = c * run.stride + x + u * float_lanes;
        if (c < Colors) own[u][c] = hn::Load(df32, run.own + at);
        sums[u][c] = hn::Load(df32, run.sums + at);
      }
    }
    for (std::ptrdiff_t i = 0; i < run.taps; ++i) {
      PIXLANE_EACH for (std::ptrdiff_t u = 0; u < unroll; ++u) {
        const std::ptrdiff_t at = x + u * float_lanes;
        const Floats weight = in_register(hn::LoadU(df32, run.weights + i * run.weight_step + at));
        add_tap<Colors, Alpha, Finite>(own[u], run.other + i + at, run.stride, weight, sums[u]);
      }
    }
    PIXLANE_EACH for (std::ptrdiff_t u = 0; u < unroll; ++u) {
      PIXLANE_EACH for (int c = 0; c <= Colors; ++c) {
        hn::Store(sums[u][c], df32, run.sums + c * run.stride + x + u * float_lanes);
      }
    }
  }
}

}  // namespace pixlane::cpu::nonlinear::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
