// The loops that take interleaved pixels apart. s16 samples travel as u16.
#include "backends/cpu/targets.hpp"

#include <type_traits>
#include <utility>

#include "backends/cpu/linear/loops.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/linear/channel_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "backends/cpu/pixels-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pixlane::cpu::linear::HWY_NAMESPACE {
namespace {
#if PIXLANE_HAS_SIMD

using namespace cpu::HWY_NAMESPACE;

template <class T, int Channels>
void split(const std::byte* row, int count, std::array<std::byte*, 4> planes) {
  for (int next = 0; next < count; next += lanes<T>) {
    const int x = block_start(next, lanes<T>, count);
    Pixels<T> pixels;
    load_pixels<T, Channels>(row, x, pixels);
    for (int c = 0; c < Channels; ++c) store_plane<T>(pixels[c], planes[c], x);
  }
}

template <class T, int Channels>
void split_past_cache(const std::byte* row, int count, std::array<std::byte*, 4> planes) {
  for (int x = 0; x < count; x += lanes<T>) {
    Pixels<T> pixels;
    load_pixels<T, Channels>(row, x, pixels);
    for (int c = 0; c < Channels; ++c) {
      hn::Stream(pixels[c], hn::ScalableTag<T>(), reinterpret_cast<T*>(planes[c]) + x);
    }
  }
}

/// With a constant channel, the compiler leaves out the shuffles for the others.
template <class T, int Channels, int Channel = 0>
void extract(const std::byte* row, int channel, int count, std::byte* out) {
  if constexpr (Channel + 1 < Channels) {
    if (channel > Channel) return extract<T, Channels, Channel + 1>(row, channel, count, out);
  }
  for (int next = 0; next < count; next += lanes<T>) {
    const int x = block_start(next, lanes<T>, count);
    Pixels<T> pixels;
    load_pixels<T, Channels>(row, x, pixels);
    store_plane<T>(pixels[Channel], out, x);
  }
}

template <class T, int Channels>
void merge(std::array<const std::byte*, 4> planes, int count, std::byte* out) {
  for (int next = 0; next < count; next += lanes<T>) {
    const int x = block_start(next, lanes<T>, count);
    Pixels<T> pixels;
    for (int c = 0; c < Channels; ++c) pixels[c] = load_plane<T>(planes[c], x);
    store_pixels<T, Channels>(pixels, out, x);
  }
}

template <class T, int Channels>
void merge_past_cache(std::array<const std::byte*, 4> planes, int count, std::byte* out) {
  const hn::ScalableTag<T> d;
  for (int x = 0; x < count; x += lanes<T>) {
    Pixels<T> pixels;
    for (int c = 0; c < Channels; ++c) pixels[c] = load_plane<T>(planes[c], x);
    alignas(64) std::array<T, Channels * lanes<T>> merged;
    store_interleaved<T, Channels>(pixels, merged.data());
    T* to = reinterpret_cast<T*>(out) + std::ptrdiff_t{x} * Channels;
    for (std::size_t i = 0; i < merged.size(); i += lanes<T>) {
      hn::Stream(hn::Load(d, &merged[i]), d, to + i);
    }
  }
}

template <int Inputs>
void pick_from(Distant<BytePicks::Row> given, const BytePicks& picks, int steps) {
  const hn::Full128<std::uint8_t> d;
  const auto first_places = hn::LoadU(d, picks.inputs[0].places.data());
  const auto second_places = hn::LoadU(d, picks.inputs[1].places.data());
  // Copies, which the stores cannot alias.
  const BytePicks strides = picks;
  auto [upper, lower] = given;
  const bool prefetches = !foresees_streams();
  const auto step = [&](BytePicks::Row& row) HWY_ATTR {
    const auto load = [&](int k) HWY_ATTR {
      const auto* from = std::exchange(row.inputs[k], row.inputs[k] + strides.inputs[k].step);
      return hn::LoadU(d, reinterpret_cast<const std::uint8_t*>(from));
    };
    auto bytes = hn::TableLookupBytesOr0(load(0), first_places);
    if constexpr (Inputs == 2)
      bytes = hn::Or(bytes, hn::TableLookupBytesOr0(load(1), second_places));
    hn::StoreU(bytes, d, reinterpret_cast<std::uint8_t*>(row.out));
    row.out += strides.output_step;
  };
  const auto step_a_line = [&](BytePicks::Row& row) HWY_ATTR {
    if (prefetches) {
      prefetch_pixels<std::byte, 1>(row.inputs[0]);
      prefetch_pixels<std::byte, 1>(row.out);
    }
    for (int k = 0; k < 4; ++k) step(row);
  };
  for (; steps >= 4; steps -= 4) {
    step_a_line(upper);
    step_a_line(lower);
  }
  for (; steps > 0; --steps) {
    step(upper);
    step(lower);
  }
}

void pick_bytes(Distant<BytePicks::Row> rows, const BytePicks& picks, int steps) {
  (picks.inputs[1].step == 0 ? pick_from<1> : pick_from<2>)(rows, picks, steps);
}

/// Luma for vectors of each type.
class LumaWeigher {
 public:
  HWY_INLINE LumaWeigher(const primitives::Luma& luma, SampleType type)
      : weights_(luma.weights),
        first_two_(hn::Set(di32, luma.weights[0] + luma.weights[1] * 65536)),
        third_and_half_(hn::Set(di32, luma.weights[2] + 16384 * 65536)),
        sign_(hn::Set(di16, type == SampleType::u16 ? -32768 : 0)) {}

  HWY_INLINE Bytes operator()(Bytes a, Bytes b, Bytes c) const {
    return pack_blocks(weigh(lower(a), lower(b), lower(c)), weigh(upper(a), upper(b), upper(c)));
  }

