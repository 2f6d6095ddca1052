// The loops of the integer filters.
#include "backends/cpu/targets.hpp"

#include "backends/cpu/linear/loops.hpp"
#include "primitives/arithmetic.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/linear/fixed_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "backends/cpu/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pixlane::cpu::linear::HWY_NAMESPACE {
namespace {
#if PIXLANE_HAS_SIMD

using namespace cpu::HWY_NAMESPACE;

/// Vectors that a loop makes at once. With two sums for each they fit AVX2's registers, and they
/// spread the cost of fetching a tap.
constexpr int unroll = 4;
constexpr int byte_lanes = lanes<std::uint8_t>;
constexpr int word_lanes = lanes<std::int16_t>;
constexpr int int_lanes = lanes<std::int32_t>;
static_assert(unroll * byte_lanes <= max_block);

template <class T>
HWY_INLINE const T* row_at(const std::byte* const* rows, int row, int x) {
  return reinterpret_cast<const T*>(rows[row]) + x;
}

/// Turns u16 samples into words, and back.
HWY_INLINE Words flip_sign(Words values) { return hn::Xor(values, hn::Set(di16, -32768)); }

HWY_INLINE Words load_words(const std::int16_t* first, int vector) {
  return in_register(hn::LoadU(di16, first + vector * lanes<std::int16_t>));
}

void sum_u8_columns(const std::byte* const* rows, FoldedTaps taps, int count, std::int16_t* sums) {
  for (int next = 0; next < count; next += unroll * byte_lanes) {
    const int x = block_start(next, unroll * byte_lanes, count);
    Words lower[unroll];
    Words upper[unroll];
    for (int v = 0; v < unroll; ++v) lower[v] = upper[v] = flip_sign(hn::Zero(di16));
    for (const FoldedTap& tap : taps) {
      const Bytes weight = hn::BitCast(du8, hn::Set(di32, tap.weight));
      const auto* first = row_at<std::uint8_t>(rows, tap.first, x);
      const auto* second = row_at<std::uint8_t>(rows, tap.second, x);
      for (int v = 0; v < unroll; ++v) {
        const Bytes a = in_register(hn::LoadU(du8, first + v * lanes<std::uint8_t>));
        const Bytes b = in_register(hn::LoadU(du8, second + v * lanes<std::uint8_t>));
        lower[v] = hn::Add(lower[v], weigh_byte_pairs(hn::InterleaveLower(du8, a, b), weight));
        upper[v] = hn::Add(upper[v], weigh_byte_pairs(hn::InterleaveUpper(du8, a, b), weight));
      }
    }
    for (int v = 0; v < unroll; ++v) {
      store_blocks(lower[v], upper[v], sums + x + v * lanes<std::uint8_t>);
    }
  }
}

/// `start` plus the weighted words along a row, for `unroll` vectors.
HWY_INLINE void sum_along(const std::int16_t* words, FoldedTaps taps, std::int32_t start,
                          WideSum (&sums)[unroll]) {
  for (WideSum& sum : sums) sum = {hn::Set(di32, start), hn::Set(di32, start)};
  for (const FoldedTap& tap : taps) {
    const Ints weight = hn::Set(di32, tap.weight);
    for (int v = 0; v < unroll; ++v) {
      sums[v] = add_weighted(sums[v], load_words(words + tap.first, v),
                             load_words(words + tap.second, v), weight);
    }
  }
}

void finish_u8(const std::int16_t* sums, FoldedTaps taps, int count, std::uint8_t* out,
               const std::byte* upcoming) {
  // The words' offset times the sum of the taps, and a half for rounding.
  constexpr std::int32_t start = 32768 * 256 + 32768;
  for (int next = 0; next < count; next += unroll * word_lanes) {
    const int x = block_start(next, unroll * word_lanes, count);
    prefetch<unroll * word_lanes>(upcoming + x);
    WideSum totals[unroll];
    sum_along(sums + x, taps, start, totals);
    for (int v = 0; v < unroll; v += 2) {
      hn::StoreU(to_bytes(narrow<16>(totals[v]), narrow<16>(totals[v + 1])), du8,
                 out + x + v * lanes<std::int16_t>);
    }
  }
}

void sum_u16_columns(const std::byte* const* rows, FoldedTaps taps, int count, std::int16_t* high,
                     std::int16_t* low) {
  for (int next = 0; next < count; next += unroll * word_lanes) {
    const int x = block_start(next, unroll * word_lanes, count);
    // These fall 2^31 short of the true sums, which makes their high halves words.
    WideSum sums[unroll];
    for (WideSum& sum : sums) sum = {hn::Zero(di32), hn::Zero(di32)};
    for (const FoldedTap& tap : taps) {
      const Ints weight = hn::Set(di32, tap.weight);
      const auto* first = row_at<std::int16_t>(rows, tap.first, x);
      const auto* second = row_at<std::int16_t>(rows, tap.second, x);
      for (int v = 0; v < unroll; ++v) {
        sums[v] = add_weighted(sums[v], flip_sign(load_words(first, v)),
                               flip_sign(load_words(second, v)), weight);
      }
    }
    for (int v = 0; v < unroll; ++v) {
      const WideSum raised{hn::ShiftLeft<16>(sums[v].lower), hn::ShiftLeft<16>(sums[v].upper)};
      hn::StoreU(narrow<16>(sums[v]), di16, high + x + v * lanes<std::int16_t>);
      hn::StoreU(flip_sign(narrow<16>(raised)), di16, low + x + v * lanes<std::int16_t>);
    }
  }
}

void finish_u16(const std::int16_t* high, const std::int16_t* low, FoldedTaps taps, int count,
                std::uint16_t* out, const std::byte* upcoming) {
  // What the low words' offset takes from the carry, and a half for rounding.
  constexpr std::int32_t start = 32768 + 32768;
  for (int next = 0; next < count; next += unroll * word_lanes) {
    const int x = block_start(next, unroll * word_lanes, count);
    prefetch<unroll * byte_lanes>(upcoming + x * sizeof(std::uint16_t));
    WideSum lows[unroll];
    WideSum highs[unroll];
    sum_along(low + x, taps, 0, lows);
    sum_along(high + x, taps, start, highs);
    for (int v = 0; v < unroll; ++v) {
      const WideSum total{hn::Add(highs[v].lower, hn::ShiftRight<16>(lows[v].lower)),
                          hn::Add(highs[v].upper, hn::ShiftRight<16>(lows[v].upper))};
      hn::StoreU(hn::BitCast(du16, flip_sign(narrow<16>(total))), du16,
                 out + x + v * lanes<std::int16_t>);
    }
  }
}

/// `load(place, x)` gives a vector of a tap's samples, and `prepare(x)` comes before each block.
template <class Taps, class Load, class Prepare>
HWY_INLINE void sum_short_taps(Taps taps, int count, std::int16_t* out, Load load,
                               Prepare prepare) {
  for (int next = 0; next < count; next += unroll * word_lanes) {
    const std::ptrdiff_t x = block_start(next, unroll * word_lanes, count);
    prepare(x);
    Words sums[unroll];
    for (Words& sum : sums) sum = hn::Zero(di16);
    for (const ShortTap& tap : taps) {
      const Words weight = hn::Set(di16, tap.weight);
      for (int v = 0; v < unroll; ++v)
        sums[v] = hn::Add(sums[v], hn::Mul(load(tap.place, x + v * word_lanes), weight));
    }
    for (int v = 0; v < unroll; ++v) hn::StoreU(sums[v], di16, out + x + v * word_lanes);
  }
}

/// A 3x3 derivative has two or three taps on each axis, and that few stay in registers.
template <class... Rest>
HWY_INLINE void sum_short(ShortTaps taps, Rest... rest) {
  if (taps.size() == 2) return sum_short_taps(std::array{taps[0], taps[1]}, rest...);
  if (taps.size() == 3) return sum_short_taps(std::array{taps[0], taps[1], taps[2]}, rest...);
  sum_short_taps(taps, rest...);
}

void sum_short_columns(const std::byte* const* rows, ShortTaps taps, int count, std::int16_t* sums,
                       const std::byte* upcoming) {
  const auto load = [rows](int row, std::ptrdiff_t x) HWY_ATTR {
    const hn::Rebind<std::uint8_t, decltype(di16)> half;
    return hn::PromoteTo(di16, hn::LoadU(half, row_at<std::uint8_t>(rows, row, 0) + x));
  };
  sum_short(taps, count, sums, load, [upcoming](std::ptrdiff_t x) HWY_ATTR {
    prefetch<unroll * byte_lanes>(upcoming + x * sizeof(std::int16_t));
  });
}

void sum_short_row(const std::int16_t* sums, ShortTaps taps, int count, std::int16_t* out,
                   const std::byte* upcoming) {
  const auto load = [sums](int offset, std::ptrdiff_t x)
                        HWY_ATTR { return hn::LoadU(di16, sums + offset + x); };
  sum_short(taps, count, out, load,
            [upcoming](std::ptrdiff_t x) HWY_ATTR { prefetch<unroll * word_lanes>(upcoming + x); });
}

void pair_rows(const std::byte* upper, const std::byte* lower, int count, std::int32_t* pairs) {
  for (int next = 0; next < count; next += unroll * int_lanes) {
    const int first = block_start(next, unroll * int_lanes, count);
    for (int v = 0; v < unroll; ++v) {
      const int x = first + v * int_lanes;
      hn::StoreU(hn::Or(load_integers<std::uint8_t>(upper, x),
                        hn::ShiftLeft<16>(load_integers<std::uint8_t>(lower, x))),
                 di32, pairs + x);
    }
  }
}

/// Rounds and clamps the sums of a PairedFilter.
class SumRounder {
 public:
  HWY_INLINE explicit SumRounder(const PairedFilter& filter)
      : shift_(hn::Set(di32, filter.shift)),
        addend_(hn::Set(di32, primitives::EvenRounding(filter.shift).addend)),
        odd_mask_(hn::Set(di32, primitives::EvenRounding(filter.shift).odd_mask)),
        lowest_(hn::Set(du8, static_cast<std::uint8_t>(filter.levels.lowest))),
        highest_(hn::Set(du8, static_cast<std::uint8_t>(filter.levels.highest))) {}

