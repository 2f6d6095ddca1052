// Both passes are products with banded matrices. A warp walks down 32 byte columns, 16 rows at a
// time. The row pass leaves 16-bit sums in just the lanes where the column pass needs them, so they
// are split into high and low bytes and never leave the registers.
#include "backends/cuda/kernels/tensor.cuh"

namespace pixlane::cuda::separable_tensor {
namespace {

constexpr Bytes taps = Bytes::unsigned_bytes;

/// The row sums of 16 rows of 8 columns, as B operands.
struct SplitSums {
  u32 low;
  u32 high;
};

FUNCTION SplitSums split_bytes(int a, int b, int c, int d) {
  const u32 upper_rows = __byte_perm(a, b, 0x5140);
  const u32 lower_rows = __byte_perm(c, d, 0x5140);
  return {__byte_perm(upper_rows, lower_rows, 0x5410), __byte_perm(upper_rows, lower_rows, 0x7632)};
}

/// 16 rows of 32 columns: for each 16, outputs 0 and 1 of every four, then outputs 2 and 3.
struct Group {
  SplitSums parts[4];
};

FUNCTION Group filter_rows(const TunedArgs& p, u32 address) {
  const uint4* band = reinterpret_cast<const uint4*>(p.weights) + lane_index();
  int4 upper[2] = {};
  int4 lower[2] = {};
  const auto add_32 = [&](int offset) {
    const uint4 weights = __ldg(band + offset);
    UNROLL for (int half = 0; half < 2; ++half) {
      const uint4 rows = load_matrices(address + offset + 16 * half);
      multiply_32<taps>(upper[half], weights, rows.x, rows.y);
      multiply_32<taps>(lower[half], weights, rows.z, rows.w);
    }
  };
  // Outside the loop, the first step needs no registers cleared.
  add_32(0);
#pragma unroll 1
  for (int offset = 32; offset < p.tiling.span; offset += 32) add_32(offset);
  Group group;
  UNROLL for (int half = 0; half < 2; ++half) {
    group.parts[2 * half] = split_bytes(upper[half].x, upper[half].y, lower[half].x, lower[half].y);
    group.parts[2 * half + 1] =
        split_bytes(upper[half].z, upper[half].w, lower[half].z, lower[half].w);
  }
  return group;
}

/// Two neighbouring outputs in the low half of a word: x for this lane's upper row, y its lower.
template <int groups>
FUNCTION uint2 filter_columns(const Group (&ring)[groups], const uint2 (&bands)[groups], int part) {
  constexpr int half = 1 << 15;
  int4 low{half, half, half, half};
  int4 high{};
  UNROLL for (int group = 0; group < groups; ++group) {
    multiply_16<taps>(low, bands[group], ring[group].parts[part].low);
    multiply_16<taps>(high, bands[group], ring[group].parts[part].high);
  }
  return {__byte_perm(256 * high.x + low.x, 256 * high.y + low.y, 0x62),
          __byte_perm(256 * high.z + low.z, 256 * high.w + low.w, 0x62)};
}

/// Writes a tile's rows from shared memory, 8 aligned bytes a lane wherever the
/// row starts. The bytes on either side of those take a lane each.
FUNCTION void copy_rows_out(const TunedArgs& p, Tile tile, const u8* results) {
  const Plane out = output_of(p);
  const int bytes = min(out.width * out.channels - tile.left, tile_width);
  const int lane = lane_index();
#pragma unroll 2
  for (int row = warp_index(); row < tile.rows; row += threads / warp_lanes) {
    const u8* const from = results + row * p.tiling.pitch;
    u8* const to = row_of(out, tile.top + row) + tile.left;
    const int head = min(static_cast<int>(-reinterpret_cast<std::uintptr_t>(to) % 8), bytes);
    const int tail = head + (bytes - head & ~7);
    if (const int x = head + 8 * lane; x < tail) {
      const auto* words = reinterpret_cast<const u32*>(from + (x & ~3));
      *reinterpret_cast<uint2*>(to + x) = {__funnelshift_r(words[0], words[1], 8 * x),
                                           __funnelshift_r(words[1], words[2], 8 * x)};
    }
    if (const int x = lane < head ? lane : tail + lane - head; x < bytes) to[x] = from[x];
  }
}

/// Four lanes hold a word of each 16-byte half of a row. Neighbours swap, so that each writes 8
/// bytes and together they fill one memory sector. A lane has two rows in each step.
///
/// Unless rows are whole, aligned vectors, the results first take the place of the tile's used
/// rows. The whole block makes each call.
template <bool is_aligned>
class Writer {
 public:
  __device__ Writer(const TunedArgs& p, Tile tile, u8* pixels) : p_(p) {
    const Plane out = output_of(p);
    const int quarter = lane_index() % 4;
    const int x = 32 * warp_index() + 4 * quarter + quarter % 2 * 12;
    const int row = lane_index() / 4;
    to_ = is_aligned ? row_of(out, tile.top + row) + tile.left + x
                     : pixels + row * p.tiling.pitch + x;
    rows_ = tile.left + x < out.width * out.channels ? tile.rows - row : 0;
  }

