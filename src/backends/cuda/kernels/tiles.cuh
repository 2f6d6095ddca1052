// Moving tiles and words between planes and a tuned kernel.
#pragma once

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

FUNCTION u32 shared_address(const void* pointer) {
  return static_cast<u32>(__cvta_generic_to_shared(pointer));
}

FUNCTION void start_copy_of_8_bytes(u32 shared, const u8* global) {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.ca.shared.global [%0], [%1], 8;" ::"r"(shared), "l"(global) : "memory");
#else
  *static_cast<uint2*>(__cvta_shared_to_generic(shared)) =
      __ldg(reinterpret_cast<const uint2*>(global));
#endif
}

FUNCTION void finish_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

/// Where in an input row the sample is that lies `offset` samples into the first pixel's window;
/// negative where the constant border supplies it.
FUNCTION int bordered_sample(const Plane& in, const WindowArgs& window, int offset) {
  const int inside = offset - window.anchor_x * in.channels;
  if (inside >= 0 && inside < in.width * in.channels) return inside;
  const int pixel = static_cast<int>(static_cast<unsigned>(offset) / in.channels);
  const int source = tap_x(in, window, pixel, 0);
  return source < 0 ? -1 : offset + (source - pixel) * in.channels;
}

/// Four bytes of samples that all have this value.
template <class T>
FUNCTION u32 word_filled_with(int value) {
  if (sizeof(T) == 4) return __float_as_uint(static_cast<float>(value));
  return sizeof(T) == 2 ? 0x00010001U * static_cast<u16>(value) : 0x01010101U * value;
}

/// Fills `tile` with the input under the windows of `rows` output rows from `top`, and of
/// `bytes` output bytes from `left`, a multiple of 8. Byte `left` lands `tiling.lead` bytes into a
/// row of the tile. The rest of the tile keeps whatever it held. Ends with a barrier.
template <class T = u8>
FUNCTION void load_byte_tile(const TunedArgs& p, u8* tile, int left, int bytes, int top, int rows) {
  Plane in = input_of(p);
  in.channels *= sizeof(T);  // Each byte of a pixel moves as a channel of its own.
  const WindowArgs& window = p.args.window;
  const u32 fill = word_filled_with<T>(window.fill);
  const int pitch = p.tiling.pitch;
  const int before = window.anchor_x * in.channels;
  const int first = left - before;
  const int end = min(left + bytes, p.args.output.width * in.channels) +
                  (window.width - 1) * in.channels - before;
  u8* const origin = tile + p.tiling.lead - left;
  rows += window.height - 1;

  // Whole groups of 8 bytes inside the image move as they are.
  const int inner_first = max(first, 0) & ~7;
  const int inner_end = max(min(end + 7, in.width * in.channels) & ~7, inner_first);
  const bool aligned = rows_aligned(in, 8);
  const int first_y = top - window.anchor_y;
  for_each_column((inner_end - inner_first) / 8, [&](int column, int row, int step) {
    const int x = inner_first + 8 * column;
    if (aligned && first_y >= 0 && first_y + rows <= in.height) {
      const u8* from = row_of(in, first_y + row) + x;
      u32 to = shared_address(origin + row * pitch + x);
#pragma unroll 2
      for (; row < rows; row += step, from += step * in.stride, to += step * pitch) {
        start_copy_of_8_bytes(to, from);
      }
      return;
    }
#pragma unroll 1
    for (; row < rows; row += step) {
      const int y = tap_y(in, window, top, row);
      u8* const to = origin + row * pitch + x;
      const auto word = [&](int at) {
        return y < 0 ? fill : load_word(row_of(in, y), at, at + 4, false);
      };
      if (y >= 0 && aligned) {
        start_copy_of_8_bytes(shared_address(to), row_of(in, y) + x);
      } else {
        *reinterpret_cast<uint2*>(to) = {word(x), word(x + 4)};
      }
    }
  });

  // The bytes on either side of those go one by one, through the border rule.
  const int left_count = max(inner_first - first, 0);
  for_each_column(left_count + max(end - inner_end, 0), [&](int column, int first_row, int step) {
    const int x = column < left_count ? first + column : inner_end + column - left_count;
    const int source = bordered_sample(in, window, x + before);
    move_rows<3>(
        first_row, rows, step,
        [&](int row) {
          const int y = tap_y(in, window, top, row);
          if ((source | y) < 0) return static_cast<u8>(fill >> 8 * (x & (sizeof(T) - 1)));
          return __ldg(row_of(in, y) + source);
        },
        [&](int row, u8 value) { origin[row * pitch + x] = value; });
  });
  finish_copies();
  __syncthreads();
}

}  // namespace pixlane::cuda