  HWY_INLINE void store(const Ints (&sums)[unroll], std::uint8_t* out) const {
    const Bytes bytes = to_bytes(round(sums[0]), round(sums[1]), round(sums[2]), round(sums[3]));
    hn::StoreU(hn::Min(hn::Max(bytes, lowest_), highest_), du8, out);
  }

 private:
  HWY_INLINE Ints round(Ints sum) const {
    const Ints odd = hn::And(hn::Shr(sum, shift_), odd_mask_);
    return hn::Shr(hn::Add(hn::Add(sum, addend_), odd), shift_);
  }

  Ints shift_;
  Ints addend_;
  Ints odd_mask_;
  Bytes lowest_;
  Bytes highest_;
};

void filter_pairs(const std::byte* const* rows, const PairedFilter& filter, int count,
                  std::array<std::uint8_t*, 2> out, std::array<const std::byte*, 4> upcoming) {
  const SumRounder rounder(filter);
  for (int next = 0; next < count; next += unroll * int_lanes) {
    const int x = block_start(next, unroll * int_lanes, count);
    for (const std::byte* row : upcoming) prefetch<unroll * int_lanes>(row + x);
    Ints upper[unroll];
    Ints lower[unroll];
    for (int v = 0; v < unroll; ++v) upper[v] = lower[v] = hn::Set(di32, filter.bias);
    const std::int32_t* weights = filter.weights.data();
    for (int j = 0; j < filter.pair_rows; ++j) {
      const auto* tap = row_at<std::int32_t>(rows, j, x);
      for (int i = 0; i < filter.width; ++i, tap += filter.channels, weights += 2) {
        const Words upper_weights = hn::BitCast(di16, hn::Set(di32, weights[0]));
        const Words lower_weights = hn::BitCast(di16, hn::Set(di32, weights[1]));
        for (int v = 0; v < unroll; ++v) {
          const Words pairs =
              in_register(hn::BitCast(di16, hn::LoadU(di32, tap + v * lanes<std::int32_t>)));
          upper[v] = add_pair_products(upper[v], pairs, upper_weights);
          lower[v] = add_pair_products(lower[v], pairs, lower_weights);
        }
      }
    }
    rounder.store(upper, out[0] + x);
    rounder.store(lower, out[1] + x);
  }
}

void to_signed_bytes(const std::byte* row, int count, std::uint8_t* out) {
  const auto* samples = reinterpret_cast<const std::uint8_t*>(row);
  for (int next = 0; next < count; next += unroll * byte_lanes) {
    const int first = block_start(next, unroll * byte_lanes, count);
    for (int v = 0; v < unroll; ++v) {
      const int x = first + v * byte_lanes;
      hn::StoreU(hn::Xor(hn::LoadU(du8, samples + x), hn::Set(du8, 128)), du8, out + x);
    }
  }
}

/// The loops of a SmallSeparable. With the radius fixed, the weights are fetched once and a row's
/// sums reach the second pass in registers. Packing undoes both interleavings, so no lane ever
/// leaves its block.
template <int Radius>
class SmallSeparableLoops {
 public:
  using Rows = FixedLoops::ForRadius::Rows;

