// The SIMD loops of Gather and Resample. Only these are compiled for every instruction set.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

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

/// Any choice of a row's bytes, as shuffles. Each block of the output starts as its `fill`, and is
/// merged with the next `picks` picks.
struct RowPicks {
  static constexpr std::uint8_t no_byte = 0x80;

  struct Block {
    std::array<std::uint8_t, block_bytes> fill{};
    int target = 0;
    int picks = 0;
  };
  struct Pick {
    std::array<std::uint8_t, block_bytes> order{};  ///< Of the bytes from `source`, or `no_byte`.
    int source = 0;
  };

  std::vector<Block> blocks;
  std::vector<Pick> picks;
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

  void (*pick)(const RowPicks& picks, const MovedRows& rows, const MovedRows& upcoming);
  /// Takes no bytes, or at least a cache line's.
  void (*copy)(MovedRow row, MovedRow upcoming, int bytes);
  Transposer (*transposer)(std::size_t pixel_bytes);

  void (*average_pairs)(PairRows rows, PairRows upcoming, int count, std::uint8_t* out);
  void (*weigh_pairs)(PairRows rows, const float* y_weights, const primitives::SampleTaps& x,
                      int count, std::uint8_t* out);

  /// The column sums of a group of output rows, as [sample][row]. `rows` and `weights` are
  /// [row][tap]. It needs only `block_bytes` samples.
  void (*sum_columns)(const std::byte* const* rows, const float* weights, int taps, SampleType type,
                      int count, float* sums);
  /// From those sums to a value for each entry of `x`, whose length is a multiple of `group_rows`.
  void (*sum_rows)(const float* sums, const primitives::SampleTaps& x,
                   std::array<float*, group_rows> out);
};

/// The loops of the current SIMD target, or null where there is none.
const GeometryLoops* geometry_loops();

}  // namespace pixlane::cpu::geometry
