// The rows that FixedBilateral works on. They are planar, and hold each sample twice, as the two
// words of a 32-bit lane. Read one word further on, a lane holds two neighbours instead. Weights
// thus come out in the pairs that add_pair_products takes, and nothing needs to be shuffled.
#if defined(PIXLANE_NONLINEAR_DOUBLED_ROWS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PIXLANE_NONLINEAR_DOUBLED_ROWS_INL
#undef PIXLANE_NONLINEAR_DOUBLED_ROWS_INL
#else
#define PIXLANE_NONLINEAR_DOUBLED_ROWS_INL
#endif

#include <utility>

#include "backends/cpu/nonlinear/vectors-inl.hpp"

#if PIXLANE_HAS_SIMD
HWY_BEFORE_NAMESPACE();
namespace pixlane::cpu::nonlinear::HWY_NAMESPACE {

/// Wider rows spread the cost of starting a pass, until a pass's rows outgrow the first-level
/// cache.
template <int Channels>
inline constexpr int doubled_columns = Channels == 1 && byte_lanes == 64 ? 1024 : 512;
/// Words before and after each plane, into which a pass over it may stray.
inline constexpr std::ptrdiff_t doubled_margin = std::ptrdiff_t{4} * word_lanes;
template <int Channels>
inline constexpr std::ptrdiff_t plane_lanes = doubled_columns<Channels> + doubled_margin / 2;
template <int Channels>
inline constexpr std::ptrdiff_t plane_words = 2 * plane_lanes<Channels>;

/// Planes in one piece of memory, so that how they share the cache does not vary from run to run.
template <int Channels>
class Planes {
 public:
  Planes(Scratch& scratch, std::ptrdiff_t count)
      : next_(scratch.take<std::int16_t>(count * plane_words<Channels> + 2 * doubled_margin) +
              doubled_margin) {}

  template <class T>
  T* take(std::ptrdiff_t count) {
    return reinterpret_cast<T*>(std::exchange(next_, next_ + count * plane_words<Channels>));
  }

 private:
  std::int16_t* next_;
};

/// Shuffles between interleaved pixels and a lane for each of them.
template <int Channels>
struct PixelShuffles {
  constexpr PixelShuffles() {
    for (int i = 0; i < float_lanes; ++i) {
      spread[i] = i / 4 * Channels + i % 4;
      close_up[i] = (i / Channels * 4 + i % Channels) % float_lanes;
    }
    for (int i = 0; i < byte_lanes; ++i) {
      const int pixel = (spreads ? i % 16 : i) / 4;
      for (int c = 0; c < Channels; ++c) doubled[c][i] = i % 2 == 0 ? pixel * Channels + c : 0x80;
      packed[i] = (i % 16 / Channels * 4 + i % 16 % Channels) % 16;
    }
  }

  /// Whether a vector's pixels are too many for each block to have them all.
  static constexpr bool spreads = float_lanes * Channels > 16;

  alignas(64) std::uint8_t doubled[Channels][byte_lanes]{};  ///< A channel into both words.
  std::uint8_t packed[byte_lanes]{};     ///< A block's four pixels to its start.
  std::int32_t spread[float_lanes]{};    ///< Four pixels to the start of each block.
  std::int32_t close_up[float_lanes]{};  ///< The reverse of `spread`.
};

template <int Channels>
inline constexpr PixelShuffles<Channels> pixel_shuffles;

/// Reads up to a vector past the last pixel.
template <int Channels>
HWY_INLINE void double_pixels(const std::uint8_t* pixels, int count, std::int16_t* planes) {
  constexpr auto& shuffles = pixel_shuffles<Channels>;
  const auto spread = hn::SetTableIndices(di32, shuffles.spread);
#pragma GCC unroll 4
  for (std::ptrdiff_t x = 0; x < count; x += float_lanes, pixels += float_lanes * Channels) {
    const Ints blocks =
        shuffles.spreads ? hn::TableLookupLanes(hn::BitCast(di32, hn::LoadU(du8, pixels)), spread)
                         : hn::BitCast(di32, hn::LoadDup128(du8, pixels));
    PIXLANE_EACH for (int c = 0; c < Channels; ++c) {
      const Bytes doubled =
          hn::TableLookupBytesOr0(hn::BitCast(du8, blocks), hn::Load(du8, shuffles.doubled[c]));
      hn::Store(hn::BitCast(di16, doubled), di16, planes + c * plane_words<Channels> + 2 * x);
    }
  }
}

/// From a lane for each pixel, with a byte for each channel. Reads and writes up to a vector of
/// bytes' worth of pixels too many.
template <int Channels>
HWY_INLINE void pack_pixels(const std::int32_t* from, int count, std::uint8_t* pixels) {
  constexpr auto& shuffles = pixel_shuffles<Channels>;
  const auto close_up = hn::SetTableIndices(di32, shuffles.close_up);
  const auto load = [&](std::ptrdiff_t vector) {
    return hn::LoadU(di32, from + vector * float_lanes);
  };
  constexpr int step = Channels == 1 ? byte_lanes : float_lanes;
  for (int x = 0; x < count; x += step, from += step, pixels += step * Channels) {
    if constexpr (Channels == 1) {
      hn::StoreU(to_bytes(load(0), load(1), load(2), load(3)), du8, pixels);
    } else {
      const Bytes blocks =
          hn::TableLookupBytes(hn::BitCast(du8, load(0)), hn::Load(du8, shuffles.packed));
      hn::StoreU(hn::BitCast(du8, hn::TableLookupLanes(hn::BitCast(di32, blocks), close_up)), du8,
                 pixels);
    }
  }
}

}  // namespace pixlane::cpu::nonlinear::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