  static void start(Rows rows, const SmallSeparable& filter, int count, std::int32_t* pairs) {
    const SmallSeparableLoops loops(filter);
    for (int next = 0; next < count; next += byte_lanes) {
      Words sums[parts];
      loops.sum_rows(rows, block_start(next, byte_lanes, count), sums);
      for (int p = 0; p < parts; ++p) keep(sums[p], pairs + next + p * int_lanes);
    }
  }

  static void filter(Rows rows, const SmallSeparable& filter, int count, std::int32_t* pairs,
                     const std::byte* const* earlier, std::array<std::uint8_t*, 2> out,
                     std::array<const std::byte*, 4> upcoming) {
    const SmallSeparableLoops loops(filter);
    // The compiler must assume that storing bytes changes the caller's list.
    std::array<const std::byte*, Radius> kept;
    std::copy_n(earlier, Radius, kept.begin());
    for (int next = 0; next < count; next += byte_lanes) {
      const int x = block_start(next, byte_lanes, count);
      for (const std::byte* row : upcoming) prefetch<byte_lanes>(row + x);
      Words sums[parts];
      loops.sum_rows(rows, x, sums);
      Ints upper[parts];
      Ints lower[parts];
      for (int p = 0; p < parts; ++p) {
        const int place = next + p * int_lanes;
        upper[p] = lower[p] = hn::Zero(di32);
        loops.add_pair(sums[p], Radius, upper[p], lower[p]);
        for (int j = 0; j < Radius; ++j) {
          const Ints pair = hn::Load(di32, row_at<std::int32_t>(kept.data(), j, place));
          loops.add_pair(in_register(hn::BitCast(di16, pair)), j, upper[p], lower[p]);
        }
        keep(sums[p], pairs + place);
      }
      store(upper, out[0] + x);
      store(lower, out[1] + x);
    }
  }

