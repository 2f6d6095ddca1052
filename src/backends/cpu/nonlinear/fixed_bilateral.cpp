// FixedBilateral. Two pixels give each other the same weight, so only the taps after the centre
// are weighed, and their weights wait in a ring until the other pixel's row comes.
#include "backends/cpu/nonlinear/fixed_bilateral.hpp"

#include "backends/cpu/targets.hpp"

#include <span>
#include <utility>
#include <vector>

#include "backends/cpu/extended_row.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/nonlinear/fixed_bilateral.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include "backends/cpu/nonlinear/range_weights-inl.hpp"
#include "backends/cpu/nonlinear/tap_pairs-inl.hpp"
#include "backends/cpu/nonlinear/target_ops-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pixlane::cpu::nonlinear::HWY_NAMESPACE {
namespace {
#if PIXLANE_HAS_SIMD

template <int Channels>
class FixedBilateralKernel final : public SimdKernel {
 public:
  explicit FixedBilateralKernel(const Node& node)
      : filter_(*node.as<primitives::FixedBilateral>()),
        range_(filter_),
        pairs_(pair_taps(filter_)),
        centre_weight_(
            primitives::multiply_q15(filter_.range[0], filter_.space[filter_.space.size() / 2])) {
    for (const TapPair& pair : pairs_) weight_rows_ += ring_rows(pair);
#if HWY_TARGET == HWY_AVX3_DL
    if (Channels == 1 || filter_.curve.limit <= UINT8_MAX) {
      choose_passes<TableRange>();
      return;
    }
#endif
    // Only gray leaves registers for a second vector.
    choose_passes<CurveRange<Channels == 1 ? 2 : 1>>();
  }

  void run(std::span<const HostPlane> inputs, const HostPlane& output, RowRange rows,
           Scratch& scratch) const override {
    Planes<Channels> planes(scratch, (filter_.window.height + 1) * Channels + 3 + weight_rows_);
    Block block{.input = inputs[0],
                .output = output,
                .rows = rows,
                .pixels = planes.template take<std::uint8_t>(1),
                .means = planes.template take<std::int32_t>(1),
                .sums = planes.template take<std::int32_t>(Channels + 1),
                .weights = planes.template take<std::int16_t>(weight_rows_)};
    for (int i = 0; i < filter_.window.height; ++i) {
      block.window[i] = planes.template take<std::int16_t>(Channels);
    }
    const int reach = 2 * filter_.radius();
    for (; block.left < output.shape.width; block.left += block.width) {
      block.width = std::min(block_columns() - reach, output.shape.width - block.left);
      block.columns = block.width + reach;
      filter_block(block);
    }
  }

 private:
  static constexpr int max_radius = primitives::FixedBilateral::max_radius;

  /// Columns few enough for their rings to stay in the cache. The window's reach on either side is
  /// filtered too, for the sake of its weights, and the results there mean nothing.
  struct Block {
    const HostPlane& input;
    const HostPlane& output;
    RowRange rows;
    int left = 0;
    int width = 0;
    int columns = 0;        ///< The width and the reach.
    std::uint8_t* pixels;   ///< One interleaved row.
    std::int32_t* means;    ///< A lane for each pixel.
    std::int32_t* sums;     ///< As in PairRows.
    std::int16_t* weights;  ///< A ring for each pair of taps.
                            /// Doubled rows, from the top.
    std::array<std::int16_t*, 2 * max_radius + 1> window{};
  };

  using Pass = decltype(&PairPass<Channels, true, CurveRange<1>>::run);

  template <class Range>
  void choose_passes() {
    adjacent_pass_ = PairPass<Channels, true, Range>::run;
    scattered_pass_ = PairPass<Channels, false, Range>::run;
  }

  /// A Xeon gains more from keeping gray rings in its first-level cache than from long passes.
  static int block_columns() {
#if HWY_ARCH_X86
    if (Channels == 1 && __builtin_cpu_is("intel")) return 384;
#endif
    return doubled_columns<Channels>;
  }

  static int ring_rows(const TapPair& pair) { return pair.high.dy + 1; }

  void filter_block(Block& block) const {
    const int radius = filter_.radius();
    const int first = block.rows.begin - radius;
    for (int y = first; y < block.rows.begin; ++y) load_row(block, y);
    for (int y = first; y < block.rows.end; ++y) {
      load_row(block, y + radius);
      if (y == block.rows.begin) start_row(block);
      add_taps(block, y);
      if (y >= block.rows.begin) finish_row(block, y);
    }
  }

  /// Moves the window down, so that it ends with row `y`.
  void load_row(Block& block, int y) const {
    const int first = block.left - filter_.radius();
    copy_extended(bordered_row<std::uint8_t>(block.input, filter_.window, y), block.input.shape,
                  filter_.window, first, first + block.columns, block.pixels);
    const auto rows = std::span(block.window).first(filter_.window.height);
    std::rotate(rows.begin(), rows.begin() + 1, rows.end());
    double_pixels<Channels>(block.pixels, block.columns, rows.back());
  }

