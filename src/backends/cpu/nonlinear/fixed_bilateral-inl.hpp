// FixedBilateral. Two pixels give each other the same weight, so only the taps after the centre
// are weighed, and their weights wait in a ring until the other pixel's row comes.
#if defined(PIXLANE_NONLINEAR_FIXED_BILATERAL_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PIXLANE_NONLINEAR_FIXED_BILATERAL_INL
#undef PIXLANE_NONLINEAR_FIXED_BILATERAL_INL
#else
#define PIXLANE_NONLINEAR_FIXED_BILATERAL_INL
#endif

#include <span>
#include <vector>

#include "backends/cpu/extended_row.hpp"
#include "backends/cpu/nonlinear/range_weights-inl.hpp"
#include "backends/cpu/nonlinear/target_ops-inl.hpp"

#if PIXLANE_HAS_SIMD
HWY_BEFORE_NAMESPACE();
namespace pixlane::cpu::nonlinear::HWY_NAMESPACE {

template <int Channels>
class FixedBilateralKernel final : public SimdKernel {
 public:
  explicit FixedBilateralKernel(const Node& node)
      : filter_(*node.as<primitives::FixedBilateral>()), range_(filter_.curve) {
    const int radius = filter_.radius();
    const std::int16_t* centre = &filter_.space[filter_.space.size() / 2];
    centre_weight_ = primitives::multiply_q15(filter_.range[0], *centre);
    for (int dy = radius; dy >= 0; --dy) {
      for (int dx = dy == 0 ? 1 : -radius; dx <= radius; ++dx) {
        const std::int16_t space = centre[dy * filter_.window.width + dx];
        if (space == 0) continue;
        taps_.push_back({dx, dy, space, weight_rows_});
        weight_rows_ += dy + 1;
      }
    }
  }

  void run(std::span<const HostPlane> inputs, const HostPlane& output, RowRange rows,
           Scratch& scratch) const override {
    const std::size_t ring_samples = filter_.window.height * row_stride;
    Block block{.input = inputs[0],
                .output = output,
                .rows = rows,
                .pixels = scratch.take<std::uint8_t>(row_stride),
                .planes = scratch.take<std::uint8_t>(row_stride),
                .words = scratch.take<std::int16_t>(ring_samples),
                .weights = scratch.take<std::int16_t>(weight_rows_ * weight_stride),
                .sums = scratch.take<RowSums>(1),
                .sources = scratch.take<TapSources>(taps_.size())};
    const int step = block_width(output.shape.width, max_columns - 2 * max_radius);
    for (; block.left < output.shape.width; block.left += step) {
      block.width = std::min(step, output.shape.width - block.left);
      filter_block(block);
    }
  }

 private:
  static constexpr int max_radius = primitives::FixedBilateral::max_radius;
  static constexpr int max_columns = 512;  ///< Of a block, with its window's reach.
  static constexpr int margin = 64;        ///< Before a block's first pixel, which is thus aligned.
  static constexpr std::ptrdiff_t plane_stride = max_columns + 2 * margin;
  static constexpr std::ptrdiff_t row_stride = Channels * plane_stride;
  static constexpr std::ptrdiff_t weight_stride = max_columns + 32;
  /// Vectors filtered at once: enough sums to hide the latency, and few enough for the registers.
  static constexpr int unroll = Channels == 1 ? 2 : 1;

  /// A tap after the centre. Its ring has dy + 1 rows of weights, and the weight of a pair is in
  /// the column of the pixel on the right.
  struct Tap {
    int dx;
    int dy;
    std::int16_t space;
    int ring;
  };

  /// What a tap and its mirror image read for the first pixel of a row.
  struct TapSources {
    const std::int16_t* weights;
    const std::int16_t* samples;
    const std::int16_t* mirror_weights;
    const std::int16_t* mirror_samples;
  };

  /// Division is a long chain, which runs faster in a pass of its own.
  struct RowSums {
    /// The weighted sum of each channel, then the sum of the weights, ordered as in WideSum.
    std::int32_t sums[Channels + 1][max_columns + 16];
    float inverse[max_columns];  ///< A little under 1 / the sum of the weights.
  };

