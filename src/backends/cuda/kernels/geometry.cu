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

/// A byte needs no conversion: its bits are the float byte * 2^-149. With vertical weights that are
/// `byte_gain` times theirs, every sum is exactly 2^-23 times the contract's.
constexpr float byte_gain = 0x1p126f;

/// Such a sum, rounded to the nearest even, in the lowest bits.
FUNCTION u32 nearest_byte(float sum) { return __float_as_uint(sum + 1.0f); }

FUNCTION float4 add_weighted_bytes(float4 sums, float weight, u32 word) {
  const auto add = [&](float sum, int byte) {
    return fma(weight * byte_gain, __int_as_float(byte_of(word, byte)), sum);
  };
  return {add(sums.x, 0), add(sums.y, 1), add(sums.z, 2), add(sums.w, 3)};
}

/// The tile's column sums of `count` u8 samples from `first`, a multiple of 4.
FUNCTION void sum_byte_columns(const TunedArgs& p, const Taps& taps, int rows, int first, int count,
                               float* sums) {
  const Plane in = input_of(p);
  const int row_bytes = in.width * in.channels;
  for_each_column((count + 3) / 4, [&](int column, int first_row, int step) {
    with_word_access(in, first + 4 * column, row_bytes, [&](auto load, auto /*store*/) {
      for (int row = first_row; row < rows; row += step) {
        const int y = __ldg(taps.y_first + row);
        const float* weights = taps.y_weights + row * p.args.step_y;
        float4 sum{};
        move_rows<6>(
            0, p.args.step_y, 1, [&](int tap) { return load(y + tap); },
            [&](int tap, u32 word) { sum = add_weighted_bytes(sum, __ldg(weights + tap), word); });
        reinterpret_cast<float4*>(sums + row * p.tiling.pitch)[column] = sum;
      }
    });
  });
}

