// FloatBilateral. Two pixels give each other the same weight, so each row is weighed only against
// those below it, and adds to their sums as well as its own. Every sum still gets its taps in the
// contract's order.
#if defined(PIXLANE_NONLINEAR_FLOAT_BILATERAL_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PIXLANE_NONLINEAR_FLOAT_BILATERAL_INL
#undef PIXLANE_NONLINEAR_FLOAT_BILATERAL_INL
#else
#define PIXLANE_NONLINEAR_FLOAT_BILATERAL_INL
#endif

#include <vector>

#include "backends/cpu/extended_row.hpp"
#include "backends/cpu/nonlinear/float_taps-inl.hpp"

#if PIXLANE_HAS_SIMD
HWY_BEFORE_NAMESPACE();
namespace pixlane::cpu::nonlinear::HWY_NAMESPACE {

class FloatBilateralKernel final : public SimdKernel {
 public:
  explicit FloatBilateralKernel(const Node& node)
      : filter_(*node.as<primitives::FloatBilateral>()),
        channels_(node.shape.channels),
        colors_(channels_ - (filter_.alpha ? 1 : 0)) {
    with_channels(channels_, [&](auto channels) { choose_loops<channels>(node.shape.type); });
    // A small sigma_space leaves the outer taps too light ever to count.
    const auto counts = [](float space) {
      return space > primitives::FloatBilateral::min_exponent;
    };
    for (int dy = 0; dy <= filter_.radius() && (dy == 0 || counts(*space_row(dy))); ++dy) {
      int reach = filter_.radius();
      while (reach > 0 && !counts(space_row(dy)[reach])) --reach;
      reaches_.push_back(reach);
    }
    radius_ = reaches_[0];
    margin_ = round_up(radius_, 16);
    step_ = std::min(node.shape.width, most_columns());
    // An odd number of cache lines spreads the rows over the cache's sets.
    stride_ = round_up(2 * margin_ + step_ + float_block, 32) + 16;
  }

  void run(std::span<const HostPlane> inputs, const HostPlane& output, RowRange rows,
           Scratch& scratch) const override {
    const std::size_t ring_floats = reaches_.size() * slot_rows() * stride_;
    Block block{.input = inputs[0],
                .output = output,
                .rows = rows,
                .samples = scratch.take<std::byte>(channels_ * stride_ * sizeof(float)),
                .pixels = scratch.take<float>(channels_ * stride_),
                .ring = scratch.take<float>(ring_floats),
                .weights = scratch.take<float>((2 * radius_ + 1) * stride_)};
    // Spare lanes are computed too, and stray denormals in them would be slow.
    std::fill_n(block.weights, (2 * radius_ + 1) * stride_, 0.0F);
    std::fill_n(block.ring, ring_floats, 0.0F);
    for (; block.left < output.shape.width; block.left += step_) {
      block.width = std::min(step_, output.shape.width - block.left);
      if (output.shape.type == SampleType::u8) filter_block<std::uint8_t>(block);
      if (output.shape.type == SampleType::u16) filter_block<std::uint16_t>(block);
      if (output.shape.type == SampleType::f32) filter_block<float>(block);
    }
  }

 private:
  /// Columns few enough for their ring and weights to stay in the cache.
  struct Block {
    const HostPlane& input;
    const HostPlane& output;
    RowRange rows;
    int left = 0;
    int width = 0;
    std::byte* samples;  ///< One interleaved row.
    float* pixels;       ///< The same, as floats.
    float* ring;
    float* weights;
  };

  template <int Channels>
  void choose_loops(SampleType type) {
    split_ = split_channels<Channels, float>;
    merge_ = merge_channels<Channels, float>;
    if constexpr (Channels % 2 == 0) {
      if (filter_.alpha) return choose_taps<Channels - 1, true>(type);
    }
    choose_taps<Channels, false>(type);
  }

  template <int Colors, bool Alpha>
  void choose_taps(SampleType type) {
    weigh_tap_ = weigh_tap<Colors>;
    add_run_ =
        type == SampleType::f32 ? add_run<Colors, Alpha, false> : add_run<Colors, Alpha, true>;
  }

  /// A slot of the ring has a row for each channel, for each channel's sum and for the weights'.
  int slot_rows() const { return 2 * channels_ + 1; }

  /// Wide blocks spread the cost of starting a row, until the two slots and the weights that
  /// add_taps works on outgrow the first-level cache.
  int most_columns() const {
    constexpr int cached_floats = 8192;
    const int fitting = cached_floats / (2 * slot_rows() + 2 * radius_ + 1);
    // A tap weighs up to a margin more, and is rounded up to whole float_blocks.
    return round_up(std::max({fitting, 256, 9 * radius_}), float_block) - margin_;
  }

  const float* space_row(int dy) const {
    return &filter_.space[filter_.space.size() / 2 + std::size_t{1} * dy * filter_.window.width];
  }

  int depth() const { return static_cast<int>(reaches_.size()) - 1; }

  float* planes(const Block& block, int y) const {
    return block.ring + (y + depth()) % (depth() + 1) * slot_rows() * stride_ + margin_;
  }

  float* sums(const Block& block, int y) const { return planes(block, y) + channels_ * stride_; }

