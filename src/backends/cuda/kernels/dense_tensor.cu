// One row of the kernel is a banded matrix that takes a window of input bytes to 16 output bytes.
// A warp's A operand is 16 such windows, 16 bytes apart, so one product covers 256 bytes of a row.
// The band's columns are ordered so that each lane ends with four neighbouring outputs.
#include "backends/cuda/kernels/tensor.cuh"

namespace pixlane::cuda::dense_tensor {
namespace {

constexpr int rows_at_once = 4;

/// The sums of one row, for outputs 0 and 1 of each four and for outputs 2 and 3.
struct Sums {
  int4 first;
  int4 second;

  template <class Change>
  __device__ void change_each(Change change) {
    first = {change(first.x), change(first.y), change(first.z), change(first.w)};
    second = {change(second.x), change(second.y), change(second.z), change(second.w)};
  }
};

/// Adds the products of 32 bytes of the windows, or of just 16, with every row of the kernel.
template <int bytes>
FUNCTION void add_step(const TunedArgs& p, u32 address, int pitch, const uint4*& band,
                       Sums (&sums)[rows_at_once]) {
  constexpr Bytes weights = Bytes::signed_bytes;
  uint4 windows[rows_at_once];
  UNROLL for (int row = 1; row < rows_at_once; ++row, address += pitch) {
    windows[row] = load_matrices(address);
  }
  const auto add_kernel_row = [&](int phase) {
    // The windows form a ring, so that no register moves when they slide down a row.
    windows[phase] = load_matrices(address);
    const uint4 b = __ldg(band);
    address += pitch;
    band += warp_lanes;
    UNROLL for (int row = 0; row < rows_at_once; ++row) {
      const uint4& a = windows[(phase + 1 + row) % rows_at_once];
      if constexpr (bytes == 32) {
        multiply_32<weights>(sums[row].first, a, b.x, b.y);
        multiply_32<weights>(sums[row].second, a, b.z, b.w);
      } else {
        multiply_16<weights>(sums[row].first, {a.x, a.y}, b.x);
        multiply_16<weights>(sums[row].second, {a.x, a.y}, b.z);
      }
    }
  };
  int left = p.args.window.height;
#pragma unroll 1
  for (; left >= rows_at_once; left -= rows_at_once) {
    UNROLL for (int phase = 0; phase < rows_at_once; ++phase) add_kernel_row(phase);
  }
  UNROLL for (int phase = 0; phase < rows_at_once - 1; ++phase) {
    if (phase >= left) break;
    add_kernel_row(phase);
  }
}

/// The sums of `rows_at_once` rows, plus `start`. The weights' high bytes, if any, go first.
FUNCTION void sum_rows(const TunedArgs& p, u32 address, int pitch, int start,
                       Sums (&sums)[rows_at_once]) {
  const uint4* band = reinterpret_cast<const uint4*>(p.weights) + lane_index();
  UNROLL for (Sums& row : sums) row = {};
#pragma unroll 1
  for (int byte = p.tiling.weight_bytes; byte > 0; --byte) {
    if (byte == 1) {
      UNROLL for (Sums& row : sums) {
        row.change_each([&](int high) { return static_cast<int>(256U * high + start); });
      }
    }
    int offset = 0;
#pragma unroll 1
    for (; offset + 32 <= p.tiling.span; offset += 32)
      add_step<32>(p, address + offset, pitch, band, sums);
    if (offset < p.tiling.span) add_step<16>(p, address + offset, pitch, band, sums);
  }
}

/// Four neighbouring outputs in each half of a row.
using Words = u32[rows_at_once][2];

/// This warp's rows, from the top row of their windows.
FUNCTION void filter_rows(const TunedArgs& p, const u8* top, int pitch, Words& words) {
  const EvenRounding rounding(p.args);
  Sums sums[rows_at_once];
  sum_rows(p, shared_address(top) + 16 * (lane_index() % 16 + lane_index() / 16), pitch,
           rounding.start, sums);
  UNROLL for (int row = 0; row < rows_at_once; ++row) {
    Sums& s = sums[row];
    s.change_each(rounding);
    words[row][0] = pack_saturated(s.first.x, s.first.y, s.second.x, s.second.y);
    words[row][1] = pack_saturated(s.first.z, s.first.w, s.second.z, s.second.w);
  }
}

FUNCTION bool has_all_levels(const TunedArgs& p) {
  return p.args.lowest == 0 && p.args.highest == 255;
}

FUNCTION void store_clamped(const TunedArgs& p, u8* row, int x, u32 word) {
  const Plane out = output_of(p);
  word = __vminu4(__vmaxu4(word, 0x01010101U * p.args.lowest), 0x01010101U * p.args.highest);
  store_word(row, x, out.width * out.channels, rows_aligned(out, 4), word);
}

/// Writes the rows from `y`, of which `rows` are wanted.
FUNCTION void store_rows(const TunedArgs& p, const Words& words, int left, int y, int rows) {
  const Plane out = output_of(p);
  const int x = left + 4 * lane_index();
  const auto store_all = [&](auto store) {
    u8* to = row_of(out, y);
    UNROLL for (int row = 0; row < rows_at_once; ++row, to += out.stride) {
      if (row >= rows) break;
      store(to, x, words[row][0]);
      store(to, x + tile_width / 2, words[row][1]);
    }
  };
  if (rows_aligned(out, 4) && left + tile_width <= out.width * out.channels && has_all_levels(p)) {
    store_all([](u8* row, int at, u32 word) { *reinterpret_cast<u32*>(row + at) = word; });
  } else {
    store_all([&](u8* row, int at, u32 word) { store_clamped(p, row, at, word); });
  }
}

// Six blocks leave each thread 80 registers. With fewer it spills, which costs half its speed.
__global__ __launch_bounds__(threads, 6) void filter(const __grid_constant__ TunedArgs p) {
  extern __shared__ __align__(16) u8 pixels[];
  const Tile tile = tile_at(p, blockIdx.x);
  load_tile(p, tile, tile_width, 1, pixels);
  for (int first = warp_index() * rows_at_once; first < tile.rows;
       first += threads / warp_lanes * rows_at_once) {
    Words words;
    filter_rows(p, pixels + first * p.tiling.pitch, p.tiling.pitch, words);
    store_rows(p, words, tile.left, tile.top + first, tile.rows - first);
  }
}

/// The bytes of `words` that `source(0)` to `source(3)` count to.
template <int count, class Source>
FUNCTION u32 pick_bytes(const u32 (&words)[count], Source source) {
  const auto pair = [&](int first) {
    return __byte_perm(words[source(first) / 4], words[source(first + 1) / 4],
                       source(first) % 4 + 16 * (source(first + 1) % 4 + 4));
  };
  return __byte_perm(pair(0), pair(2), 0x5410);
}

/// Gives each channel of the rows of `pixels` a part of its own in the rows of `planes`.
template <int channels>
FUNCTION void split_channels(const TunedArgs& p, const u8* pixels, u8* planes, int rows) {
  const int before = (p.args.window.anchor_x + 3) / 4;
  const int after = (p.args.window.width - p.args.window.anchor_x + 2) / 4;
  pixels += p.tiling.lead - 4 * before * channels;
  for_each_column(before + tile_width / 4 + after, [&](int column, int row, int row_step) {
#pragma unroll 2
    for (; row < rows; row += row_step) {
      const auto* from =
          reinterpret_cast<const u32*>(pixels + row * p.tiling.pitch) + column * channels;
      u8* const to = planes + row * p.tiling.planes_pitch + 4 * column;
      u32 words[channels];
      UNROLL for (int word = 0; word < channels; ++word) words[word] = from[word];
      UNROLL for (int c = 0; c < channels; ++c) {
        *reinterpret_cast<u32*>(to + c * p.tiling.plane_pitch) =
            pick_bytes(words, [&](int pixel) { return pixel * channels + c; });
      }
    }
  });
}

/// Writes a warp's rows from `y`. `results` has their channels apart, and is used up.
template <int channels>
FUNCTION void store_planes(const TunedArgs& p, u32* results, int left, int y, int rows) {
  const Plane out = output_of(p);
  const bool is_plain = rows_aligned(out, 8) &&
                        left + tile_width * channels <= out.width * channels && has_all_levels(p);
  u8* to = row_of(out, y);
#pragma unroll 1
  for (int row = 0; row < min(rows, rows_at_once); ++row, to += out.stride) {
    u32* const words = results + row * channels * tile_width / 4;
    UNROLL for (int half = 0; half < 2; ++half) {
      u32* const own = words + (half * warp_lanes + lane_index()) * channels;
      u32 planes[channels];
      UNROLL for (int c = 0; c < channels; ++c) planes[c] = own[c];
      UNROLL for (int word = 0; word < channels; ++word) {
        own[word] = pick_bytes(planes, [&](int byte) {
          return (4 * word + byte) % channels * 4 + (4 * word + byte) / channels;
        });
      }
    }
    __syncwarp();
    if (is_plain) {
      UNROLL for (int at = lane_index(); at < lane_index() + channels * warp_lanes;
                  at += warp_lanes) {
        reinterpret_cast<uint2*>(to + left)[at] = reinterpret_cast<const uint2*>(words)[at];
      }
      continue;
    }
#pragma unroll 1
    for (int at = lane_index(); at < channels * tile_width / 4; at += warp_lanes) {
      store_clamped(p, to, left + 4 * at, words[at]);
    }
  }
}

template <class User>
FUNCTION void with_channels(int channels, User use) {
  if (channels == 2) use(std::integral_constant<int, 2>{});
  if (channels == 3) use(std::integral_constant<int, 3>{});
  if (channels == 4) use(std::integral_constant<int, 4>{});
}

/// A warp takes the channels of its rows in turn, and keeps their results where the pixels were.
__global__ __launch_bounds__(planar_threads,
                             3) void filter_planes(const __grid_constant__ TunedArgs p) {
  extern __shared__ __align__(16) u8 pixels[];
  const Tile tile = tile_at(p, blockIdx.x);
  const int channels = p.args.output.channels;
  u8* const planes = pixels + (p.tiling.height + halo_rows(p)) * p.tiling.pitch;
  load_tile(p, tile, tile_width * channels, 1, pixels);
  with_channels(channels, [&](auto count) {
    split_channels<count.value>(p, pixels, planes, tile.rows + halo_rows(p));
  });
  __syncthreads();

  const int first = warp_index() * rows_at_once;
  if (first >= tile.rows) return;
  auto* const results = reinterpret_cast<u32*>(pixels + first * tile_width * channels);
#pragma unroll 1
  for (int c = 0; c < channels; ++c) {
    Words words;
    filter_rows(p, planes + first * p.tiling.planes_pitch + c * p.tiling.plane_pitch,
                p.tiling.planes_pitch, words);
    UNROLL for (int half = 0; half < 2 * rows_at_once; ++half) {
      results[(half * warp_lanes + lane_index()) * channels + c] = words[half / 2][half % 2];
    }
  }
  with_channels(channels, [&](auto count) {
    store_planes<count.value>(p, results, tile.left, tile.top + first, tile.rows - first);
  });
}

}  // namespace

KernelAddress kernel() { return reinterpret_cast<KernelAddress>(filter); }
KernelAddress planar_kernel() { return reinterpret_cast<KernelAddress>(filter_planes); }

}  // namespace pixlane::cuda::dense_tensor
