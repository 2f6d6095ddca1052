// The operations that have kernels. Each comment is that primitive's contract: every back end
// computes exactly this. docs/numerics.md gives the reasons and the error bounds.
//
// "In order" means f32, starting from the stated value, with one fused multiply-add a tap. No other
// product and sum may be fused. "Stored" means that f32 is written as it is, and an integer type
// takes NaN as 0, rounds to nearest with ties to even, and clamps to `levels`.
#pragma once

#include <array>
#include <cstdint>
#include <variant>
#include <vector>

#include <pixlane/format.hpp>
#include <pixlane/stages/parameters.hpp>

namespace pixlane::primitives {

/// The taps of output (x, y) lie at input (x + i - anchor_x, y + j - anchor_y), for i below `width`
/// and j below `height`. The output may be larger or smaller than the input.
struct Window {
  int width = 1;
  int height = 1;
  int anchor_x = 0;
  int anchor_y = 0;
  Border border = Border::reflect101;
  int fill = 0;  ///< The sample that Border::constant supplies. It fits the input's type.
};

/// The values that an integer sample may take, both ends included.
struct Levels {
  int lowest = 0;
  int highest = 255;

  int count() const { return highest - lowest + 1; }
};

/// Output channel c at (x, y) is `sources[c]` at (x + left, y + top). Takes 1 to 4 inputs of the
/// output's type. Copies, crops, splits and merges.
struct Shuffle {
  struct Source {
    int input = 0;
    int channel = 0;
  };
  std::array<Source, 4> sources{{{0, 0}, {0, 1}, {0, 2}, {0, 3}}};
  int left = 0;
  int top = 0;
};

/// u8 (B = 8) or u16 (B = 16): (sum of x_tap * y_tap * sample + 2^(2B-1)) >> 2B, exactly. The taps
/// of each axis are odd in number, symmetric about the anchor, and sum to 2^B.
struct FixedSeparable {
  Window window;
  std::vector<std::uint32_t> x_taps;
  std::vector<std::uint32_t> y_taps;
};

/// Any type to any type: each column of the window in order from 0, top to bottom; then those sums
/// in order from 0, left to right; stored. `window.fill` is 0.
struct FloatSeparable {
  Window window;
  std::vector<float> x_taps;
  std::vector<float> y_taps;
  Levels levels;
};

/// u8: (bias + sum of weight * sample) / 2^shift, ties to even, clamped to `levels`. A weight's
/// magnitude is at most `max_weight`. Every partial sum fits an int32, with 2^shift to spare.
struct FixedDense {
  /// 127 * 256 + 127: a weight splits into two signed bytes.
  static constexpr int max_weight = 32639;

  Window window;
  std::vector<std::int16_t> weights;  ///< Row by row.
  std::int32_t bias = 0;
  int shift = 0;  ///< 0 to 30.
  Levels levels;
};

/// Any type to any type: in order from `delta`, row by row, skipping weights of 0; stored.
struct FloatDense {
  Window window;
  std::vector<float> weights;
  float delta = 0;
  Levels levels;
};

/// A Gaussian of a distance from 16-bit operations alone, which SIMD units do faster than they look
/// up a table. range_weight (arithmetic.hpp) defines it.
struct RangeCurve {
  static constexpr int squarings = 4;

  std::int16_t limit = 1;                      ///< Larger distances count as this.
  std::int16_t scale = 1;                      ///< Times `limit`, at most 32767.
  std::array<std::int16_t, 4> coefficients{};  ///< In units of 2^-15, highest power first.
};

/// u8, in a square window centred on the pixel. With D the sum over the channels of
/// |sample - centre|, a tap weighs w = (range[D] * space[tap] + 2^14) >> 15. Each channel is
/// (sum of w * sample + W / 2) / W in integers, where W is the sum of w.
struct FixedBilateral {
  static constexpr int max_radius = 7;

  Window window;
  RangeCurve curve;
  std::vector<std::int16_t> range;  ///< The curve's 255 * channels + 1 values, from 32752 down.
  /// Row by row: 32767 at the centre, 0 outside the disc, and equal at equal distances.
  std::vector<std::int16_t> space;

  int radius() const { return window.anchor_x; }
};

/// u8, u16 or f32, in a square window centred on the pixel, row by row over the disc:
///   d[c] = sample[c] - centre[c];  x = (|d[0]| + |d[1]| + ...) * color_scale;
///   t = fma(-x, x, space[tap]);    skip the tap unless t > min_exponent;
///   w = exp2_polynomial(t);        sum[c] = fma(w, d[c], sum[c]);  W += w.
/// Each channel is centre + sum / W, stored with its type's own levels, or the centre if W is 0.
/// With `alpha`, the last channel is copied, takes no part in d, and w is first multiplied by it.
struct FloatBilateral {
  static constexpr float min_exponent = -40;

