// The SIMD loops of the linear kernels. Each works along a row, in blocks of whole vectors. Only
// these are compiled for every instruction set; the kernels that walk the rows are compiled once.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <vector>

#include "backends/cpu/distant_rows.hpp"
#include "primitives/primitives.hpp"

namespace pixlane::cpu::linear {

/// No loop's block is longer. A loop over `count` items may read and write this many even when
/// `count` is less, and touches nothing beyond `count` otherwise.
inline constexpr int max_block = 256;

/// The bytes in the widest vector of any target.
inline constexpr int max_vector_bytes = 64;

/// Where a loop puts the block that is due at `next`. The last one moves back to end with the row,
/// so a loop's output may not be its input.
constexpr int block_start(int next, int block, int count) {
  return std::min(next, std::max(count - block, 0));
}

/// Two image rows that are needed next. A loop that works in the cache prefetches its `upcoming`
/// rows as it goes, or the memory would stand idle.
struct Upcoming {
  std::array<const std::byte*, 2> rows{};
  std::size_t sample_bytes = 1;
};

/// Two taps of a symmetric filter that share a weight: two rows, or two offsets along a row.
struct FoldedTap {
  int first = 0;
  int second = 0;
  std::int32_t weight = 0;  ///< Repeated in every field of the width that the loop multiplies by.
};
using FoldedTaps = std::span<const FoldedTap>;

struct ShortTap {
  int place = 0;  ///< A row, or an offset along one.
  std::int16_t weight = 0;
};
using ShortTaps = std::span<const ShortTap>;

/// FixedDense for two output rows at once. It reads rows whose lanes each hold two samples, one
/// above the other, as 16-bit halves.
struct PairedFilter {
  int pair_rows = 0;
  int width = 0;
  int channels = 1;
  /// [pair row][column][output row], each holding the weights of both halves.
  std::span<const std::int32_t> weights;
  std::int32_t bias = 0;
  int shift = 0;
  primitives::Levels levels;
};

/// A small, square FixedSeparable of u8 for two output rows at once. Rows are summed first, and
/// those sums are kept in pairs, one above the other, in an order that only the loops know.
struct SmallSeparable {
  static constexpr int max_radius = 4;

  int channels = 1;
  /// From the edge to the centre, each shared with its mirror image and repeated in every byte.
  std::array<std::uint32_t, max_radius + 1> x_weights{};
  /// As the weights of a PairedFilter with one column.
  std::array<std::int32_t, 2 * (max_radius + 1)> y_weights{};
};

/// A "word" here is a 16-bit value minus 2^15, and a "signed byte" is a u8 sample minus 2^7. Both
/// suit the signed multiplications.
struct FixedLoops {
  /// The greatest weights that cannot saturate.
  static constexpr int max_byte_weight = 64;
  static constexpr int max_word_weight = 32767;

  /// The loops of a SmallSeparable with one radius. Each takes two rows of signed bytes, and writes
  /// their sums to `pairs`, which is aligned and has room for `count + max_block`.
  struct ForRadius {
    using Rows = std::array<const std::uint8_t*, 2>;

    void (*start)(Rows rows, const SmallSeparable& filter, int count, std::int32_t* pairs);
    /// Also finishes two rows, from the `earlier` pairs: one for each step of the radius, oldest
    /// first. `pairs` may be among them. Both input and output rows are `upcoming`.
    void (*filter)(Rows rows, const SmallSeparable& filter, int count, std::int32_t* pairs,
                   const std::byte* const* earlier, std::array<std::uint8_t*, 2> out,
                   std::array<const std::byte*, 4> upcoming);
  };

  std::int64_t target;

  void (*to_signed_bytes)(const std::byte* row, int count, std::uint8_t* out);
  std::array<ForRadius, SmallSeparable::max_radius> small_separable;  ///< From a radius of 1.

