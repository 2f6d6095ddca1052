// The integer filters. Their sums are exact, so they may be regrouped freely.
#include <algorithm>
#include <cmath>
#include <vector>

#include "backends/cpu/linear/linear.hpp"
#include "backends/cpu/linear/rows.hpp"
#include "primitives/footprint.hpp"

namespace pixlane::cpu::linear {
namespace {

using primitives::FixedDense;
using primitives::FixedSeparable;
using primitives::FloatSeparable;

constexpr int word_offset = 32768;

std::int16_t to_word(int value) { return static_cast<std::int16_t>(value - word_offset); }

/// The weight that tap `i` shares with its mirror image. The centre, which is even, is its own.
int folded_weight(const std::vector<std::uint32_t>& taps, std::size_t i) {
  return static_cast<int>(i == taps.size() / 2 ? taps[i] / 2 : taps[i]);
}

/// How a loop wants its weights.
struct WeightFormat {
  int limit;
  int repeat;  ///< Multiplying by this copies a weight to every field.
};
constexpr WeightFormat byte_weights{FixedLoops::max_byte_weight, 0x01010101};
constexpr WeightFormat word_weights{FixedLoops::max_word_weight, 0x00010001};

/// Pairs taps that lie `step` apart with their mirror images. Weights of 0 vanish, and those over
/// the limit become several.
std::vector<FoldedTap> fold(const std::vector<std::uint32_t>& taps, int step, WeightFormat format) {
  std::vector<FoldedTap> folded;
  const int last = static_cast<int>(taps.size()) - 1;
  for (int i = 0; i <= last / 2; ++i) {
    for (int rest = folded_weight(taps, i); rest > 0; rest -= format.limit) {
      folded.push_back({i * step, (last - i) * step, std::min(rest, format.limit) * format.repeat});
    }
  }
  return folded;
}

/// Columns are summed first, straight from the input, so neighbouring strips repeat no work.
class SeparableKernel : public LoopKernel<FixedLoops> {
 public:
  SeparableKernel(const Node& node, const FixedLoops& loops)
      : LoopKernel(loops),
        window_(*window_of(node)),
        margins_(node, window_),
        input_samples_(node.input_shapes[0].row_samples()),
        output_samples_(node.shape.row_samples()) {}

  void run(std::span<const HostPlane> inputs, const HostPlane& output, RowRange rows,
           Scratch& scratch) const final {
    InputRows input(inputs[0], window_, rows, window_.height, scratch);
    RowRing ring(window_.height, 0, scratch);
    const NarrowRowGuard guard(output.shape, scratch);
    const Sums sums{scratch.take<std::int16_t>(margins_.size()),
                    scratch.take<std::int16_t>(margins_.size())};
    for (int j = 1; j < window_.height; ++j) ring.push(input.next());
    for (int y = rows.begin; y < rows.end; ++y) {
      ring.push(input.next());
      filter_row(ring.rows(), sums, guard.writable(output.row(y)), input.upcoming().rows[0]);
      guard.commit(output.row(y));
    }
  }

 protected:
  using Sums = std::array<std::int16_t*, 2>;

  const RowMargins& margins() const { return margins_; }
  int input_samples() const { return input_samples_; }
  int output_samples() const { return output_samples_; }

 private:
  virtual void filter_row(const std::byte* const* rows, Sums sums, std::byte* out,
                          const std::byte* upcoming) const = 0;

  const primitives::Window& window_;
  RowMargins margins_;
  int input_samples_;
  int output_samples_;
};

class SeparableU8Kernel final : public SeparableKernel {
 public:
  SeparableU8Kernel(const Node& node, const FixedLoops& loops)
      : SeparableKernel(node, loops),
        x_taps_(fold(node.as<FixedSeparable>()->x_taps, node.shape.channels, word_weights)),
        y_taps_(fold(node.as<FixedSeparable>()->y_taps, 1, byte_weights)),
        fill_(to_word(node.as<FixedSeparable>()->window.fill << 8)) {}

 private:
  void filter_row(const std::byte* const* rows, Sums sums, std::byte* out,
                  const std::byte* upcoming) const override {
    loops().sum_u8_columns(rows, y_taps_, input_samples(), margins().interior(sums[0]));
    loops().finish_u8(margins().extend(sums[0], fill_), x_taps_, output_samples(),
                      reinterpret_cast<std::uint8_t*>(out), upcoming);
  }

  std::vector<FoldedTap> x_taps_;
  std::vector<FoldedTap> y_taps_;
  std::int16_t fill_;
};

class SeparableU16Kernel final : public SeparableKernel {
 public:
  SeparableU16Kernel(const Node& node, const FixedLoops& loops)
      : SeparableKernel(node, loops),
        x_taps_(fold(node.as<FixedSeparable>()->x_taps, node.shape.channels, word_weights)),
        y_taps_(fold(node.as<FixedSeparable>()->y_taps, 1, word_weights)),
        high_fill_(to_word(node.as<FixedSeparable>()->window.fill)) {}

