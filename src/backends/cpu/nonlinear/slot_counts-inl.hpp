// Counts samples straight into a table: for those wider than a byte, and for very few bytes.
#if defined(PIXLANE_NONLINEAR_SLOT_COUNTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PIXLANE_NONLINEAR_SLOT_COUNTS_INL
#undef PIXLANE_NONLINEAR_SLOT_COUNTS_INL
#else
#define PIXLANE_NONLINEAR_SLOT_COUNTS_INL
#endif

#include <cmath>
#include <vector>

#include "backends/cpu/nonlinear/vectors-inl.hpp"

#if PIXLANE_HAS_SIMD
HWY_BEFORE_NAMESPACE();
namespace pixlane::cpu::nonlinear::HWY_NAMESPACE {

/// An integer's slot is its value, clamped to the levels, minus the lowest.
struct LevelSlots {
  primitives::Levels levels;

  template <class T>
  HWY_NOINLINE void find(const T* samples, int count, std::int32_t* slots) const {
    const Ints lowest = hn::Set(di32, levels.lowest);
    const Ints highest = hn::Set(di32, levels.highest);
    for (int i = 0; i < count; i += float_lanes) {
      const Ints clamped = hn::Clamp(load_widened(samples + i, count - i), lowest, highest);
      hn::Store(hn::Sub(clamped, lowest), di32, slots + i);
    }
  }
};

/// A float's slot, as Histogram defines it. A linear guess finds the nearest edge, and one
/// comparison with that edge decides.
class EdgeSlots {
 public:
  explicit EdgeSlots(const std::vector<float>& edges) : edges_(edges) {
    if (edges.size() < 2 || edges.size() > (1U << 22)) return;
    scale_ = static_cast<float>(edges.size() - 1) / (edges.back() - edges.front());
    // The guess never falls as a sample rises, so if it finds each edge itself, it finds one of the
    // two edges around any other sample.
    guesses_ = std::isfinite(scale_) && scale_ > 0;
    for (int i = 0; guesses_ && i < std::ssize(edges); ++i) {
      guesses_ = hn::GetLane(nearest_edge(hn::Set(df32, edges[i]))) == i;
    }
  }

  HWY_NOINLINE void find(const float* samples, int count, std::int32_t* slots) const {
    const auto nan_slot = static_cast<std::int32_t>(edges_.size() + 1);
    if (!guesses_) {
      for (int i = 0; i < count; ++i)
        slots[i] = std::isnan(samples[i]) ? nan_slot : search(samples[i]);
      return;
    }
    for (int i = 0; i < count; i += float_lanes) {
      const Floats sample = load_first(df32, samples + i, count - i);
      const auto nan = hn::IsNaN(sample);
      const Ints edge = nearest_edge(hn::IfThenZeroElse(nan, sample));
      const auto reached =
          hn::RebindMask(di32, hn::Ge(sample, hn::GatherIndex(df32, edges_.data(), edge)));
      const Ints slot = hn::Sub(edge, hn::VecFromMask(di32, reached));
      hn::Store(hn::IfThenElse(hn::RebindMask(di32, nan), hn::Set(di32, nan_slot), slot), di32,
                slots + i);
    }
  }

 private:
  HWY_INLINE Ints nearest_edge(Floats sample) const {
    const Floats place =
        hn::Mul(hn::Sub(sample, hn::Set(df32, edges_.front())), hn::Set(df32, scale_));
    return nearest(
        hn::Clamp(place, hn::Zero(df32), hn::Set(df32, static_cast<float>(edges_.size() - 1))));
  }

  std::int32_t search(float sample) const {
    return static_cast<std::int32_t>(std::upper_bound(edges_.begin(), edges_.end(), sample) -
                                     edges_.begin());
  }

  const std::vector<float>& edges_;
  float scale_ = 0;
  bool guesses_ = false;  ///< Not where bins are as narrow as the gaps between floats.
};

/// Counters, [channel][slot].
template <class Count>
struct SlotTable {
  Count* counts;
  std::ptrdiff_t slots;
  int channels;

  /// Adds `count` pixels, or those of them whose `mask` is not 0 if there is one.
  template <class T, class Slots>
  void add(const T* pixels, const std::uint8_t* mask, int count, const Slots& rule) const {
    constexpr int piece = 128;
    constexpr std::ptrdiff_t lead = 2048 / sizeof(T);
    alignas(64) std::array<std::int32_t, 4 * piece + float_lanes> found;
    for (std::ptrdiff_t x = 0; x < count; x += piece) {
      const int size = std::min(piece, count - static_cast<int>(x));
      prefetch_range(pixels + x * channels + lead, std::ptrdiff_t{size} * channels);
      rule.find(pixels + x * channels, size * channels, found.data());
      add_slots(found.data(), mask != nullptr ? mask + x : nullptr, size);
    }
  }

 private:
  HWY_NOINLINE void add_slots(const std::int32_t* found, const std::uint8_t* mask,
                              int count) const {
    const std::ptrdiff_t step = channels;
    // Increments of one counter would wait for each other.
    const bool flat = found[0] == found[(count - 1) * step] &&
                      std::equal(found + step, found + count * step, found);
    for (int c = 0; c < step; ++c) {
      Count* row = counts + c * slots;
      if (flat) {
        row[found[c]] += count - (mask != nullptr ? std::count(mask, mask + count, 0) : 0);
      } else if (mask != nullptr) {
        for (int x = 0; x < count; ++x) row[found[x * step + c]] += mask[x] != 0 ? 1 : 0;
      } else {
        _Pragma("GCC unroll 4") for (int x = 0; x < count; ++x)++ row[found[x * step + c]];
      }
    }
  }
};

}  // namespace pixlane::cpu::nonlinear::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
