// The running sums of a box of integers.
#include "backends/cpu/targets.hpp"

#include <type_traits>

#include "backends/cpu/linear/loops.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/linear/box_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "backends/cpu/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pixlane::cpu::linear::HWY_NAMESPACE {
namespace {
#if PIXLANE_HAS_SIMD

using namespace cpu::HWY_NAMESPACE;

constexpr int int_lanes = lanes<std::int32_t>;
constexpr int block = 4 * int_lanes;

/// Leaves out the first `done` lanes, where the last block of a row overlaps the one before it.
HWY_INLINE void add_to_sums(Ints change, int done, std::int32_t* sums) {
  if (done > 0) change = hn::IfThenZeroElse(hn::FirstN(di32, std::min(done, int_lanes)), change);
  hn::StoreU(hn::Add(hn::LoadU(di32, sums), change), di32, sums);
}

template <class T>
void slide(std::array<const std::byte*, 2> edges, int count, std::int32_t* sums,
           Upcoming upcoming) {
  const auto slide_block = [&](int first, int done) HWY_ATTR {
    for (int v = 0; v < 4; ++v) {
      const int x = first + v * int_lanes;
      add_to_sums(hn::Sub(load_integers<T>(edges[0], x), load_integers<T>(edges[1], x)),
                  done - v * int_lanes, sums + x);
    }
  };
  int next = 0;
  for (; next + block <= count; next += block) {
    for (const std::byte* row : upcoming.rows) prefetch<block * sizeof(T)>(row + next * sizeof(T));
    slide_block(next, 0);
  }
  const int last = block_start(next, block, count);
  if (next < count) slide_block(last, next - last);
}

template <class T>
void gain(BoxLoops::Rows rows, int count, std::int32_t* sums) {
  // Bytes are summed as words, which halves the additions.
  using Sum = std::conditional_t<sizeof(T) == 1, std::int16_t, std::int32_t>;
  const hn::ScalableTag<Sum> d;
  const hn::Rebind<T, decltype(d)> sample_tag;
  for (int next = 0; next < count; next += lanes<Sum>) {
    const int x = block_start(next, lanes<Sum>, count);
    auto sum = hn::Zero(d);
    HWY_UNROLL(8)
    for (const std::byte* row : rows) {
      const T* samples = reinterpret_cast<const T*>(row) + x;
      sum = hn::Add(sum, hn::PromoteTo(d, hn::LoadU(sample_tag, samples)));
    }
    const auto add = [&](Ints part, int first)
                         HWY_ATTR { add_to_sums(part, next - first, sums + first); };
    if constexpr (sizeof(T) == 1) {
      const hn::Half<decltype(d)> half;
      add(hn::PromoteTo(di32, hn::LowerHalf(sum)), x);
      add(hn::PromoteTo(di32, hn::UpperHalf(half, sum)), x + int_lanes);
    } else {
      add(sum, x);
    }
  }
}

template <class T>
constexpr BoxLoops::ForType loops_of{gain<T>, slide<T>};

BoxLoops::ForType for_type(SampleType type) {
  if (type == SampleType::u8) return loops_of<std::uint8_t>;
  return type == SampleType::u16 ? loops_of<std::uint16_t> : loops_of<std::int16_t>;
}

/// Lane `i` takes lane `Source(i)`.
template <int (*Source)(int)>
HWY_INLINE Ints permute(Ints values) {
  static constexpr auto sources = [] {
    std::array<std::int32_t, int_lanes> table{};
    for (int i = 0; i < int_lanes; ++i) table[i] = Source(i);
    return table;
  }();
  return hn::TableLookupLanes(values, hn::SetTableIndices(di32, sources.data()));
}

/// The last lane of `lane`'s channel, in the vector that lies `Vectors` before its own.
template <int Channels, int Vectors>
constexpr int last_of_channel(int lane) {
  return int_lanes - Channels + (lane + (Vectors - 1) * int_lanes) % Channels;
}

/// Whether a step stays within blocks of four lanes, where moving them is cheapest.
constexpr bool fills_blocks(int channels) { return 4 % channels == 0; }

/// The lane whose total `lane` gains in a step. Once blocks are summed, it is in a block's last
/// pixel.
template <int Channels, int Step>
constexpr int earlier_lane(int lane) {
  const int same = fills_blocks(Channels) ? (lane | 3) + 1 - Channels + lane % Channels : lane;
  return std::max(same - Step, 0);
}

/// Each lane gains the earlier ones of its channel, in steps that double.
template <int Channels, int Step = Channels>
HWY_INLINE Ints accumulate_lanes(Ints values) {
  if constexpr (Step >= int_lanes) {
    return values;
  } else if constexpr (fills_blocks(Channels) && Step < 4) {
    return accumulate_lanes<Channels, 2 * Step>(hn::Add(values, hn::ShiftLeftLanes<Step>(values)));
  } else {
    const Ints moved = permute<earlier_lane<Channels, Step>>(values);
    const Ints earlier = hn::IfThenZeroElse(hn::FirstN(di32, Step), moved);
    return accumulate_lanes<Channels, 2 * Step>(hn::Add(values, earlier));
  }
}

/// A permutation is slow to finish, so only one for every two vectors waits for the total so far.
template <int Channels>
void accumulate(const std::int32_t* values, int count, std::int32_t* totals) {
  constexpr auto one_back = last_of_channel<Channels, 1>;
  constexpr auto two_back = last_of_channel<Channels, 2>;
  Ints latest = hn::Zero(di32);
  for (int x = 0; x < count; x += 2 * int_lanes) {
    const Ints first = accumulate_lanes<Channels>(hn::LoadU(di32, values + x));
    const Ints second = accumulate_lanes<Channels>(hn::LoadU(di32, values + x + int_lanes));
    hn::StoreU(hn::Add(first, permute<one_back>(latest)), di32, totals + x);
    const Ints both = in_register(hn::Add(second, permute<one_back>(first)));
    latest = hn::Add(both, permute<two_back>(latest));
    hn::StoreU(latest, di32, totals + x + int_lanes);
  }
}

HWY_INLINE Floats scaled_gain(const std::int32_t* totals, int distance, float scale) {
  const Ints sum = hn::Sub(hn::LoadU(di32, totals + distance), hn::LoadU(di32, totals));
  return hn::Mul(hn::ConvertTo(df32, sum), hn::Set(df32, scale));
}

void differ(const std::int32_t* totals, int distance, float scale, int count, float* out) {
  for (int next = 0; next < count; next += block) {
    const int first = block_start(next, block, count);
    for (int v = 0; v < 4; ++v) {
      const int x = first + v * int_lanes;
      hn::StoreU(scaled_gain(totals + x, distance, scale), df32, out + x);
    }
  }
}

void differ_to_bytes(const std::int32_t* totals, int distance, float scale, int count,
                     std::uint8_t* out, const std::byte* upcoming) {
  for (int next = 0; next < count; next += block) {
    const int x = block_start(next, block, count);
    prefetch<block>(upcoming + x);
    const auto part = [&](std::ptrdiff_t v) HWY_ATTR {
      return nearest(scaled_gain(totals + x + v * int_lanes, distance, scale));
    };
    hn::StoreU(to_bytes(part(0), part(1), part(2), part(3)), du8, out + x);
  }
}

const BoxLoops* target_box_loops() {
  static constexpr BoxLoops loops{HWY_TARGET,
                                  for_type,
                                  {accumulate<1>, accumulate<2>, accumulate<3>, accumulate<4>},
                                  differ,
                                  differ_to_bytes};
  return &loops;
}

#else
const BoxLoops* target_box_loops() { return nullptr; }
#endif
}  // namespace
}  // namespace pixlane::cpu::linear::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pixlane::cpu::linear {

HWY_EXPORT(target_box_loops);

const BoxLoops* box_loops() { return HWY_DYNAMIC_DISPATCH(target_box_loops)(); }

}  // namespace pixlane::cpu::linear
#endif
