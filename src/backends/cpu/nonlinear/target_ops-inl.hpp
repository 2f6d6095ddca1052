// Operations for which some target has better instructions than Highway 1.0 offers. Each has a
// form in plain Highway too.
#if defined(PIXLANE_NONLINEAR_TARGET_OPS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PIXLANE_NONLINEAR_TARGET_OPS_INL
#undef PIXLANE_NONLINEAR_TARGET_OPS_INL
#else
#define PIXLANE_NONLINEAR_TARGET_OPS_INL
#endif

#include "backends/cpu/nonlinear/vectors-inl.hpp"

#if PIXLANE_HAS_SIMD
HWY_BEFORE_NAMESPACE();
namespace pixlane::cpu::nonlinear::HWY_NAMESPACE {

#undef PIXLANE_NEON_A64
#define PIXLANE_NEON_A64 (HWY_TARGET == HWY_NEON && HWY_ARCH_ARM_A64)

/// How many vectors are looked up at once, to share each load of a piece of a table.
inline constexpr int group = byte_lanes == 64 ? 2 : 4;
inline constexpr int group_bytes = group * byte_lanes;
using ByteGroup = Bytes[group];

/// Up to 128 entries of a table of 8- or 16-bit values. They are looked up a byte at a time with
/// shuffles, which is several times faster than gathering. Trailing zero bytes take no time.
template <class Entry>
class TablePage {
 public:
  static constexpr int size = 128;
  static constexpr int planes = sizeof(Entry);

  TablePage(const Entry* entries, int count) {
    for (int plane = planes - 1, chunks = 0; plane >= 0; --plane) {
      for (int i = 0; i < count; ++i) {
        bytes_[plane][i] = static_cast<std::uint8_t>(entries[i] >> (8 * plane));
        if (bytes_[plane][i] != 0) chunks = std::max(chunks, i / chunk + 1);
      }
      chunks_[plane] = chunks;
      if constexpr (by_steps) {
        for (int i = 0; i < size - chunk; ++i) bytes_[plane][i] ^= bytes_[plane][i + chunk];
      }
    }
    first_rise_.fill(static_cast<std::uint8_t>(size - chunks_[0] * chunk));
  }

  /// Xors each index's entry into `found`, low bytes first. An index beyond the page has none.
  HWY_INLINE void look_up(const ByteGroup& index, ByteGroup (&found)[planes]) const {
    if constexpr (by_steps) {
      if (chunks_[0] != 0) take_steps(index, found);
    } else {
      PIXLANE_EACH for (int plane = 0; plane < planes; ++plane) {
        if (chunks_[plane] != 0) permute(plane, index, found[plane]);
      }
    }
  }

 private:
  static constexpr int chunk = 16;
  /// Whether a shuffle reaches only one chunk. If so, each byte is stored xor the one a chunk
  /// later.
  static constexpr bool by_steps = HWY_TARGET != HWY_AVX3_DL && !PIXLANE_NEON_A64;

  /// An index takes a step in each chunk from the last back to its own. By then it has been raised
  /// until its top bit is set, for which a shuffle gives 0.
  HWY_INLINE void take_steps(const ByteGroup& index, ByteGroup (&found)[planes]) const {
    ByteGroup raised;
    PIXLANE_EACH for (int i = 0; i < group; ++i) {
      raised[i] = in_register(hn::SaturatedAdd(index[i], hn::Load(du8, first_rise_.data())));
    }
    std::ptrdiff_t at = chunks_[0];
    if constexpr (planes == 2) {
      for (const std::ptrdiff_t end = chunks_[1]; at != end;) {
        take_step(0, --at, raised, found[0]);
        if (at == 0) return;
        raise(raised);
      }
    }
    for (;; raise(raised)) {
      --at;
      PIXLANE_EACH for (int plane = 0; plane < planes; ++plane) {
        take_step(plane, at, raised, found[plane]);
      }
      if (at == 0) return;
    }
  }

  HWY_INLINE void take_step(int plane, std::ptrdiff_t at, ByteGroup& raised,
                            ByteGroup& found) const {
    const Bytes steps = hn::LoadDup128(du8, bytes_[plane].data() + at * chunk);
    PIXLANE_EACH for (int i = 0; i < group; ++i) {
      raised[i] = in_register(raised[i]);
      const Bytes place = HWY_ARCH_X86 ? raised[i] : hn::And(raised[i], hn::Set(du8, 0x8F));
      found[i] = in_register(hn::Xor(in_register(found[i]), hn::TableLookupBytesOr0(steps, place)));
    }
  }

