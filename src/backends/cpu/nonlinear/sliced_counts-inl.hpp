// Counts a long stream of bytes without an increment for each, given VBMI2's compression of bytes.
// The top two bits sort a byte into one of four queues. The other six choose one bit of a 64-bit
// lane, and such bits are summed place by place, with a vector for each binary digit of the sums.
#if defined(PIXLANE_NONLINEAR_SLICED_COUNTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PIXLANE_NONLINEAR_SLICED_COUNTS_INL
#undef PIXLANE_NONLINEAR_SLICED_COUNTS_INL
#else
#define PIXLANE_NONLINEAR_SLICED_COUNTS_INL
#endif

#include "backends/cpu/nonlinear/vectors-inl.hpp"

#if HWY_TARGET == HWY_AVX3_DL
HWY_BEFORE_NAMESPACE();
namespace pixlane::cpu::nonlinear::HWY_NAMESPACE {

/// The members are those of PairCounts.
class SlicedCounts {
 public:
  static constexpr int block_bytes = 16 * byte_lanes;
  static constexpr int least_bytes = 2048;
  static constexpr int turn_bytes = 4 * block_bytes;

  SlicedCounts() = default;
  explicit SlicedCounts(Scratch& scratch) : quarters_(scratch.take<Quarter>(quarters)) {}

  void start() {
    for (int q = 0; q < quarters; ++q) quarters_[q].sums = {};
    queued_ = {};
    blocks_ = 0;
  }

  HWY_INLINE void add(const std::uint8_t* block) {
    std::array<std::uint8_t*, quarters> ends;
    PIXLANE_EACH for (int q = 0; q < quarters; ++q) ends[q] = &quarters_[q].queue[queued_[q]];
    _Pragma("GCC unroll 2") for (int i = 0; i < block_bytes; i += byte_lanes) {
      const Bytes bytes = hn::LoadU(du8, block + i);
      const Bytes top = hn::And(bytes, hn::Set(du8, 0xC0));
      PIXLANE_EACH for (int q = 0; q < quarters; ++q) {
        const auto belongs = hn::Eq(top, hn::Set(du8, q * places));
        // Zeroing the rest would make some processors wait for the register's old value.
        const Bytes kept{_mm512_mask_compress_epi8(bytes.raw, belongs.raw, bytes.raw)};
        hn::StoreU(kept, du8, ends[q]);
        ends[q] += hn::CountTrue(du8, belongs);
      }
    }
    PIXLANE_EACH for (int q = 0; q < quarters; ++q) queued_[q] = ends[q] - &quarters_[q].queue[0];
    if (++blocks_ < blocks_at_once) return;
    blocks_ = 0;
    for (int q = 0; q < quarters; ++q) queued_[q] = drain(quarters_[q], queued_[q]);
  }

  void finish(std::uint32_t* counts) {
    for (int q = 0; q < quarters; ++q, counts += places) {
      Quarter& quarter = quarters_[q];
      // Zeros fill the last batch, and are taken off again.
      const std::ptrdiff_t padding = -queued_[q] & (batch_bytes - 1);
      std::fill_n(&quarter.queue[queued_[q]], batch_bytes, 0);
      drain(quarter, queued_[q] + padding);
      // The lanes' sums are under 32, so all eight fit a byte.
      Bytes rest = hn::Zero(du8);
      for (int d = digits - 1; d >= 0; --d) {
        rest = add_bits(hn::Add(rest, rest), quarter.sums.digit[d]);
      }
      add_widened<0>(rest, quarter.sums.carried.data());
      for (int i = 0; i < places; ++i) counts[i] += quarter.sums.carried[i];
      counts[0] -= padding;
    }
  }

 private:
  static constexpr int quarters = 4;
  static constexpr int places = 64;
  static constexpr int digits = 5;
  static constexpr int lanes_of_bits = byte_lanes / 8;
  /// What it takes for the highest digit to carry once.
  static constexpr int batch_bytes = lanes_of_bits << digits;
  /// More would overflow the bytes that count a drain's carries.
  static constexpr int blocks_at_once = 7;
  static constexpr int most_queued = blocks_at_once * block_bytes + batch_bytes;
  static_assert(most_queued / batch_bytes * lanes_of_bits <= UINT8_MAX);