 private:
  static constexpr int parts = byte_lanes / int_lanes;

  HWY_INLINE explicit SmallSeparableLoops(const SmallSeparable& filter) : step_(filter.channels) {
    for (int i = 0; i <= Radius; ++i) {
      x_weights_[i] = hn::BitCast(du8, hn::Set(di32, static_cast<int>(filter.x_weights[i])));
      upper_weights_[i] = hn::BitCast(di16, hn::Set(di32, filter.y_weights[2 * i]));
      lower_weights_[i] = hn::BitCast(di16, hn::Set(di32, filter.y_weights[2 * i + 1]));
    }
  }

  /// As words. The second pass turns the 128 that they start from into a half for rounding.
  HWY_INLINE void sum_row(const std::uint8_t* first, Words (&sums)[2]) const {
    sums[0] = sums[1] = hn::Set(di16, 128);
    for (int i = 0; i <= Radius; ++i) {
      const Bytes a = in_register(hn::LoadU(du8, first + i * step_));
      const Bytes b =
          i == Radius ? a : in_register(hn::LoadU(du8, first + (2 * Radius - i) * step_));
      sums[0] = hn::Add(sums[0], weigh_signed_pairs(hn::InterleaveLower(du8, a, b), x_weights_[i]));
      sums[1] = hn::Add(sums[1], weigh_signed_pairs(hn::InterleaveUpper(du8, a, b), x_weights_[i]));
    }
  }

