#include "backends/cpu/targets.hpp"

#include <limits>
#include <type_traits>

#include "backends/cpu/median/median_loops.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/median/median_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "backends/cpu/lanes-inl.hpp"

#define PIXLANE_NETWORK_FUNCTION HWY_INLINE
#define PIXLANE_NETWORK_UNROLL _Pragma("GCC unroll 16")

HWY_BEFORE_NAMESPACE();
namespace pixlane::cpu::median::HWY_NAMESPACE {
namespace {
#if PIXLANE_HAS_SIMD

using namespace cpu::HWY_NAMESPACE;
using linear::block_start;

static_assert(lanes<std::uint8_t> <= linear::max_vector_bytes);

template <class V>
HWY_INLINE V lesser(V a, V b) {
  return hn::Min(a, b);
}

template <class V>
HWY_INLINE V greater(V a, V b) {
  return hn::Max(a, b);
}

#include "backends/portable/median_network.inc"

/// The windows of one vector of samples in each row.
template <class T>
struct MedianColumn {
  const MedianRows& rows;
  std::ptrdiff_t channels;
  std::ptrdiff_t x;

  HWY_INLINE Vector<T> load(int row, int tap) const {
    const T* first = reinterpret_cast<const T*>(rows.taps[row]) + x;
    if (tap == 0) __builtin_prefetch(reinterpret_cast<const std::byte*>(first) + rows.input_lead);
    const Vector<T> samples = in_register(hn::LoadU(hn::ScalableTag<T>(), first + tap * channels));
    if constexpr (std::is_floating_point_v<T>) {
      const Floats infinity = hn::Set(df32, std::numeric_limits<float>::infinity());
      // Given a NaN, x86's minimum is its second operand.
      if (HWY_ARCH_X86) return hn::Min(samples, infinity);
      return hn::IfThenElse(hn::Eq(samples, samples), samples, infinity);
    }
    return samples;
  }

  HWY_INLINE void store(int row, Vector<T> medians) const {
    T* first = reinterpret_cast<T*>(rows.out[row]) + x;
    __builtin_prefetch(reinterpret_cast<const std::byte*>(first) + rows.output_lead);
    hn::StoreU(medians, hn::ScalableTag<T>(), first);
  }
};

template <class T, int Side>
void medians(const MedianRows& rows, int count) {
  // A short first step leaves the later stores aligned.
  const auto misalignment =
      static_cast<int>(reinterpret_cast<std::uintptr_t>(rows.out[0]) / sizeof(T) % lanes<T>);
  for (int next = -misalignment; next < count; next += lanes<T>) {
    const MedianColumn<T> column{rows, rows.channels,
                                 block_start(std::max(next, 0), lanes<T>, count)};
    find_medians<Side, Vector<T>>(column, rows.rows);
  }
}

template <class T>
MedianLoops::Medians medians_for_side(int side) {
  return side == 3 ? medians<T, 3> : medians<T, 5>;
}

MedianLoops::Medians medians_for(SampleType type, int side) {
  if (type == SampleType::u8) return medians_for_side<std::uint8_t>(side);
  if (type == SampleType::u16) return medians_for_side<std::uint16_t>(side);
  if (type == SampleType::s16) return medians_for_side<std::int16_t>(side);
  return medians_for_side<float>(side);
}

const MedianLoops* target_median_loops() {
  static constexpr MedianLoops loops{HWY_TARGET, medians_for};
  return &loops;
}

#else
const MedianLoops* target_median_loops() { return nullptr; }
#endif
}  // namespace
}  // namespace pixlane::cpu::median::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pixlane::cpu::median {

HWY_EXPORT(target_median_loops);

const MedianLoops* median_loops() { return HWY_DYNAMIC_DISPATCH(target_median_loops)(); }

}  // namespace pixlane::cpu::median
#endif
