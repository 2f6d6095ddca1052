// Gather and Resample. The host's tables name bytes and samples, so nothing here divides by the
// size of a pixel.
#include "backends/cuda/kernels/geometry.hpp"
#include "backends/cuda/kernels/tiles.cuh"

namespace pixlane::cuda::geometry {
namespace {

FUNCTION int pixel_bytes(const Plane& plane) {
  return plane.channels * (plane.type == type_u8 ? 1 : plane.type == type_f32 ? 4 : 2);
}

FUNCTION u32 join_bytes(u32 a, u32 b, u32 c, u32 d) {
  return __byte_perm(__byte_perm(a, b, 0x40), __byte_perm(c, d, 0x40), 0x5410);
}

/// Calls `visit(load, store)` with functions of a row that move its word at byte `x`. Deciding here
/// whether that is a whole, aligned word keeps branches out of the loops.
template <class Visitor>
FUNCTION void with_word_access(const Plane& plane, int x, int row_bytes, Visitor visit) {
  if (rows_aligned(plane, 4) && x + 4 <= row_bytes) {
    visit([=](int y) { return __ldg(reinterpret_cast<const u32*>(row_of(plane, y) + x)); },
          [=](int y, u32 word) { *reinterpret_cast<u32*>(row_of(plane, y) + x) = word; });
  } else {
    visit([=](int y) { return load_word(row_of(plane, y), x, row_bytes, false); },
          [=](int y, u32 word) { store_word(row_of(plane, y), x, row_bytes, false, word); });
  }
}

__global__ __launch_bounds__(gather_threads) void gather(const __grid_constant__ TunedArgs p) {
  const Plane in = input_of(p);
  const Plane out = output_of(p);
  const Tile tile = tile_at(p, blockIdx.x);
  const int row_bytes = out.width * pixel_bytes(out);
  const int x = tile.left + 4 * LOCAL_ID;
  const auto* words = reinterpret_cast<const Word*>(p.weights);
  const int* y_sources = reinterpret_cast<const int*>(words + p.tiling.entries) + tile.top;
  const Word word = words[min(x / 4, p.tiling.entries - 1)];
  int rows[gather_rows];
  UNROLL for (int i = 0; i < gather_rows; ++i) rows[i] = __ldg(y_sources + min(i, tile.rows - 1));
  await_earlier_kernels();
  if (x >= row_bytes) return;

  // All loads start before any is used.
  u32 bytes[gather_rows][4] = {};
  UNROLL for (int i = 0; i < gather_rows; ++i) {
    const u8* row = row_of(in, rows[i]);
    UNROLL for (int k = 0; k < 4; ++k) {
      if (rows[i] >= 0) bytes[i][k] = __ldg(row + static_cast<u32>(word.sources[k]));
    }
  }
  with_word_access(out, x, row_bytes, [&](auto /*load*/, auto store) {
    UNROLL for (int i = 0; i < gather_rows; ++i) {
      const u32 gathered = join_bytes(bytes[i][0], bytes[i][1], bytes[i][2], bytes[i][3]);
      if (i < tile.rows)
        store(tile.top + i, __byte_perm(gathered, word.fill, rows[i] < 0 ? 0x7654 : word.order));
    }
  });
}

__global__ __launch_bounds__(turn_threads) void turn(const __grid_constant__ TunedArgs p) {
  extern __shared__ __align__(16) u8 parts[];
  const Plane in = input_of(p);
  const Plane out = output_of(p);
  const Tile tile = tile_at(p, blockIdx.x);
  const int size = pixel_bytes(out);
  const int width = min(p.tiling.width, out.width - tile.left);
  const int* places = reinterpret_cast<const int*>(p.weights);
  const int* x_sources = places + p.tiling.width * size;
  const int* y_sources = x_sources + out.width + tile.top;
  const int top_byte = __ldg(y_sources) * size;
  const int bottom_byte = __ldg(y_sources + tile.rows - 1) * size;
  const int first_byte = min(top_byte, bottom_byte) & ~3;
  const int part_words = (max(top_byte, bottom_byte) + size - first_byte + 3) / 4;
  await_earlier_kernels();

  for_each_column(part_words, [&](int column, int first, int step) {
    with_word_access(in, first_byte + 4 * column, in.width * size, [&](auto load, auto /*store*/) {
      move_rows<6>(
          first, width, step, [&](int x) { return load(__ldg(x_sources + tile.left + x)); },
          [&](int x, u32 word) {
            reinterpret_cast<u32*>(parts + __ldg(places + x * size))[column] = word;
          });
    });
  });
  __syncthreads();

  const int row_step = bottom_byte < top_byte ? -size : size;
  for_each_column((width * size + 3) / 4, [&](int column, int first, int step) {
    const int4 at = __ldg(reinterpret_cast<const int4*>(places) + column);
    const int x = tile.left * size + 4 * column;
    with_word_access(out, x, out.width * size, [&](auto /*load*/, auto store) {
#pragma unroll 2
      for (int row = first; row < tile.rows; row += step) {
        const u8* pixels = parts + top_byte - first_byte + row * row_step;
        store(tile.top + row, join_bytes(pixels[at.x], pixels[at.y], pixels[at.z], pixels[at.w]));
      }
    });
  });
}

/// A Resample's tables, from the tile's first row and sample.
struct Taps {
  const int* y_first;
  const float* y_weights;
  const int* x_first;
  const float* x_weights;
  int row_samples;