  /// Columns few enough for their rings to stay in the cache.
  struct Block {
    const HostPlane& input;
    const HostPlane& output;
    RowRange rows;
    int left = 0;
    int width = 0;
    std::uint8_t* pixels;  ///< One interleaved row.
    std::uint8_t* planes;  ///< One planar row.
    std::int16_t* words;   ///< The window's planar rows, widened, as a ring.
    std::int16_t* weights;
    RowSums* sums;
    TapSources* sources;
  };

  void filter_block(const Block& block) const {
    const int radius = filter_.radius();
    const int first = block.rows.begin - radius;
    for (int y = first; y < block.rows.begin; ++y) load_row(block, y);
    for (int y = first; y < block.rows.end; ++y) {
      load_row(block, y + radius);
      weigh_row(block, y);
      if (y >= block.rows.begin) filter_row(block, y);
    }
  }

  /// Where row `y` starts in `words`.
  std::ptrdiff_t sample_row(int y) const {
    return (y + filter_.window.height) % filter_.window.height * row_stride + margin;
  }

  void load_row(const Block& block, int y) const {
    const int radius = filter_.radius();
    const int count = block.width + 2 * radius;
    copy_extended(bordered_row<std::uint8_t>(block.input, filter_.window, y), block.input.shape,
                  filter_.window, block.left - radius, block.left - radius + count, block.pixels);
    std::uint8_t* bytes = block.planes + word_lanes - radius;
    std::int16_t* words = block.words + sample_row(y) - radius;
    split_channels<Channels>(block.pixels, count, bytes, plane_stride);
    const hn::Rebind<std::uint8_t, decltype(di16)> half;
    for (int c = 0; c < Channels; ++c, bytes += plane_stride, words += plane_stride) {
      for (int x = radius - word_lanes; x < count; x += word_lanes) {
        hn::Store(hn::PromoteTo(di16, hn::LoadU(half, bytes + x)), di16, words + x);
      }
    }
  }

  /// Finds the weights of the taps that lead from row `y` into the output's rows, and their
  /// sources.
  void weigh_row(const Block& block, int y) const {
    const std::int16_t* centre = block.words + sample_row(y);
    auto tap = taps_.begin();
    TapSources* sources = block.sources;
    for (int dy = filter_.radius(); dy >= std::max(0, block.rows.begin - y); --dy) {
      const std::ptrdiff_t below = sample_row(y + dy);
      const std::ptrdiff_t above = sample_row(std::max(y, 0) - dy);
      const int newest = (y + max_radius) % (dy + 1);
      const int oldest = newest == dy ? 0 : newest + 1;
      for (; tap != taps_.end() && tap->dy == dy; ++tap) {
        const int right = std::max(tap->dx, 0);
        const int left = std::max(-tap->dx, 0);
        std::int16_t* weights = block.weights + (tap->ring + newest) * weight_stride;
        *sources++ = {weights + right, block.words + below + tap->dx,
                      block.weights + (tap->ring + oldest) * weight_stride + left,
                      block.words + above - tap->dx};
        range_.weigh(centre - right, block.words + below - left, block.width + left + right,
                     tap->space, weights);
      }
    }
  }

  void filter_row(const Block& block, int y) const {
    const std::ptrdiff_t offset = block.left * Channels;
    std::uint8_t* out = block.output.template row<std::uint8_t>(y) + offset;
    // A block's rows are too short for the processor to foresee.
    const int next_y = std::min(y + 1, block.rows.end - 1) + filter_.radius();
    const auto* next = bordered_row<std::uint8_t>(block.input, filter_.window, next_y);
    next = next != nullptr ? next + offset : out;
    const std::int16_t* centre = block.words + sample_row(y);
    const std::span<const TapSources> sources(block.sources, taps_.size());
    RowSums& row = *block.sums;
    for (std::ptrdiff_t x = 0, end = block.width; x < end; x += unroll * word_lanes) {
      prefetch<unroll * word_lanes * Channels>(
          reinterpret_cast<const std::byte*>(next + x * Channels));
      prefetch<unroll * word_lanes * Channels>(
          reinterpret_cast<const std::byte*>(out + x * Channels));
      add_window(centre, sources, x, row);
    }
    divide(row, block.width, block.planes);
    merge_channels<Channels>(block.planes, plane_stride, block.width, block.pixels);
    std::memcpy(out, block.pixels, block.width * Channels);
  }

  using Sums = WideSum[Channels + 1];

