// The loops that compute in f32.
#include "backends/cpu/targets.hpp"

#include <cstring>

#include "backends/cpu/linear/loops.hpp"
#include "primitives/arithmetic.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/linear/float_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "backends/cpu/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pixlane::cpu::linear::HWY_NAMESPACE {
namespace {
#if PIXLANE_HAS_SIMD

using namespace cpu::HWY_NAMESPACE;

constexpr int float_lanes = lanes<float>;

/// Vectors that the conversions handle at once: a whole vector of bytes.
constexpr int convert_block = 4 * float_lanes;

/// Vectors of each row that sum() makes at once. Twelve sums hide the latency of a multiply-add,
/// and leave AVX2 just enough registers.
constexpr int sum_vectors = 6;
static_assert(sum_vectors * float_lanes <= max_block);

template <class T>
void widen_integers(const std::byte* row, int count, float* out) {
  for (int next = 0; next < count; next += convert_block) {
    const int first = block_start(next, convert_block, count);
    for (int v = 0; v < 4; ++v) {
      const int x = first + v * float_lanes;
      hn::StoreU(hn::ConvertTo(df32, load_integers<T>(row, x)), df32, out + x);
    }
  }
}

void widen(const std::byte* row, SampleType type, int count, float* out) {
  if (type == SampleType::u8) return widen_integers<std::uint8_t>(row, count, out);
  if (type == SampleType::u16) return widen_integers<std::uint16_t>(row, count, out);
  if (type == SampleType::s16) return widen_integers<std::int16_t>(row, count, out);
  std::memcpy(out, row, count * sizeof(float));
}

HWY_INLINE Ints nearest_level(Floats value, Floats lowest, Floats highest) {
  const Floats number = hn::IfThenElseZero(hn::Eq(value, value), value);
  const Floats magic = hn::Set(df32, primitives::rounding_magic);
  const Floats shifted = hn::Add(hn::Min(hn::Max(number, lowest), highest), magic);
  return hn::Sub(hn::BitCast(di32, shifted), hn::BitCast(di32, magic));
}

template <class T>
void store_integers(const float* row, primitives::Levels levels, int count, std::byte* out) {
  const Floats lowest = hn::Set(df32, static_cast<float>(levels.lowest));
  const Floats highest = hn::Set(df32, static_cast<float>(levels.highest));
  for (int next = 0; next < count; next += convert_block) {
    const int x = block_start(next, convert_block, count);
    T* samples = reinterpret_cast<T*>(out) + x;
    Ints values[4];
    for (int v = 0; v < 4; ++v) {
      values[v] = nearest_level(hn::LoadU(df32, row + x + v * lanes<float>), lowest, highest);
    }
    if constexpr (sizeof(T) == 1) {
      hn::StoreU(to_bytes(values[0], values[1], values[2], values[3]), du8, samples);
    } else {
      const hn::Rebind<T, decltype(di32)> narrow_tag;
      for (int v = 0; v < 4; ++v) {
        hn::StoreU(hn::DemoteTo(narrow_tag, values[v]), narrow_tag, samples + v * lanes<float>);
      }
    }
  }
}

void store(const float* row, SampleType type, primitives::Levels levels, int count,
           std::byte* out) {
  if (type == SampleType::u8) return store_integers<std::uint8_t>(row, levels, count, out);
  if (type == SampleType::u16) return store_integers<std::uint16_t>(row, levels, count, out);
  store_integers<std::int16_t>(row, levels, count, out);
}

using RowSums = Floats[sum_vectors];

template <TapRun::Feeds Feeds>
HWY_INLINE void add_run(const float* tap, int step, std::span<const std::array<float, 2>> weights,
                        RowSums& upper, RowSums& lower) {
  for (const std::array<float, 2>& weight : weights) {
    const Floats upper_weight = hn::Set(df32, weight[0]);
    const Floats lower_weight = hn::Set(df32, weight[1]);
    for (int v = 0; v < sum_vectors; ++v) {
      const Floats samples = in_register(hn::LoadU(df32, tap + v * lanes<float>));
      if (Feeds != TapRun::Feeds::lower) upper[v] = hn::MulAdd(upper_weight, samples, upper[v]);
      if (Feeds != TapRun::Feeds::upper) lower[v] = hn::MulAdd(lower_weight, samples, lower[v]);
    }
    tap += step;
  }
}

void sum(const std::byte* const* rows, const FloatSums& sums, int count, std::array<float*, 2> out,
         std::initializer_list<Upcoming> upcoming) {
  using Feeds = TapRun::Feeds;
  const int step = sums.channels;
  for (int next = 0; next < count; next += sum_vectors * float_lanes) {
    const int x = block_start(next, sum_vectors * float_lanes, count);
    for (const Upcoming& pair : upcoming) {
      for (const std::byte* row : pair.rows)
        prefetch<sum_vectors * sizeof(Floats)>(row + x * pair.sample_bytes);
    }
    RowSums upper;
    RowSums lower;
    for (int v = 0; v < sum_vectors; ++v) upper[v] = lower[v] = hn::Set(df32, sums.start);
    const std::array<float, 2>* next_weight = sums.weights.data();
    for (const TapRun& run : sums.runs) {
      const float* tap = reinterpret_cast<const float*>(rows[run.row]) + (x + run.column * step);
      const std::span weights(next_weight, run.length);
      next_weight += run.length;
      if (run.feeds == Feeds::both) {
        add_run<Feeds::both>(tap, step, weights, upper, lower);
      } else if (run.feeds == Feeds::upper) {
        add_run<Feeds::upper>(tap, step, weights, upper, lower);
      } else {
        add_run<Feeds::lower>(tap, step, weights, upper, lower);
      }
    }
    for (int v = 0; v < sum_vectors; ++v) {
      hn::StoreU(upper[v], df32, out[0] + x + v * lanes<float>);
      hn::StoreU(lower[v], df32, out[1] + x + v * lanes<float>);
    }
  }
}

/// Each pixel's alpha in all of its lanes.
HWY_INLINE Floats spread_alpha(Floats pixels, int channels) {
  return channels == 2 ? hn::DupOdd(pixels) : hn::Broadcast<3>(pixels);
}

HWY_INLINE auto alpha_lanes(int channels) {
  const Ints last = hn::Set(di32, channels - 1);
  return hn::RebindMask(df32, hn::Eq(hn::And(hn::Iota(di32, 0), last), last));
}

void premultiply(const float* row, int channels, float opaque, int count, float* out) {
  const auto is_alpha = alpha_lanes(channels);
  for (int next = 0; next < count; next += float_lanes) {
    const int x = block_start(next, float_lanes, count);
    const Floats pixels = hn::LoadU(df32, row + x);
    const Floats alpha = hn::Div(spread_alpha(pixels, channels), hn::Set(df32, opaque));
    hn::StoreU(hn::IfThenElse(is_alpha, alpha, hn::Mul(pixels, alpha)), df32, out + x);
  }
}

void unpremultiply(const float* row, int channels, const primitives::Unpremultiply& rule, int count,
                   float* out) {
  const auto is_alpha = alpha_lanes(channels);
  const Floats opaque = hn::Set(df32, rule.opaque);
  const Floats delta = hn::Set(df32, rule.delta);
  for (int next = 0; next < count; next += float_lanes) {
    const int x = block_start(next, float_lanes, count);
    const Floats pixels = hn::LoadU(df32, row + x);
    const Floats alpha = spread_alpha(pixels, channels);
    const Floats color = hn::IfThenElseZero(hn::Gt(alpha, hn::Zero(df32)), hn::Div(pixels, alpha));
    Floats values = hn::IfThenElse(is_alpha, hn::Mul(alpha, opaque), hn::Add(color, delta));
    if (rule.ties_up) values = hn::Floor(hn::Add(values, hn::Set(df32, 0.5F)));
    hn::StoreU(values, df32, out + x);
  }
}

const FloatLoops* target_float_loops() {
  static constexpr FloatLoops loops{HWY_TARGET, widen, store, sum, premultiply, unpremultiply};
  return &loops;
}

#else
const FloatLoops* target_float_loops() { return nullptr; }
#endif
}  // namespace
}  // namespace pixlane::cpu::linear::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pixlane::cpu::linear {

HWY_EXPORT(target_float_loops);

const FloatLoops* float_loops() { return HWY_DYNAMIC_DISPATCH(target_float_loops)(); }

}  // namespace pixlane::cpu::linear
#endif
