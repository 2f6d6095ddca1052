// Integer operations that Highway 1.0 lacks, or has only with an unspecified order of lanes. This
// header is compiled once for each target.
//
// As in Highway's interleaving, a "block" is 128 bits of a vector. The generic forms serve vectors
// of one block.
#if defined(PIXLANE_CPU_LANES) == defined(HWY_TARGET_TOGGLE)
#ifdef PIXLANE_CPU_LANES
#undef PIXLANE_CPU_LANES
#else
#define PIXLANE_CPU_LANES
#endif

#include "backends/cpu/targets.hpp"

#include <hwy/highway.h>

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/host_memory.hpp"

#if PIXLANE_HAS_SIMD

#undef PIXLANE_X86
#if HWY_TARGET == HWY_AVX2
#define PIXLANE_X86(name) _mm256_##name
#elif HWY_ARCH_X86
#define PIXLANE_X86(name) _mm512_##name
#endif

HWY_BEFORE_NAMESPACE();
namespace pixlane::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::ScalableTag<std::uint8_t> du8;
inline constexpr hn::ScalableTag<std::uint16_t> du16;
inline constexpr hn::ScalableTag<std::int16_t> di16;
inline constexpr hn::ScalableTag<std::int32_t> di32;
inline constexpr hn::ScalableTag<float> df32;

template <class T>
using Vector = hn::Vec<hn::ScalableTag<T>>;
using Bytes = Vector<std::uint8_t>;
using Words = Vector<std::int16_t>;
using Ints = Vector<std::int32_t>;
using Floats = Vector<float>;

template <class T>
inline constexpr std::ptrdiff_t lanes = hn::MaxLanes(hn::ScalableTag<T>());

template <class T>
HWY_INLINE void prefetch_range(const T* first, std::ptrdiff_t count) {
  constexpr std::ptrdiff_t line = cache_line_bytes / sizeof(T);
  for (std::ptrdiff_t i = 0; i < count; i += line) __builtin_prefetch(first + i);
}

template <std::size_t Bytes>
HWY_INLINE void prefetch(const std::byte* first) {
  prefetch_range(first, Bytes);
}

/// Into the second cache, which can wait for more lines at once than the first.
HWY_INLINE void fetch_later(const void* line) { __builtin_prefetch(line, 0, 2); }

/// Whether the processor fetches a plain walk through memory best when left alone. An EPYC does,
/// and a Xeon does not.
HWY_INLINE bool foresees_streams() {
#if HWY_ARCH_X86
  return __builtin_cpu_is("amd");
#else
  return false;
#endif
}

/// The samples of a row of `T` from `x` on, widened.
template <class T>
HWY_INLINE Ints load_integers(const std::byte* row, int x) {
  const hn::Rebind<T, decltype(di32)> narrow_tag;
  return hn::PromoteTo(di32, hn::LoadU(narrow_tag, reinterpret_cast<const T*>(row) + x));
}

/// Has a vector made here and once. GCC would load it again for each use, and would put off the
/// additions of an unrolled sum until its terms have spilled.
template <class V>
HWY_INLINE V in_register(V vector) {
#if HWY_ARCH_X86
  asm volatile("" : "+v"(vector.raw));
#endif
  return vector;
}

/// With ties to even, for values that fit an int32. It skips Highway's repair of the others.
HWY_INLINE Ints nearest(Floats values) {
#if HWY_ARCH_X86
  return Ints{PIXLANE_X86(cvtps_epi32)(values.raw)};
#else
  return hn::NearestInt(values);
#endif
}