  /// Rows `first` and `first + step / 2`, each as the lane's word of either half.
  __device__ void write(int first, uint2 upper, uint2 lower) {
    const uint2 rows[2] = {traded(upper), traded(lower)};
    if constexpr (!is_aligned) __syncthreads();
    UNROLL for (int half = 0; half < 2; ++half) {
      if (first + half * step / 2 < rows_) *reinterpret_cast<uint2*>(to_) = rows[half];
      to_ += step / 2 * (is_aligned ? p_.args.output.stride : p_.tiling.pitch);
    }
  }

 private:
  static __device__ uint2 traded(uint2 words) {
    const bool odd = lane_index() % 2 != 0;
    const u32 other = __shfl_xor_sync(all_lanes, odd ? words.x : words.y, 1);
    return odd ? uint2{other, words.y} : uint2{words.x, other};
  }

  const TunedArgs& p_;
  u8* to_;
  int rows_;
};

template <int groups, bool is_aligned>
__global__ __launch_bounds__(threads,
                             most_blocks(groups)) void filter(const __grid_constant__ TunedArgs p) {
  extern __shared__ __align__(16) u8 pixels[];
  const int lane = lane_index();
  uint2 bands[groups];
  UNROLL for (int group = 0; group < groups; ++group) {
    bands[group] = __ldg(reinterpret_cast<const uint2*>(p.weights) +
                         ((p.tiling.span + 16) / 32 * 2 + group) * warp_lanes + lane);
  }
  const Tile tile = tile_at(p, blockIdx.x);
  load_tile(p, tile, tile_width, 1, pixels);

  Writer<is_aligned> writer(p, tile, pixels);
  const int group_bytes = step * p.tiling.pitch;
  u32 address = shared_address(pixels) + 32 * warp_index() +
                (lane % 8 + lane / 16 * 8) * p.tiling.pitch + lane / 8 % 2 * 16;
  Group ring[groups];
  UNROLL for (int group = 1; group < groups; ++group, address += group_bytes) {
    ring[group] = filter_rows(p, address);
  }
  for (int first = 0; first < tile.rows; first += step, address += group_bytes) {
    UNROLL for (int group = 1; group < groups; ++group) ring[group - 1] = ring[group];
    ring[groups - 1] = filter_rows(p, address);
    uint2 pairs[4];
    UNROLL for (int part = 0; part < 4; ++part) pairs[part] = filter_columns(ring, bands, part);
    writer.write(
        first,
        {__byte_perm(pairs[0].x, pairs[1].x, 0x5410), __byte_perm(pairs[2].x, pairs[3].x, 0x5410)},
        {__byte_perm(pairs[0].y, pairs[1].y, 0x5410), __byte_perm(pairs[2].y, pairs[3].y, 0x5410)});
  }
  if constexpr (!is_aligned) {
    __syncthreads();
    copy_rows_out(p, tile, pixels);
  }
}

template <bool is_aligned>
KernelAddress kernel_for(int groups) {
  return reinterpret_cast<KernelAddress>(groups == 2   ? filter<2, is_aligned>
                                         : groups == 3 ? filter<3, is_aligned>
                                         : groups == 5 ? filter<5, is_aligned>
                                                       : filter<9, is_aligned>);
}

}  // namespace

KernelAddress kernel(int groups, bool is_aligned) {
  return is_aligned ? kernel_for<true>(groups) : kernel_for<false>(groups);
}

}  // namespace pixlane::cuda::separable_tensor