  template <class T>
  void filter_block(const Block& block) const {
    const int first = block.rows.begin - depth();
    for (int y = first - depth(); y < block.rows.end; ++y) {
      load_row<T>(block, y + depth());
      if (y < first) continue;
      for (int dy = std::max(0, block.rows.begin - y); dy <= depth(); ++dy) {
        fetch_ahead<T>(block, y, dy);
        add_taps(block, y, dy);
      }
      if (y < block.rows.begin) continue;
      finish_row(block, y);
      store_row<T>(block, y);
    }
  }

  /// A block's rows are too short for the processor to foresee. Each row of taps asks for a `part`
  /// of the next ones, since a burst would stall.
  template <class T>
  HWY_INLINE void fetch_ahead(const Block& block, int y, int part) const {
    const auto ahead = [&](int rows) {
      return std::clamp(y + rows, block.rows.begin, block.rows.end - 1);
    };
    const T* out = block.output.row<T>(ahead(1));
    const T* in = bordered_row<T>(block.input, filter_.window, ahead(2) + depth());
    constexpr int line = cache_line_bytes / sizeof(T);
    const int first = std::max(block.left - radius_, 0) * channels_;
    const int last =
        std::min(block.left + block.width + radius_, block.input.shape.width) * channels_;
    const int share = round_up(divide_up(last - first, depth() + 1), line);
    const int start = std::min(first + part * share, last);
    const int count = std::min(share, last - start);
    if (in != nullptr) prefetch_range(in + start, count);
    prefetch_range(out + start, count);
  }

  template <class T>
  void load_row(const Block& block, int y) const {
    const int count = block.width + 2 * radius_;
    T* samples = reinterpret_cast<T*>(block.samples);
    copy_extended(bordered_row<T>(block.input, filter_.window, y), block.input.shape,
                  filter_.window, block.left - radius_, block.left - radius_ + count, samples);
    const int padded = round_up(count, float_lanes) * channels_;
    std::fill(samples + count * channels_, samples + padded, T{0});
    const float* pixels = block.pixels;
    if constexpr (std::is_integral_v<T>) {
      for (int i = 0; i < padded; i += float_lanes) {
        hn::Store(hn::ConvertTo(df32, load_widened(samples + i)), df32, block.pixels + i);
      }
    } else {
      pixels = samples;
    }
    split_(pixels, count, planes(block, y) - radius_, stride_);
    std::fill_n(sums(block, y) - margin_, (colors_ + 1) * stride_, 0.0F);
  }

  /// Adds the taps between row `y` and the row `dy` below it to the sums of both.
  HWY_NOINLINE void add_taps(const Block& block, int y, int dy) const {
    const int reach = reaches_[dy];
    const int first = dy == 0 ? 0 : -reach;
    const float* upper = planes(block, y);
    const float* lower = planes(block, y + dy);
    // The weight between pixel x of the upper row and x + i of the lower is at i * stride_ + x.
    float* weights = block.weights + radius_ * stride_ + margin_;
    for (int i = first; i <= reach; ++i) {
      const int before = round_up(std::max(i, 0), float_lanes);
      weigh_tap_({upper - before, lower - before + i, weights + i * stride_ - before, stride_,
                  space_row(dy)[i], filter_.color_scale},
                 before + block.width + std::max(-i, 0));
    }
    if (y + dy < block.rows.end) {
      add_run_({lower, sums(block, y + dy), upper - reach, weights + reach * (stride_ - 1), stride_,
                1 - stride_, dy == 0 ? reach : 2 * reach + 1},
               block.width);
    }
    if (y >= block.rows.begin) {
      add_run_({upper, sums(block, y), lower + first, weights + first * stride_, stride_, stride_,
                reach - first + 1},
               block.width);
    }
  }

  /// Leaves the results in `pixels`.
  HWY_NOINLINE void finish_row(const Block& block, int y) const {
    float* centres = planes(block, y);
    const float* row_sums = sums(block, y);
    for (int c = 0; c < colors_; ++c) {
      for (int x = 0; x < block.width; x += float_lanes) {
        const Floats total = hn::Load(df32, row_sums + colors_ * stride_ + x);
        const Floats centre = hn::Load(df32, centres + c * stride_ + x);
        const Floats change = hn::Div(hn::Load(df32, row_sums + c * stride_ + x), total);
        hn::Store(hn::IfThenElse(hn::Eq(total, hn::Zero(df32)), centre, hn::Add(centre, change)),
                  df32, centres + c * stride_ + x);
      }
    }
    merge_(centres, stride_, block.width, block.pixels);
  }

  template <class T>
  void store_row(const Block& block, int y) const {
    T* out = block.output.row<T>(y) + block.left * channels_;
    const int count = block.width * channels_;
    if constexpr (std::is_integral_v<T>) {
      for (int i = 0; i < count; i += float_lanes) {
        store_narrowed(nearest(hn::Load(df32, block.pixels + i)), out + i, count - i);
      }
    } else {
      std::copy_n(block.pixels, count, out);
    }
  }

  const primitives::FloatBilateral& filter_;
  int channels_;
  int colors_;
  decltype(&split_channels<1, float>) split_ = nullptr;
  decltype(&merge_channels<1, float>) merge_ = nullptr;
  void (*weigh_tap_)(const TapWeights&, int) = nullptr;
  void (*add_run_)(const TapRun&, int) = nullptr;
  std::vector<int> reaches_;  ///< Of each row of the window, from the middle down.
  int radius_ = 0;
  int step_ = 0;
  int margin_ = 0;  ///< Before a block's first pixel, which is aligned.
  std::ptrdiff_t stride_ = 0;
};

}  // namespace pixlane::cpu::nonlinear::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