  Window window;
  float color_scale = 0;
  /// Row by row: log2 of the weight, equal at equal distances; -infinity outside the disc.
  std::vector<float> space;
  bool alpha = false;            ///< Needs 2 or 4 channels.
  bool may_approximate = false;  ///< A kernel may use the device's own exp2. Only for f32.

  int radius() const { return window.anchor_x; }
};

/// BT.601 luma of the first three channels. Integers: (sum of weight * sample + 2^14) >> 15.
/// f32: in order from 0, with each weight divided by 2^15.
struct Luma {
  std::array<int, 3> weights{9798, 19235, 3735};  ///< They sum to 2^15.
};

/// Inputs: colour, its luma, new luma. The first three channels gain (new - old), stored.
/// A fourth is copied.
struct AddLuma {
  Levels levels;
};

/// To f32: the last channel becomes a = sample / opaque, and the others sample * a.
struct Premultiply {
  float opaque = 255;
};

/// From f32: the last channel a becomes a * opaque, and the others sample / a + delta, or just
/// delta unless a > 0; stored. With `ties_up`, an integer type takes floor(value + 0.5) instead of
/// the nearest even.
struct Unpremultiply {
  float opaque = 255;
  float delta = 0;
  bool ties_up = false;
  Levels levels;
};

/// Inputs: an image and perhaps a u8 mask. Makes a table of uint64 counts, [channel][slot].
/// Integers have a slot for each value of the type, from its lowest. For f32, a sample's slot is
/// the number of `edges` that are at most the sample, and NaN has one more slot, the last.
struct Histogram {
  std::vector<float> edges;  ///< Rising or equal, and close to evenly spaced. Empty for integers.

  int slots(SampleType type) const {
    if (type == SampleType::f32) return static_cast<int>(edges.size()) + 2;
    return type == SampleType::u8 ? 256 : 65536;
  }
};

/// From one channel's Histogram to a table for Lookup: cv::equalizeHist over `levels`. Values
/// outside them count as the nearest level.
struct EqualizeTable {
  SampleType type = SampleType::u8;
  Levels levels;
};

/// Inputs: a u8 or u16 image, and a table of the output's type, [value][column], with a row for
/// each value of the image's type. Output channel c takes column c, or the only one, at the value
/// of the image's channel c, or of its only one.
struct Lookup {
  int columns = 1;
};

/// CLAHE's grid. The tiles may pass the right and bottom edges, where reflect101 supplies samples.
struct TileGrid {
  int tiles_x = 1;
  int tiles_y = 1;
  int tile_width = 1;
  int tile_height = 1;
  Levels levels;  ///< A sample's bin is its value, clamped to these, minus the lowest.
};

/// From one u8 or u16 channel to a table of uint32 counts, [tile y][tile x][bin].
struct TileCounts {
  TileGrid grid;
};

/// From TileCounts to a table of `type`, [tile y][tile x][bin]: clips each bin at `limit` (unless
/// that is 0), spreads the excess, and scales the running sum as cv::CLAHE does.
///
/// With a `group` above 1, the limit applies to each run of that many bins, the bins of a run share
/// what it keeps in proportion to their counts, and the excess is spread evenly: see
/// grouped_running_counts.
struct ClaheTables {
  TileGrid grid;
  SampleType type = SampleType::u8;
  std::uint32_t limit = 0;
  float scale = 0;
  int group = 1;
};

/// Inputs: one u8 or u16 channel and its ClaheTables. Blends four tiles' entries as cv::CLAHE
/// does, in f32 with nothing fused, and adds the lowest level.
struct ClaheBlend {
  TileGrid grid;
  float inverse_tile_width = 1;
  float inverse_tile_height = 1;
};

/// From a table whose entries are of type `from` to one of type `to`. Each entry t becomes
/// fma(keep, p - t, t), where p is that entry of a second, f32 table, or stays t if there is none;
/// stored.
struct SmoothTable {
  SampleType from = SampleType::u8;
  SampleType to = SampleType::f32;
  float keep = 0;
};

/// Finds two ranks in a Histogram of integers, summed over its first `channels`. A rank is
/// percentile_rank (formula.hpp) of the total count. It makes a table that holds one Limits.
///
/// f32 takes two rounds over the 16-bit halves of float_key. The coarse round leaves slot 65535 out
/// of the total. The fine round's inputs are a Histogram of Formula's `key_low` for each limit, and
/// the coarse round's table, whose ranks it finds again.
struct Percentiles {
  enum class Round { only, coarse, fine };
  struct Limits {
    std::array<float, 2> values;  ///< A slot plus `lowest`; after the fine round, a sample.
    std::array<std::uint64_t, 2> ranks;
  };

