// FixedBilateral's taps, added to the sums of a row two at a time.
#if defined(PIXLANE_NONLINEAR_TAP_PAIRS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PIXLANE_NONLINEAR_TAP_PAIRS_INL
#undef PIXLANE_NONLINEAR_TAP_PAIRS_INL
#else
#define PIXLANE_NONLINEAR_TAP_PAIRS_INL
#endif

#include <vector>

#include "backends/cpu/nonlinear/doubled_rows-inl.hpp"
#include "backends/cpu/nonlinear/range_weights-inl.hpp"

#if PIXLANE_HAS_SIMD
HWY_BEFORE_NAMESPACE();
namespace pixlane::cpu::nonlinear::HWY_NAMESPACE {

struct Tap {
  int dx;
  int dy;
  std::int16_t space;
};

/// Two taps after the centre, for the low and the high word of each lane. `low` comes first.
struct TapPair {
  Tap low;
  Tap high;

  bool adjacent() const { return high.dy == low.dy && high.dx == low.dx + 1; }
};

/// Pairs neighbours in a row, and then those left over. The disc's symmetry leaves none single.
inline std::vector<TapPair> pair_taps(const primitives::FixedBilateral& filter) {
  const int radius = filter.radius();
  const std::int16_t* centre = &filter.space[filter.space.size() / 2];
  std::vector<TapPair> pairs;
  std::vector<Tap> left_over;
  for (int dy = 0; dy <= radius; ++dy) {
    const std::int16_t* space = centre + std::ptrdiff_t{dy} * filter.window.width;
    for (int dx = dy == 0 ? 1 : -radius; dx <= radius; ++dx) {
      if (space[dx] == 0) continue;
      if (dx < radius && space[dx + 1] != 0) {
        pairs.push_back({{dx, dy, space[dx]}, {dx + 1, dy, space[dx + 1]}});
        ++dx;
      } else {
        left_over.push_back({dx, dy, space[dx]});
      }
    }
  }
  for (std::size_t i = 1; i < left_over.size(); i += 2) {
    pairs.push_back({left_over[i - 1], left_over[i]});
  }
  return pairs;
}

/// The lanes whose low words serve one tap, and those whose high words serve the other.
struct PairSource {
  const std::int16_t* low;
  const std::int16_t* high;
};

/// What a pair of taps reads and writes for the first column of a row.
struct PairRows {
  const std::int16_t* centre;
  PairSource samples;
  PairSource mirror_samples;
  PairSource mirror_weights;  ///< What the mirrored pixels found for their taps.
  std::int16_t* weights;
  std::int32_t* sums;  ///< A plane for each channel, and one for the weights.
};

/// `Adjacent` is TapPair::adjacent(), and `Range` a class from range_weights-inl.hpp.
template <int Channels, bool Adjacent, class Range>
class PairPass {
 public:
  /// Finds the weights of `columns` pixels. With `add`, the taps and their mirror images also join
  /// the sums.
  static HWY_NOINLINE void run(const RangeSource& source, const TapPair& pair,
                               const PairRows& pair_rows, int columns, bool add) {
    const PairRows rows = pair_rows;  // A copy, which no store can be thought to change.
    Range range(source);
    const Words space = hn::OddEven(hn::Set(di16, pair.high.space), hn::Set(di16, pair.low.space));
    // Only taps in the centre's own row need this pass's weights for their mirror images.
    if constexpr (delay == 0) {
      if (add && pair.low.dy > 0) return weigh_and_add(range, space, rows, columns);
    }
    std::ptrdiff_t x = -delay;
    for (const int end = add ? std::min(lag, columns) : columns; x < end; x += step) {
      weigh(range, space, rows, x);
    }
    if (!add) return;
    // Weighing is bound by arithmetic and adding by loads, so they share a loop.
    for (; x < columns; x += step) {
      weigh(range, space, rows, x);
      PIXLANE_EACH for (int i = 0; i < step; i += float_lanes) add_taps(rows, x - lag + i);
    }
    for (x = std::max<std::ptrdiff_t>(x - lag, 0); x < columns; x += float_lanes) add_taps(rows, x);
  }

 private:
  using Samples = Words[Channels];

  static constexpr int step = Range::vectors * float_lanes;
  static constexpr int delay = Range::delay * step;
  /// Of adding behind weighing. A load stalls if it spans two recent stores.
  static constexpr int lag = std::max(4 * float_lanes, step);
  static_assert(2 * delay <= doubled_margin && lag % step == 0);