  /// Sums of u8 columns, as words.
  void (*sum_u8_columns)(const std::byte* const* rows, FoldedTaps taps, int count,
                         std::int16_t* sums);
  /// Sums of words along a row, rounded from 16 fractional bits.
  void (*finish_u8)(const std::int16_t* sums, FoldedTaps taps, int count, std::uint8_t* out,
                    const std::byte* upcoming);

  /// Sums of u16 columns, as high and low words.
  void (*sum_u16_columns)(const std::byte* const* rows, FoldedTaps taps, int count,
                          std::int16_t* high, std::int16_t* low);
  /// Sums of those along a row, rounded from 32 fractional bits.
  void (*finish_u16)(const std::int16_t* high, const std::int16_t* low, FoldedTaps taps, int count,
                     std::uint16_t* out, const std::byte* upcoming);

  /// These make sums that are known to fit 16 bits: of a u8 row for each tap, and of one row of
  /// sums. The first's `upcoming` row is the second's `out`.
  void (*sum_short_columns)(const std::byte* const* rows, ShortTaps taps, int count,
                            std::int16_t* sums, const std::byte* upcoming);
  void (*sum_short_row)(const std::int16_t* sums, ShortTaps taps, int count, std::int16_t* out,
                        const std::byte* upcoming);

  /// Makes a row for a PairedFilter from two u8 rows.
  void (*pair_rows)(const std::byte* upper, const std::byte* lower, int count, std::int32_t* pairs);
  /// Both input and output rows are `upcoming`.
  void (*filter_pairs)(const std::byte* const* rows, const PairedFilter& filter, int count,
                       std::array<std::uint8_t*, 2> out, std::array<const std::byte*, 4> upcoming);
};

/// Neighbouring taps in one input row that feed the same of two output rows.
struct TapRun {
  enum class Feeds { upper, lower, both };

  int row = 0;
  int column = 0;
  int length = 0;
  Feeds feeds = Feeds::both;
};

/// Two rows of f32 sums, which share their loads. Each starts from `start` and takes its taps in
/// the order of the runs.
struct FloatSums {
  std::span<const TapRun> runs;
  std::span<const std::array<float, 2>> weights;  ///< For each tap: upper and lower.
  int channels = 1;
  float start = 0;
};

struct FloatLoops {
  std::int64_t target;

  void (*widen)(const std::byte* row, SampleType type, int count, float* out);
  /// To an integer type, "stored" as primitives.hpp defines it.
  void (*store)(const float* row, SampleType type, primitives::Levels levels, int count,
                std::byte* out);
  void (*sum)(const std::byte* const* rows, const FloatSums& sums, int count,
              std::array<float*, 2> out, std::initializer_list<Upcoming> upcoming);

  /// These take `count` samples of pixels with 2 or 4 channels.
  void (*premultiply)(const float* row, int channels, float opaque, int count, float* out);
  /// Leaves the values to be stored.
  void (*unpremultiply)(const float* row, int channels, const primitives::Unpremultiply& rule,
                        int count, float* out);
};

/// Their sums wrap, which spares every difference that fits an int32.
struct BoxLoops {
  static constexpr int rows_at_once = 8;
  using Rows = std::array<const std::byte*, rows_at_once>;

  struct ForType {
    /// Adds all the `rows` to `sums`.
    void (*gain)(Rows rows, int count, std::int32_t* sums);
    /// Adds the first row of `edges` to `sums`, and subtracts the second.
    void (*slide)(std::array<const std::byte*, 2> edges, int count, std::int32_t* sums,
                  Upcoming upcoming);
  };
  /// The running total of each channel. It rounds `count` up to pairs of vectors.
  using Accumulate = void (*)(const std::int32_t* values, int count, std::int32_t* totals);

  std::int64_t target;