  /// The weights sum to 1, so the offset that makes u16 signed passes through unchanged.
  HWY_INLINE auto operator()(Vector<std::uint16_t> a, Vector<std::uint16_t> b,
                             Vector<std::uint16_t> c) const {
    return hn::BitCast(du16, hn::Xor(weigh(to_signed(a), to_signed(b), to_signed(c)), sign_));
  }

  HWY_INLINE Floats operator()(Floats a, Floats b, Floats c) const {
    const Floats first = hn::MulAdd(fraction(0), a, hn::Zero(df32));
    return hn::MulAdd(fraction(2), c, hn::MulAdd(fraction(1), b, first));
  }

 private:
  static HWY_INLINE Words lower(Bytes bytes) {
    return hn::BitCast(di16, hn::InterleaveLower(du8, bytes, hn::Zero(du8)));
  }

  static HWY_INLINE Words upper(Bytes bytes) {
    return hn::BitCast(di16, hn::InterleaveUpper(du8, bytes, hn::Zero(du8)));
  }

  HWY_INLINE Words to_signed(Vector<std::uint16_t> samples) const {
    return hn::Xor(hn::BitCast(di16, samples), sign_);
  }

  HWY_INLINE Floats fraction(int channel) const {
    return hn::Set(df32, static_cast<float>(weights_[channel]) / 32768);
  }

  HWY_INLINE Words weigh(Words a, Words b, Words c) const {
    const WideSum sum = add_weighted({hn::Zero(di32), hn::Zero(di32)}, a, b, first_two_);
    return narrow<15>(add_weighted(sum, c, hn::Set(di16, 1), third_and_half_));
  }

  std::array<int, 3> weights_;
  Ints first_two_;
  Ints third_and_half_;
  Words sign_;
};

template <class T, int Channels>
void luma(const std::byte* row, const primitives::Luma& rule, SampleType type, int count,
          std::byte* out) {
  const LumaWeigher weigh(rule, type);
  for (int next = 0; next < count; next += lanes<T>) {
    const int x = block_start(next, lanes<T>, count);
    Pixels<T> pixels;
    load_pixels<T, Channels>(row, x, pixels);
    store_plane<T>(weigh(pixels[0], pixels[1], pixels[2]), out, x);
  }
}

template <class T>
HWY_INLINE void add_change(Pixels<T>& pixels, Vector<T> before, Vector<T> after,
                           primitives::Levels levels, SampleType type) {
  if constexpr (std::is_floating_point_v<T>) {
    const Floats change = hn::Sub(after, before);
    for (int c = 0; c < 3; ++c) pixels[c] = hn::Add(pixels[c], change);
  } else {
    // This offset makes s16 unsigned. One of the gain and the loss is 0, so saturating is exact.
    const int offset = sizeof(T) == 2 && type == SampleType::s16 ? 32768 : 0;
    const hn::ScalableTag<T> d;
    const auto sign = hn::Set(d, static_cast<T>(offset));
    const auto lowest = hn::Set(d, static_cast<T>(levels.lowest + offset));
    const auto highest = hn::Set(d, static_cast<T>(levels.highest + offset));
    const auto gain = hn::SaturatedSub(hn::Xor(after, sign), hn::Xor(before, sign));
    const auto loss = hn::SaturatedSub(hn::Xor(before, sign), hn::Xor(after, sign));
    for (int c = 0; c < 3; ++c) {
      const auto moved = hn::SaturatedSub(hn::SaturatedAdd(hn::Xor(pixels[c], sign), gain), loss);
      pixels[c] = hn::Xor(hn::Min(hn::Max(moved, lowest), highest), sign);
    }
  }
}

template <class T, int Channels>
void add_luma(std::array<const std::byte*, 3> inputs, primitives::Levels levels, SampleType type,
              int count, std::byte* out) {
  const auto [color, before, after] = inputs;
  for (int next = 0; next < count; next += lanes<T>) {
    const int x = block_start(next, lanes<T>, count);
    Pixels<T> pixels;
    load_pixels<T, Channels>(color, x, pixels);
    add_change<T>(pixels, load_plane<T>(before, x), load_plane<T>(after, x), levels, type);
    store_pixels<T, Channels>(pixels, out, x);
  }
}

template <class T, int Channels>
ChannelLoops::ForPixel loops_of() {
  ChannelLoops::ForPixel loops{split<T, Channels>, split_past_cache<T, Channels>,
                               extract<T, Channels>, merge<T, Channels>,
                               merge_past_cache<T, Channels>};
  if constexpr (Channels >= 3) {
    loops.luma = luma<T, Channels>;
    loops.add_luma = add_luma<T, Channels>;
  }
  return loops;
}

template <class T>
ChannelLoops::ForPixel for_channels(int channels) {
  if (channels == 1) return {};
  if (channels == 2) return loops_of<T, 2>();
  return channels == 3 ? loops_of<T, 3>() : loops_of<T, 4>();
}

ChannelLoops::ForPixel for_pixel(SampleType type, int channels) {
  if (type == SampleType::u8) return for_channels<std::uint8_t>(channels);
  if (type == SampleType::f32) return for_channels<float>(channels);
  return for_channels<std::uint16_t>(channels);
}

const ChannelLoops* target_channel_loops() {
  static constexpr ChannelLoops loops{HWY_TARGET, for_pixel, pick_bytes};
  return &loops;
}

#else
const ChannelLoops* target_channel_loops() { return nullptr; }
#endif
}  // namespace
}  // namespace pixlane::cpu::linear::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pixlane::cpu::linear {

HWY_EXPORT(target_channel_loops);

const ChannelLoops* channel_loops() { return HWY_DYNAMIC_DISPATCH(target_channel_loops)(); }

}  // namespace pixlane::cpu::linear
#endif
