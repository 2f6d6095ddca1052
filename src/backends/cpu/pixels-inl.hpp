// Loads and stores of interleaved pixels. This header is compiled once for each target.
#if defined(PIXLANE_CPU_PIXELS) == defined(HWY_TARGET_TOGGLE)
#ifdef PIXLANE_CPU_PIXELS
#undef PIXLANE_CPU_PIXELS
#else
#define PIXLANE_CPU_PIXELS
#endif

#include "backends/cpu/interleaved-inl.hpp"

#if PIXLANE_HAS_SIMD
HWY_BEFORE_NAMESPACE();
namespace pixlane::cpu::HWY_NAMESPACE {

/// Asks for the memory that a loop along a row will reach a little later.
template <class T, std::ptrdiff_t Channels>
HWY_INLINE void prefetch_pixels(const T* first) {
  constexpr std::ptrdiff_t lead_bytes = 2048;
  prefetch<Channels * sizeof(Bytes)>(reinterpret_cast<const std::byte*>(first) + lead_bytes);
}

template <class T>
HWY_INLINE Vector<T> load_plane(const std::byte* row, int x) {
  return hn::LoadU(hn::ScalableTag<T>(), reinterpret_cast<const T*>(row) + x);
}

template <class T>
HWY_INLINE void store_plane(Vector<T> samples, std::byte* row, int x) {
  hn::StoreU(samples, hn::ScalableTag<T>(), reinterpret_cast<T*>(row) + x);
}

template <class T, std::ptrdiff_t Channels>
HWY_INLINE void load_pixels(const std::byte* row, int x, Pixels<T>& pixels) {
  const T* first = reinterpret_cast<const T*>(row) + x * Channels;
  prefetch_pixels<T, Channels>(first);
  load_interleaved<T, Channels>(first, pixels);
}

template <class T, std::ptrdiff_t Channels>
HWY_INLINE void store_pixels(const Pixels<T>& pixels, std::byte* row, int x) {
  T* first = reinterpret_cast<T*>(row) + x * Channels;
  prefetch_pixels<T, Channels>(first);
  store_interleaved<T, Channels>(pixels, first);
}

}  // namespace pixlane::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif  // PIXLANE_HAS_SIMD

#endif  // PIXLANE_CPU_PIXELS
