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

#if HWY_TARGET == HWY_AVX3_DL
/// 256 bytes in registers, which two shuffles look up.
class HeldTable {
 public:
  /// `entries` is aligned.
  HWY_INLINE explicit HeldTable(const std::uint8_t* entries) {
    PIXLANE_EACH for (std::ptrdiff_t i = 0; i < 4; ++i) {
      parts_[i] = hn::Load(du8, entries + i * byte_lanes);
    }
  }

  HWY_INLINE Bytes look_up(Bytes index) const {
    // Each shuffle replaces the indices of its half, and leaves the other bytes alone.
    const __mmask64 upper = _mm512_movepi8_mask(index.raw);
    const __m512i partly =
        _mm512_mask2_permutex2var_epi8(parts_[2].raw, index.raw, upper, parts_[3].raw);
    return Bytes{
        _mm512_mask2_permutex2var_epi8(parts_[0].raw, partly, _knot_mask64(upper), parts_[1].raw)};
  }

 private:
  Bytes parts_[4];
};
#endif

/// 256 bytes that are looked up with shuffles, which is several times faster than gathering.
class ByteTable {
 public:
  explicit ByteTable(const std::uint8_t* entries) {
    for (int i = 0; i < size; ++i) {
      bytes_[i] = entries[i] ^ (by_steps && i % half < half - chunk ? entries[i + chunk] : 0);
    }
  }

  HWY_INLINE void look_up(const ByteGroup& index, ByteGroup& found) const {
#if HWY_TARGET == HWY_AVX3_DL
    const HeldTable table(bytes_.data());
    PIXLANE_EACH for (int i = 0; i < group; ++i) found[i] = table.look_up(index[i]);
#else
    ByteGroup flipped;
    PIXLANE_EACH for (int i = 0; i < group; ++i) {
      found[i] = hn::Zero(du8);
      flipped[i] = hn::Xor(index[i], hn::Set(du8, half));
    }
    look_up_half(bytes_.data(), index, found);
    look_up_half(bytes_.data() + half, flipped, found);
#endif
  }

 private:
  static constexpr int size = 256;
  static constexpr int half = size / 2;
  static constexpr int chunk = 16;
  /// Whether a shuffle reaches only one chunk. If so, each byte is stored xor the one a chunk later
  /// in its half.
  static constexpr bool by_steps = HWY_TARGET != HWY_AVX3_DL && !PIXLANE_NEON_A64;

  /// Xors an entry into `found` for each index under 128.
  static HWY_INLINE void look_up_half(const std::uint8_t* bytes, const ByteGroup& index,
                                      ByteGroup& found) {
#if PIXLANE_NEON_A64
    for (std::uint8_t first = 0; first < half; first += 64) {
      const uint8x16x4_t entries = vld1q_u8_x4(bytes + first);
      PIXLANE_EACH for (int i = 0; i < group; ++i) {
        const Bytes place = hn::Sub(index[i], hn::Set(du8, first));
        found[i] = hn::Xor(found[i], Bytes(vqtbl4q_u8(entries, place.raw)));
      }
    }
#else
    // An index takes a step in each chunk from the last back to its own. By then it has been raised
    // until its top bit is set, for which a shuffle gives 0.
    ByteGroup raised;
    PIXLANE_EACH for (int i = 0; i < group; ++i) raised[i] = index[i];
    PIXLANE_EACH for (int at = half - chunk; at >= 0; at -= chunk) {
      const Bytes steps = hn::LoadDup128(du8, bytes + at);
      PIXLANE_EACH for (int i = 0; i < group; ++i) {
        const Bytes place = HWY_ARCH_X86 ? raised[i] : hn::And(raised[i], hn::Set(du8, 0x8F));
        found[i] = in_register(hn::Xor(found[i], hn::TableLookupBytesOr0(steps, place)));
        raised[i] = hn::SaturatedAdd(raised[i], hn::Set(du8, chunk));
      }
    }
#endif
  }

  alignas(64) std::array<std::uint8_t, size> bytes_;
};

/// 1 / values, with a relative error under 2^-11.
HWY_INLINE Floats rough_inverse(Floats values) {
  // NEON's estimate has only 8 bits.
  return HWY_ARCH_X86 ? hn::ApproximateReciprocal(values) : hn::Div(hn::Set(df32, 1), values);
}

}  // namespace pixlane::cpu::nonlinear::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
