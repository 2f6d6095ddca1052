// So small a window is bound by memory, and shared memory would only add waits. A thread loads 16
// bytes of several rows and the pixel on either side of them, all at once, and filters in
// registers.
#include "backends/cuda/kernels/tiles.cuh"

namespace pixlane::cuda::dense_3x3 {
namespace {

constexpr int side = 3;
constexpr int own_rows = tile_height / (threads / warp_lanes);
constexpr int input_rows = own_rows + side - 1;

/// Samples that are loaded together stay packed, since taking them apart would wait for the load.
template <class Sample, int count>
struct Samples {
  static constexpr int bytes = count * sizeof(Sample);
  static constexpr int in_a_word = count == 3 ? 1 : bytes < 4 ? count : 4 / sizeof(Sample);

  u32 words[count / in_a_word];

  __device__ void load(const u8* from) {
    if constexpr (count == 3 || bytes <= 4) {
      constexpr int size = in_a_word * sizeof(Sample);
      using Part = std::conditional_t<size == 1, u8, std::conditional_t<size == 2, u16, u32>>;
      UNROLL for (int word = 0; word < count / in_a_word; ++word) words[word] =
          __ldg(reinterpret_cast<const Part*>(from) + word);
    } else {
      const auto vector =
          __ldg(reinterpret_cast<const std::conditional_t<bytes == 8, uint2, uint4>*>(from));
      memcpy(words, &vector, bytes);
    }
  }
};

/// A sample in a word.
struct Field {
  u32 word;
  int index;
};

template <class Sample, int channels>
struct Row {
  static constexpr int run = vector_bytes / sizeof(Sample);

  Samples<Sample, channels> before;
  Samples<Sample, run> middle;
  Samples<Sample, channels> after;

