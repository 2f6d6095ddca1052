// Moves a vector of pixels between interleaved memory and a register for each channel.
#if defined(PIXLANE_CPU_INTERLEAVED) == defined(HWY_TARGET_TOGGLE)
#ifdef PIXLANE_CPU_INTERLEAVED
#undef PIXLANE_CPU_INTERLEAVED
#else
#define PIXLANE_CPU_INTERLEAVED
#endif

#include "backends/cpu/lanes-inl.hpp"

#if PIXLANE_HAS_SIMD
HWY_BEFORE_NAMESPACE();
namespace pixlane::cpu::HWY_NAMESPACE {

/// A vector of pixels, channel by channel.
template <class T>
using Pixels = Vector<T>[4];

#if HWY_TARGET == HWY_AVX3_DL
/// Vector `Part` of three, once their samples are sorted into channels or, if not `Splits`, into
/// pixels. It takes two shuffles, where Highway's blocks take about five operations.
template <class T, bool Splits, int Part>
HWY_INLINE Vector<T> regroup_three(const Pixels<T>& from) {
  struct Shuffle {
    alignas(64) std::array<std::uint8_t, sizeof(Bytes)> places{};
    std::uint64_t in_third = 0;
  };
  static constexpr Shuffle shuffle = [] {
    Shuffle made;
    for (std::size_t i = 0; i < sizeof(Bytes); ++i) {
      const std::size_t lane = i / sizeof(T);
      const std::size_t merged = Part * lanes<T> + lane;
      const std::size_t sample = Splits ? 3 * lane + Part : merged % 3 * lanes<T> + merged / 3;
      made.places[i] = static_cast<std::uint8_t>(sample * sizeof(T) + i % sizeof(T));
      made.in_third |= std::uint64_t{sample >= 2 * lanes<T>} << i;
    }
    return made;
  }();
  const auto raw = [&](int k) HWY_ATTR { return hn::BitCast(du8, from[k]).raw; };
  const __m512i places = hn::Load(du8, shuffle.places.data()).raw;
  const Bytes bytes{_mm512_mask_permutexvar_epi8(_mm512_permutex2var_epi8(raw(0), places, raw(1)),
                                                 shuffle.in_third, places, raw(2))};
  return hn::BitCast(hn::ScalableTag<T>(), bytes);
}
#endif

template <class T, int Channels>
HWY_INLINE void load_interleaved(const T* first, Pixels<T>& pixels) {
  const hn::ScalableTag<T> d;
  if constexpr (Channels == 1) {
    pixels[0] = hn::LoadU(d, first);
  } else if constexpr (Channels == 2) {
    hn::LoadInterleaved2(d, first, pixels[0], pixels[1]);
  } else if constexpr (Channels == 3) {
#if HWY_TARGET == HWY_AVX3_DL
    Pixels<T> parts;
    for (int k = 0; k < 3; ++k) parts[k] = in_register(hn::LoadU(d, first + k * lanes<T>));
    pixels[0] = regroup_three<T, true, 0>(parts);
    pixels[1] = regroup_three<T, true, 1>(parts);
    pixels[2] = regroup_three<T, true, 2>(parts);
#else
    hn::LoadInterleaved3(d, first, pixels[0], pixels[1], pixels[2]);
#endif
  } else {
    hn::LoadInterleaved4(d, first, pixels[0], pixels[1], pixels[2], pixels[3]);
  }
}

template <class T, int Channels>
HWY_INLINE void store_interleaved(const Pixels<T>& pixels, T* first) {
  const hn::ScalableTag<T> d;
  if constexpr (Channels == 1) {
    hn::StoreU(pixels[0], d, first);
  } else if constexpr (Channels == 2) {
    hn::StoreInterleaved2(pixels[0], pixels[1], d, first);
  } else if constexpr (Channels == 3) {
#if HWY_TARGET == HWY_AVX3_DL
    hn::StoreU(regroup_three<T, false, 0>(pixels), d, first);
    hn::StoreU(regroup_three<T, false, 1>(pixels), d, first + lanes<T>);
    hn::StoreU(regroup_three<T, false, 2>(pixels), d, first + 2 * lanes<T>);
#else
    hn::StoreInterleaved3(pixels[0], pixels[1], pixels[2], d, first);
#endif
  } else {
    hn::StoreInterleaved4(pixels[0], pixels[1], pixels[2], pixels[3], d, first);
  }
}

}  // namespace pixlane::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif  // PIXLANE_HAS_SIMD

#endif  // PIXLANE_CPU_INTERLEAVED