  Round round = Round::only;
  std::array<std::uint32_t, 2> millionths{};  ///< Of the samples that lie below each limit.
  int channels = 1;
  int lowest = 0;  ///< The value of slot 0.
};

/// Arithmetic on single samples. v starts as the sample of the first input, in f32, goes through
/// the steps (apply_step in formula.hpp), and is stored. Every image has the output's size and
/// channels, and any type.
struct Formula {
  static constexpr int max_steps = 16;

  /// With w the sample of input `operand`, and c the channel:
  enum class Op {
    scale,      ///< fma(v, a[c], b[c])
    mix,        ///< fma(w, a[1], fma(v, a[0], a[2]))
    multiply,   ///< v * w * a[0]
    divide,     ///< v * a[0] / w; or 0 where w is 0, unless a[1] is 0
    threshold,  ///< If v > a[0], a[1], and else a[2]; but v itself where b[1] or b[2] is not 0.
    round,      ///< As if stored as an integer with the levels a[0] and a[1].
    power,      ///< power_polynomial(v, a[0])
    stretch,    ///< From the Limits in table `operand` to the span from a[0] to a[1], clamped.
    key_high,   ///< The high half of float_key(v).
    key_low,    ///< float_key(v) less 65536 times the Limits' value a[0], clamped to 16 bits.
  };

  struct Step {
    Op op = Op::scale;
    int operand = 0;
    std::array<float, 4> a{};
    std::array<float, 4> b{};

    bool reads_image() const { return op == Op::mix || op == Op::multiply || op == Op::divide; }
    bool reads_limits() const { return op == Op::stretch || op == Op::key_low; }
  };

  std::vector<Step> steps;
  Levels levels;
};

/// A colour matrix, from 1 to 3 inputs of one type to 1 to 3 channels of any type. Output channel c
/// is, in order from `offsets[c]`, the sum over k of weights[c][k] * source k; stored.
///
/// Chroma has one sample for each block of `step_x` by `step_y` pixels. Without `gathers`, the
/// inputs after the first are such planes, and a pixel takes its block's sample. With it, the
/// output is one, and a source is the f32 sum over the block, row by row; a block that passes the
/// edge repeats the last pixel.
struct Mix {
  std::array<Shuffle::Source, 3> sources{{{0, 0}, {0, 1}, {0, 2}}};
  std::array<std::array<float, 3>, 3> weights{};
  std::array<float, 3> offsets{};
  int step_x = 1;  ///< 1 or 2.
  int step_y = 1;
  bool gathers = false;
  Levels levels;
};

/// Each channel's median in a centred window of 3x3 or 5x5, for any type. NaN counts as +infinity.
struct WindowMedian {
  Window window;
};

/// Output (x, y) is the input's pixel (x_sources[x], y_sources[y]), or `fill` where either is -1.
/// With `transposes` it is the pixel (y_sources[y], x_sources[x]). Flips, turns, pads and picks.
struct Gather {
  std::vector<int> x_sources;
  std::vector<int> y_sources;
  bool transposes = false;
  std::array<float, 4> fill{};  ///< Values of the image's type.
};

/// A change of size, for any type: each column in order from 0, top to bottom; then those sums in
/// order from 0, left to right; stored.
struct Resample {
  /// Output i weighs the `taps` inputs from `first[i]`, which all exist. `first` never falls.
  struct Axis {
    int taps = 1;
    std::vector<int> first;
    std::vector<float> weights;  ///< [output][tap]. None is negative, and an output's sum to 1.
  };

  Axis x;
  Axis y;
  Levels levels;
};

using Primitive =
    std::variant<Shuffle, FixedSeparable, FloatSeparable, FixedDense, FloatDense, FixedBilateral,
                 FloatBilateral, Luma, AddLuma, Premultiply, Unpremultiply, Histogram,
                 EqualizeTable, Lookup, TileCounts, ClaheTables, ClaheBlend, SmoothTable,
                 Percentiles, Formula, Mix, WindowMedian, Gather, Resample>;

}  // namespace pixlane::primitives