 private:
  void filter_row(const std::byte* const* rows, Sums sums, std::byte* out,
                  const std::byte* upcoming) const override {
    const auto [high, low] = sums;
    loops().sum_u16_columns(rows, y_taps_, input_samples(), margins().interior(high),
                            margins().interior(low));
    loops().finish_u16(margins().extend(high, high_fill_), margins().extend(low, to_word(0)),
                       x_taps_, output_samples(), reinterpret_cast<std::uint16_t*>(out), upcoming);
  }

  std::vector<FoldedTap> x_taps_;
  std::vector<FoldedTap> y_taps_;
  std::int16_t high_fill_;
};

/// Derivatives, mostly. Their sums are as exact in 16 bits as in f32, and never need clamping.
bool has_short_sums(const Node& node) {
  const auto* filter = node.as<FloatSeparable>();
  if (filter == nullptr || node.input_shapes[0].type != SampleType::u8 ||
      node.shape.type != SampleType::s16) {
    return false;
  }
  double bound = 255;
  for (const std::vector<float>* taps : {&filter->x_taps, &filter->y_taps}) {
    double gain = 0;
    for (const float tap : *taps) {
      if (tap != std::trunc(tap)) return false;
      gain += std::abs(tap);
    }
    bound *= std::max(gain, 1.0);
  }
  return bound <= std::min(filter->levels.highest, -filter->levels.lowest);
}

class ShortSeparableKernel final : public SeparableKernel {
 public:
  ShortSeparableKernel(const Node& node, const FixedLoops& loops)
      : SeparableKernel(node, loops),
        x_taps_(shorten(node.as<FloatSeparable>()->x_taps, node.shape.channels)),
        y_taps_(shorten(node.as<FloatSeparable>()->y_taps, 1)) {}

 private:
  static std::vector<ShortTap> shorten(const std::vector<float>& taps, int step) {
    std::vector<ShortTap> kept;
    for (int i = 0; i < std::ssize(taps); ++i) {
      if (taps[i] != 0) kept.push_back({i * step, static_cast<std::int16_t>(taps[i])});
    }
    return kept;
  }

  void filter_row(const std::byte* const* rows, Sums sums, std::byte* out,
                  const std::byte* upcoming) const override {
    loops().sum_short_columns(rows, y_taps_, input_samples(), margins().interior(sums[0]), out);
    loops().sum_short_row(margins().extend(sums[0], std::int16_t{0}), x_taps_, output_samples(),
                          reinterpret_cast<std::int16_t*>(out), upcoming);
  }

  std::vector<ShortTap> x_taps_;
  std::vector<ShortTap> y_taps_;
};

/// The windows of two neighbouring output rows cover one more row than the filter has.
int pair_rows(int height) { return height / 2 + 1; }

std::int32_t join_halves(int low, int high) { return high * 65536 + (low & 0xFFFF); }

/// The weights in the order of PairedFilter.
template <class Weight>
std::vector<std::int32_t> pair_weights(const std::vector<Weight>& row_by_row, int width) {
  const int height = static_cast<int>(row_by_row.size()) / width;
  const auto weight = [&](int i, int j) {
    return j >= 0 && j < height ? static_cast<int>(row_by_row[j * width + i]) : 0;
  };
  std::vector<std::int32_t> weights;
  for (int j = 0; j < 2 * pair_rows(height); j += 2) {
    for (int i = 0; i < width; ++i) {
      weights.push_back(join_halves(weight(i, j), weight(i, j + 1)));
      weights.push_back(join_halves(weight(i, j - 1), weight(i, j)));
    }
  }
  return weights;
}

/// What is read and written for the two output rows after `y` and `y + 1`.
std::array<const std::byte*, 4> upcoming_rows(const InputRows& input, const RowPairWriter& writer,
                                              int y) {
  const auto to_read = input.upcoming().rows;
  const auto to_write = writer.upcoming(y + 2).rows;
  return {to_read[0], to_read[1], to_write[0], to_write[1]};
}

/// Pairs samples vertically, so that each input row is widened once, one multiplication takes two
/// taps whatever the number of channels, and two output rows share every load.
class DenseKernel final : public LoopKernel<FixedLoops> {
 public:
  DenseKernel(const Node& node, const FixedDense& filter, const FixedLoops& loops)
      : LoopKernel(loops),
        window_(filter.window),
        margins_(node, window_),
        weights_(pair_weights(filter.weights, window_.width)),
        filter_{pair_rows(window_.height),
                window_.width,
                node.shape.channels,
                weights_,
                filter.bias,
                filter.shift,
                filter.levels} {}

