// Moves between rows of samples and vectors.
#if defined(PIXLANE_NONLINEAR_VECTORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PIXLANE_NONLINEAR_VECTORS_INL
#undef PIXLANE_NONLINEAR_VECTORS_INL
#else
#define PIXLANE_NONLINEAR_VECTORS_INL
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>

#include "backends/cpu/interleaved-inl.hpp"
#include "backends/cpu/kernels.hpp"
#include "core/integer_math.hpp"
#include "primitives/arithmetic.hpp"

#if PIXLANE_HAS_SIMD
HWY_BEFORE_NAMESPACE();
namespace pixlane::cpu::nonlinear::HWY_NAMESPACE {

using namespace cpu::HWY_NAMESPACE;

inline constexpr int byte_lanes = sizeof(Bytes);
inline constexpr int word_lanes = byte_lanes / 2;
inline constexpr int float_lanes = byte_lanes / 4;

// For loops over a few vectors, which stay in registers only if the loop disappears.
#define PIXLANE_EACH _Pragma("GCC unroll 64")

class SimdKernel : public HostKernel {
 public:
  std::string variant() const final { return target_name(HWY_TARGET); }
};

/// Reads in order the entries of a table of `levels` that a `typical` row spans, if `uses` of them
/// will follow. That brings them into the cache much sooner than scattered uses would, and a
/// processor drops most of so many prefetches.
template <class Entry, class T>
void read_through(const Entry* table, primitives::Levels levels, std::span<const T> typical,
                  std::int64_t uses) {
  // Smaller tables stay in the cache.
  if (levels.count() <= 4096 || uses < levels.count() / 4) return;
  int first = levels.highest;
  int last = levels.lowest;
  for (const int sample : typical) {
    first = std::min(first, std::max(sample, levels.lowest));
    last = std::max(last, std::min(sample, levels.highest));
  }
  for (int level = first; level <= last; level += cache_line_bytes / sizeof(Entry)) {
    asm volatile("" : : "r"(table[level - levels.lowest]));
  }
}

/// Reads only `count` lanes. The others are 0.
template <class D>
HWY_INLINE hn::Vec<D> load_first(D d, const hn::TFromD<D>* from, int count) {
  constexpr int size = sizeof(hn::Vec<D>) / sizeof(*from);
  if (HWY_LIKELY(count >= size)) return hn::LoadU(d, from);
  std::array<hn::TFromD<D>, size> padded{};
  std::copy_n(from, count, padded.begin());
  return hn::LoadU(d, padded.data());
}

/// Writes only `count` lanes.
template <class D>
HWY_INLINE void store_first(hn::Vec<D> values, D d, hn::TFromD<D>* to, int count) {
  constexpr int size = sizeof(hn::Vec<D>) / sizeof(*to);
  if (HWY_LIKELY(count >= size)) return hn::StoreU(values, d, to);
  std::array<hn::TFromD<D>, size> padded;
  hn::StoreU(values, d, padded.data());
  std::copy_n(padded.begin(), count, to);
}

template <class T>
HWY_INLINE Ints load_widened(const T* from, int count = float_lanes) {
  return hn::PromoteTo(di32, load_first(hn::Rebind<T, decltype(df32)>(), from, count));
}

/// Clamps to the range of T.
template <class T>
HWY_INLINE void store_narrowed(Ints values, T* to, int count = float_lanes) {
  const hn::Rebind<T, decltype(df32)> narrow;
  store_first(hn::DemoteTo(narrow, values), narrow, to, count);
}

/// The integer that a float holds once rounding_magic has been added to it.
HWY_INLINE Ints without_magic(Floats shifted) {
  return hn::Sub(hn::BitCast(di32, shifted),
                 hn::Set(di32, std::bit_cast<std::int32_t>(primitives::rounding_magic)));
}

/// From interleaved pixels to a row a channel, `stride` apart. Rounds `count` up to whole vectors.
template <int Channels, class T>
HWY_NOINLINE void split_channels(const T* pixels, int count, T* planes, std::ptrdiff_t stride) {
  const hn::ScalableTag<T> d;
  for (std::ptrdiff_t x = 0; x < count; x += byte_lanes / sizeof(T)) {
    Pixels<T> v;
    load_interleaved<T, Channels>(pixels + x * Channels, v);
    PIXLANE_EACH for (int c = 0; c < Channels; ++c) hn::StoreU(v[c], d, planes + c * stride + x);
  }
}

/// The reverse of split_channels.
template <int Channels, class T>
HWY_NOINLINE void merge_channels(const T* planes, std::ptrdiff_t stride, int count, T* pixels) {
  const hn::ScalableTag<T> d;
  for (std::ptrdiff_t x = 0; x < count; x += byte_lanes / sizeof(T)) {
    Pixels<T> v;
    PIXLANE_EACH for (int c = 0; c < Channels; ++c) v[c] = hn::LoadU(d, planes + c * stride + x);
    store_interleaved<T, Channels>(v, pixels + x * Channels);
  }
}

/// Calls `visit` with the number of channels as a std::integral_constant.
template <class Visitor>
decltype(auto) with_channels(int channels, const Visitor& visit) {
  if (channels == 1) return visit(std::integral_constant<int, 1>());
  if (channels == 2) return visit(std::integral_constant<int, 2>());
  if (channels == 3) return visit(std::integral_constant<int, 3>());
  return visit(std::integral_constant<int, 4>());
}

}  // namespace pixlane::cpu::nonlinear::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
