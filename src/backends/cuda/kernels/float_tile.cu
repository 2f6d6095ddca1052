// The input is converted and bordered once, into a tile of floats in shared memory. Each thread
// then makes several outputs, so that a tap's weight and offset are fetched once for all of them.
#include <type_traits>

#include "backends/cuda/kernels/tiles.cuh"

namespace pixlane::cuda::float_tile {
namespace {

constexpr int warps = threads / warp_lanes;
constexpr int thread_rows = tile_height / warps;
constexpr int thread_columns = tile_width / warp_lanes;

/// Fills `tile` with the input under the windows of `where`, whose columns are samples. The window
/// of its first output starts at the tile's corner. Ends with a barrier.
template <class Sample, class Cell>
FUNCTION void load_tile_of(const TunedArgs& p, Cell* tile, Tile where) {
  const Plane in = input_of(p);
  const WindowArgs& window = p.args.window;
  const int pitch = p.tiling.pitch;
  const int rows = where.rows + window.height - 1;
  const int first_y = where.top - window.anchor_y;
  const bool rows_inside = first_y >= 0 && first_y + rows <= in.height;
  await_earlier_kernels();
  for (int column = lane_index(); column < pitch; column += warp_lanes) {
    const int x = bordered_sample(in, window, where.left + column);
    const auto sample = [&](int y) {
      return __ldg(reinterpret_cast<const Sample*>(row_of(in, y)) + x);
    };
    const auto store = [&](int row, Sample value) {
      tile[row * pitch + column] = static_cast<Cell>(value);
    };
    if (rows_inside && x >= 0) {
      move_rows<6>(
          warp_index(), rows, warps, [&](int row) { return sample(first_y + row); }, store);
    } else {
      const auto load = [&](int row) {
        const int y = tap_y(in, window, where.top, row);
        return (x | y) < 0 ? static_cast<Sample>(window.fill) : sample(y);
      };
      move_rows<2>(warp_index(), rows, warps, load, store);
    }
  }
  __syncthreads();
}

FUNCTION void load_tile(const TunedArgs& p, float* tile, Tile where) {
  const int type = p.args.inputs[0].type;
  if (type == type_u8) load_tile_of<u8>(p, tile, where);
  if (type == type_u16) load_tile_of<u16>(p, tile, where);
  if (type == type_s16) load_tile_of<i16>(p, tile, where);
  if (type == type_f32) load_tile_of<float>(p, tile, where);
}

FUNCTION Tap tap_at(const TunedArgs& p, int index) {
  const int2 tap = __ldg(reinterpret_cast<const int2*>(p.weights) + index);
  return {tap.x, __int_as_float(tap.y)};
}

/// Calls `visit(row, column)` for this thread's outputs, which lie a warp's width apart.
template <class Visitor>
FUNCTION void for_each_output(Visitor visit) {
  UNROLL for (int row = 0; row < thread_rows; ++row) {
    UNROLL for (int column = 0; column < thread_columns; ++column) visit(row, column);
  }
}

/// Writes `finish(sum)` for each of this thread's sums.
template <class Sum, class Finish>
FUNCTION void store_outputs(const TunedArgs& p, Tile tile,
                            const Sum (&sums)[thread_rows][thread_columns], Finish finish) {
  const Plane out = output_of(p);
  const int x = tile.left + lane_index();
  const int y = warp_index() * thread_rows;
  u8* const first = row_of(out, tile.top + y);
  for_each_output([&](int row, int column) {
    if (x + column * warp_lanes >= out.width * out.channels || y + row >= tile.rows) return;
    const auto value = finish(sums[row][column]);
    reinterpret_cast<std::decay_t<decltype(value)>*>(
        first + row * out.stride)[x + column * warp_lanes] = value;
  });
}

FUNCTION void store_outputs(const TunedArgs& p, Tile tile,
                            const float (&sums)[thread_rows][thread_columns]) {
  // The conversion takes NaN as 0.
  const auto level = [&](float sum) {
    return clamp_int(__float2int_rn(sum), p.args.lowest, p.args.highest);
  };
  if (p.args.output.type == type_f32) {
    store_outputs(p, tile, sums, [](float sum) { return sum; });
  } else if (p.args.output.type == type_u8) {
    store_outputs(p, tile, sums, [&](float sum) { return static_cast<u8>(level(sum)); });
  } else {
    store_outputs(p, tile, sums, [&](float sum) { return static_cast<u16>(level(sum)); });
  }
}

FUNCTION void store_outputs(const TunedArgs& p, Tile tile,
                            const u64 (&sums)[thread_rows][thread_columns]) {
  store_outputs(p, tile, sums,
                [](u64 sum) { return static_cast<u16>((sum + (u64{1} << 31)) >> 32); });
}

__global__ __launch_bounds__(threads) void dense(const __grid_constant__ TunedArgs p) {
  extern __shared__ float samples[];
  const Tile tile = tile_at(p, blockIdx.x);
  load_tile(p, samples, tile);
  const float* corner = samples + warp_index() * thread_rows * p.tiling.pitch + lane_index();
  float sums[thread_rows][thread_columns];
  for_each_output([&](int row, int column) { sums[row][column] = p.args.delta; });
  for (int index = 0; index < p.tiling.entries; ++index) {
    const Tap tap = tap_at(p, index);
    for_each_output([&](int row, int column) {
      const float sample = corner[tap.offset + row * p.tiling.pitch + column * warp_lanes];
      sums[row][column] = fmaf(tap.weight, sample, sums[row][column]);
    });
  }
  store_outputs(p, tile, sums);
}

FUNCTION float multiply_add(float tap, float sample, float sum) { return fmaf(tap, sample, sum); }
FUNCTION u32 multiply_add(u32 tap, u32 sample, u32 sum) { return tap * sample + sum; }
FUNCTION u64 multiply_add(u32 tap, u32 sample, u64 sum) { return u64{tap} * sample + sum; }

/// Each warp sums the columns of its own rows into a second tile, and then sums along them.
template <class Cell, class Sum>
__global__ __launch_bounds__(threads) void separable(const __grid_constant__ TunedArgs p) {
  extern __shared__ float samples[];
  const int pitch = p.tiling.pitch;
  const WindowArgs& window = p.args.window;
  const Tile tile = tile_at(p, blockIdx.x);
  Cell* const cells = reinterpret_cast<Cell*>(samples);
  if constexpr (std::is_same_v<Cell, float>) {
    load_tile(p, cells, tile);
  } else {
    load_tile_of<u16>(p, cells, tile);
  }

  const Cell* taps = reinterpret_cast<const Cell*>(p.weights);
  const Cell* source = cells + warp_index() * thread_rows * pitch;
  Cell* columns = cells + (tile_height + window.height - 1 + warp_index() * thread_rows) * pitch;
  for (int x = lane_index(); x < pitch; x += warp_lanes) {
    Cell sums[thread_rows] = {};
    Cell rows[thread_rows];
    UNROLL for (int row = 1; row < thread_rows; ++row) rows[row] = source[(row - 1) * pitch + x];
#pragma unroll thread_rows
    for (int j = 0; j < window.height; ++j) {
      UNROLL for (int row = 1; row < thread_rows; ++row) rows[row - 1] = rows[row];
      rows[thread_rows - 1] = source[(j + thread_rows - 1) * pitch + x];
      const Cell tap = __ldg(taps + j);
      UNROLL for (int row = 0; row < thread_rows; ++row) sums[row] =
          multiply_add(tap, rows[row], sums[row]);
    }
    UNROLL for (int row = 0; row < thread_rows; ++row) columns[row * pitch + x] = sums[row];
  }
  __syncwarp();

  Sum sums[thread_rows][thread_columns] = {};
  for (int i = 0; i < window.width; ++i) {
    const Cell tap = __ldg(taps + window.height + i);
    const Cell* corner = columns + i * p.args.output.channels + lane_index();
    for_each_output([&](int row, int column) {
      sums[row][column] =
          multiply_add(tap, corner[row * pitch + column * warp_lanes], sums[row][column]);
    });
  }
  store_outputs(p, tile, sums);
}

FUNCTION float exp2_approximate(float t) {
  float power;
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(t));
  return power;
}

template <int channels, bool alpha, bool approximate>
__global__ __launch_bounds__(threads) void bilateral(const __grid_constant__ TunedArgs p) {
  extern __shared__ float samples[];
  constexpr int colors = channels - (alpha ? 1 : 0);
  const int pitch = p.tiling.pitch;
  const Tile tile = tile_at(p, blockIdx.x);
  load_tile(p, samples, {tile.left * channels, tile.top, tile.rows});
  const int first_row = warp_index() * thread_rows;
  const float* corner = samples + first_row * pitch + lane_index() * channels;
  const float* middle = corner + p.args.window.anchor_x * (pitch + channels);
  float centre[thread_rows][channels];
  float sums[thread_rows][channels] = {};
  float totals[thread_rows] = {};
  UNROLL for (int row = 0; row < thread_rows; ++row) {
    UNROLL for (int c = 0; c < channels; ++c) centre[row][c] = middle[row * pitch + c];
  }
#pragma unroll 2
  for (int index = 0; index < p.tiling.entries; ++index) {
    const Tap tap = tap_at(p, index);
    UNROLL for (int row = 0; row < thread_rows; ++row) {
      const float* pixel = corner + tap.offset + row * pitch;
      float difference[colors];
      UNROLL for (int c = 0; c < colors; ++c) difference[c] = pixel[c] - centre[row][c];
      float distance = fabsf(difference[0]);
      UNROLL for (int c = 1; c < colors; ++c) distance += fabsf(difference[c]);
      const float scaled = distance * p.args.scale;
      const float exponent = fmaf(-scaled, scaled, tap.weight);
      float weight = approximate ? exp2_approximate(exponent) : exp2_polynomial(exponent);
      if constexpr (alpha) weight *= pixel[colors];
      if (exponent > MIN_EXPONENT) {
        UNROLL for (int c = 0; c < colors; ++c) sums[row][c] =
            fmaf(weight, difference[c], sums[row][c]);
        totals[row] += weight;
      }
    }
  }
  const Plane out = output_of(p);
  const int x = tile.left + lane_index();
  UNROLL for (int row = 0; row < thread_rows; ++row) {
    if (x >= out.width || first_row + row >= tile.rows) break;
    UNROLL for (int c = 0; c < channels; ++c) {
      const bool moves = c < colors && totals[row] != 0;
      store_float(out, x * channels + c, tile.top + first_row + row,
                  moves ? centre[row][c] + sums[row][c] / totals[row] : centre[row][c],
                  p.args.lowest, p.args.highest);
    }
  }
}

template <bool approximate>
KernelAddress plain_bilateral(int channels) {
  return reinterpret_cast<KernelAddress>(channels == 1   ? bilateral<1, false, approximate>
                                         : channels == 2 ? bilateral<2, false, approximate>
                                         : channels == 3 ? bilateral<3, false, approximate>
                                                         : bilateral<4, false, approximate>);
}

}  // namespace

KernelAddress dense_kernel() { return reinterpret_cast<KernelAddress>(dense); }

KernelAddress separable_kernel(bool fixed_point) {
  return reinterpret_cast<KernelAddress>(fixed_point ? separable<u32, u64>
                                                     : separable<float, float>);
}

KernelAddress bilateral_kernel(int channels, bool alpha, bool approximate) {
  if (!alpha)
    return approximate ? plain_bilateral<true>(channels) : plain_bilateral<false>(channels);
  return reinterpret_cast<KernelAddress>(channels == 2 ? bilateral<2, true, false>
                                                       : bilateral<4, true, false>);
}

}  // namespace pixlane::cuda::float_tile
