// A block of samples that stays in registers as floats, and what the steps of a Formula do to it.
#if defined(PIXLANE_POINT_BLOCK_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PIXLANE_POINT_BLOCK_INL
#undef PIXLANE_POINT_BLOCK_INL
#else
#define PIXLANE_POINT_BLOCK_INL
#endif

#include "backends/cpu/nonlinear/vectors-inl.hpp"
#include "primitives/formula.hpp"

#if PIXLANE_HAS_SIMD
HWY_BEFORE_NAMESPACE();
namespace pixlane::cpu::point::HWY_NAMESPACE {

using namespace nonlinear::HWY_NAMESPACE;
using primitives::Formula;

inline constexpr int block_vectors = 8;
inline constexpr int block_samples = block_vectors * float_lanes;
using Block = Floats[block_vectors];

/// How many bytes ahead rows are fetched. The processor's own prefetcher stops at each page.
inline constexpr int fetch_distance = 1024;

// A block stays in registers only if nothing that touches it is called.
#define PIXLANE_INLINE_LAMBDA __attribute__((always_inline)) HWY_ATTR

HWY_INLINE Floats splat(float value) { return hn::Set(df32, value); }

/// Each vector v of the block becomes `combine(v, samples)`.
template <class T, class Combine>
HWY_INLINE void combine_as(const std::byte* row, int x, Block& block, const Combine& combine) {
  const T* from = reinterpret_cast<const T*>(row) + x;
  prefetch<block_samples * sizeof(T)>(reinterpret_cast<const std::byte*>(from) + fetch_distance);
  PIXLANE_EACH for (Floats& v : block) {
    if constexpr (std::is_same_v<T, float>) {
      v = combine(v, hn::LoadU(df32, from));
    } else {
      v = combine(v, hn::ConvertTo(df32, load_widened(from)));
    }
    from += float_lanes;
  }
}

template <class Combine>
HWY_INLINE void combine_with(SampleType type, const std::byte* row, int x, Block& block,
                             const Combine& combine) {
  if (type == SampleType::u8) return combine_as<std::uint8_t>(row, x, block, combine);
  if (type == SampleType::f32) return combine_as<float>(row, x, block, combine);
  if (type == SampleType::u16) return combine_as<std::uint16_t>(row, x, block, combine);
  combine_as<std::int16_t>(row, x, block, combine);
}

/// Rounds, and clamps from above. NaN and negative values give at most 0.
HWY_INLINE Ints rounded_up_to(Floats values, Floats highest) {
#if HWY_ARCH_X86
  // The minimum keeps a NaN in its second operand, which then converts to the lowest integer.
  return Ints{PIXLANE_X86(cvtps_epi32)(hn::Min(highest, values).raw)};
#else
  return hn::NearestInt(hn::IfThenElse(hn::Gt(values, highest), highest, values));
#endif
}

template <class T>
HWY_INLINE void store_as(const Block& block, Floats highest, std::byte* row, int x) {
  T* to = reinterpret_cast<T*>(row) + x;
  prefetch<block_samples * sizeof(T)>(reinterpret_cast<const std::byte*>(to) + fetch_distance);
  constexpr int together = sizeof(T) == 1 ? 4 : 1;
  PIXLANE_EACH for (int i = 0; i < block_vectors; i += together, to += together * float_lanes) {
    if constexpr (sizeof(T) == 1) {
      hn::StoreU(
          to_bytes(rounded_up_to(block[i], highest), rounded_up_to(block[i + 1], highest),
                   rounded_up_to(block[i + 2], highest), rounded_up_to(block[i + 3], highest)),
          du8, to);
    } else if constexpr (sizeof(T) == 2) {
      store_narrowed(rounded_up_to(block[i], highest), to);
    } else {
      hn::StoreU(block[i], df32, to);
    }
  }
}

/// Unless the lowest level is 0, an integer type needs a block that has been through `round`.
HWY_INLINE void store_block(const Block& block, SampleType type, Floats highest, std::byte* row,
                            int x) {
  if (type == SampleType::u8) return store_as<std::uint8_t>(block, highest, row, x);
  if (type == SampleType::f32) return store_as<float>(block, highest, row, x);
  if (type == SampleType::u16) return store_as<std::uint16_t>(block, highest, row, x);
  store_as<std::int16_t>(block, highest, row, x);
}

/// As std::clamp, which keeps NaN.
HWY_INLINE Floats clamped(Floats v, Floats lowest, Floats highest) {
#if HWY_ARCH_X86
  return hn::Min(highest, hn::Max(lowest, v));
#else
  return hn::IfThenElse(hn::Lt(v, lowest), lowest, hn::IfThenElse(hn::Gt(v, highest), highest, v));
#endif
}

HWY_INLINE Floats rounded(Floats v, Floats lowest, Floats highest) {
  const Floats magic = splat(primitives::rounding_magic);
  const Floats number = hn::IfThenElseZero(hn::Eq(v, v), v);
  return hn::Sub(hn::Add(hn::Min(hn::Max(number, lowest), highest), magic), magic);
}

template <std::size_t Count>
HWY_INLINE Floats polynomial(const std::array<float, Count>& coefficients, Floats x) {
  Floats sum = splat(coefficients[0]);
  PIXLANE_EACH for (std::size_t i = 1; i < Count; ++i) sum =
      hn::MulAdd(sum, x, splat(coefficients[i]));
  return sum;
}

/// As primitives::power_polynomial.
HWY_INLINE Floats raised(Floats v, Floats exponent) {
  using namespace primitives;
  const Ints bits = hn::BitCast(di32, v);
  const Ints octave = hn::ShiftRight<23>(hn::Sub(bits, hn::Set(di32, least_mantissa_bits)));
  const Floats mantissa = hn::BitCast(df32, hn::Sub(bits, hn::ShiftLeft<23>(octave)));
  const Floats s = hn::Div(hn::Sub(mantissa, splat(1)), hn::Add(mantissa, splat(1)));
  const Floats logarithm =
      hn::MulAdd(polynomial(log2_coefficients, hn::Mul(s, s)), s, hn::ConvertTo(df32, octave));
  const Floats t =
      clamped(hn::Mul(exponent, logarithm), splat(-most_exponent), splat(most_exponent));
  const Floats shifted = hn::Add(t, splat(rounding_magic));
  const Floats fraction = hn::Sub(t, hn::Sub(shifted, splat(rounding_magic)));
  const Ints power = hn::Add(hn::BitCast(di32, polynomial(exp2_coefficients, fraction)),
                             hn::ShiftLeft<23>(hn::BitCast(di32, shifted)));
  return hn::IfThenZeroElse(hn::Lt(v, splat(FLT_MIN)),
                            hn::IfThenElse(hn::Le(v, splat(FLT_MAX)), hn::BitCast(df32, power), v));
}

/// The key less `first`, clamped to 16 bits; or with `high`, the key's high half.
HWY_INLINE Floats half_of_key(Floats v, bool high, std::uint32_t first) {
  const hn::RebindToUnsigned<decltype(di32)> du32;
  const Ints bits = hn::BitCast(di32, v);
  const Ints flips = hn::Or(hn::ShiftRight<31>(bits), hn::Set(di32, INT32_MIN));
  const auto is_special = hn::Gt(hn::And(bits, hn::Set(di32, INT32_MAX)),
                                 hn::Set(di32, std::bit_cast<std::int32_t>(FLT_MAX)));
  const auto key =
      hn::BitCast(du32, hn::Or(hn::Xor(bits, flips), hn::VecFromMask(di32, is_special)));
  const auto start = hn::Set(du32, first);
  const auto half = high ? hn::ShiftRight<16>(key)
                         : hn::Min(hn::Sub(hn::Max(key, start), start), hn::Set(du32, 65535));
  return hn::ConvertTo(df32, hn::BitCast(di32, half));
}

}  // namespace pixlane::cpu::point::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
