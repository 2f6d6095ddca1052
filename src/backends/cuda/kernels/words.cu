// These move far more than they compute, so each thread takes four pixels as whole words.
#include "backends/cuda/kernels/tiles.cuh"

namespace pixlane::cuda::words {
namespace {

constexpr int threads_across = tile_width / 4;
constexpr int threads_down = threads / threads_across;

/// Four neighbouring u8 pixels.
template <int channels>
struct Quad {
  u32 words[channels];

  __device__ Quad(const Plane& plane, int x, int y) {
    UNROLL for (int i = 0; i < channels; ++i) {
      words[i] = load_word(row_of(plane, y), x * channels + 4 * i, plane.width * channels,
                           rows_aligned(plane, 4));
    }
  }

  __device__ int at(int pixel, int channel = 0) const {
    const int index = pixel * channels + channel;
    return byte_of(words[index / 4], index % 4);
  }
};

/// Writes `sample(pixel, channel)`, clamped to a byte, for four pixels from `x`.
template <int channels, class Sample>
FUNCTION void store_quad(const Plane& out, int x, int y, Sample sample) {
  UNROLL for (int i = 0; i < channels; ++i) {
    const auto at = [&](int byte) {
      return sample((4 * i + byte) / channels, (4 * i + byte) % channels);
    };
    store_word(row_of(out, y), x * channels + 4 * i, out.width * channels, rows_aligned(out, 4),
               pack_saturated(at(0), at(1), at(2), at(3)));
  }
}

FUNCTION int quad_x(const TunedArgs& p) {
  return tile_at(p, blockIdx.x).left + LOCAL_ID % threads_across * 4;
}

/// Calls `visit(x, y)` for each of this thread's quads, all at quad_x.
template <class Visitor>
FUNCTION void for_each_quad(const TunedArgs& p, Visitor visit) {
  const Tile tile = tile_at(p, blockIdx.x);
  const int x = quad_x(p);
  await_earlier_kernels();
  if (x >= p.args.output.width) return;
  UNROLL for (int step = 0; step < tile_height; step += threads_down) {
    const int row = step + LOCAL_ID / threads_across;
    if (row < tile.rows) visit(x, tile.top + row);
  }
}

template <int channels>
__global__ __launch_bounds__(threads) void luma(const __grid_constant__ TunedArgs p) {
  for_each_quad(p, [&](int x, int y) {
    const Quad<channels> color(input_of(p), x, y);
    store_quad<1>(output_of(p), x, y, [&](int pixel, int /*channel*/) {
      int sum = 16384;
      UNROLL for (int c = 0; c < 3; ++c) sum += p.args.luma_weights[c] * color.at(pixel, c);
      return sum >> 15;
    });
  });
}

template <int channels>
__global__ __launch_bounds__(threads) void add_luma(const __grid_constant__ TunedArgs p) {
  for_each_quad(p, [&](int x, int y) {
    const Quad<channels> color(input_of(p), x, y);
    const Quad<1> before(input_of(p, 1), x, y);
    const Quad<1> after(input_of(p, 2), x, y);
    store_quad<channels>(output_of(p), x, y, [&](int pixel, int channel) {
      const int sample = color.at(pixel, channel);
      if (channel == 3) return sample;
      return clamp_int(sample + after.at(pixel) - before.at(pixel), p.args.lowest, p.args.highest);
    });
  });
}

/// Conversion instructions are slow; the bits of 2^23 + value give the same float.
FUNCTION float as_float(u8 value) { return __uint_as_float(0x4B000000U | value) - 8388608.0f; }
FUNCTION int nearest_int(float value) { return __float_as_int(value + 8388608.0f) - 0x4B000000; }

__global__ __launch_bounds__(threads) void clahe_blend(const __grid_constant__ TunedArgs p) {
  const LaunchArgs& args = p.args;
  const Plane tables = input_of(p, 1);
  const int bins = args.highest - args.lowest + 1;
  TilePosition across[4];
  UNROLL for (int pixel = 0; pixel < 4; ++pixel) {
    const int x = min(quad_x(p) + pixel, args.output.width - 1);
    across[pixel] = tile_position(x, args.scale, args.grid.tiles_x);
  }
  for_each_quad(p, [&](int x, int y) {
    const Quad<1> quad(input_of(p), x, y);
    const TilePosition down = tile_position(y, args.scale_y, args.grid.tiles_y);
    store_quad<1>(output_of(p), x, y, [&](int pixel, int /*channel*/) {
      const int bin = clamp_int(quad.at(pixel), args.lowest, args.highest) - args.lowest;
      const auto along_row = [&](int tile_y) {
        const u8* entries = row_of(tables, tile_y) + bin;
        return blend(as_float(__ldg(entries + across[pixel].first * bins)),
                     as_float(__ldg(entries + across[pixel].second * bins)), across[pixel].weight);
      };
      const float mixed = blend(along_row(down.first), along_row(down.second), down.weight);
      return min(nearest_int(mixed) + args.lowest, args.highest);
    });
  });
}

/// A block counts some rows of one column of CLAHE's tiles, in shared memory.
__global__ __launch_bounds__(threads) void tile_counts(const __grid_constant__ TunedArgs p) {
  __shared__ u32 counters[256];
  static_assert(threads == 256);
  const LaunchArgs& args = p.args;
  const Plane in = input_of(p);
  const Tile tile = tile_at(p, blockIdx.x);
  const int right = tile.left + args.grid.tile_width;
  const int bins = args.highest - args.lowest + 1;
  const bool aligned = rows_aligned(in, 4);
  const int first_word = tile.left / 4;
  await_earlier_kernels();
  for (int top = tile.top; top < tile.top + tile.rows;) {
    const int tile_y = top / args.grid.tile_height;
    const int bottom = min(tile.top + tile.rows, (tile_y + 1) * args.grid.tile_height);
    counters[LOCAL_ID] = 0;
    __syncthreads();
    for_each_column((right + 3) / 4 - first_word, [&](int column, int first_row, int step) {
      const int x = 4 * (first_word + column);
      const auto load = [&](int y) {
        const u8* samples = row_of(in, border_index(y, in.height, border_reflect101));
        if (x + 4 <= in.width) return load_word(samples, x, in.width, aligned);
        u32 word = 0;
#pragma unroll 1
        for (int i = 0; i < 4; ++i)
          word |= u32{samples[border_index(x + i, in.width, border_reflect101)]} << (8 * i);
        return word;
      };
      move_rows<4>(top + first_row, bottom, step, load, [&](int /*y*/, u32 word) {
        UNROLL for (int i = 0; i < 4; ++i) {
          if (x + i >= tile.left && x + i < right) atomicAdd(&counters[byte_of(word, i)], 1U);
        }
      });
    });
    __syncthreads();
    u32* counts = reinterpret_cast<u32*>(row_of(output_of(p), tile_y)) +
                  tile.left / args.grid.tile_width * bins;
    if (counters[LOCAL_ID] != 0) {
      atomicAdd(counts + clamp_int(LOCAL_ID, args.lowest, args.highest) - args.lowest,
                counters[LOCAL_ID]);
    }
    top = bottom;
  }
}

}  // namespace

KernelAddress luma_kernel(int channels) {
  return reinterpret_cast<KernelAddress>(channels == 3 ? luma<3> : luma<4>);
}
KernelAddress add_luma_kernel(int channels) {
  return reinterpret_cast<KernelAddress>(channels == 3 ? add_luma<3> : add_luma<4>);
}
KernelAddress clahe_blend_kernel() { return reinterpret_cast<KernelAddress>(clahe_blend); }
KernelAddress tile_counts_kernel() { return reinterpret_cast<KernelAddress>(tile_counts); }

}  // namespace pixlane::cuda::words