  static HWY_INLINE void raise(ByteGroup& raised) {
    PIXLANE_EACH for (Bytes& index : raised) {
      index = in_register(hn::SaturatedAdd(in_register(index), hn::Set(du8, chunk)));
    }
  }

  HWY_INLINE void permute([[maybe_unused]] int plane, [[maybe_unused]] const ByteGroup& index,
                          [[maybe_unused]] ByteGroup& found) const {
#if HWY_TARGET == HWY_AVX3_DL
    const Bytes low = hn::Load(du8, bytes_[plane].data());
    const Bytes high = hn::Load(du8, bytes_[plane].data() + 64);
    const bool short_page = chunks_[plane] <= 64 / chunk;
    PIXLANE_EACH for (int i = 0; i < group; ++i) {
      const auto inside = hn::Lt(index[i], hn::Set(du8, short_page ? 64 : size));
      const __m512i entries =
          short_page ? _mm512_maskz_permutexvar_epi8(inside.raw, index[i].raw, low.raw)
                     : _mm512_maskz_permutex2var_epi8(inside.raw, low.raw, index[i].raw, high.raw);
      found[i] = hn::Xor(found[i], Bytes{entries});
    }
#elif PIXLANE_NEON_A64
    for (int first = 0; first < chunks_[plane] * chunk; first += 64) {
      const uint8x16x4_t entries = vld1q_u8_x4(bytes_[plane].data() + first);
      PIXLANE_EACH for (int i = 0; i < group; ++i) {
        const Bytes place = hn::Sub(index[i], hn::Set(du8, static_cast<std::uint8_t>(first)));
        found[i] = hn::Xor(found[i], Bytes(vqtbl4q_u8(entries, place.raw)));
      }
    }
#endif
  }

  alignas(64) std::array<std::array<std::uint8_t, size>, planes> bytes_{};
  std::array<std::uint8_t, byte_lanes> first_rise_{};
  std::array<int, planes> chunks_{};  ///< In use. The low bytes have the most.
};

/// Looks up all 256 values of a byte in two pages, as TablePage::look_up does.
template <class Entry>
HWY_INLINE void look_up_byte(const TablePage<Entry>* pages, const ByteGroup& index,
                             ByteGroup (&found)[TablePage<Entry>::planes]) {
  ByteGroup flipped;
  PIXLANE_EACH for (int i = 0; i < group; ++i) flipped[i] = hn::Xor(index[i], hn::Set(du8, 0x80));
  pages[1].look_up(flipped, found);
  pages[0].look_up(index, found);
}

/// sums += weight_a * a + weight_b * b
HWY_INLINE void add_products(WideSum& sums, Words weight_a, Words a, Words weight_b, Words b) {
#if PIXLANE_NEON_A64
  const auto lower = vmlal_s16(sums.lower.raw, vget_low_s16(weight_a.raw), vget_low_s16(a.raw));
  sums.lower = Ints(vmlal_s16(lower, vget_low_s16(weight_b.raw), vget_low_s16(b.raw)));
  const auto upper = vmlal_high_s16(sums.upper.raw, weight_a.raw, a.raw);
  sums.upper = Ints(vmlal_high_s16(upper, weight_b.raw, b.raw));
#else
  sums.lower = add_pair_products(sums.lower, hn::InterleaveLower(di16, weight_a, weight_b),
                                 hn::InterleaveLower(di16, a, b));
  sums.upper = add_pair_products(sums.upper, hn::InterleaveUpper(di16, weight_a, weight_b),
                                 hn::InterleaveUpper(di16, a, b));
#endif
}

/// Reorders bytes so that InterleaveLower takes the first half and InterleaveUpper the second.
HWY_INLINE Bytes order_for_interleave(Bytes bytes) {
#if HWY_TARGET == HWY_AVX2
  return Bytes{_mm256_permute4x64_epi64(bytes.raw, 0xD8)};
#else
  if constexpr (byte_lanes == 16) return bytes;
  static constexpr auto order = [] {
    std::array<std::int32_t, float_lanes> lanes{};
    for (int i = 0; i < float_lanes; ++i) lanes[i] = i / 4 * 2 + i % 2 + (i & 2) * float_lanes / 4;
    return lanes;
  }();
  return hn::BitCast(
      du8, hn::TableLookupLanes(hn::BitCast(di32, bytes), hn::SetTableIndices(di32, order.data())));
#endif
}

}  // namespace pixlane::cpu::nonlinear::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
