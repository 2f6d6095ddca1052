// Moving tiles and words between planes and a tuned kernel.
#pragma once

#include <type_traits>

#include "backends/cuda/kernels/prelude.cuh"

namespace pixlane::cuda {

constexpr int warp_lanes = 32;
constexpr unsigned all_lanes = 0xffffffffU;

FUNCTION int lane_index() { return static_cast<int>(threadIdx.x % warp_lanes); }
FUNCTION int warp_index() { return static_cast<int>(threadIdx.x / warp_lanes); }

FUNCTION Plane input_of(const TunedArgs& p, int index = 0) {
  return make_plane(p.inputs[index], p.args.inputs[index]);
}
FUNCTION Plane output_of(const TunedArgs& p) { return make_plane(p.output, p.args.output); }

FUNCTION bool rows_aligned(const Plane& plane, int bytes) {
  return ((reinterpret_cast<std::uintptr_t>(plane.data) | plane.stride) & (bytes - 1)) == 0;
}

/// The outputs of one tile: its first column, in the kernel's units, and its rows.
struct Tile {
  int left;
  int top;
  int rows;
};

FUNCTION Tile tile_at(const TunedArgs& p, unsigned index) {
  const unsigned row = index / p.tiling.across;
  const int top = p.args.first_row + static_cast<int>(row) * p.tiling.height;
  return {static_cast<int>(index - row * p.tiling.across) * p.tiling.width, top,
          min(p.tiling.height, p.args.end_row - top)};
}

/// Tuned kernels are launched so that, from Hopper on, they start while the kernel before them in
/// the stream still runs. Each calls this before it touches anything but its own weights: it waits
/// for that kernel to end, and lets the next one start in the same way.
FUNCTION void await_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

FUNCTION void prefetch_to_l2(const u8* global) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(global));
}

/// Shares a grid of cells out over the block. `visit(column, first_row, row_step)` takes some rows
/// of one column, so it works out what depends on the column only once.
template <class Visitor>
FUNCTION void for_each_column(int columns, Visitor visit) {
  if (columns <= 0) return;
  const int block = static_cast<int>(blockDim.x);
  // Exact for such small numbers, and much shorter than an integer division.
  const auto rows_in = [&](int cells) {
    return static_cast<int>(__fdividef(cells + 0.5f, columns));
  };
  const int row_step = max(rows_in(block), 1);
  const int first_row = rows_in(LOCAL_ID);
  if (first_row >= row_step) return;
  for (int column = LOCAL_ID - first_row * columns; column < columns; column += block) {
    visit(column, first_row, row_step);
  }
}

/// Calls `store(row, load(row))` for every `step`th row from `first`, with several loads in flight.
template <int batch, class Load, class Store>
FUNCTION void move_rows(int first, int end, int step, Load load, Store store) {
#pragma unroll 1
  for (; first < end; first += batch * step) {
    decltype(load(first)) values[batch];
    UNROLL for (int i = 0; i < batch; ++i) {
      if (first + i * step < end) values[i] = load(first + i * step);
    }
    UNROLL for (int i = 0; i < batch; ++i) {
      if (first + i * step < end) store(first + i * step, values[i]);
    }
  }
}

FUNCTION void prefetch_tile(const TunedArgs& p, Tile tile, int bytes, int sample_bytes) {
  constexpr int sector_bytes = 32;
  const Plane in = input_of(p);
  const int sectors =
      (min(bytes, in.width * in.channels * sample_bytes - tile.left) + sector_bytes - 1) /
      sector_bytes;
  for_each_column(sectors, [&](int column, int row, int row_step) {
#pragma unroll 1
    for (; row < tile.rows; row += row_step)
      prefetch_to_l2(row_of(in, tile.top + row) + tile.left + column * sector_bytes);
  });
}

/// For a tile in bytes, of an input of the output's size. The first blocks ask for it while they
/// wait for the kernel before. L2 stays true to what that kernel still writes.
FUNCTION void prefetch_first_tiles(const TunedArgs& p, Tile tile, int bytes, int sample_bytes) {
  if (blockIdx.x < p.tiling.resident) prefetch_tile(p, tile, bytes, sample_bytes);
}