  void run(std::span<const HostPlane> inputs, const HostPlane& output, RowRange rows,
           Scratch& scratch) const override {
    InputRows input(inputs[0], window_, rows, 2, scratch);
    RowRing ring(filter_.pair_rows, margins_.size() * sizeof(std::int32_t), scratch);
    const RowPairWriter writer(output, rows, scratch);
    const auto push_pair = [&] {
      auto* pairs = reinterpret_cast<std::int32_t*>(ring.free_slot());
      const std::byte* upper = input.next();
      const std::byte* lower = input.next();
      loops().pair_rows(upper, lower, inputs[0].shape.row_samples(), margins_.interior(pairs));
      ring.push(margins_.extend(pairs, join_halves(window_.fill, window_.fill)));
    };
    for (int j = 1; j < filter_.pair_rows; ++j) push_pair();
    for (int y = rows.begin; y < rows.end; y += 2) {
      push_pair();
      loops().filter_pairs(ring.rows(), filter_, output.shape.row_samples(),
                           writer.writable<std::uint8_t>(y), upcoming_rows(input, writer, y));
      writer.commit(y);
    }
  }

 private:
  const primitives::Window& window_;
  RowMargins margins_;
  std::vector<std::int32_t> weights_;
  PairedFilter filter_;
};

bool is_small(const primitives::Window& window) {
  const int radius = window.width / 2;
  return window.width == window.height && radius >= 1 && radius <= SmallSeparable::max_radius;
}

/// Sums rows first, so that the wider pass runs down the columns, where two output rows share every
/// load and each sum is interleaved only once.
class SmallSeparableKernel final : public LoopKernel<FixedLoops> {
 public:
  SmallSeparableKernel(const Node& node, const FixedSeparable& filter, const FixedLoops& loops)
      : LoopKernel(loops),
        window_(filter.window),
        margins_(node, window_),
        radius_(window_.width / 2) {
    filter_.channels = node.shape.channels;
    for (int i = 0; i <= radius_; ++i) {
      filter_.x_weights[i] = folded_weight(filter.x_taps, i) * 0x01010101U;
    }
    std::ranges::copy(pair_weights(filter.y_taps, 1), filter_.y_weights.begin());
  }

  void run(std::span<const HostPlane> inputs, const HostPlane& output, RowRange rows,
           Scratch& scratch) const override {
    const FixedLoops::ForRadius& sums = loops().small_separable[radius_ - 1];
    const int count = output.shape.row_samples();
    InputRows input(inputs[0], window_, rows, 1, scratch);
    RowRing ring(radius_, (count + max_block) * sizeof(std::int32_t), scratch);
    const RowPairWriter writer(output, rows, scratch);
    auto* upper = scratch.take<std::uint8_t>(margins_.size());
    auto* lower = scratch.take<std::uint8_t>(margins_.size());
    const auto next_row = [&](std::uint8_t* row) {
      loops().to_signed_bytes(input.next(), inputs[0].shape.row_samples(), margins_.interior(row));
      return margins_.extend(row, static_cast<std::uint8_t>(window_.fill ^ 128));
    };
    for (int y = rows.begin - 2 * radius_; y < rows.end; y += 2) {
      const FixedLoops::ForRadius::Rows latest{next_row(upper), next_row(lower)};
      auto* pairs = reinterpret_cast<std::int32_t*>(ring.free_slot());
      if (y < rows.begin) {
        sums.start(latest, filter_, count, pairs);
      } else {
        sums.filter(latest, filter_, count, pairs, ring.rows(), writer.writable<std::uint8_t>(y),
                    upcoming_rows(input, writer, y));
        writer.commit(y);
      }
      ring.push(pairs);
    }
  }

 private:
  const primitives::Window& window_;
  RowMargins margins_;
  int radius_;
  SmallSeparable filter_;
};

}  // namespace

std::unique_ptr<HostKernel> make_fixed_filter(const Node& node, const FixedLoops& loops) {
  if (const auto* dense = node.as<FixedDense>()) {
    return with_fourier(node, std::make_unique<DenseKernel>(node, *dense, loops));
  }
  if (has_short_sums(node)) return std::make_unique<ShortSeparableKernel>(node, loops);
  const auto* separable = node.as<FixedSeparable>();
  if (separable == nullptr) return nullptr;
  if (node.shape.type != SampleType::u8) return std::make_unique<SeparableU16Kernel>(node, loops);
  if (is_small(separable->window))
    return std::make_unique<SmallSeparableKernel>(node, *separable, loops);
  return std::make_unique<SeparableU8Kernel>(node, loops);
}

}  // namespace pixlane::cpu::linear
