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

/// 256 bytes that are looked up with shuffles, which are several times faster than gathers.
class ByteTable {
 public:
  static constexpr int size = 256;
  /// How many vectors share each load of a piece of the table.
  static constexpr int group = byte_lanes == 64 ? 2 : 4;
  static constexpr int group_bytes = group * byte_lanes;

  ByteTable() = default;

  explicit ByteTable(const std::uint8_t* entries) {
    std::copy_n(entries, size, entries_.begin());
    for (int i = 0; i < size - chunk; ++i) steps_[i] = entries[i] ^ entries[i + chunk];
  }

  /// The time taken grows with `used`, at least 1. An index from there on gives its entry or 0.
  HWY_INLINE void look_up(const Bytes (&index)[group], int used, Bytes (&found)[group]) const {
    look_up_half(0, index, std::min(used, half), found);
    if (used <= half) return;
    Bytes flipped[group];
    Bytes upper[group];
    PIXLANE_EACH for (int i = 0; i < group; ++i) flipped[i] = hn::Xor(index[i], hn::Set(d8, half));
    look_up_half(half, flipped, std::min(used - half, half), upper);
    PIXLANE_EACH for (int i = 0; i < group; ++i) found[i] = hn::Or(found[i], upper[i]);
  }

 private:
  static constexpr int half = size / 2;
  static constexpr int chunk = 16;

  /// In the 128 entries from `first`. An index of 128 or more gives 0.
  HWY_INLINE void look_up_half(int first, const Bytes (&index)[group], [[maybe_unused]] int used,
                               Bytes (&found)[group]) const {
    const std::uint8_t* entries = entries_.data() + first;
#if HWY_TARGET == HWY_AVX3_DL
    const Bytes low = hn::LoadU(d8, entries);
    const Bytes high = hn::LoadU(d8, entries + 64);
    PIXLANE_EACH for (int i = 0; i < group; ++i) {
      const __mmask64 inside = _knot_mask64(_mm512_movepi8_mask(index[i].raw));
      found[i] = Bytes{_mm512_maskz_permutex2var_epi8(inside, low.raw, index[i].raw, high.raw)};
    }
#elif PIXLANE_NEON_A64
    const uint8x16x4_t low = vld1q_u8_x4(entries);
    PIXLANE_EACH for (int i = 0; i < group; ++i) found[i] = Bytes(vqtbl4q_u8(low, index[i].raw));
    if (used <= 64) return;
    const uint8x16x4_t high = vld1q_u8_x4(entries + 64);
    PIXLANE_EACH for (int i = 0; i < group; ++i) {
      found[i] = Bytes(vqtbx4q_u8(found[i].raw, high, hn::Sub(index[i], hn::Set(d8, 64)).raw));
    }
#else
    // Every index starts with its column's entry in the last chunk, and takes one step a chunk back
    // to its own. Then its top bit is set, and it takes no more.
    const int last = (used - 1) & -chunk;
    Bytes raised[group];
    PIXLANE_EACH for (int i = 0; i < group; ++i) {
      raised[i] = hn::SaturatedAdd(index[i], hn::Set(d8, half - chunk - last));
      found[i] = shuffle(hn::LoadDup128(d8, entries + last), raised[i]);
    }
    for (std::ptrdiff_t at = last - chunk; at >= 0; at -= chunk) {
      const Bytes step = hn::LoadDup128(d8, steps_.data() + first + at);
      PIXLANE_EACH for (int i = 0; i < group; ++i) {
        raised[i] = hn::SaturatedAdd(raised[i], hn::Set(d8, chunk));
        found[i] = hn::Xor(found[i], shuffle(step, raised[i]));
      }
    }
#endif
  }

  /// By the low four bits of each index, or 0 where its top bit is set.
  static HWY_INLINE Bytes shuffle(Bytes entries, Bytes index) {
    return hn::TableLookupBytesOr0(entries,
                                   HWY_ARCH_X86 ? index : hn::And(index, hn::Set(d8, 0x8F)));
  }

  alignas(64) std::array<std::uint8_t, size> entries_{};
  std::array<std::uint8_t, size> steps_{};  ///< Each entry xor the one a chunk later.
};

/// A 32-bit sum for each lane of Words, in the order of InterleaveLower and InterleaveUpper.
struct WideSums {
  Ints lower;
  Ints upper;
};

/// Adds the products of neighbouring lanes to the lane that they share.
HWY_INLINE Ints add_pair_products(Ints sums, Words a, Words b) {
#if HWY_TARGET == HWY_AVX3_DL
  // Highway 1.0 compiles this target without the flag that the intrinsic needs.
  asm("vpdpwssd %2, %1, %0" : "+v"(sums.raw) : "v"(a.raw), "v"(b.raw));
  return sums;
#else
  Ints rest = hn::Zero(d32);
  const Ints products = hn::ReorderWidenMulAccumulate(d32, a, b, hn::Zero(d32), rest);
  return hn::Add(sums, hn::RearrangeToOddPlusEven(products, rest));
#endif
}

/// sums += weight_a * a + weight_b * b
HWY_INLINE void add_products(WideSums& sums, Words weight_a, Words a, Words weight_b, Words b) {
#if PIXLANE_NEON_A64
  const auto lower = vmlal_s16(sums.lower.raw, vget_low_s16(weight_a.raw), vget_low_s16(a.raw));
  sums.lower = Ints(vmlal_s16(lower, vget_low_s16(weight_b.raw), vget_low_s16(b.raw)));
  const auto upper = vmlal_high_s16(sums.upper.raw, weight_a.raw, a.raw);
  sums.upper = Ints(vmlal_high_s16(upper, weight_b.raw, b.raw));
#else
  sums.lower = add_pair_products(sums.lower, hn::InterleaveLower(d16, weight_a, weight_b),
                                 hn::InterleaveLower(d16, a, b));
  sums.upper = add_pair_products(sums.upper, hn::InterleaveUpper(d16, weight_a, weight_b),
                                 hn::InterleaveUpper(d16, a, b));
#endif
}

/// Back to the order of the lanes of Words, for values from 0 to 32767.
HWY_INLINE Words narrow(const WideSums& sums) {
#if HWY_ARCH_X86
  return hn::ReorderDemote2To(d16, sums.lower, sums.upper);
#else
  static_assert(byte_lanes == 16);
  return hn::ConcatEven(d16, hn::BitCast(d16, sums.upper), hn::BitCast(d16, sums.lower));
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
      d8, hn::TableLookupLanes(hn::BitCast(d32, bytes), hn::SetTableIndices(d32, order.data())));
#endif
}

}  // namespace pixlane::cpu::nonlinear::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
