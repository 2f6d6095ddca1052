// The f32 filters. Every sum keeps the order of its contract, so speed comes from making two output
// rows at once.
#include <optional>
#include <vector>

#include "backends/cpu/linear/linear.hpp"
#include "backends/cpu/linear/rows.hpp"

namespace pixlane::cpu::linear {
namespace {

using primitives::FloatDense;
using primitives::FloatSeparable;
using Weight = std::optional<float>;

/// Collects the taps of a FloatSums.
class TapList {
 public:
  /// An output row with no weight here skips the tap.
  void add(int row, int column, Weight upper, Weight lower) {
    using Feeds = TapRun::Feeds;
    if (!upper && !lower) return;
    const Feeds feeds = !lower ? Feeds::upper : !upper ? Feeds::lower : Feeds::both;
    const auto continues = [&](const TapRun& run) {
      return run.row == row && run.column + run.length == column && run.feeds == feeds;
    };
    if (runs_.empty() || !continues(runs_.back())) runs_.push_back({row, column, 0, feeds});
    ++runs_.back().length;
    weights_.push_back({upper.value_or(0), lower.value_or(0)});
  }

  FloatSums sums(int channels, float start) const { return {runs_, weights_, channels, start}; }

 private:
  std::vector<TapRun> runs_;
  std::vector<std::array<float, 2>> weights_;
};

/// The taps of a window and of the one a row below it, over `height + 1` input rows.
template <class WeightAt>
TapList stacked_taps(int width, int height, WeightAt weight_at) {
  TapList taps;
  for (int j = 0; j <= height; ++j) {
    for (int i = 0; i < width; ++i) {
      taps.add(j, i, j < height ? weight_at(i, j) : Weight(),
               j > 0 ? weight_at(i, j - 1) : Weight());
    }
  }
  return taps;
}

TapList dense_taps(const FloatDense& filter) {
  return stacked_taps(filter.window.width, filter.window.height, [&](int i, int j) {
    const float weight = filter.weights[j * filter.window.width + i];
    return weight == 0 ? Weight() : weight;
  });
}

TapList column_taps(const FloatSeparable& filter) {
  return stacked_taps(1, filter.window.height, [&](int, int j) { return filter.y_taps[j]; });
}

/// Each output row reads its own row of column sums.
TapList row_taps(const FloatSeparable& filter) {
  TapList taps;
  for (int i = 0; i < filter.window.width; ++i) taps.add(0, i, filter.x_taps[i], {});
  for (int i = 0; i < filter.window.width; ++i) taps.add(1, i, {}, filter.x_taps[i]);
  return taps;
}

/// Computes a filter's last sums and stores them as two rows of the output.
class SumWriter {
 public:
  SumWriter(const FloatLoops& loops, const HostPlane& output, primitives::Levels levels,
            RowRange rows, Scratch& scratch)
      : loops_(loops),
        shape_(output.shape),
        levels_(levels),
        writer_(output, rows, scratch),
        values_{take_float_row(shape_, scratch), take_float_row(shape_, scratch)} {}

  void write(int y, const std::byte* const* rows, const FloatSums& sums,
             std::initializer_list<Upcoming> upcoming) const {
    const int count = shape_.row_samples();
    if (shape_.type == SampleType::f32) {
      loops_.sum(rows, sums, count, writer_.writable<float>(y), upcoming);
    } else {
      loops_.sum(rows, sums, count, values_, upcoming);
      const auto out = writer_.writable<std::byte>(y);
      for (int k = 0; k < 2; ++k) loops_.store(values_[k], shape_.type, levels_, count, out[k]);
    }
    writer_.commit(y);
  }

  Upcoming upcoming(int y) const { return writer_.upcoming(y); }

 private:
  const FloatLoops& loops_;
  Shape shape_;
  primitives::Levels levels_;
  RowPairWriter writer_;
  std::array<float*, 2> values_;
};

class FloatSeparableKernel final : public LoopKernel<FloatLoops> {
 public:
  FloatSeparableKernel(const Node& node, const FloatSeparable& filter, const FloatLoops& loops)
      : LoopKernel(loops),
        filter_(filter),
        margins_(node, filter.window),
        column_taps_(column_taps(filter)),
        row_taps_(row_taps(filter)) {}