/// The same for two taps, where the loads in flight must come from several rows.
FUNCTION void sum_byte_pairs(const TunedArgs& p, const Taps& taps, int rows, int first, int count,
                             float* sums) {
  const Plane in = input_of(p);
  const int row_bytes = in.width * in.channels;
  for_each_column((count + 3) / 4, [&](int column, int first_row, int step) {
    with_word_access(in, first + 4 * column, row_bytes, [&](auto load, auto /*store*/) {
      const auto load_both = [&](int row) {
        const int y = __ldg(taps.y_first + row);
        return uint2{load(y), load(y + 1)};
      };
      move_rows<4>(first_row, rows, step, load_both, [&](int row, uint2 words) {
        const float4 upper = add_weighted_bytes({}, __ldg(taps.y_weights + 2 * row), words.x);
        reinterpret_cast<float4*>(sums + row * p.tiling.pitch)[column] =
            add_weighted_bytes(upper, __ldg(taps.y_weights + 2 * row + 1), words.y);
      });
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
  if constexpr (two_taps) {
    sum_byte_pairs(p, taps, tile.rows, first, count, sums);
  } else if constexpr (is_u8) {
    sum_byte_columns(p, taps, tile.rows, first, count, sums);
  } else {
    sum_any_columns(p, taps, tile.rows, first, count, sums);
  }
  __syncthreads();

  for_each_column(width, [&](int column, int first_row, int step) {
    const float* weights = taps.x_weights + column;
    const float2 pair =
        two_taps ? float2{__ldg(weights), __ldg(weights + taps.row_samples)} : float2{};
    const float* terms = sums + first_row * p.tiling.pitch + __ldg(taps.x_first + column) - first;
    const int x = tile.left + column;
    u8* byte = row_of(out, tile.top + first_row) + x;
    for (int row = first_row; row < tile.rows; row += step) {
      if constexpr (two_taps) {
        *byte = nearest_byte(fma(pair.y, terms[out.channels], pair.x * terms[0]));
      } else {
        float sum = 0;
#pragma unroll 4
        for (int tap = 0; tap < x_taps; ++tap)
          sum = fma(__ldg(weights + tap * taps.row_samples), terms[tap * out.channels], sum);
        if constexpr (is_u8) {
          *byte = clamp_int(static_cast<u16>(nearest_byte(sum)), p.args.lowest, p.args.highest);
        } else {
          store_float(out, x, tile.top + row, sum, p.args.lowest, p.args.highest);
        }
      }
      terms += step * p.tiling.pitch;
      byte += step * out.stride;
    }
  });
}

template <int channels>
__global__ __launch_bounds__(sparse_threads) void sparse(const __grid_constant__ TunedArgs p) {
  const Plane in = input_of(p);
  const Plane out = output_of(p);
  const Tile tile = tile_at(p, blockIdx.x);
  const Taps taps(p, tile);
  const int column = min(LOCAL_ID, taps.row_samples - 1 - tile.left);
  const u8* samples = in.data + __ldg(taps.x_first + column);
  const float left_weight = __ldg(taps.x_weights + column);
  const float right_weight = __ldg(taps.x_weights + taps.row_samples + column);
  int rows[sparse_rows];
  UNROLL for (int i = 0; i < sparse_rows; ++i) rows[i] =
      __ldg(taps.y_first + min(i, tile.rows - 1));
  await_earlier_kernels();
  if (column != LOCAL_ID) return;

  // All loads start before any is used.
  uint4 corners[sparse_rows];
  UNROLL for (int i = 0; i < sparse_rows; ++i) {
    const u8* upper = samples + rows[i] * in.stride;
    const u8* lower = upper + in.stride;
    if (i < tile.rows)
      corners[i] = {__ldg(upper), __ldg(lower), __ldg(upper + channels), __ldg(lower + channels)};
  }
  u8* target = row_of(out, tile.top) + tile.left + column;
  UNROLL for (int i = 0; i < sparse_rows; ++i, target += out.stride) {
    if (i >= tile.rows) break;
    const float upper_weight = __ldg(taps.y_weights + 2 * i) * byte_gain;
    const float lower_weight = __ldg(taps.y_weights + 2 * i + 1) * byte_gain;
    const auto sum = [&](u32 upper, u32 lower) {
      return fma(lower_weight, __uint_as_float(lower), upper_weight * __uint_as_float(upper));
    };
    const uint4 at = corners[i];
    *target = nearest_byte(fma(right_weight, sum(at.z, at.w), left_weight * sum(at.x, at.y)));
  }
}

/// Eight neighbouring u8 pixels.
template <int channels>
struct Octet {
  u32 words[2 * channels];

  __device__ void load(const Plane& in, int x, int y) {
    const u8* row = row_of(in, y);
    if (rows_aligned(in, 8) && x + 8 <= in.width) {
      UNROLL for (int i = 0; i < channels; ++i) {
        const uint2 both = __ldg(reinterpret_cast<const uint2*>(row + x * channels) + i);
        words[2 * i] = both.x;
        words[2 * i + 1] = both.y;
      }
      return;
    }
    UNROLL for (int i = 0; i < 2 * channels; ++i) {
      words[i] = load_word(row, x * channels + 4 * i, in.width * channels, false);
    }
  }

  /// Adds the two samples that lie under an output's `sample`.
  __device__ u32 add_pair(u32 sum, int sample) const {
    const int left = sample + sample / channels * channels;
    const int right = left + channels;
    const u32 left_one = 1U << (left % 4 * 8);
    const u32 right_one = 1U << (right % 4 * 8);
    if (left / 4 == right / 4) return __dp4a(words[left / 4], left_one | right_one, sum);
    return __dp4a(words[left / 4], left_one, __dp4a(words[right / 4], right_one, sum));
  }
};

template <int channels>
__global__ __launch_bounds__(halve_threads) void halve(const __grid_constant__ TunedArgs p) {
  const Plane out = output_of(p);
  const Tile tile = tile_at(p, blockIdx.x);
  const int x = tile.left + 4 * LOCAL_ID;
  await_earlier_kernels();
  if (x >= out.width) return;
  Octet<channels> rows[2 * halve_rows];
  UNROLL for (int i = 0; i < 2 * halve_rows; ++i) {
    rows[i].load(input_of(p), 2 * x, 2 * tile.top + min(i, 2 * tile.rows - 1));
  }
  UNROLL for (int row = 0; row < halve_rows; ++row) {
    if (row >= tile.rows) break;
    const auto mean = [&](int sample) {
      const u32 sum = rows[2 * row].add_pair(rows[2 * row + 1].add_pair(0, sample), sample);
      return (sum + 1 + (sum >> 2 & 1)) >> 2;  // Ties go to even.
    };
    UNROLL for (int at = 0; at < 4 * channels; at += 4) {
      store_word(row_of(out, tile.top + row), x * channels + at, out.width * channels,
                 rows_aligned(out, 4),
                 join_bytes(mean(at), mean(at + 1), mean(at + 2), mean(at + 3)));
    }
  }
}

using Kernel = void (*)(TunedArgs);

}  // namespace

KernelAddress gather_kernel() { return reinterpret_cast<KernelAddress>(gather); }
KernelAddress turn_kernel() { return reinterpret_cast<KernelAddress>(turn); }

KernelAddress resample_kernel(bool is_u8, bool has_two_byte_taps) {
  if (has_two_byte_taps) return reinterpret_cast<KernelAddress>(Kernel{resample<true, true>});
  return reinterpret_cast<KernelAddress>(is_u8 ? resample<true, false> : resample<false, false>);
}

KernelAddress sparse_kernel(int channels) {
  constexpr Kernel kernels[] = {sparse<1>, sparse<2>, sparse<3>, sparse<4>};
  return reinterpret_cast<KernelAddress>(kernels[channels - 1]);
}

KernelAddress halve_kernel(int channels) {
  constexpr Kernel kernels[] = {halve<1>, halve<2>, halve<3>, halve<4>};
  return reinterpret_cast<KernelAddress>(kernels[channels - 1]);
}

}  // namespace pixlane::cuda::geometry