  static HWY_INLINE Words load(PairSource source, std::ptrdiff_t at) {
    if constexpr (Adjacent) return hn::LoadU(di16, source.low + at + 1);
    return hn::OddEven(hn::LoadU(di16, source.high + at), hn::LoadU(di16, source.low + at));
  }

  /// The mirror images of adjacent taps lie in the opposite order, and are left that way.
  static HWY_INLINE Words load_mirrored(PairSource source, std::ptrdiff_t at) {
    if constexpr (Adjacent) return hn::LoadU(di16, source.high + at + 1);
    return load(source, at);
  }

  static HWY_INLINE void load_samples(const PairRows& rows, std::ptrdiff_t x, Samples& samples) {
    PIXLANE_EACH for (int c = 0; c < Channels; ++c) {
      samples[c] = load(rows.samples, c * plane_words<Channels> + 2 * x);
    }
  }

  static HWY_INLINE Words distance(const PairRows& rows, std::ptrdiff_t x, const Samples& samples) {
    Words sum = hn::Zero(di16);
    PIXLANE_EACH for (int c = 0; c < Channels; ++c) {
      const Words centre = hn::Load(di16, rows.centre + c * plane_words<Channels> + 2 * x);
      sum = hn::Add(sum, hn::Abs(hn::Sub(samples[c], centre)));
    }
    return sum;
  }

  static HWY_INLINE void weigh(Range& range, Words space, const PairRows& rows, std::ptrdiff_t x) {
    Words values[Range::vectors];
    PIXLANE_EACH for (std::ptrdiff_t i = 0; i < Range::vectors; ++i) {
      Samples samples;
      load_samples(rows, x + delay + i * float_lanes, samples);
      values[i] = distance(rows, x + delay + i * float_lanes, samples);
    }
    range.exchange(values);
    PIXLANE_EACH for (std::ptrdiff_t i = 0; i < Range::vectors; ++i) {
      hn::Store(hn::MulFixedPoint15(values[i], space), di16, rows.weights + 2 * x + i * word_lanes);
    }
  }

  /// Samples and weights go straight from the one step to the other.
  static HWY_INLINE void weigh_and_add(Range& range, Words space, const PairRows& rows,
                                       int columns) {
    for (std::ptrdiff_t first = 0; first < columns; first += step) {
      Samples samples[Range::vectors];
      Words values[Range::vectors];
      PIXLANE_EACH for (std::ptrdiff_t i = 0; i < Range::vectors; ++i) {
        load_samples(rows, first + i * float_lanes, samples[i]);
        PIXLANE_EACH for (Words& channel : samples[i]) channel = in_register(channel);
        values[i] = distance(rows, first + i * float_lanes, samples[i]);
      }
      range.exchange(values);
      PIXLANE_EACH for (std::ptrdiff_t i = 0; i < Range::vectors; ++i) {
        const std::ptrdiff_t x = first + i * float_lanes;
        const Words weights = hn::MulFixedPoint15(values[i], space);
        add_taps(rows, x, weights, samples[i]);
        hn::Store(weights, di16, rows.weights + 2 * x);
      }
    }
  }

  static HWY_INLINE void add_taps(const PairRows& rows, std::ptrdiff_t x) {
    Samples samples;
    load_samples(rows, x, samples);
    add_taps(rows, x, in_register(hn::Load(di16, rows.weights + 2 * x)), samples);
  }

  static HWY_INLINE void add_taps(const PairRows& rows, std::ptrdiff_t x, Words weights,
                                  const Samples& samples) {
    const Words mirror_weights = in_register(load_mirrored(rows.mirror_weights, 2 * x));
    const Words ones = hn::Set(di16, 1);
    PIXLANE_EACH for (int c = 0; c <= Channels; ++c) {
      const std::ptrdiff_t at = c * plane_words<Channels> + 2 * x;
      std::int32_t* sums = rows.sums + c * plane_lanes<Channels> + x;
      Ints sum = hn::Load(di32, sums);
      sum = add_pair_products(sum, mirror_weights,
                              c < Channels ? load_mirrored(rows.mirror_samples, at) : ones);
      sum = add_pair_products(sum, weights, c < Channels ? samples[c] : ones);
      hn::Store(sum, di32, sums);
    }
  }
};

}  // namespace pixlane::cpu::nonlinear::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
