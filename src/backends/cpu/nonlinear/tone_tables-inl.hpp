// EqualizeTable and ClaheTables: from counts to tables of new levels.
#if defined(PIXLANE_NONLINEAR_TONE_TABLES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PIXLANE_NONLINEAR_TONE_TABLES_INL
#undef PIXLANE_NONLINEAR_TONE_TABLES_INL
#else
#define PIXLANE_NONLINEAR_TONE_TABLES_INL
#endif

#include <span>

#include "backends/cpu/nonlinear/vectors-inl.hpp"

#if PIXLANE_HAS_SIMD
HWY_BEFORE_NAMESPACE();
namespace pixlane::cpu::nonlinear::HWY_NAMESPACE {

/// Writes `offset` plus the bin that each running count scales to.
template <class T>
void store_scaled(std::span<const float> running, float scale, primitives::Levels levels,
                  int offset, T* entries) {
  const Floats last_bin = hn::Set(df32, static_cast<float>(levels.count() - 1));
  const int count = static_cast<int>(running.size());
  for (int i = 0; i < count; i += float_lanes) {
    const Floats scaled = hn::Mul(load_first(df32, &running[i], count - i), hn::Set(df32, scale));
    const Ints bins = nearest(hn::Min(scaled, last_bin));
    store_narrowed(hn::Add(bins, hn::Set(di32, offset)), entries + i, count - i);
  }
}

template <class T>
class EqualizeTableKernel final : public SimdKernel {
 public:
  explicit EqualizeTableKernel(const Node& node)
      : levels_(node.as<primitives::EqualizeTable>()->levels) {}

  void run(std::span<const HostPlane> inputs, const HostPlane& output, RowRange /*rows*/,
           Scratch& scratch) const override {
    constexpr int values = 1 << (8 * sizeof(T));
    const auto* counts = inputs[0].row<std::int64_t>(0);
    float* running = scratch.take<float>(values);
    // The running count leaves out the darkest level that occurs.
    int value = 0;
    for (bool found = false; value < values && !(found && value > levels_.lowest); ++value) {
      found = found || counts[value] != 0;
      running[value] = 0;
    }
    const bool flat_at_top = value > levels_.highest;
    std::int64_t others = 0;
    for (; value < values; ++value) running[value] = static_cast<float>(others += counts[value]);
    float scale = 1;
    if (others == 0 || flat_at_top) {
      for (int i = 0; i < values; ++i) {
        running[i] = static_cast<float>(std::max(i - levels_.lowest, 0));
      }
    } else {
      std::fill(running + levels_.highest, running + values, static_cast<float>(others));
      scale = static_cast<float>(levels_.count() - 1) / static_cast<float>(others);
    }
    store_scaled({running, values}, scale, levels_, levels_.lowest, output.row<T>(0));
  }

 private:
  primitives::Levels levels_;
};

template <class T>
class ClaheTablesKernel final : public SimdKernel {
 public:
  explicit ClaheTablesKernel(const Node& node) : tables_(*node.as<primitives::ClaheTables>()) {}

  void run(std::span<const HostPlane> inputs, const HostPlane& output, RowRange rows,
           Scratch& scratch) const override {
    const std::size_t bins = tables_.grid.levels.count();
    const std::span clipped(scratch.take<std::uint32_t>(bins), bins);
    const std::span running(scratch.take<float>(bins), bins);
    for (int y = rows.begin; y < rows.end; ++y) {
      for (int x = 0; x < tables_.grid.tiles_x; ++x) {
        const std::uint32_t* counts = inputs[0].row<std::uint32_t>(y) + x * bins;
        if (tables_.group > 1) {
          primitives::grouped_running_counts(tables_, counts, running.data());
        } else {
          const std::uint32_t share = clip(counts, clipped);
          std::int64_t sum = 0;
          for (std::size_t i = 0; i < bins; ++i) {
            running[i] = static_cast<float>(sum += clipped[i] + share);
          }
        }
        store_scaled(running, tables_.scale, tables_.grid.levels, 0, output.row<T>(y) + x * bins);
      }
    }
  }

 private:
  /// Returns every bin's equal share of the excess, having spread the remainder.
  std::uint32_t clip(const std::uint32_t* counts, std::span<std::uint32_t> clipped) const {
    const std::uint32_t limit = tables_.limit != 0 ? tables_.limit : UINT32_MAX;
    const std::size_t bins = clipped.size();
    std::uint32_t excess = 0;
    for (std::size_t i = 0; i < bins; ++i) {
      const std::uint32_t count = counts[i];
      clipped[i] = std::min(count, limit);
      excess += count - std::min(count, limit);
    }
    const std::size_t rest = excess % bins;
    for (std::size_t i = 0; i < rest; ++i) ++clipped[i * (bins / rest)];
    return static_cast<std::uint32_t>(excess / bins);
  }

  const primitives::ClaheTables& tables_;
};

}  // namespace pixlane::cpu::nonlinear::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