/// Four bytes of a row from `x`, a multiple of 4. Those from `end` on read as 0.
FUNCTION u32 load_word(const u8* row, int x, int end, bool aligned) {
  if (aligned && x + 4 <= end) return __ldg(reinterpret_cast<const u32*>(row + x));
  u32 word = 0;
  UNROLL for (int i = 0; i < 4; ++i) {
    if (x + i < end) word |= static_cast<u32>(row[x + i]) << (8 * i);
  }
  return word;
}

FUNCTION void store_word(u8* row, int x, int end, bool aligned, u32 word) {
  if (aligned && x + 4 <= end) {
    *reinterpret_cast<u32*>(row + x) = word;
    return;
  }
  UNROLL for (int i = 0; i < 4; ++i) {
    if (x + i < end) row[x + i] = static_cast<u8>(word >> (8 * i));
  }
}

/// Four bytes of samples that all have this value.
FUNCTION u32 word_filled_with(int value, int sample_bytes) {
  if (sample_bytes == 4) return __float_as_uint(static_cast<float>(value));
  return sample_bytes == 2 ? 0x00010001U * static_cast<u16>(value) : 0x01010101U * value;
}

FUNCTION int byte_of(u32 word, int index) {
  return static_cast<int>(__byte_perm(word, 0, 0x4440 + index));
}

/// Four values as bytes, each clamped to 0..255.
FUNCTION u32 pack_saturated(int a, int b, int c, int d) {
  u32 upper;
  u32 word;
  asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, 0;" : "=r"(upper) : "r"(d), "r"(c));
  asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %3;" : "=r"(word) : "r"(b), "r"(a), "r"(upper));
  return word;
}

/// Takes a FixedDense's sum, begun at `start`, to its level. Halves go to the even one.
class EvenRounding {
 public:
  // Adding just under a half first moves the parity only where it cannot change the result.
  __device__ explicit EvenRounding(const LaunchArgs& args)
      : start(args.bias + (args.shift > 0 ? (1 << (args.shift - 1)) - 1 : 0)),
        shift_(args.shift),
        odd_mask_(args.shift > 0 ? 1 : 0) {}

  __device__ int operator()(int sum) const {
    return (sum + ((sum >> shift_) & odd_mask_)) >> shift_;
  }

  const int start;

 private:
  int shift_;
  int odd_mask_;
};

FUNCTION float multiply_add(float tap, float sample, float sum) { return fmaf(tap, sample, sum); }
FUNCTION u32 multiply_add(u32 tap, u32 sample, u32 sum) { return tap * sample + sum; }
FUNCTION u64 multiply_add(u32 tap, u32 sample, u64 sum) { return u64{tap} * sample + sum; }

/// Of a float, or of an integer of up to 22 bits.
template <class Sample>
FUNCTION float float_of(Sample sample) {
  if constexpr (std::is_same_v<Sample, float>) {
    return sample;
  } else {
    // An addition and a subtraction are four times as fast as the conversion.
    return __int_as_float(0x4B400000 + sample) - 12582912.0f;
  }
}

/// As store_float rounds, since the conversion takes NaN as 0.
FUNCTION int level_of(const LaunchArgs& args, float value) {
  return clamp_int(__float2int_rn(value), args.lowest, args.highest);
}

/// Within a unit in the last place, for a normal number.
FUNCTION float rough_reciprocal(float divisor) {
  float inverse;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(divisor));
  return inverse;
}

FUNCTION u32 shared_address(const void* pointer) {
  return static_cast<u32>(__cvta_generic_to_shared(pointer));
}

/// Of 4, 8 or 16 aligned bytes. Before sm_80 the copy is done when this returns.
template <int bytes>
FUNCTION void start_copy(u32 shared, const u8* global) {
#if __CUDA_ARCH__ >= 800
  if constexpr (bytes == 16) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared), "l"(global) : "memory");
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(shared), "l"(global), "n"(bytes)
                 : "memory");
  }
#else
  using Unit = std::conditional_t<bytes == 16, uint4, std::conditional_t<bytes == 8, uint2, u32> >;
  *static_cast<Unit*>(__cvta_shared_to_generic(shared)) =
      __ldg(reinterpret_cast<const Unit*>(global));
#endif
}

/// Waits for the copies that this thread has started.
FUNCTION void finish_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

}  // namespace pixlane::cuda
