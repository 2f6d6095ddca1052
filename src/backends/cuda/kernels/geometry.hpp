// What the host needs to launch geometry.cu, which includes this as C++17.
#pragma once

#include "backends/cuda/kernels/entry_points.hpp"

namespace pixlane::cuda::geometry {

/// A Gather of rows, a word a thread. Tiles are in bytes. The weights are a Word for each word of
/// an output row, and then the source of each row.
inline constexpr int gather_threads = 128;
inline constexpr int gather_rows = 8;
struct alignas(16) Word {
  int sources[4];       ///< Bytes of the input row. All exist.
  std::uint32_t fill;   ///< The whole word, in a filled row.
  std::uint32_t order;  ///< A byte permutation: 0 to 3 are the sources, and 4 to 7 the fill.
};
KernelAddress gather_kernel();

/// A quarter turn. Tiles are in pixels, and shared memory holds a part of an input row for each of
/// their columns. The weights are the place there of each byte of a tile's output row, then the
/// input row of each output column, and the input column of each output row.
inline constexpr int turn_threads = 384;
KernelAddress turn_kernel();

/// Resample, with the column sums of a tile in shared memory. Tiles are in samples, of whole
/// pixels. The weights are the vertical axis, and then the SampleTaps.
inline constexpr int resample_threads = 256;
KernelAddress resample_kernel(bool is_u8, bool has_two_byte_taps);

/// Two taps of u8 each way that skip much of the input, a sample a thread. The tiles and weights
/// are as above.
inline constexpr int sparse_threads = 128;
inline constexpr int sparse_rows = 4;  ///< At most.
KernelAddress sparse_kernel(int channels);

/// The means of blocks of 2x2 u8 pixels, four pixels a thread. Tiles are in pixels.
inline constexpr int halve_threads = 128;
inline constexpr int halve_rows = 2;
KernelAddress halve_kernel(int channels);

}  // namespace pixlane::cuda::geometry