  static constexpr hn::ScalableTag<std::uint64_t> du64{};
  using Bits = Vector<std::uint64_t>;
  using StoredBits = std::array<std::uint64_t, lanes_of_bits>;

  struct Sums {
    std::array<StoredBits, digits> digit;
    std::array<std::uint32_t, places> carried;  ///< What has left the digits.
  };

  struct alignas(64) Quarter {
    Sums sums;
    std::array<std::uint8_t, most_queued + batch_bytes + byte_lanes> queue;
  };

  /// Counts whole batches, and moves the other bytes to the front. Returns how many those are.
  static HWY_NOINLINE std::ptrdiff_t drain(Quarter& quarter, std::ptrdiff_t queued) {
    Bits digit[digits];
    PIXLANE_EACH for (int d = 0; d < digits; ++d) {
      digit[d] = hn::Load(du64, quarter.sums.digit[d].data());
    }
    const std::uint8_t* next = quarter.queue.data();
    Bytes carries = hn::Zero(du8);
    _Pragma("GCC unroll 1") for (; queued >= batch_bytes; queued -= batch_bytes) {
      alignas(64) StoredBits carry;
      hn::Store(carry_from<digits>(next, 0, digit), du64, carry.data());
      carries = add_bits(carries, carry);
      next += batch_bytes;
    }
    PIXLANE_EACH for (int i = 0; i < batch_bytes; i += byte_lanes) {
      hn::Store(hn::Load(du8, next + i), du8, &quarter.queue[i]);
    }
    PIXLANE_EACH for (int d = 0; d < digits; ++d) {
      hn::Store(digit[d], du64, quarter.sums.digit[d].data());
    }
    add_widened<digits>(carries, quarter.sums.carried.data());
    return queued;
  }

  /// Adds 2^Digits vectors of single bits, from the `first` of a batch, to the lowest digits.
  template <int Digits>
  static HWY_INLINE Bits carry_from(const std::uint8_t* batch, int first, Bits (&digit)[digits]) {
    if constexpr (Digits == 0) {
      // A rotation heeds only the low six bits of each lane, so eight loads reach every byte.
      const __m512i bytes = _mm512_loadu_si512(batch + first / 8 * byte_lanes + first % 8);
      return Bits{_mm512_rolv_epi64(hn::Set(du64, 1).raw, bytes)};
    } else {
      const Bits a = carry_from<Digits - 1>(batch, first, digit);
      const Bits b = carry_from<Digits - 1>(batch, first + (1 << (Digits - 1)), digit);
      constexpr int odd = 0x96;
      constexpr int carry_given_sum = 0xD4;
      __m512i& sum = digit[Digits - 1].raw;
      sum = _mm512_ternarylogic_epi64(sum, a.raw, b.raw, odd);
      return Bits{_mm512_ternarylogic_epi64(a.raw, b.raw, sum, carry_given_sum)};
    }
  }

  /// Each byte gains how many of the lanes have its bit set.
  static HWY_INLINE Bytes add_bits(Bytes counts, StoredBits& bits) {
    // Masks come faster from memory than from a vector.
    asm volatile("" : "+m"(bits));
    PIXLANE_EACH for (const std::uint64_t lane : bits) {
      counts.raw = _mm512_mask_add_epi8(counts.raw, lane, counts.raw, hn::Set(du8, 1).raw);
    }
    return counts;
  }

  template <int Shift>
  static HWY_INLINE void add_widened(Bytes counts, std::uint32_t* totals) {
    alignas(64) std::array<std::uint8_t, places> bytes;
    hn::Store(counts, du8, bytes.data());
    const hn::ScalableTag<std::uint32_t> d;
    PIXLANE_EACH for (int i = 0; i < places; i += float_lanes) {
      const auto gain = hn::ShiftLeft<Shift>(hn::BitCast(d, load_widened(&bytes[i])));
      hn::Store(hn::Add(hn::Load(d, totals + i), gain), d, totals + i);
    }
  }

  Quarter* quarters_ = nullptr;
  std::array<std::ptrdiff_t, quarters> queued_{};
  int blocks_ = 0;  ///< Since the queues were drained.
};

}  // namespace pixlane::cpu::nonlinear::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
