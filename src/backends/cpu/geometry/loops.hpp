// The SIMD loops of Gather and Resample. Only these are compiled for every instruction set.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "backends/cpu/linear/loops.hpp"
#include "primitives/geometry_tables.hpp"

namespace pixlane::cpu::geometry {

/// What every target can shuffle freely. No row of an input or output may be shorter.
inline constexpr int block_bytes = 16;

/// Loops that follow a table take this many rows at once, and so read the table less often.
inline constexpr int group_rows = 4;

/// A loop that only moves bytes waits for memory, so it prefetches both sides of `upcoming` rows.
struct MovedRow {
  const std::byte* in = nullptr;
  std::byte* out = nullptr;
};
using MovedRows = std::array<MovedRow, group_rows>;

/// Any choice of a row's bytes, as shuffles. Each piece of the output starts as its fill, and is
/// merged with the next `picks` picks.
struct RowPicks {
  static constexpr std::uint8_t no_byte = 0x80;

  struct Piece {
    int target = 0;
    int picks = 0;
  };

  int piece_bytes = block_bytes;
  std::vector<Piece> pieces;
  std::vector<int> sources;  ///< Where each pick starts to read.
  /// Each piece's fill, and then for each of its picks the place of every byte, or `no_byte`.
  std::vector<std::uint8_t> patterns;
};

/// Reverses the order of a row's pixels, `step_bytes` at a time. A step reads the `widest_pick`
/// bytes that end where the last step's pixels began, and writes as many.
struct RowMirror {
  std::array<std::uint8_t, linear::max_vector_bytes> places{};
  int row_bytes = 0;
  int step_bytes = 0;
  int steps = 0;
};

struct GeometryLoops {
  /// No loop over samples may be given fewer, unless it says otherwise.
  static constexpr int least_samples = 64;

  /// Two rows that hold, for each output sample, the u8 under its left and its right tap.
  using PairRows = std::array<const std::byte*, 2>;

  /// Moves squares of `side` pixels: pixel `columns[j] + i` of `in[x]` becomes pixel x of
  /// `out[j * side + i]`, for each x below `width`, which is at least `side`.
  struct Transposer {
    int side;
    void (*move)(const std::byte* const* in, int width, std::span<const int> columns,
                 std::byte* const* out);
  };

  std::int64_t target;
  int widest_pick;  ///< `pick` takes pieces of this many bytes, or of `block_bytes`.

  void (*pick)(const RowPicks& picks, const MovedRows& rows, const MovedRows& upcoming);
  /// Takes at least a cache line's bytes of each row.
  void (*copy)(std::span<const MovedRow> rows, int bytes);
  /// Null where shuffles reach only a block, since `pick` is then the faster.
  void (*mirror)(const RowMirror& mirror, MovedRow row, MovedRow upcoming);
  Transposer (*transposer)(std::size_t pixel_bytes);

  void (*average_pairs)(PairRows rows, PairRows upcoming, int count, std::uint8_t* out);
  void (*weigh_pairs)(PairRows rows, const float* y_weights, const primitives::SampleTaps& x,
                      int count, std::uint8_t* out);

  /// The column sums of a group of output rows, as [sample][row]. `rows` and `weights` are
  /// [row][tap]. It needs only `block_bytes` samples. Meanwhile it fetches the `upcoming` rows.
  void (*sum_columns)(const std::byte* const* rows, const float* weights, int taps, SampleType type,
                      int count, float* sums, std::span<const std::byte* const> upcoming);
  /// From those sums to a value for each entry of `x`, whose length is a multiple of `group_rows`.
  void (*sum_rows)(const float* sums, const primitives::SampleTaps& x,
                   std::array<float*, group_rows> out);
};

/// The loops of the current SIMD target, or null where there is none.
const GeometryLoops* geometry_loops();

}  // namespace pixlane::cpu::geometry