  /// `index` counts from the first sample of `before`.
  __device__ Field at(int index) const {
    const auto field = [](const auto& samples, int place) {
      return Field{samples.words[place / samples.in_a_word], place % samples.in_a_word};
    };
    if (index < channels) return field(before, index);
    return index < channels + run ? field(middle, index - channels)
                                  : field(after, index - channels - run);
  }
};

/// Where a warp's input comes from, or -1 for the constant border.
struct Sources {
  int rows[input_rows];
  int first_column;  ///< The one before the image.
  int last_column;
};

/// The border rule is long, so each lane applies it once and shares the result.
FUNCTION Sources sources_of(const TunedArgs& p, int top, int rows) {
  const PlaneArgs& in = p.args.inputs[0];
  const int lane = lane_index();
  const bool is_row = lane < input_rows;
  const int row = top - p.args.window.anchor_y + min(lane, rows + side - 2);
  const int own = border_index(is_row               ? row
                               : lane == input_rows ? -1
                                                    : in.width,
                               is_row ? in.height : in.width, p.args.window.border);
  Sources sources;
  UNROLL for (int j = 0; j < input_rows; ++j) sources.rows[j] = __shfl_sync(all_lanes, own, j);
  sources.first_column = __shfl_sync(all_lanes, own, input_rows);
  sources.last_column = __shfl_sync(all_lanes, own, input_rows + 1);
  return sources;
}

template <class Sample, int channels>
FUNCTION void load_rows(const TunedArgs& p, int x, const Sources& sources,
                        Row<Sample, channels> (&loaded)[input_rows]) {
  constexpr int pixel_bytes = channels * sizeof(Sample);
  const Plane in = input_of(p);
  const int before = x > 0 ? x - pixel_bytes : sources.first_column * pixel_bytes;
  const int after = x + vector_bytes < in.width * pixel_bytes ? x + vector_bytes
                                                              : sources.last_column * pixel_bytes;
  const u32 fill = word_filled_with(p.args.window.fill, sizeof(Sample));
  UNROLL for (int j = 0; j < input_rows; ++j) {
    const int y = sources.rows[j];
    const u8* const row = row_of(in, y);
    const auto load = [&](auto& samples, int at) {
      UNROLL for (u32& word : samples.words) word = fill;
      if ((y | at) >= 0) samples.load(row + at);
    };
    load(loaded[j].middle, x);
    load(loaded[j].before, before);
    load(loaded[j].after, after);
  }
}

/// A column of four rows, as the bytes of a word.
template <int channels>
FUNCTION u32 column_of(const Row<u8, channels>* rows, int index) {
  const int byte = rows[0].at(index).index;
  // Neighbouring columns share this step.
  const auto pair = [&](int upper) {
    return __byte_perm(rows[upper].at(index).word, rows[upper + 1].at(index).word,
                       byte < 2 ? 0x5140 : 0x7362);
  };
  return __byte_perm(pair(0), pair(2), byte % 2 == 0 ? 0x5410 : 0x7632);
}

/// Adds the bytes of a column, with two weights of 16 bits in each of two words.
FUNCTION int add_column(int sum, u32 column, u32 upper, u32 lower) {
  asm("dp2a.lo.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(upper), "r"(column));
  asm("dp2a.hi.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(lower), "r"(column));
  return sum;
}

/// Calls `store(row, vector)` for each of the thread's rows.
template <int channels, class Store>
FUNCTION void filter_rows(const TunedArgs& p, const Row<u8, channels> (&rows)[input_rows],
                          Store store) {
  uint4 weights[side];
  UNROLL for (int i = 0; i < side; ++i) weights[i] =
      __ldg(reinterpret_cast<const uint4*>(p.weights) + i);
  const EvenRounding rounding(p.args);
  UNROLL for (int row = 0; row < own_rows; row += 2) {
    u32 upper[4];
    u32 lower[4];
    UNROLL for (int word = 0; word < 4; ++word) {
      int2 sums[4];
      UNROLL for (int byte = 0; byte < 4; ++byte) {
        int2 sum{rounding.start, rounding.start};
        UNROLL for (int i = 0; i < side; ++i) {
          const u32 column = column_of(rows + row, 4 * word + byte + i * channels);
          sum = {add_column(sum.x, column, weights[i].x, weights[i].y),
                 add_column(sum.y, column, weights[i].z, weights[i].w)};
        }
        sums[byte] = {rounding(sum.x), rounding(sum.y)};
      }
      upper[word] = pack_saturated(sums[0].x, sums[1].x, sums[2].x, sums[3].x);
      lower[word] = pack_saturated(sums[0].y, sums[1].y, sums[2].y, sums[3].y);
    }
    store(row, {upper[0], upper[1], upper[2], upper[3]});
    store(row + 1, {lower[0], lower[1], lower[2], lower[3]});
  }
}

template <class Sample, int channels>
FUNCTION float sample_of(const Row<Sample, channels>& row, int index) {
  const Field field = row.at(index);
  if constexpr (sizeof(Sample) == 4) return __uint_as_float(field.word);
  return float_of(static_cast<u16>(field.word >> 16 * field.index));
}

template <class Sample, int channels, class Store>
FUNCTION void filter_rows(const TunedArgs& p, const Row<Sample, channels> (&rows)[input_rows],
                          Store store) {
  constexpr bool is_float = sizeof(Sample) == 4;
  float weights[side * side];
  UNROLL for (int tap = 0; tap < side * side; ++tap) weights[tap] =
      __ldg(reinterpret_cast<const float*>(p.weights) + tap);
  UNROLL for (int row = 0; row < own_rows; ++row) {
    u32 words[4] = {};
    UNROLL for (int x = 0; x < Row<Sample, channels>::run; ++x) {
      float sum = p.args.delta;
      UNROLL for (int tap = 0; tap < side * side; ++tap) {
        const float sample = sample_of(rows[row + tap / side], x + tap % side * channels);
        // A weight of 0 shows only on what is not finite.
        if (!is_float || weights[tap] != 0) sum = fmaf(weights[tap], sample, sum);
      }
      if constexpr (is_float) {
        words[x] = __float_as_uint(sum);
      } else {
        words[x / 2] += level_of(p.args, sum) << 16 * (x % 2);
      }
    }
    store(row, {words[0], words[1], words[2], words[3]});
  }
}

template <class Sample, int channels>
__global__ __launch_bounds__(threads) void filter(const __grid_constant__ TunedArgs p) {
  const Tile tile = tile_at(p, blockIdx.x);
  const Plane out = output_of(p);
  const int x = tile.left + vector_bytes * lane_index();
  const int top = tile.top + own_rows * warp_index();
  const int rows = tile.rows - own_rows * warp_index();
  const Sources sources = sources_of(p, top, rows);
  prefetch_first_tiles(p, tile, tile_width, sizeof(Sample));
  await_earlier_kernels();
  if (rows <= 0 || x >= out.width * channels * static_cast<int>(sizeof(Sample))) return;
  Row<Sample, channels> loaded[input_rows];
  load_rows(p, x, sources, loaded);
  filter_rows(p, loaded, [&](int row, uint4 vector) {
    if (row < rows) *reinterpret_cast<uint4*>(row_of(out, top + row) + x) = vector;
  });
}

template <class Sample>
KernelAddress kernel_for(int channels) {
  return reinterpret_cast<KernelAddress>(channels == 1   ? filter<Sample, 1>
                                         : channels == 2 ? filter<Sample, 2>
                                         : channels == 3 ? filter<Sample, 3>
                                                         : filter<Sample, 4>);
}

}  // namespace

KernelAddress kernel(int type, int channels) {
  return type == type_u8    ? kernel_for<u8>(channels)
         : type == type_u16 ? kernel_for<u16>(channels)
                            : kernel_for<float>(channels);
}

}  // namespace pixlane::cuda::dense_3x3
