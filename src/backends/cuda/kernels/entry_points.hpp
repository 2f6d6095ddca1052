// What the host needs to launch the CUDA kernels. The .cu files include this as C++17.
#pragma once

#include <cstddef>
#include <cstdint>

#include "backends/portable/launch.hpp"

namespace pixlane::cuda {

/// How a tuned kernel cuts up its work. Units across are each kernel's own: bytes, samples, pixels.
struct Tiling {
  int width = 0;  ///< Of the outputs that a block makes at a time.
  int height = 0;
  int across = 0;             ///< Tiles in a row of tiles.
  int count = 0;              ///< Tiles in this launch.
  int resident = 0;           ///< The blocks that run at once.
  int lead = 0;               ///< How far the tile in shared memory starts before the first output.
  int pitch = 0;              ///< Of that tile's rows.
  int span = 0;               ///< The bytes under 16 outputs of a banded matrix, a multiple of 16.
  int weight_bytes = 0;       ///< The signed bytes, 1 or 2, that each of its weights is split into.
  int entries = 0;            ///< Of a table or a list of taps.
  int entry_bytes = 0;        ///< Of all the copies of one entry, a power of two.
  bool approximates = false;  ///< With the GPU's own exponential.
  // For kernels that walk down strips (strips.cuh). Their `height` is chosen at each launch.
  int step = 0;          ///< The rows of one step.
  int stages = 0;        ///< The steps' worth of rows in the ring.
  int plane_pitch = 0;   ///< Bytes from one channel's part of a row to the next one's.
  int planes_pitch = 0;  ///< Bytes from one such row to the next.
  int plane_stages = 0;  ///< The steps' worth of them in a ring of their own.
};

/// The one parameter of every tuned kernel. `args` is what the portable body would get.
struct TunedArgs {
  portable::LaunchArgs args;
  Tiling tiling;
  std::uint8_t* inputs[4];
  std::uint8_t* output;
  std::uint8_t* weights;
};

/// The address of a __global__ function.
using KernelAddress = const void*;

KernelAddress portable_kernel(portable::Body body);
/// It takes the parameters of a portable kernel.
KernelAddress long_pass_kernel(portable::PassKind kind);

/// Rows to move, of which one side or both are in mapped host memory.
struct MoveArgs {
  std::byte* to;
  std::int64_t to_stride;
  const std::byte* from;
  std::int64_t from_stride;
  std::int64_t row_bytes;
  int rows;
  bool reads_host;  ///< Otherwise only `to` is on the host.
};

namespace mover {
inline constexpr int threads = 256;
/// Enough loads in flight to fill the link, while most of the GPU stays free for filters.
inline constexpr int most_blocks = 16;
inline constexpr int paced_blocks = 3;
KernelAddress kernel();
}  // namespace mover

/// The workers of the many-task runtime. Their one parameter is a tasks::WorkerArgs.
namespace task_workers {
inline constexpr int blocks_a_multiprocessor = 5;
KernelAddress kernel();
}  // namespace task_workers

/// FixedDense or FloatDense to the input's type, u8, u16 or f32, on rows of whole, aligned vectors.
/// Tiles are in bytes.
namespace dense_3x3 {
inline constexpr int threads = 128;
inline constexpr int vector_bytes = 16;
inline constexpr int tile_width = 32 * vector_bytes;
inline constexpr int tile_height = 16;
KernelAddress kernel(int type, int channels);
}  // namespace dense_3x3

/// FixedSeparable on u16 or FloatSeparable on f32, with 3, 5 or 7 taps each way, on such rows too.
namespace short_separable {
inline constexpr int threads = 128;
inline constexpr int vector_bytes = 16;
inline constexpr int tile_height = 16;
KernelAddress kernel(int type, int channels, int side);
}  // namespace short_separable

/// FixedDense on tensor cores. Tiles are in bytes.
namespace dense_tensor {
inline constexpr int threads = 128;
inline constexpr int planar_threads = 256;
inline constexpr int tile_width = 256;  ///< Of each plane.
inline constexpr int tile_height = 32;
KernelAddress kernel();
/// Takes the channels apart first, so that the bands have no gaps.
KernelAddress planar_kernel();
}  // namespace dense_tensor

/// FixedSeparable u8 on tensor cores. Tiles are in bytes.
namespace separable_tensor {
inline constexpr int threads = 256;
inline constexpr int tile_width = 256;
inline constexpr int step = 16;
/// How many groups of 16 input rows may lie under 16 output rows.
inline constexpr int group_counts[] = {2, 3, 5, 9};
/// How many blocks a multiprocessor's registers hold.
constexpr int most_blocks(int groups) { return groups <= 3 ? 4 : groups == 5 ? 3 : 2; }
/// `is_aligned` is for output rows of whole, aligned vectors of 8 bytes.
KernelAddress kernel(int groups, bool is_aligned);
}  // namespace separable_tensor

/// FixedBilateral with a copy of the range table for each lane. Tiles are in pixels.
namespace bilateral_table {
inline constexpr int threads = 256;
inline constexpr int tile_width = 256;
inline constexpr int tile_height = 32;
inline constexpr int max_radius = 7;

/// What precedes the range table in the weights.
struct Disc {
  int space[max_radius + 1][max_radius + 1];  ///< Twice the weight, by |dy| and |dx|.
  int reach[max_radius + 1];                  ///< The last |dx| with a weight, by |dy|.
  int centre_weight;
};
KernelAddress kernel(int channels);
}  // namespace bilateral_table

/// Histogram of u8 with no mask, with a table for each lane.
namespace histogram_lanes {
inline constexpr int counting_threads = 512;
inline constexpr int threads = counting_threads + 32;
inline constexpr int bytes_per_channel = 256 * 32 * 4;
KernelAddress kernel(int channels);
}  // namespace histogram_lanes

/// Filters of any type, on planes of 32-bit cells. Tiles are in pixels.
namespace planar {
inline constexpr int step = 8;
inline constexpr int most_threads = 256;
// The outputs of one thread.
inline constexpr int dense_run = 16;
inline constexpr int separable_run = 8;
inline constexpr int taps_at_once = 4;  ///< Rows of weights are padded to a multiple of this.
constexpr int bilateral_tile_width(int channels) { return channels > 2 ? 64 : 256 / channels; }

KernelAddress dense_kernel(bool has_zeros);
KernelAddress separable_kernel(bool fixed_point);
KernelAddress bilateral_kernel(int channels, bool alpha);
}  // namespace planar

/// WindowMedian by sorting networks. Tiles are in bytes.
namespace median {
inline constexpr int threads = 128;
inline constexpr int tile_height = 16;
/// A thread takes a column of floats, or two of integers.
constexpr int tile_bytes(int sample_bytes) { return threads * (sample_bytes == 1 ? 2 : 4); }
KernelAddress kernel(int type, int side);
}  // namespace median

/// Shuffle and Mix. Tiles are in pixels, and each warp takes one row of a tile. It has
/// `tiling.pitch` bytes of shared memory for its pieces of the `tiling.entries` inputs and of the
/// output. Each piece takes its own bytes, which are a multiple of `slack`, and `slack` more.
namespace channels {
inline constexpr int tile_height = 4;
inline constexpr int threads = 32 * tile_height;
inline constexpr int slack = 16;
KernelAddress shuffle_kernel(int sample_bytes, int channels);
/// From u8, u16 or f32 to the same type: 1 or 2 channels if it gathers, and else 1 or 3.
KernelAddress mix_kernel(int sample_bytes, int channels, bool gathers);
}  // namespace channels

/// A Mix from three u8 channels, in order or reversed: to one channel, or to one or two if it
/// gathers whole blocks of 2 by 2. Tiles are in pixels.
namespace encode {
inline constexpr int threads = 128;
inline constexpr int tile_height = 4;
inline constexpr int run_pixels = 8;  ///< Of the input, in each row that a thread reads.
KernelAddress kernel(int channels, bool gathers);
}  // namespace encode

/// The u8 primitives of equalize and CLAHE, four pixels a thread. Tiles are in pixels.
namespace words {
inline constexpr int threads = 256;
inline constexpr int tile_width = 256;
inline constexpr int tile_height = 16;
KernelAddress luma_kernel(int channels);
KernelAddress add_luma_kernel(int channels);
KernelAddress clahe_blend_kernel();
/// Its tiles are as wide as CLAHE's.
KernelAddress tile_counts_kernel();
}  // namespace words

}  // namespace pixlane::cuda
