// So few taps are bound by memory. A thread loads 16 bytes of several rows at once and sums their
// columns in registers. The lanes beside it hold the other sums under its windows, and those at the
// ends of a warp make no outputs of their own.
#include "backends/cuda/kernels/tiles.cuh"

namespace pixlane::cuda::short_separable {
namespace {

constexpr int own_rows = tile_height / (threads / warp_lanes);

template <class Sample>
constexpr int run = vector_bytes / sizeof(Sample);

/// What a column's sum and the taps are.
template <class Sample>
using Cell = std::conditional_t<std::is_same_v<Sample, float>, float, u32>;

struct Vector {
  u32 words[4];
};

template <class Sample>
FUNCTION Cell<Sample> cell_of(const Vector& vector, int index) {
  if constexpr (std::is_same_v<Sample, float>) {
    return __uint_as_float(vector.words[index]);
  } else {
    return vector.words[index / 2] >> 16 * (index % 2) & 0xFFFF;
  }
}

/// The vector from byte `x` of each of the rows `sources`, through the border rule.
template <class Sample, int channels, int count>
FUNCTION void load_rows(const TunedArgs& p, int x, const int (&sources)[count],
                        Vector (&rows)[count]) {
  constexpr int size = sizeof(Sample);
  const Plane in = input_of(p);
  const u32 fill = word_filled_with(p.args.window.fill, size);
  if (x >= 0 && x < in.width * channels * size) {
    UNROLL for (int j = 0; j < count; ++j) {
      uint4 four{fill, fill, fill, fill};
      if (sources[j] >= 0) four = __ldg(reinterpret_cast<const uint4*>(row_of(in, sources[j]) + x));
      rows[j] = {{four.x, four.y, four.z, four.w}};
    }
    return;
  }
  using Bits = std::conditional_t<size == 2, u16, u32>;
  UNROLL for (int j = 0; j < count; ++j) rows[j] = {};
#pragma unroll 1
  for (int k = 0; k < run<Sample>; ++k) {
    // Whole pixels further on, so that the division sees no negative number.
    constexpr int lead = 64;
    const u32 place = x / size + k + lead * channels;
    const int source = border_index(place / channels - lead, in.width, p.args.window.border);
    UNROLL for (int j = 0; j < count; ++j) {
      const auto* row = reinterpret_cast<const Bits*>(row_of(in, sources[j]));
      const u32 sample =
          (source | sources[j]) < 0 ? fill : __ldg(row + source * channels + place % channels);
      // It enters at the top, and those before it move down.
      u32(&words)[4] = rows[j].words;
      UNROLL for (int word = 0; word < 4; ++word) {
        words[word] = __funnelshift_rc(words[word], word < 3 ? words[word + 1] : sample, 8 * size);
      }
    }
  }
}

template <class Sample, int side>
FUNCTION Cell<Sample> sum_column(const Vector* rows, int index, const Cell<Sample> (&taps)[side]) {
  Cell<Sample> sum = 0;
  if constexpr (std::is_same_v<Sample, float>) {
    UNROLL for (int j = 0; j < side; ++j) sum = fmaf(taps[j], cell_of<float>(rows[j], index), sum);
  } else {
    // Integer taps are symmetric, and their order is free.
    UNROLL for (int j = 0; j <= side / 2; ++j) {
      const u32 mirrored = j < side / 2 ? cell_of<u16>(rows[side - 1 - j], index) : 0;
      sum += taps[j] * (cell_of<u16>(rows[j], index) + mirrored);
    }
  }
  return sum;
}

/// The whole warp calls this.
template <class Sample, int channels, int side>
FUNCTION uint4 filter_row(const Vector* rows, const Cell<Sample> (&y_taps)[side],
                          const Cell<Sample> (&x_taps)[side]) {
  constexpr int count = run<Sample>;
  constexpr int reach = side / 2 * channels;
  Cell<Sample> columns[reach + count + reach];
  Cell<Sample>* const own = columns + reach;
  UNROLL for (int k = 0; k < count; ++k) own[k] = sum_column<Sample>(rows, k, y_taps);
  UNROLL for (int k = 0; k < reach; ++k) {
    own[-1 - k] = __shfl_up_sync(all_lanes, own[count - 1 - k % count], 1 + k / count);
    own[count + k] = __shfl_down_sync(all_lanes, own[k % count], 1 + k / count);
  }
  constexpr bool is_float = std::is_same_v<Sample, float>;
  u32 words[4] = {};
  UNROLL for (int k = 0; k < count; ++k) {
    std::conditional_t<is_float, float, u64> sum = is_float ? 0 : 1U << 31;
    UNROLL for (int i = 0; i < side; ++i) sum =
        multiply_add(x_taps[i], columns[k + i * channels], sum);
    if constexpr (is_float) {
      words[k] = __float_as_uint(sum);
    } else {
      words[k / 2] += static_cast<u32>(sum >> 32) << 16 * (k % 2);
    }
  }
  return {words[0], words[1], words[2], words[3]};
}

/// The weights are the taps for y and then those for x.
template <class Sample, int channels, int side>
__global__ __launch_bounds__(threads) void filter(const __grid_constant__ TunedArgs p) {
  constexpr int pixel_bytes = channels * sizeof(Sample);
  constexpr int input_rows = own_rows + side - 1;
  const Tile tile = tile_at(p, blockIdx.x);
  const Plane out = output_of(p);
  const int top = tile.top + own_rows * warp_index();
  const int rows = tile.rows - own_rows * warp_index();
  const int lead = (warp_lanes * vector_bytes - p.tiling.width) / 2;
  const int x = tile.left - lead + vector_bytes * lane_index();
  const int end = min(tile.left + p.tiling.width, out.width * pixel_bytes);

  Cell<Sample> taps[2][side];
  UNROLL for (int tap = 0; tap < 2 * side; ++tap) {
    taps[tap / side][tap % side] = __ldg(reinterpret_cast<const Cell<Sample>*>(p.weights) + tap);
  }
  // The border rule is long, so each lane applies it once and shares the result.
  const int own_source = tap_y(input_of(p), p.args.window, top, min(lane_index(), rows + side - 2));
  int sources[input_rows];
  UNROLL for (int j = 0; j < input_rows; ++j) sources[j] = __shfl_sync(all_lanes, own_source, j);
  prefetch_first_tiles(p, tile, p.tiling.width, sizeof(Sample));
  await_earlier_kernels();
  if (rows <= 0) return;

  Vector loaded[input_rows];
  load_rows<Sample, channels>(p, x < end + lead ? x : 0, sources, loaded);
  UNROLL for (int row = 0; row < own_rows; ++row) {
    const uint4 vector = filter_row<Sample, channels>(loaded + row, taps[0], taps[1]);
    if (row < rows && x >= tile.left && x < end)
      *reinterpret_cast<uint4*>(row_of(out, top + row) + x) = vector;
  }
}

template <class Sample, int side>
KernelAddress kernel_for(int channels) {
  return reinterpret_cast<KernelAddress>(channels == 1   ? filter<Sample, 1, side>
                                         : channels == 2 ? filter<Sample, 2, side>
                                         : channels == 3 ? filter<Sample, 3, side>
                                                         : filter<Sample, 4, side>);
}

template <class Sample>
KernelAddress kernel_for(int channels, int side) {
  return side == 3   ? kernel_for<Sample, 3>(channels)
         : side == 5 ? kernel_for<Sample, 5>(channels)
                     : kernel_for<Sample, 7>(channels);
}

}  // namespace

KernelAddress kernel(int type, int channels, int side) {
  return type == type_u16 ? kernel_for<u16>(channels, side) : kernel_for<float>(channels, side);
}

}  // namespace pixlane::cuda::short_separable
