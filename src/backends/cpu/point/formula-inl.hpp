// Formula, as an interpreter that decodes each step once a block, and SmoothTable.
#if defined(PIXLANE_POINT_FORMULA_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PIXLANE_POINT_FORMULA_INL
#undef PIXLANE_POINT_FORMULA_INL
#else
#define PIXLANE_POINT_FORMULA_INL
#endif

#include <utility>
#include <vector>

#include "backends/cpu/distant_rows.hpp"
#include "backends/cpu/point/block-inl.hpp"

#if PIXLANE_HAS_SIMD
HWY_BEFORE_NAMESPACE();
namespace pixlane::cpu::point::HWY_NAMESPACE {

/// A row of each input, and last of the output.
using RowStarts = std::array<std::byte*, max_node_inputs + 1>;

/// Runs a list of steps along rows.
class Interpreter {
 public:
  /// A step with what is known before the first sample.
  struct Instruction : Formula::Step {
    SampleType operand_type = SampleType::u8;
    bool differs_by_channel = false;
    float low = 0;   ///< A stretch's lower limit, or the one whose keys `key_low` takes.
    float gain = 0;  ///< A stretch's.
  };

  Interpreter(const Formula& formula, std::span<const HostPlane> inputs, const Shape& output)
      : inputs_(inputs), output_(output), highest_(static_cast<float>(formula.levels.highest)) {
    for (const Formula::Step& step : formula.steps) add(step);
    if (output.type != SampleType::f32 && formula.levels.lowest != 0) {
      add({Formula::Op::round, 0, {static_cast<float>(formula.levels.lowest), highest_}});
    }
  }

  void run(const HostPlane& output, RowRange rows) const {
    const int width = output_.row_samples();
    if (width < block_samples) {
      for (int y = rows.begin; y < rows.end; ++y) run_padded(starts_of(output, y));
      return;
    }
    // An EPYC with AVX-512 loses up to a third by taking such long blocks from two rows in turn.
    if (foresees_streams() && byte_lanes == 64) {
      for (int y = rows.begin; y < rows.end; ++y) {
        const RowStarts starts = starts_of(output, y);
        run_blocks({&starts, 1}, width);
      }
      return;
    }
    const DistantRows distant(rows);
    for (int pair = 0; pair < distant.pairs(); ++pair) {
      const auto [upper, lower] = distant[pair];
      const Distant<RowStarts> both{starts_of(output, upper), starts_of(output, lower)};
      run_blocks(std::span(both).first(upper == lower ? 1 : 2), width);
    }
  }

 private:
  RowStarts starts_of(const HostPlane& output, int y) const {
    RowStarts starts{};
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      if (is_image_[i]) starts[i] = inputs_[i].row(y);
    }
    starts.back() = output.row(y);
    return starts;
  }

  void add(const Formula::Step& step) {
    Instruction& added = program_[length_++] = {step};
    const HostPlane& operand = inputs_[step.operand];
    added.operand_type = operand.shape.type;
    if (step.reads_image()) is_image_[step.operand] = true;
    for (int c = 1; c < output_.channels; ++c) {
      if (step.a[c] != step.a[0] || step.b[c] != step.b[0]) added.differs_by_channel = true;
    }
    if (!step.reads_limits()) return;
    const float* limits = operand.row<float>(0);
    added.low = limits[step.op == Formula::Op::key_low && step.a[0] != 0 ? 1 : 0];
    added.gain = primitives::stretch_gain(step, limits);
  }

  void run_padded(const RowStarts& starts) const {
    std::array<std::array<float, block_samples>, max_node_inputs + 1> copies{};
    RowStarts padded{};
    for (std::size_t i = 0; i < padded.size(); ++i) {
      padded[i] = reinterpret_cast<std::byte*>(copies[i].data());
      if (i < inputs_.size() && is_image_[i]) {
        std::memcpy(padded[i], starts[i], inputs_[i].shape.row_bytes());
      }
    }
    run_blocks({&padded, 1}, block_samples);
    std::memcpy(starts.back(), padded.back(), output_.row_bytes());
  }

  /// The last block overlaps the one before it.
  HWY_NOINLINE void run_blocks(std::span<const RowStarts> rows, int width) const {
    const SampleType from = inputs_[0].shape.type;
    const SampleType to = output_.type;
    const std::span program(program_.data(), length_);
    for (int next = 0; next < width; next += block_samples) {
      const int x = std::min(next, width - block_samples);
      for (const RowStarts& starts : rows) {
        Block block;
        PIXLANE_EACH for (Floats& v : block) v = hn::Zero(df32);
        combine_with(from, starts[0], x, block,
                     [](Floats, Floats w) PIXLANE_INLINE_LAMBDA { return w; });
        for (const Instruction& step : program) apply(step, starts[step.operand], x, block);
        store_block(block, to, splat(highest_), starts.back(), x);
      }
    }
  }

