// Each lane reads its own copy of the range table, so that lookups never meet in one memory bank.
// Filling the copies is not free, so a block stays and takes one tile after another. A thread makes
// 8 pixels of one column, and takes the disc column by column: each sample that it loads then
// serves up to 8 of them.
#include "backends/cuda/kernels/tiles.cuh"

namespace pixlane::cuda::bilateral_table {
namespace {

constexpr int thread_rows = tile_width * tile_height / threads;
constexpr int max_radius = 7;

template <int channels>
struct Pixel {
  int samples[channels];
  /// What distances are taken from: all samples as bytes, or one scaled to a table offset.
  u32 key;
};

template <int channels>
class Column {
 public:
  __device__ Column(const TunedArgs& p, const u8* shared, const u8* centre)
      : shared_(shared),
        pitch_(p.tiling.pitch),
        shift_(p.tiling.table_shift),
        last_entry_(p.tiling.entries - 1),
        own_copy_(4 * lane_index() % (1 << shift_)) {
    UNROLL for (int row = 0; row < thread_rows; ++row) keys_[row] = load(centre + row * pitch_).key;
  }

  /// Adds the taps up to `reach` above and below the pixels of the column that starts at `top`.
  /// `space` has their weights, by distance from the middle.
  template <int reach = 0>
  __device__ __forceinline__ void add(int wanted_reach, const u8* top, const int* space) {
    if (wanted_reach != reach) {
      if constexpr (reach < max_radius) add<reach + 1>(wanted_reach, top, space);
      return;
    }
    int weights[reach + 1];
    UNROLL for (int dy = 0; dy <= reach; ++dy) weights[dy] = __ldg(space + dy);
    UNROLL for (int y = -reach; y < thread_rows + reach; ++y) {
      const Pixel<channels> pixel = load(top + y * pitch_);
      UNROLL for (int row = 0; row < thread_rows; ++row) {
        const int dy = y > row ? y - row : row - y;
        if (dy > reach) continue;
        const int weight = (range(pixel.key, keys_[row]) * weights[dy] + 16384) >> 15;
        UNROLL for (int c = 0; c < channels; ++c) sums_[row][c] += weight * pixel.samples[c];
        totals_[row] += weight;
      }
    }
  }

  __device__ void store(u8* to, i64 stride, int rows) const {
    UNROLL for (int row = 0; row < thread_rows; ++row, to += stride) {
      if (row >= rows) break;
      const int total = totals_[row];
      const float reciprocal = __fdividef(1.0f, static_cast<float>(total));
      UNROLL for (int c = 0; c < channels; ++c) {
        // The estimate is the quotient or one less.
        const int dividend = sums_[row][c] + (total >> 1);
        const int estimate = __float2int_rz(fmaf(static_cast<float>(dividend), reciprocal, -0.01f));
        to[c] = static_cast<u8>(estimate + (dividend - estimate * total >= total ? 1 : 0));
      }
    }
  }

 private:
  __device__ Pixel<channels> load(const u8* at) const {
    Pixel<channels> pixel{};
    UNROLL for (int c = 0; c < channels; ++c) {
      pixel.samples[c] = at[c];
      pixel.key += static_cast<u32>(pixel.samples[c]) << (channels == 1 ? shift_ : 8 * c);
    }
    return pixel;
  }

  __device__ int range(u32 a, u32 b) const {
    const u32 offset = channels == 1 ? __usad(a, b, own_copy_)
                                     : (min(__vsadu4(a, b), last_entry_) << shift_) + own_copy_;
    return *reinterpret_cast<const int*>(shared_ + offset);
  }

  const u8* shared_;
  int pitch_;
  int shift_;
  u32 last_entry_;
  u32 own_copy_;
  u32 keys_[thread_rows];
  int sums_[thread_rows][channels] = {};
  int totals_[thread_rows] = {};
};

/// The weights are ints: for each |dx|, the column's reach and its 8 weights; then the range table.
template <int channels>
__global__ __launch_bounds__(threads, channels == 1
                                          ? 2
                                          : 1) void filter(const __grid_constant__ TunedArgs p) {
  extern __shared__ __align__(16) u8 shared[];
  constexpr int column_ints = max_radius + 2;
  const int* columns = reinterpret_cast<const int*>(p.weights);
  const int* range = columns + (max_radius + 1) * column_ints;
  const int table_bytes = p.tiling.entries << p.tiling.table_shift;
  for (int offset = 16 * LOCAL_ID; offset < table_bytes; offset += 16 * threads) {
    const int entry = __ldg(range + (offset >> p.tiling.table_shift));
    *reinterpret_cast<int4*>(shared + offset) = {entry, entry, entry, entry};
  }

  u8* const pixels = shared + table_bytes;
  const Plane out = output_of(p);
  const int radius = p.args.window.anchor_x;
  const int x = LOCAL_ID % tile_width;
  const int y = LOCAL_ID / tile_width * thread_rows;
  const u8* centre = pixels + (y + radius) * p.tiling.pitch + p.tiling.lead + x * channels;
  await_earlier_kernels();
  for (unsigned index = blockIdx.x; index < p.tiling.count; index += gridDim.x) {
    const Tile tile = tile_at(p, index);
    load_byte_tile(p, pixels, tile.left * channels, tile_width * channels, tile.top, tile.rows);
    if (y < tile.rows && tile.left + x < out.width) {
      Column<channels> column(p, shared, centre);
#pragma unroll 1
      for (int dx = -radius; dx <= radius; ++dx) {
        const int* taps = columns + abs(dx) * column_ints;
        column.add(__ldg(taps), centre + dx * channels, taps + 1);
      }
      column.store(row_of(out, tile.top + y) + (tile.left + x) * channels, out.stride,
                   tile.rows - y);
    }
    __syncthreads();
  }
}

}  // namespace

KernelAddress kernel(int channels) {
  return reinterpret_cast<KernelAddress>(channels == 1   ? filter<1>
                                         : channels == 2 ? filter<2>
                                         : channels == 3 ? filter<3>
                                                         : filter<4>);
}

}  // namespace pixlane::cuda::bilateral_table