  ForType (*for_type)(SampleType type);
  std::array<Accumulate, 4> accumulate;  ///< From one channel.
  /// What each total gains over `distance` samples, times `scale`.
  void (*differ)(const std::int32_t* totals, int distance, float scale, int count, float* out);
  /// The same, stored as u8 with all its levels.
  void (*differ_to_bytes)(const std::int32_t* totals, int distance, float scale, int count,
                          std::uint8_t* out, const std::byte* upcoming);
};

/// A square whose side is a power of two, of 64 or more.
struct FourierTile {
  int side = 0;
  std::vector<std::array<double, 2>> roots;  ///< e^(-2 pi i k / side), for each k below `side`.

  // In doubles:
  int line_size() const;
  int plane_size() const;
};

/// These take two tiles at once, as real and imaginary parts. `line` and `plane` are working
/// memory.
struct FourierLoops {
  static constexpr int most_lanes = 8;

  template <class T>
  struct Pair {
    std::array<T*, 2> corners;
    std::ptrdiff_t pitch;
  };

  int taps_a_sample;  ///< What the direct loop does in the time that one sample of a tile takes.

  /// `spectrum` is as large as a plane.
  void (*make_spectrum)(const FourierTile& tile, Pair<const std::int16_t> weights, double* line,
                        double* spectrum);
  /// Writes the windows that fit the tile, for a multiple of `most_lanes` columns.
  void (*correlate)(const FourierTile& tile, const primitives::FixedDense& filter,
                    const double* spectrum, Pair<const std::uint8_t> in, Pair<std::uint8_t> out,
                    int columns, double* line, double* plane);
};

inline int FourierTile::line_size() const { return 2 * FourierLoops::most_lanes * side; }
inline int FourierTile::plane_size() const { return 2 * side * (side + FourierLoops::most_lanes); }

/// Makes a few pixels at a time from the bytes of one or two inputs.
struct BytePicks {
  static constexpr int size = 16;
  static constexpr std::uint8_t none = 0x80;

  struct Input {
    std::ptrdiff_t step = 0;  ///< In bytes. 0 for an input that is not there.
    std::array<std::uint8_t, size>
        places{};  ///< For each output byte; `none` if not in this input.
  };

  struct Row {
    std::array<const std::byte*, 2> inputs{};
    std::byte* out = nullptr;
  };

  std::array<Input, 2> inputs;
  std::ptrdiff_t output_step = 0;
};

/// These count pixels, not samples.
struct ChannelLoops {
  using Split = void (*)(const std::byte* row, int count, std::array<std::byte*, 4> planes);
  using Extract = void (*)(const std::byte* row, int channel, int count, std::byte* out);
  using Merge = void (*)(std::array<const std::byte*, 4> planes, int count, std::byte* out);
  using Luma = void (*)(const std::byte* row, const primitives::Luma& luma, SampleType type,
                        int count, std::byte* out);
  using AddLuma = void (*)(std::array<const std::byte*, 3> inputs, primitives::Levels levels,
                           SampleType type, int count, std::byte* out);

  /// The loops for one size of sample and one number of channels.
  struct ForPixel {
    Split split = nullptr;  ///< From 2 channels up, as are the next four.
    /// For planes' rows that are whole cache lines. Other threads see them after hwy::FlushStream.
    Split split_past_cache = nullptr;
    Extract extract = nullptr;
    Merge merge = nullptr;
    Merge merge_past_cache = nullptr;  ///< As `split_past_cache`.
    Luma luma = nullptr;               ///< From 3 channels up, as is `add_luma`.
    AddLuma add_luma = nullptr;
  };

  std::int64_t target;

  ForPixel (*for_pixel)(SampleType type, int channels);
  /// Each step reads and writes `BytePicks::size` bytes, however few of them it moves on by.
  void (*pick_bytes)(Distant<BytePicks::Row> rows, const BytePicks& picks, int steps);
};

/// The loops of the current SIMD target, or null where there is none.
const FixedLoops* fixed_loops();
const FloatLoops* float_loops();
const BoxLoops* box_loops();
const FourierLoops* fourier_loops();
const ChannelLoops* channel_loops();

}  // namespace pixlane::cpu::linear
