#include "backends/cpu/targets.hpp"

#include "backends/cpu/color/mix_loops.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/color/mix_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "backends/cpu/pixels-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pixlane::cpu::color::HWY_NAMESPACE {
namespace {
#if PIXLANE_HAS_SIMD

using namespace cpu::HWY_NAMESPACE;
using linear::block_start;
using primitives::Mix;

static_assert(lanes<std::uint8_t> <= linear::max_vector_bytes);

/// The weights and the offset of one channel of a Mix.
class ChannelWeights {
 public:
  HWY_INLINE ChannelWeights(const Mix& mix, int channel)
      : offset_(hn::Set(df32, mix.offsets[channel])) {
    for (int k = 0; k < 3; ++k) weights_[k] = hn::Set(df32, mix.weights[channel][k]);
  }

  HWY_INLINE Floats operator()(Floats a, Floats b, Floats c) const {
    return hn::MulAdd(weights_[2], c,
                      hn::MulAdd(weights_[1], b, hn::MulAdd(weights_[0], a, offset_)));
  }

 private:
  Floats weights_[3];
  Floats offset_;
};

/// Each output channel of two vectors of sources, joined block by block.
template <int Out>
HWY_INLINE void weigh_to_words(const Floats* lower, const Floats* upper,
                               const ChannelWeights* weights, Words* out) {
  for (int c = 0; c < Out; ++c) {
    out[c] = pack_blocks(nearest(weights[c](lower[0], lower[1], lower[2])),
                         nearest(weights[c](upper[0], upper[1], upper[2])));
  }
}

/// Four bytes of each block as floats: those at `First`, `First + Step` and so on.
template <int First, int Step>
HWY_INLINE Floats pick_floats(Bytes bytes) {
  constexpr std::uint32_t zeros = 0x80808000;
  alignas(16) static constexpr std::uint32_t places[] = {
      zeros + First, zeros + First + Step, zeros + First + 2 * Step, zeros + First + 3 * Step};
  const hn::ScalableTag<std::uint32_t> du32;
  const Bytes picked =
      hn::TableLookupBytesOr0(bytes, hn::BitCast(du8, hn::LoadDup128(du32, places)));
  return hn::ConvertTo(df32, hn::BitCast(di32, picked));
}

HWY_INLINE const std::uint8_t* as_u8(const std::byte* row) {
  return reinterpret_cast<const std::uint8_t*>(row);
}

/// The U and V of a vector of pixels, in turn.
template <bool Semiplanar>
HWY_INLINE Bytes load_chroma(const std::array<const std::byte*, 3>& rows, int x) {
  if constexpr (Semiplanar) return hn::LoadU(du8, as_u8(rows[1]) + x);
  const hn::Half<decltype(du8)> half;
  const auto u = hn::PromoteTo(du16, hn::LoadU(half, as_u8(rows[1]) + x / 2));
  const auto v = hn::PromoteTo(du16, hn::LoadU(half, as_u8(rows[2]) + x / 2));
  return hn::BitCast(du8, hn::Or(u, hn::ShiftLeft<8>(v)));
}

/// Each channel of pixels `First` and `First + 1` of every four. They share their chroma.
template <int First>
HWY_INLINE void decode_pairs(Bytes luma, Bytes chroma, const ChannelWeights* weights, Words* out) {
  const Floats u = pick_floats<First, 4>(chroma);
  const Floats v = pick_floats<First + 1, 4>(chroma);
  const Floats left[] = {pick_floats<First, 4>(luma), u, v};
  const Floats right[] = {pick_floats<First + 1, 4>(luma), u, v};
  weigh_to_words<3>(left, right, weights, out);
}

template <bool Semiplanar>
void decode(std::array<const std::byte*, 3> rows, const Mix& mix, int count, std::byte* out) {
  alignas(16) static constexpr std::uint8_t transposed[] = {0, 4, 8,  12, 1, 5, 9,  13,
                                                            2, 6, 10, 14, 3, 7, 11, 15};
  const Bytes in_order = hn::LoadDup128(du8, transposed);
  const ChannelWeights weights[] = {{mix, 0}, {mix, 1}, {mix, 2}};
  for (int next = 0; next < count; next += lanes<std::uint8_t>) {
    const int x = block_start(next, lanes<std::uint8_t>, count);
    const Bytes luma = hn::LoadU(du8, as_u8(rows[0]) + x);
    const Bytes chroma = load_chroma<Semiplanar>(rows, x);
    Words first[3];
    Words second[3];
    decode_pairs<0>(luma, chroma, weights, first);
    decode_pairs<2>(luma, chroma, weights, second);
    Pixels<std::uint8_t> channels;
    for (int c = 0; c < 3; ++c) {
      channels[c] = hn::TableLookupBytes(pack_blocks(first[c], second[c]), in_order);
    }
    store_pixels<std::uint8_t, 3>(channels, out, x);
  }
}

/// A vector of pixels, in the order of a Mix's sources.
template <int Channels>
HWY_INLINE void load_sources(const std::byte* row, int x, bool reversed,
                             Pixels<std::uint8_t>& out) {
  load_pixels<std::uint8_t, Channels>(row, x, out);
  if (!reversed) return;
  const Bytes first = out[0];
  out[0] = out[2];
  out[2] = first;
}

/// Each output channel of eight pixels in each block, from `First`.
template <int First, int Out>
HWY_INLINE void encode_eight(const Pixels<std::uint8_t>& in, const ChannelWeights* weights,
                             Words* out) {
  Floats lower[3];
  Floats upper[3];
  for (int k = 0; k < 3; ++k) {
    lower[k] = pick_floats<First, 1>(in[k]);
    upper[k] = pick_floats<First + 4, 1>(in[k]);
  }
  weigh_to_words<Out>(lower, upper, weights, out);
}

template <int In, int Out>
void encode_pixels(std::array<const std::byte*, 3> rows, const Mix& mix, int count,
                   std::byte* out) {
  const ChannelWeights weights[] = {{mix, 0}, {mix, 1}, {mix, 2}};
  const bool reversed = mix.sources[0].channel != 0;
  for (int next = 0; next < count; next += lanes<std::uint8_t>) {
    const int x = block_start(next, lanes<std::uint8_t>, count);
    Pixels<std::uint8_t> pixels;
    load_sources<In>(rows[0], x, reversed, pixels);
    Words lower[Out];
    Words upper[Out];
    encode_eight<0, Out>(pixels, weights, lower);
    encode_eight<8, Out>(pixels, weights, upper);
    for (int c = 0; c < Out; ++c) pixels[c] = pack_blocks(lower[c], upper[c]);
    store_pixels<std::uint8_t, Out>(pixels, out, x);
  }
}

/// Each output channel of the blocks in a vector of pixels from two rows.
template <int In, int Out>
HWY_INLINE void encode_squares(const std::array<const std::byte*, 3>& rows, int x, bool reversed,
                               const ChannelWeights* weights, Words* out) {
  Pixels<std::uint8_t> above;
  Pixels<std::uint8_t> below;
  load_sources<In>(rows[0], x, reversed, above);
  load_sources<In>(rows[1], x, reversed, below);
  const Bytes ones = hn::Set(du8, 1);
  Floats lower[3];
  Floats upper[3];
  for (int k = 0; k < 3; ++k) {
    const Words sums = hn::Add(weigh_byte_pairs(above[k], ones), weigh_byte_pairs(below[k], ones));
    const Words zero = hn::Zero(di16);
    lower[k] = hn::ConvertTo(df32, hn::BitCast(di32, hn::InterleaveLower(di16, sums, zero)));
    upper[k] = hn::ConvertTo(df32, hn::BitCast(di32, hn::InterleaveUpper(di16, sums, zero)));
  }
  weigh_to_words<Out>(lower, upper, weights, out);
}

template <int In, int Out>
void encode_blocks(std::array<const std::byte*, 3> rows, const Mix& mix, int count,
                   std::byte* out) {
  const ChannelWeights weights[] = {{mix, 0}, {mix, 1}};
  const bool reversed = mix.sources[0].channel != 0;
  for (int next = 0; next < count; next += lanes<std::uint8_t>) {
    const int x = block_start(next, lanes<std::uint8_t>, count);
    Words left[Out];
    Words right[Out];
    encode_squares<In, Out>(rows, 2 * x, reversed, weights, left);
    encode_squares<In, Out>(rows, 2 * x + lanes<std::uint8_t>, reversed, weights, right);
    Pixels<std::uint8_t> pixels;
    for (int c = 0; c < Out; ++c) pixels[c] = to_bytes(left[c], right[c]);
    store_pixels<std::uint8_t, Out>(pixels, out, x);
  }
}

template <int In>
MixLoops::ByteMix encode_from(int channels, bool gathers) {
  if (channels == 1) return gathers ? encode_blocks<In, 1> : encode_pixels<In, 1>;
  if (channels == 2) return gathers ? encode_blocks<In, 2> : nullptr;
  return gathers ? nullptr : encode_pixels<In, 3>;
}

MixLoops::ByteMix encode_for(int input_channels, int output_channels, bool gathers) {
  return (input_channels == 3 ? encode_from<3> : encode_from<4>)(output_channels, gathers);
}

void repeat(const float* row, int count, float* out) {
  for (std::ptrdiff_t x = 0; x < count; x += lanes<float>) {
    const Floats values = hn::LoadU(df32, row + x);
    hn::StoreInterleaved2(values, values, df32, out + 2 * x);
  }
}

void add_pairs(const float* row, int count, float* sums) {
  for (std::ptrdiff_t x = 0; x < count; x += lanes<float>) {
    Floats left;
    Floats right;
    hn::LoadInterleaved2(df32, row + 2 * x, left, right);
    hn::StoreU(hn::Add(hn::Add(hn::LoadU(df32, sums + x), left), right), df32, sums + x);
  }
}

void weigh(std::array<float*, 3> sources, const Mix& mix, int channel, int count, float* out) {
  const ChannelWeights weights(mix, channel);
  for (int next = 0; next < count; next += lanes<float>) {
    const int x = block_start(next, lanes<float>, count);
    hn::StoreU(weights(hn::LoadU(df32, sources[0] + x), hn::LoadU(df32, sources[1] + x),
                       hn::LoadU(df32, sources[2] + x)),
               df32, out + x);
  }
}

const MixLoops* target_mix_loops() {
  static constexpr MixLoops loops{HWY_TARGET, decode<true>, decode<false>, encode_for,
                                  repeat,     add_pairs,    weigh};
  return &loops;
}

#else
const MixLoops* target_mix_loops() { return nullptr; }
#endif
}  // namespace
}  // namespace pixlane::cpu::color::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pixlane::cpu::color {

HWY_EXPORT(target_mix_loops);

const MixLoops* mix_loops() { return HWY_DYNAMIC_DISPATCH(target_mix_loops)(); }

}  // namespace pixlane::cpu::color
#endif