  static HWY_INLINE void add_taps(Sums& sums, Words weight_a, const std::int16_t* a, Words weight_b,
                                  const std::int16_t* b) {
    PIXLANE_EACH for (int c = 0; c < Channels; ++c) {
      add_products(sums[c], weight_a, in_register(hn::LoadU(di16, a + c * plane_stride)), weight_b,
                   in_register(hn::LoadU(di16, b + c * plane_stride)));
    }
    add_products(sums[Channels], weight_a, hn::Set(di16, 1), weight_b, hn::Set(di16, 1));
  }

  HWY_INLINE void add_window(const std::int16_t* centre, std::span<const TapSources> sources,
                             std::ptrdiff_t x, RowSums& row) const {
    Sums sums[unroll];
    PIXLANE_EACH for (int i = 0; i < unroll; ++i) {
      PIXLANE_EACH for (WideSum& sum : sums[i]) sum = {hn::Zero(di32), hn::Zero(di32)};
      const std::int16_t* own = centre + x + i * word_lanes;
      add_taps(sums[i], hn::Set(di16, centre_weight_), own, hn::Zero(di16), own);
    }
    for (const TapSources& tap : sources) {
      PIXLANE_EACH for (int i = 0; i < unroll; ++i) {
        const std::ptrdiff_t at = x + i * word_lanes;
        add_taps(sums[i], in_register(hn::LoadU(di16, tap.weights + at)), tap.samples + at,
                 in_register(hn::LoadU(di16, tap.mirror_weights + at)), tap.mirror_samples + at);
      }
    }
    PIXLANE_EACH for (int i = 0; i < unroll; ++i) {
      const std::ptrdiff_t at = x + i * word_lanes;
      PIXLANE_EACH for (int c = 0; c <= Channels; ++c) {
        hn::Store(sums[i][c].lower, di32, &row.sums[c][at]);
        hn::Store(sums[i][c].upper, di32, &row.sums[c][at + float_lanes]);
      }
      hn::Store(low_inverse(sums[i][Channels].lower), df32, &row.inverse[at]);
      hn::Store(low_inverse(sums[i][Channels].upper), df32, &row.inverse[at + float_lanes]);
    }
  }

  static HWY_INLINE Floats low_inverse(Ints total) {
    return hn::Div(hn::Set(df32, 1 - 0x1p-16F), hn::ConvertTo(df32, total));
  }

  static void divide(const RowSums& row, int width, std::uint8_t* results) {
    const hn::Rebind<std::uint8_t, decltype(di16)> half;
    for (std::ptrdiff_t x = 0; x < width; x += word_lanes) {
      Words means[Channels];
      PIXLANE_EACH for (int c = 0; c < Channels; ++c) {
        means[c] = pack_blocks(rounded_mean(row, c, x), rounded_mean(row, c, x + float_lanes));
      }
      PIXLANE_EACH for (int c = 0; c < Channels; ++c) {
        hn::Store(hn::DemoteTo(half, means[c]), half, results + c * plane_stride + x);
      }
    }
  }

  /// (sum + total / 2) / total, from an estimate that is right or one too low.
  static HWY_INLINE Ints rounded_mean(const RowSums& row, int channel, std::ptrdiff_t x) {
    const Ints sum = hn::Load(di32, &row.sums[channel][x]);
    const Ints total = hn::Load(di32, &row.sums[Channels][x]);
    const Floats inverse = hn::Load(df32, &row.inverse[x]);
    const Ints estimate = without_magic(
        hn::MulAdd(hn::ConvertTo(df32, sum), inverse, hn::Set(df32, primitives::rounding_magic)));
    const Ints remainder = hn::Sub(sum, hn::Mul(estimate, total));
    const Ints below_half = hn::ShiftRight<1>(hn::Sub(total, hn::Set(di32, 1)));
    return hn::Sub(estimate, hn::VecFromMask(di32, hn::Gt(remainder, below_half)));
  }

  const primitives::FixedBilateral& filter_;
  RangeWeights<Channels, plane_stride> range_;
  std::vector<Tap> taps_;  ///< From the bottom row up.
  int weight_rows_ = 0;
  std::int16_t centre_weight_ = 0;
};

inline std::unique_ptr<HostKernel> make_fixed_bilateral(const Node& node) {
  return with_channels(node.shape.channels, [&](auto channels) -> std::unique_ptr<HostKernel> {
    return std::make_unique<FixedBilateralKernel<channels>>(node);
  });
}

}  // namespace pixlane::cpu::nonlinear::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
