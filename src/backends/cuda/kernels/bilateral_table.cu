// Each lane reads its own copy of the range table, so that lookups never meet in one memory bank.
// A thread makes a run of neighbouring pixels. It takes the taps in pairs that mirror each other:
// they have the same space weight, and one dot product adds both.
#include "backends/cuda/kernels/tile_loader.cuh"

#ifndef BILB
#define BILB 3
#endif
namespace pixlane::cuda::bilateral_table {
namespace {

constexpr int run = tile_width / warp_lanes;

/// The bytes around a thread's run in one row. Its users index it with constants, so that the
/// compiler loads each word once and keeps it in a register.
template <int channels>
struct Row {
  const u8* first_pixel;

  __device__ u32 word_with(int byte) const {
    const uint2 words = *reinterpret_cast<const uint2*>(first_pixel + (byte & -8));
    return (byte & 4) != 0 ? words.y : words.x;
  }

  /// What distances are taken from: all of a pixel's bytes, or its only one as a table offset.
  __device__ u32 key(int x) const {
    const int byte = x * channels;
    const int skip = byte & 3;
    if (channels == 1) return __dp4a(word_with(byte), 128U << 8 * skip, 0U);
    if (skip + channels == 4) return word_with(byte) >> 8 * skip;
    if (skip == 0) return word_with(byte) & ~0U >> (32 - 8 * channels);
    return __funnelshift_r(word_with(byte), word_with(byte + 4), 8 * skip) & 0xFFFFFFU;
  }
};

template <int channels>
class Run {
 public:
  using Bytes = Row<channels>;

  __device__ Run(const TunedArgs& p, const u8* table, Bytes centre, u32 centre_weight)
      : entry_bytes_(p.tiling.entry_bytes),
        last_entry_(p.tiling.entries - 1),
        own_copy_(shared_address(table) + (4 * lane_index() & entry_bytes_ - 1)) {
    UNROLL for (int x = 0; x < run; ++x) {
      keys_[x] = centre.key(x);
      totals_[x] = centre_weight;
      UNROLL for (int c = 0; c < channels; ++c) {
        const int byte = x * channels + c;
        sums_[x][c] = __dp2a_lo(centre_weight, centre.word_with(byte) >> 8 * (byte & 3), 0U);
      }
    }
  }

  /// Adds the tap at `first_dx` in one row and that at `second_dx` in another.
  __device__ __forceinline__ void add(Bytes first, int first_dx, Bytes second, int second_dx,
                                      u32 twice_space) {
    UNROLL for (int x = 0; x < run; ++x) {
      const u32 weights =
          __byte_perm(range(first.key(x + first_dx), keys_[x]) * twice_space + 32768,
                      range(second.key(x + second_dx), keys_[x]) * twice_space + 32768, 0x7632);
      totals_[x] = __dp2a_lo(weights, 0x0101U, totals_[x]);
      UNROLL for (int c = 0; c < channels; ++c) {
        // One word holds the pairs of two neighbouring bytes, where the rows' bytes line up.
        const int a = (x + first_dx) * channels + c;
        const int b = (x + second_dx) * channels + c;
        const bool is_second = (a & b & 1) != 0;
        const int from_a = (a & 3) - is_second;
        const int from_b = (b & 3) - is_second + 4;
        const u32 pairs = __byte_perm(first.word_with(a), second.word_with(b),
                                      0x0101 * (from_a + 16 * from_b) + 0x1100 & 0x7777);
        sums_[x][c] = is_second ? __dp2a_hi(weights, pairs, sums_[x][c])
                                : __dp2a_lo(weights, pairs, sums_[x][c]);
      }
    }
  }