  __device__ Taps(const TunedArgs& p, const Tile& tile)
      : row_samples(p.args.output.width * p.args.output.channels) {
    const int* down = reinterpret_cast<const int*>(p.weights);
    const int height = p.args.count;
    y_first = down + tile.top;
    y_weights = reinterpret_cast<const float*>(down + height) + tile.top * p.args.step_y;
    x_first = down + height * (1 + p.args.step_y) + tile.left;
    x_weights = reinterpret_cast<const float*>(x_first + row_samples);
  }
};

/// Conversion instructions are slow; the bits of 2^23 + value give the same float.
FUNCTION float4 add_weighted_bytes(float4 sums, float weight, u32 word) {
  const auto add = [&](float sum, int byte) {
    return fma(weight, __uint_as_float(__byte_perm(word, 0x4B000000, 0x7440 + byte)) - 8388608.0f,
               sum);
  };
  return {add(sums.x, 0), add(sums.y, 1), add(sums.z, 2), add(sums.w, 3)};
}

/// The tile's column sums of `count` u8 samples from `first`, a multiple of 4.
template <bool two_taps>
FUNCTION void sum_byte_columns(const TunedArgs& p, const Taps& taps, int rows, int first, int count,
                               float* sums) {
  const Plane in = input_of(p);
  for_each_column((count + 3) / 4, [&](int column, int first_row, int step) {
    const auto sums_of = [&](int row) -> float4& {
      return reinterpret_cast<float4*>(sums + row * p.tiling.pitch)[column];
    };
    with_word_access(
        in, first + 4 * column, in.width * in.channels, [&](auto load, auto /*store*/) {
          if constexpr (two_taps) {
            const auto load_both = [&](int row) {
              const int y = __ldg(taps.y_first + row);
              return uint2{load(y), load(y + 1)};
            };
            move_rows<4>(first_row, rows, step, load_both, [&](int row, uint2 words) {
              const float4 upper = add_weighted_bytes({}, __ldg(taps.y_weights + 2 * row), words.x);
              sums_of(row) =
                  add_weighted_bytes(upper, __ldg(taps.y_weights + 2 * row + 1), words.y);
            });
          } else {
            for (int row = first_row; row < rows; row += step) {
              const int y = __ldg(taps.y_first + row);
              const float* weights = taps.y_weights + row * p.args.step_y;
              float4 sum{};
              move_rows<6>(
                  0, p.args.step_y, 1, [&](int tap) { return load(y + tap); },
                  [&](int tap, u32 word) {
                    sum = add_weighted_bytes(sum, __ldg(weights + tap), word);
                  });
              sums_of(row) = sum;
            }
          }
        });
  });
}

FUNCTION void sum_any_columns(const TunedArgs& p, const Taps& taps, int rows, int first, int count,
                              float* sums) {
  const Plane in = input_of(p);
  for_each_column(count, [&](int column, int first_row, int step) {
    for (int row = first_row; row < rows; row += step) {
      const int y = __ldg(taps.y_first + row);
      const float* weights = taps.y_weights + row * p.args.step_y;
      float sum = 0;
      move_rows<4>(
          0, p.args.step_y, 1, [&](int tap) { return load_float(in, first + column, y + tap); },
          [&](int tap, float sample) { sum = fma(__ldg(weights + tap), sample, sum); });
      sums[row * p.tiling.pitch + column] = sum;
    }
  });
}

template <bool is_u8, bool two_taps>
__global__ __launch_bounds__(resample_threads) void resample(const __grid_constant__ TunedArgs p) {
  extern __shared__ __align__(16) float sums[];
  const Plane out = output_of(p);
  const Tile tile = tile_at(p, blockIdx.x);
  const Taps taps(p, tile);
  const int x_taps = two_taps ? 2 : p.args.step_x;
  const int width = min(p.tiling.width, taps.row_samples - tile.left);
  const int first = __ldg(taps.x_first) & ~3;
  const int count = __ldg(taps.x_first + width - 1) + (x_taps - 1) * out.channels + 1 - first;
  await_earlier_kernels();
  if constexpr (is_u8) {
    sum_byte_columns<two_taps>(p, taps, tile.rows, first, count, sums);
  } else {
    sum_any_columns(p, taps, tile.rows, first, count, sums);
  }
  __syncthreads();

  const float lowest = p.args.lowest;
  const float highest = p.args.highest;
  for_each_column(width, [&](int column, int first_row, int step) {
    const float* weights = taps.x_weights + column;
    const float2 pair =
        two_taps ? float2{__ldg(weights), __ldg(weights + taps.row_samples)} : float2{};
    const float* terms = sums + first_row * p.tiling.pitch + __ldg(taps.x_first + column) - first;
    u8* byte = row_of(out, tile.top + first_row) + tile.left + column;
    for (int row = first_row; row < tile.rows; row += step) {
      float sum = 0;
      if constexpr (two_taps) {
        sum = fma(pair.y, terms[out.channels], pair.x * terms[0]);
      } else {
#pragma unroll 4
        for (int tap = 0; tap < x_taps; ++tap)
          sum = fma(__ldg(weights + tap * taps.row_samples), terms[tap * out.channels], sum);
      }
      if constexpr (is_u8) {
        *byte = static_cast<u8>(__float_as_uint(fminf(fmaxf(sum, lowest), highest) + 8388608.0f));
      } else {
        store_float(out, tile.left + column, tile.top + row, sum, p.args.lowest, p.args.highest);
      }
      terms += step * p.tiling.pitch;
      byte += step * out.stride;
    }
  });
}

}  // namespace

KernelAddress gather_kernel() { return reinterpret_cast<KernelAddress>(gather); }
KernelAddress turn_kernel() { return reinterpret_cast<KernelAddress>(turn); }

KernelAddress resample_kernel(bool is_u8, bool has_two_taps) {
  return reinterpret_cast<KernelAddress>(!is_u8         ? resample<false, false>
                                         : has_two_taps ? resample<true, true>
                                                        : resample<true, false>);
}

}  // namespace pixlane::cuda::geometry