  HWY_INLINE void apply(const Instruction& step, const std::byte* operand, int x,
                        Block& block) const {
    using enum Formula::Op;
    const Floats a0 = splat(step.a[0]);
    const Floats a1 = splat(step.a[1]);
    const Floats a2 = splat(step.a[2]);
    const auto with_operand = [&](const auto& combine) PIXLANE_INLINE_LAMBDA {
      combine_with(step.operand_type, operand, x, block, combine);
    };
    switch (step.op) {
      case scale:
        if (step.differs_by_channel) return scale_channels(step, x, block);
        PIXLANE_EACH for (Floats& v : block) v = hn::MulAdd(v, a0, splat(step.b[0]));
        return;
      case mix:
        return with_operand([&](Floats v, Floats w) PIXLANE_INLINE_LAMBDA {
          return hn::MulAdd(w, a1, hn::MulAdd(v, a0, a2));
        });
      case multiply:
        return with_operand([&](Floats v, Floats w)
                                PIXLANE_INLINE_LAMBDA { return hn::Mul(hn::Mul(v, w), a0); });
      case divide: {
        const Floats gives_zero = splat(step.a[1] != 0 ? 0 : NAN);
        return with_operand([&](Floats v, Floats w) PIXLANE_INLINE_LAMBDA {
          return hn::IfThenZeroElse(hn::Eq(w, gives_zero), hn::Div(hn::Mul(v, a0), w));
        });
      }
      case threshold: {
        const auto keeps_above = hn::Ne(splat(step.b[1]), hn::Zero(df32));
        const auto keeps_below = hn::Ne(splat(step.b[2]), hn::Zero(df32));
        PIXLANE_EACH for (Floats& v : block) {
          v = hn::IfThenElse(hn::Gt(v, a0), hn::IfThenElse(keeps_above, v, a1),
                             hn::IfThenElse(keeps_below, v, a2));
        }
        return;
      }
      case round:
        PIXLANE_EACH for (Floats& v : block) v = rounded(v, a0, a1);
        return;
      case power:
        PIXLANE_EACH for (Floats& v : block) v = raised(v, a0);
        return;
      case stretch:
        PIXLANE_EACH for (Floats& v : block) {
          v = clamped(hn::MulAdd(hn::Sub(v, splat(step.low)), splat(step.gain), a0), a0, a1);
        }
        return;
      case key_high:
        PIXLANE_EACH for (Floats& v : block) v = half_of_key(v, true, 0);
        return;
      case key_low:
        PIXLANE_EACH for (Floats& v : block) {
          v = half_of_key(v, false, static_cast<std::uint32_t>(step.low) << 16);
        }
    }
  }

  HWY_INLINE void scale_channels(const Instruction& step, int x, Block& block) const {
    const int* channels = lane_channels[output_.channels - 1].data() + x % channel_period;
    const Floats gains = hn::LoadDup128(df32, step.a.data());
    const Floats offsets = hn::LoadDup128(df32, step.b.data());
    PIXLANE_EACH for (Floats& v : block) {
      const auto order = hn::SetTableIndices(df32, channels);
      v = hn::MulAdd(v, hn::TableLookupLanes(gains, order), hn::TableLookupLanes(offsets, order));
      channels += float_lanes;
    }
  }

  /// A whole number of pixels, whatever the channels.
  static constexpr int channel_period = 12;
  /// [channels - 1][sample]
  static constexpr auto lane_channels = [] {
    std::array<std::array<int, channel_period + block_samples>, 4> table{};
    for (int row = 0; row < 4; ++row) {
      for (int i = 0; i < channel_period + block_samples; ++i) table[row][i] = i % (row + 1);
    }
    return table;
  }();

  std::span<const HostPlane> inputs_;
  Shape output_;
  float highest_;
  std::array<bool, max_node_inputs> is_image_{true};
  std::array<Instruction, Formula::max_steps + 1> program_;
  std::size_t length_ = 0;
};

class FormulaKernel final : public SimdKernel {
 public:
  explicit FormulaKernel(Formula formula) : formula_(std::move(formula)) {}

  void run(std::span<const HostPlane> inputs, const HostPlane& output, RowRange rows,
           Scratch& /*scratch*/) const override {
    Interpreter(formula_, inputs, output.shape).run(output, rows);
  }

 private:
  Formula formula_;
};

class SmoothTableKernel final : public SimdKernel {
 public:
  explicit SmoothTableKernel(const primitives::SmoothTable& smooth) : smooth_(smooth) {}

  void run(std::span<const HostPlane> inputs, const HostPlane& output, RowRange rows,
           Scratch& scratch) const override {
    const HostPlane table = entries_of(inputs[0], smooth_.from);
    const HostPlane result = entries_of(output, smooth_.to);
    if (inputs.size() == 1) return convert(table, result, rows);
    const int count = table.shape.width;
    auto* entries = scratch.take<float>(count);
    // With no stride, every row is this one.
    const HostPlane exact{{count, 1, 1, SampleType::f32}, reinterpret_cast<std::byte*>(entries)};
    const float keep = smooth_.keep;
    for (int y = rows.begin; y < rows.end; ++y) {
      convert(table, exact, {y, y + 1});
      const float* past = inputs[1].row<float>(y);
      for (int i = 0; i < count; i += float_lanes) {
        const Floats now = load_first(df32, entries + i, count - i);
        const Floats change = hn::Sub(load_first(df32, past + i, count - i), now);
        store_first(hn::MulAdd(splat(keep), change, now), df32, entries + i, count - i);
      }
      convert(exact, result, {y, y + 1});
    }
  }

 private:
  static HostPlane entries_of(HostPlane table, SampleType type) {
    table.shape.width /= static_cast<int>(sample_bytes(type));
    table.shape.type = type;
    return table;
  }

  static void convert(const HostPlane& from, const HostPlane& to, RowRange rows) {
    Interpreter({{}, primitives::levels_of(to.shape.type)}, {&from, 1}, to.shape).run(to, rows);
  }

  const primitives::SmoothTable& smooth_;
};

}  // namespace pixlane::cpu::point::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