  __device__ void store(const Plane& out, int first_byte, int y) const {
    u32 words[run * channels / 4] = {};
    UNROLL for (int x = 0; x < run; ++x) {
      const u32 total = totals_[x];
      const float reciprocal = rough_reciprocal(static_cast<float>(total));
      UNROLL for (int c = 0; c < channels; ++c) {
        // The mean, rounded down with a tiny error, is the result or one less.
        const u32 estimate =
            __float_as_uint(__fmaf_rd(static_cast<float>(sums_[x][c]), reciprocal, 8388608.0f)) &
            0xFFU;
        const bool is_short =
            static_cast<int>(sums_[x][c] - estimate * total) >= static_cast<int>((total + 1) / 2);
        const int byte = x * channels + c;
        words[byte / 4] += (estimate + is_short) << 8 * (byte % 4);
      }
    }
    u8* const row = row_of(out, y);
    const int row_bytes = out.width * channels;
    if (rows_aligned(out, 8) && first_byte + run * channels <= row_bytes) {
      UNROLL for (int pair = 0; pair < channels; ++pair) {
        reinterpret_cast<uint2*>(row + first_byte)[pair] = {words[2 * pair], words[2 * pair + 1]};
      }
      return;
    }
    UNROLL for (int word = 0; word < 2 * channels; ++word) {
      store_word(row, first_byte + 4 * word, row_bytes, false, words[word]);
    }
  }

 private:
  __device__ u32 range(u32 a, u32 b) const {
    const u32 address = channels == 1 ? __usad(a, b, own_copy_)
                                      : min(__vsadu4(a, b), last_entry_) * entry_bytes_ + own_copy_;
    return *static_cast<const u32*>(__cvta_shared_to_generic(address));
  }

  u32 entry_bytes_;
  u32 last_entry_;
  u32 own_copy_;  ///< A shared address, so that a lookup takes no addition of its own.
  u32 keys_[run];
  u32 sums_[run][channels];
  u32 totals_[run];
};

/// `row_at(dy)` is the row so far below the pixels'.
template <int channels, class RowAt>
FUNCTION void add_disc(Run<channels>& pixels, const Disc& disc, int radius, RowAt row_at) {
  const Row<channels> centre = row_at(0);
  UNROLL for (int dx = 1; dx <= max_radius; ++dx) {
    if (dx > radius) break;
    pixels.add(centre, -dx, centre, dx, __ldg(&disc.space[0][dx]));
  }
#pragma unroll 1
  for (int dy = 1; dy <= radius; ++dy) {
    const Row<channels> above = row_at(-dy);
    const Row<channels> below = row_at(dy);
    const int reach = __ldg(&disc.reach[dy]);
    const auto add_column = [&](int dx) {
      pixels.add(above, dx, below, dx, __ldg(&disc.space[dy][dx < 0 ? -dx : dx]));
    };
    add_column(0);
    UNROLL for (int side = -1; side <= 1; side += 2) {
      // Only the middle row of a disc reaches as far as its radius.
      UNROLL for (int dx = 1; dx < max_radius; ++dx) {
        if (dx > reach) break;
        add_column(side * dx);
      }
    }
  }
}

template <int channels>
__global__ __launch_bounds__(threads, channels == 1
                                          ? BILB
                                          : 2) void filter(const __grid_constant__ TunedArgs p) {
  extern __shared__ __align__(16) u8 shared[];
  const auto& disc = *reinterpret_cast<const Disc*>(p.weights);
  const int* range = reinterpret_cast<const int*>(&disc + 1);
  const int table_bytes = p.tiling.entries * p.tiling.entry_bytes;
  const int vectors_shift = __ffs(p.tiling.entry_bytes / 16) - 1;
  move_rows<8>(
      LOCAL_ID, table_bytes / 16, threads,
      [&](int vector) { return __ldg(range + (vector >> vectors_shift)); },
      [&](int vector, int entry) {
        reinterpret_cast<int4*>(shared)[vector] = {entry, entry, entry, entry};
      });

  const Tile tile = tile_at(p, blockIdx.x);
  const int radius = p.args.window.anchor_x;
  const int own_bytes = lane_index() * run * channels;
  u8* const rows = shared + table_bytes;
  load_tile(p, {tile.left * channels, tile.top, tile.rows}, tile_width * channels, 1, rows);
#pragma unroll 1
  for (int row = warp_index(); row < tile.rows; row += threads / warp_lanes) {
    const u8* const centre = rows + (row + radius) * p.tiling.pitch + p.tiling.lead + own_bytes;
    const auto row_at = [&](int dy) { return Row<channels>{centre + dy * p.tiling.pitch}; };
    Run<channels> pixels(p, shared, row_at(0), __ldg(&disc.centre_weight));
    add_disc(pixels, disc, radius, row_at);
    pixels.store(output_of(p), tile.left * channels + own_bytes, tile.top + row);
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