/// Each lane of `sum` gains the products of the two words of `a` and `b` that lie in it.
HWY_INLINE Ints add_pair_products(Ints sum, Words a, Words b) {
#if HWY_TARGET == HWY_AVX3_DL
  // Highway 1.0 leaves VNNI out of this target's attributes, so the intrinsic cannot be used.
  asm("vpdpwssd %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
  return sum;
#elif HWY_ARCH_X86
  return hn::Add(sum, Ints{PIXLANE_X86(madd_epi16)(a.raw, b.raw)});
#elif HWY_ARCH_ARM_A64
  const int32x4_t lower = vmull_s16(vget_low_s16(a.raw), vget_low_s16(b.raw));
  return hn::Add(sum, Ints(vpaddq_s32(lower, vmull_high_s16(a.raw, b.raw))));
#else
  const hn::Half<decltype(di16)> half;
  const Ints lower =
      hn::Mul(hn::PromoteTo(di32, hn::LowerHalf(a)), hn::PromoteTo(di32, hn::LowerHalf(b)));
  const Ints upper = hn::Mul(hn::PromoteTo(di32, hn::UpperHalf(half, a)),
                             hn::PromoteTo(di32, hn::UpperHalf(half, b)));
  return hn::Add(sum,
                 hn::Add(hn::ConcatEven(di32, upper, lower), hn::ConcatOdd(di32, upper, lower)));
#endif
}

/// The sum of each word's two bytes, times a weight of at most 64 that fills `weight`.
HWY_INLINE Words weigh_byte_pairs(Bytes pairs, Bytes weight) {
#if HWY_ARCH_X86
  return Words{PIXLANE_X86(maddubs_epi16)(pairs.raw, weight.raw)};
#else
  const auto both = hn::BitCast(du16, pairs);
  const auto sum = hn::Add(hn::And(both, hn::Set(du16, 0xFF)), hn::ShiftRight<8>(both));
  return hn::BitCast(di16, hn::Mul(sum, hn::ShiftRight<8>(hn::BitCast(du16, weight))));
#endif
}

/// The same for signed bytes, whose weight may be up to 128.
HWY_INLINE Words weigh_signed_pairs(Bytes pairs, Bytes weight) {
#if HWY_ARCH_X86
  return Words{PIXLANE_X86(maddubs_epi16)(weight.raw, pairs.raw)};
#else
  const Words both = hn::BitCast(di16, pairs);
  const Words sum = hn::Add(hn::ShiftRight<8>(hn::ShiftLeft<8>(both)), hn::ShiftRight<8>(both));
  return hn::Mul(sum, hn::BitCast(di16, hn::ShiftRight<8>(hn::BitCast(du16, weight))));
#endif
}

/// Saturates and joins block by block, which undoes InterleaveLower and InterleaveUpper.
HWY_INLINE Words pack_blocks(Ints lower, Ints upper) {
#if HWY_ARCH_X86
  return Words{PIXLANE_X86(packs_epi32)(lower.raw, upper.raw)};
#else
  const hn::Half<decltype(di16)> half;
  return hn::Combine(di16, hn::DemoteTo(half, upper), hn::DemoteTo(half, lower));
#endif
}

HWY_INLINE Bytes pack_blocks(Words lower, Words upper) {
#if HWY_ARCH_X86
  return Bytes{PIXLANE_X86(packus_epi16)(lower.raw, upper.raw)};
#else
  const hn::Half<decltype(du8)> half;
  return hn::Combine(du8, hn::DemoteTo(half, upper), hn::DemoteTo(half, lower));
#endif
}

/// The same to signed bytes.
HWY_INLINE Bytes pack_signed_blocks(Words lower, Words upper) {
#if HWY_ARCH_X86
  return Bytes{PIXLANE_X86(packs_epi16)(lower.raw, upper.raw)};
#else
  const hn::ScalableTag<std::int8_t> di8;
  const hn::Half<decltype(di8)> half;
  return hn::BitCast(du8, hn::Combine(di8, hn::DemoteTo(half, upper), hn::DemoteTo(half, lower)));
#endif
}

/// Takes blocks that each hold a part of `Parts` vectors, and brings each vector's parts together.
template <int Parts>
HWY_INLINE Bytes gather_parts(Bytes packed) {
  constexpr int blocks = lanes<std::uint8_t> / 16;
  if constexpr (blocks == 1) return packed;
  static constexpr auto order = [] {
    constexpr int part_lanes = 4 / Parts;
    std::array<std::int32_t, lanes<std::int32_t>> sources{};
    for (int i = 0; i < lanes<std::int32_t>; ++i) {
      const int part = i / part_lanes;
      sources[i] = part % blocks * 4 + part / blocks * part_lanes + i % part_lanes;
    }
    return sources;
  }();
  return hn::BitCast(du8, hn::TableLookupLanes(hn::BitCast(di32, packed),
                                               hn::SetTableIndices(di32, order.data())));
}

/// The lanes of the arguments in order, saturated.
HWY_INLINE Bytes to_bytes(Words a, Words b) { return gather_parts<2>(pack_blocks(a, b)); }

HWY_INLINE Bytes to_bytes(Ints a, Ints b, Ints c, Ints d) {
  return gather_parts<4>(pack_blocks(pack_blocks(a, b), pack_blocks(c, d)));
}

/// Stores a block of each in turn, which undoes InterleaveLower and InterleaveUpper.
HWY_INLINE void store_blocks(Words lower, Words upper, std::int16_t* out) {
#if HWY_TARGET == HWY_AVX2
  const Words first = hn::ConcatLowerLower(di16, upper, lower);
  const Words second = hn::ConcatUpperUpper(di16, upper, lower);
#elif HWY_ARCH_X86
  const Words first{
      _mm512_permutex2var_epi64(lower.raw, _mm512_setr_epi64(0, 1, 8, 9, 2, 3, 10, 11), upper.raw)};
  const Words second{_mm512_permutex2var_epi64(
      lower.raw, _mm512_setr_epi64(4, 5, 12, 13, 6, 7, 14, 15), upper.raw)};
#else
  const Words first = lower;
  const Words second = upper;
#endif
  hn::StoreU(first, di16, out);
  hn::StoreU(second, di16, out + lanes<std::int16_t>);
}

/// 32-bit sums for a vector of words, in the order that interleaving leaves them.
struct WideSum {
  // GCC gives implicit constructors no target attributes, which NEON's vectors need.
  HWY_INLINE WideSum() {}
  HWY_INLINE WideSum(Ints lower_sums, Ints upper_sums) : lower(lower_sums), upper(upper_sums) {}

  Ints lower;
  Ints upper;
};

/// Each word of `a` and `b` is multiplied by the low and the high half of `weights`.
HWY_INLINE WideSum add_weighted(WideSum sum, Words a, Words b, Ints weights) {
  const Words halves = hn::BitCast(di16, weights);
  return {add_pair_products(sum.lower, hn::InterleaveLower(di16, a, b), halves),
          add_pair_products(sum.upper, hn::InterleaveUpper(di16, a, b), halves)};
}

template <int Shift>
HWY_INLINE Words narrow(WideSum sum) {
  return pack_blocks(hn::ShiftRight<Shift>(sum.lower), hn::ShiftRight<Shift>(sum.upper));
}

}  // namespace pixlane::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // PIXLANE_HAS_SIMD
#endif  // PIXLANE_CPU_LANES