  HWY_INLINE void sum_rows(Rows rows, int x, Words (&pairs)[parts]) const {
    Words upper[2];
    Words lower[2];
    sum_row(rows[0] + x, upper);
    sum_row(rows[1] + x, lower);
    for (int half = 0; half < 2; ++half) {
      pairs[2 * half] = hn::InterleaveLower(di16, upper[half], lower[half]);
      pairs[2 * half + 1] = hn::InterleaveUpper(di16, upper[half], lower[half]);
    }
  }

  HWY_INLINE void add_pair(Words pair, int pair_row, Ints& upper, Ints& lower) const {
    upper = in_register(add_pair_products(upper, pair, upper_weights_[pair_row]));
    lower = in_register(add_pair_products(lower, pair, lower_weights_[pair_row]));
  }

  static HWY_INLINE void keep(Words pair, std::int32_t* place) {
    hn::Store(hn::BitCast(di32, pair), di32, place);
  }

  /// The words' offset has left the samples 128 short.
  static HWY_INLINE void store(const Ints (&sums)[parts], std::uint8_t* out) {
    const Bytes bytes =
        pack_signed_blocks(narrow<16>({sums[0], sums[1]}), narrow<16>({sums[2], sums[3]}));
    hn::StoreU(hn::Xor(bytes, hn::Set(du8, 128)), du8, out);
  }

  std::ptrdiff_t step_;
  Bytes x_weights_[Radius + 1];
  Words upper_weights_[Radius + 1];
  Words lower_weights_[Radius + 1];
};

template <int Radius>
constexpr FixedLoops::ForRadius for_radius{SmallSeparableLoops<Radius>::start,
                                           SmallSeparableLoops<Radius>::filter};

const FixedLoops* target_fixed_loops() {
  static constexpr FixedLoops loops{HWY_TARGET,
                                    to_signed_bytes,
                                    {for_radius<1>, for_radius<2>, for_radius<3>, for_radius<4>},
                                    sum_u8_columns,
                                    finish_u8,
                                    sum_u16_columns,
                                    finish_u16,
                                    sum_short_columns,
                                    sum_short_row,
                                    pair_rows,
                                    filter_pairs};
  return &loops;
}

#else
const FixedLoops* target_fixed_loops() { return nullptr; }
#endif
}  // namespace
}  // namespace pixlane::cpu::linear::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pixlane::cpu::linear {

HWY_EXPORT(target_fixed_loops);

const FixedLoops* fixed_loops() { return HWY_DYNAMIC_DISPATCH(target_fixed_loops)(); }

}  // namespace pixlane::cpu::linear
#endif