  void run(std::span<const HostPlane> inputs, const HostPlane& output, RowRange rows,
           Scratch& scratch) const override {
    const Shape& shape = inputs[0].shape;
    const int ring_size = filter_.window.height + 1;
    const bool widens = shape.type != SampleType::f32;
    InputRows input(inputs[0], filter_.window, rows, widens ? 1 : ring_size, scratch);
    const std::size_t slot_bytes = std::max(shape.row_samples(), max_block) * sizeof(float);
    RowRing ring(ring_size, widens ? slot_bytes : 0, scratch);
    const SumWriter writer(loops(), output, filter_.levels, rows, scratch);
    auto* upper = scratch.take<float>(margins_.size());
    auto* lower = scratch.take<float>(margins_.size());
    const auto push_row = [&] {
      if (!widens) return ring.push(input.next());
      auto* values = reinterpret_cast<float*>(ring.free_slot());
      loops().widen(input.next(), shape.type, shape.row_samples(), values);
      ring.push(values);
    };
    for (int j = 2; j < ring_size; ++j) push_row();
    for (int y = rows.begin; y < rows.end; y += 2) {
      push_row();
      push_row();
      loops().sum(ring.rows(), column_taps_.sums(shape.channels, 0), shape.row_samples(),
                  {margins_.interior(upper), margins_.interior(lower)}, {writer.upcoming(y)});
      const std::array columns{reinterpret_cast<const std::byte*>(margins_.extend(upper, 0.0F)),
                               reinterpret_cast<const std::byte*>(margins_.extend(lower, 0.0F))};
      writer.write(y, columns.data(), row_taps_.sums(shape.channels, 0), {input.upcoming()});
    }
  }

 private:
  const FloatSeparable& filter_;
  RowMargins margins_;
  TapList column_taps_;
  TapList row_taps_;
};

class FloatDenseKernel final : public LoopKernel<FloatLoops> {
 public:
  FloatDenseKernel(const Node& node, const FloatDense& filter, const FloatLoops& loops)
      : LoopKernel(loops),
        filter_(filter),
        margins_(node, filter.window),
        taps_(dense_taps(filter)) {}

  void run(std::span<const HostPlane> inputs, const HostPlane& output, RowRange rows,
           Scratch& scratch) const override {
    const Shape& shape = inputs[0].shape;
    const int ring_size = filter_.window.height + 1;
    // Rows of f32 that need no margins are summed where they lie.
    const bool widens = shape.type != SampleType::f32 || filter_.window.width > 1 ||
                        filter_.window.anchor_x != 0 || output.shape.width != shape.width;
    InputRows input(inputs[0], filter_.window, rows, widens ? 1 : ring_size, scratch);
    RowRing ring(ring_size, widens ? margins_.size() * sizeof(float) : 0, scratch);
    const SumWriter writer(loops(), output, filter_.levels, rows, scratch);
    const auto push_row = [&] {
      if (!widens) return ring.push(input.next());
      auto* values = reinterpret_cast<float*>(ring.free_slot());
      loops().widen(input.next(), shape.type, shape.row_samples(), margins_.interior(values));
      ring.push(margins_.extend(values, static_cast<float>(filter_.window.fill)));
    };
    for (int j = 2; j < ring_size; ++j) push_row();
    for (int y = rows.begin; y < rows.end; y += 2) {
      push_row();
      push_row();
      writer.write(y, ring.rows(), taps_.sums(shape.channels, filter_.delta),
                   {input.upcoming(), writer.upcoming(y + 2)});
    }
  }

 private:
  const FloatDense& filter_;
  RowMargins margins_;
  TapList taps_;
};

}  // namespace

std::unique_ptr<HostKernel> make_float_filter(const Node& node, const FloatLoops& loops) {
  if (const auto* separable = node.as<FloatSeparable>()) {
    return std::make_unique<FloatSeparableKernel>(node, *separable, loops);
  }
  if (const auto* dense = node.as<FloatDense>()) {
    return std::make_unique<FloatDenseKernel>(node, *dense, loops);
  }
  return nullptr;
}

}  // namespace pixlane::cpu::linear
