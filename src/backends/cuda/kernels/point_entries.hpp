// The kernels that map single samples, and those that find a stretch's limits.
#pragma once

#include "backends/cuda/kernels/entry_points.hpp"

namespace pixlane::cuda {

/// Formula and Lookup. A thread takes a run of samples, 16 bytes in the widest type, from each of a
/// few rows. Tiles are in samples of the first input.
namespace patches {
inline constexpr int threads = 256;
template <int widest>
inline constexpr int run = 16 / widest;
template <int widest>
inline constexpr int rows = widest == 4 ? 4 : 2;
constexpr Tiling tiling(int widest) {
  return {32 * run<1> / widest, threads / 32 * (widest == 4 ? rows<4> : rows<1>)};
}

/// For 2 or 4 bytes. Only the latter has the steps `power`, `key_high` and `key_low`.
KernelAddress formula_kernel(int widest);
/// From u8 to u8, with no other image, and the same for each channel.
KernelAddress tabulated_kernel();
/// One step with input 1, all in u8. A quotient's gain is of moderate size, and a divisor of 0
/// gives 0.
KernelAddress byte_pairs_kernel(int op);
/// For an output with the input's channels.
KernelAddress lookup_kernel(int input_bytes, int output_bytes);
/// From one channel to three of u8. The weights are the table, with a word for each value.
KernelAddress palette_kernel(int input_bytes);
}  // namespace patches

/// Histogram of 16-bit samples with no mask. A block counts half the values of one channel.
namespace histogram_halves {
inline constexpr int threads = 1024;
inline constexpr int slots = 32768;
KernelAddress kernel();
}  // namespace histogram_halves

/// Percentiles, with a block for each limit.
namespace rank_search {
inline constexpr int threads = 1024;
KernelAddress kernel();
}  // namespace rank_search

}  // namespace pixlane::cuda
