// The integer filters. Their sums are exact, so they may be regrouped freely.
#include <bit>
#include <vector>

#include "backends/cpu/linear/linear.hpp"
#include "backends/cpu/linear/rows.hpp"

namespace pixlane::cpu::linear {
namespace {

using primitives::FixedDense;
using primitives::FixedSeparable;

constexpr int word_offset = 32768;

std::int16_t to_word(int value) { return static_cast<std::int16_t>(value - word_offset); }

/// The weight that tap `i` shares with its mirror image. The centre, which is even, is its own.
int folded_weight(const std::vector<std::uint32_t>& taps, std::size_t i) {
  return static_cast<int>(i == taps.size() / 2 ? taps[i] / 2 : taps[i]);
}

/// The low bits that are zero in every folded weight.
int spare_bits(const std::vector<std::uint32_t>& taps) {
  unsigned bits = 0;
  for (std::size_t i = 0; i <= taps.size() / 2; ++i) bits |= folded_weight(taps, i);
  return std::countr_zero(bits);
}

/// How a loop wants its weights.
struct WeightFormat {
  int limit;
  int repeat;  ///< Multiplying by this copies a weight to every field.
};
constexpr WeightFormat byte_weights{FixedLoops::max_byte_weight, 0x01010101};
constexpr WeightFormat word_weights{FixedLoops::max_word_weight, 0x00010001};

/// Pairs taps that lie `step` apart with their mirror images. Weights lose `dropped_bits`; those of
/// 0 vanish, and those over the limit become several.
std::vector<FoldedTap> fold(const std::vector<std::uint32_t>& taps, int step, WeightFormat format,
                            int dropped_bits = 0) {
  std::vector<FoldedTap> folded;
  const int last = static_cast<int>(taps.size()) - 1;
  for (int i = 0; i <= last / 2; ++i) {
    for (int rest = folded_weight(taps, i) >> dropped_bits; rest > 0; rest -= format.limit) {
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
        window_(node.as<FixedSeparable>()->window),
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
  SeparableU8Kernel(const Node& node, const FixedLoops& loops) : SeparableKernel(node, loops) {
    const auto& filter = *node.as<FixedSeparable>();
    const bool is_short = spare_bits(filter.x_taps) + spare_bits(filter.y_taps) >= 8;
    const int x_dropped = is_short ? spare_bits(filter.x_taps) : 0;
    const int y_dropped = is_short ? spare_bits(filter.y_taps) : 0;
    x_taps_ = fold(filter.x_taps, node.shape.channels, word_weights, x_dropped);
    y_taps_ = fold(filter.y_taps, 1, byte_weights, y_dropped);
    shift_ = 16 - x_dropped - y_dropped;
    fill_ = to_word(filter.window.fill << (8 - y_dropped));
  }

 private:
  void filter_row(const std::byte* const* rows, Sums sums, std::byte* out,
                  const std::byte* upcoming) const override {
    loops().sum_u8_columns(rows, y_taps_, input_samples(), margins().interior(sums[0]));
    const std::int16_t* columns = margins().extend(sums[0], fill_);
    auto* samples = reinterpret_cast<std::uint8_t*>(out);
    if (shift_ <= 8) {
      loops().finish_short_u8(columns, x_taps_, shift_, output_samples(), samples, upcoming);
    } else {
      loops().finish_u8(columns, x_taps_, output_samples(), samples, upcoming);
    }
  }

  std::vector<FoldedTap> x_taps_;
  std::vector<FoldedTap> y_taps_;
  int shift_;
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

/// The windows of two neighbouring output rows cover one more row than the filter has.
int pair_rows(const primitives::Window& window) { return window.height / 2 + 1; }

std::int32_t join_halves(int low, int high) { return high * 65536 + (low & 0xFFFF); }

/// The weights in the order of PairedFilter.
std::vector<std::int32_t> pair_weights(const FixedDense& filter) {
  const primitives::Window& window = filter.window;
  const auto weight = [&](int i, int j) {
    return j >= 0 && j < window.height ? filter.weights[j * window.width + i] : 0;
  };
  std::vector<std::int32_t> weights;
  for (int j = 0; j < 2 * pair_rows(window); j += 2) {
    for (int i = 0; i < window.width; ++i) {
      weights.push_back(join_halves(weight(i, j), weight(i, j + 1)));
      weights.push_back(join_halves(weight(i, j - 1), weight(i, j)));
    }
  }
  return weights;
}

/// Pairs samples vertically, so that each input row is widened once, one multiplication takes two
/// taps whatever the number of channels, and two output rows share every load.
class DenseKernel final : public LoopKernel<FixedLoops> {
 public:
  DenseKernel(const Node& node, const FixedDense& filter, const FixedLoops& loops)
      : LoopKernel(loops),
        window_(filter.window),
        margins_(node, window_),
        weights_(pair_weights(filter)),
        filter_{pair_rows(window_), window_.width, node.shape.channels, weights_,
                filter.bias,        filter.shift,  filter.levels} {}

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
                           writer.writable<std::uint8_t>(y), input.upcoming().rows);
      writer.commit(y);
    }
  }

 private:
  const primitives::Window& window_;
  RowMargins margins_;
  std::vector<std::int32_t> weights_;
  PairedFilter filter_;
};

}  // namespace

std::unique_ptr<HostKernel> make_fixed_filter(const Node& node, const FixedLoops& loops) {
  if (const auto* dense = node.as<FixedDense>()) {
    return std::make_unique<DenseKernel>(node, *dense, loops);
  }
  if (node.as<FixedSeparable>() == nullptr) return nullptr;
  if (node.shape.type == SampleType::u8) return std::make_unique<SeparableU8Kernel>(node, loops);
  return std::make_unique<SeparableU16Kernel>(node, loops);
}

}  // namespace pixlane::cpu::linear