  /// Above the output's rows, only finds the weights that lead into them.
  void add_taps(const Block& block, int y) const {
    const auto* samples = &block.window[filter_.radius()];
    const auto ahead = [&](const Tap& tap) { return samples[tap.dy] + 2 * tap.dx; };
    const auto behind = [&](const Tap& tap) { return samples[-tap.dy] - 2 * tap.dx; };
    std::int16_t* next_ring = block.weights;
    for (const TapPair& pair : pairs_) {
      const int size = ring_rows(pair);
      std::int16_t* ring = std::exchange(next_ring, next_ring + size * plane_words<Channels>);
      if (y + pair.high.dy < block.rows.begin) continue;
      const int newest = (y + max_radius) % size;
      const auto earlier = [&](const Tap& tap) {
        return ring + (newest - tap.dy + (newest < tap.dy ? size : 0)) * plane_words<Channels> -
               2 * tap.dx;
      };
      const PairRows rows{.centre = samples[0],
                          .samples = {ahead(pair.low), ahead(pair.high)},
                          .mirror_samples = {behind(pair.low), behind(pair.high)},
                          .mirror_weights = {earlier(pair.low), earlier(pair.high)},
                          .weights = ring + newest * plane_words<Channels>,
                          .sums = block.sums};
      const Pass pass = pair.adjacent() ? adjacent_pass_ : scattered_pass_;
      pass(range_, pair, rows, block.columns, y >= block.rows.begin);
    }
  }

  void start_row(const Block& block) const {
    for (std::ptrdiff_t x = 0; x < block.columns; x += float_lanes) {
      start_sums(block.window[filter_.radius()] + 2 * x, centre_weight_, block.sums + x);
    }
  }

  /// Writes the means, and starts the next row's sums in the same pass.
  void finish_row(const Block& block, int y) const {
    // A block's rows are too short for the processor to foresee.
    const std::ptrdiff_t offset = std::ptrdiff_t{block.left} * Channels;
    const auto ahead = [&](int rows) { return std::min(y + rows, block.rows.end - 1); };
    const auto* next_out = block.output.template row<std::byte>(ahead(1)) + offset;
    const auto* next =
        bordered_row<std::byte>(block.input, filter_.window, ahead(2) + filter_.radius());
    next = next != nullptr ? next + offset : next_out;

    const std::int16_t* next_centre = block.window[filter_.radius() + 1];
    const int weight = centre_weight_;
    std::int32_t* sums = block.sums;
    std::int32_t* means = block.means;
    for (std::ptrdiff_t first = 0, end = block.columns; first < end; first += byte_lanes) {
      prefetch<byte_lanes * Channels>(next + first * Channels);
      prefetch<byte_lanes * Channels>(next_out + first * Channels);
      PIXLANE_EACH for (int i = 0; i < byte_lanes; i += float_lanes) {
        const std::ptrdiff_t x = first + i;
        hn::Store(rounded_means(sums + x), di32, means + x);
        start_sums(next_centre + 2 * x, weight, sums + x);
      }
    }
    write_row(block, y);
  }

  void write_row(const Block& block, int y) const {
    std::uint8_t* out = block.output.template row<std::uint8_t>(y) + block.left * Channels;
    // What spills over into the next block is overwritten in its turn.
    const bool may_spill = block.left + block.width + byte_lanes <= block.output.shape.width;
    pack_pixels<Channels>(block.means + filter_.radius(), block.width,
                          may_spill ? out : block.pixels);
    if (!may_spill) std::memcpy(out, block.pixels, block.width * Channels);
  }

  /// Sets a vector of pixels' sums to their centre taps.
  static HWY_INLINE void start_sums(const std::int16_t* centre, int weight, std::int32_t* sums) {
    const Ints weights = hn::Set(di32, weight);
    PIXLANE_EACH for (int c = 0; c < Channels; ++c) {
      const Words samples = hn::Load(di16, centre + c * plane_words<Channels>);
      hn::Store(add_pair_products(hn::Zero(di32), hn::BitCast(di16, weights), samples), di32,
                sums + c * plane_lanes<Channels>);
    }
    hn::Store(weights, di32, sums + Channels * plane_lanes<Channels>);
  }

  /// (sum + total / 2) / total, with a byte of each lane for each channel.
  static HWY_INLINE Ints rounded_means(const std::int32_t* sums) {
    const Ints total = hn::Load(di32, sums + Channels * plane_lanes<Channels>);
    const Floats inverse = rough_inverse(hn::ConvertTo(df32, total));
    Ints means = hn::Zero(di32);
    PIXLANE_EACH for (int c = Channels - 1; c >= 0; --c) {
      const Ints sum =
          hn::Add(hn::Load(di32, sums + c * plane_lanes<Channels>), hn::ShiftRight<1>(total));
      // The quotient is off by far less than a half, so rounding it gives its floor or one more.
      const Ints estimate = without_magic(
          hn::MulAdd(hn::ConvertTo(df32, sum), inverse, hn::Set(df32, primitives::rounding_magic)));
      const Ints excess = hn::VecFromMask(di32, hn::Gt(hn::Mul(estimate, total), sum));
      const Ints mean = hn::Add(estimate, excess);
      means = c == Channels - 1 ? mean : hn::Or(hn::ShiftLeft<8>(means), mean);
    }
    return means;
  }

  const primitives::FixedBilateral& filter_;
  RangeSource range_;
  Pass adjacent_pass_ = nullptr;
  Pass scattered_pass_ = nullptr;
  std::vector<TapPair> pairs_;
  int centre_weight_;
  int weight_rows_ = 0;
};

std::unique_ptr<HostKernel> make_kernel(const Node& node) {
  return with_channels(node.shape.channels, [&](auto channels) -> std::unique_ptr<HostKernel> {
    return std::make_unique<FixedBilateralKernel<channels>>(node);
  });
}

#else

std::unique_ptr<HostKernel> make_kernel(const Node& /*node*/) { return nullptr; }

#endif
}  // namespace
}  // namespace pixlane::cpu::nonlinear::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pixlane::cpu::nonlinear {

HWY_EXPORT(make_kernel);

std::unique_ptr<HostKernel> make_fixed_bilateral(const Node& node) {
  return HWY_DYNAMIC_DISPATCH(make_kernel)(node);
}

}  // namespace pixlane::cpu::nonlinear
#endif
