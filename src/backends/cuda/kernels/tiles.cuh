// Moving tiles and words between planes and a tuned kernel.
#pragma once

#include "backends/cuda/kernels/prelude.cuh"

namespace pixlane::cuda {

constexpr int warp_lanes = 32;
constexpr unsigned all_lanes = 0xffffffffU;

FUNCTION int lane_index() { return LOCAL_ID % warp_lanes; }
FUNCTION int warp_index() { return LOCAL_ID / warp_lanes; }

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

/// Calls `visit(row, column)` for each cell of a grid, spread evenly over the block.
template <class Visitor>
FUNCTION void for_each_cell(int rows, int columns, Visitor visit) {
  if (columns <= 0) return;
  const int block = static_cast<int>(blockDim.x);
  const int step_rows = block / columns;
  const int step_columns = block - step_rows * columns;
  int row = LOCAL_ID / columns;
  int column = LOCAL_ID - row * columns;
#pragma unroll 4
  for (int cell = LOCAL_ID; cell < rows * columns; cell += block) {
    visit(row, column);
    row += step_rows;
    column += step_columns;
    if (column >= columns) {
      column -= columns;
      ++row;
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

FUNCTION void start_copy_of_8_bytes(u8* shared, const u8* global) {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.ca.shared.global [%0], [%1], 8;" ::"r"(shared_address(shared)), "l"(global)
               : "memory");
#else
  *reinterpret_cast<uint2*>(shared) = __ldg(reinterpret_cast<const uint2*>(global));
#endif
}

FUNCTION void finish_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

/// Fills `tile` with the u8 input under the windows of `rows` output rows from `top`, and of
/// `bytes` output bytes from `left`, a multiple of 8. Byte `left` lands `tiling.lead` bytes into a
/// row of the tile. The rest of the tile keeps whatever it held. Ends with a barrier.
FUNCTION void load_byte_tile(const TunedArgs& p, u8* tile, int left, int bytes, int top, int rows) {
  const Plane in = input_of(p);
  const WindowArgs& window = p.args.window;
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
  for_each_cell(rows, (inner_end - inner_first) / 8, [&](int row, int column) {
    const int y = tap_y(in, window, top, row);
    const int x = inner_first + 8 * column;
    u8* const to = origin + row * pitch + x;
    if (y >= 0 && aligned) {
      start_copy_of_8_bytes(to, row_of(in, y) + x);
    } else {
      const auto word = [&](int at) {
        return y < 0 ? 0x01010101U * window.fill : load_word(row_of(in, y), at, at + 4, false);
      };
      *reinterpret_cast<uint2*>(to) = {word(x), word(x + 4)};
    }
  });

  // The bytes on either side of those go one by one, through the border rule.
  const int left_count = max(inner_first - first, 0);
  for_each_cell(rows, left_count + max(end - inner_end, 0), [&](int row, int column) {
    const int x = column < left_count ? first + column : inner_end + column - left_count;
    const unsigned from_window_edge = x + before;
    const int pixel = static_cast<int>(from_window_edge / in.channels);
    const int source_x = tap_x(in, window, pixel, 0);
    const int source_y = tap_y(in, window, top, row);
    const int source = (source_x - pixel) * in.channels + static_cast<int>(from_window_edge);
    origin[row * pitch + x] = (source_x | source_y) < 0 ? static_cast<u8>(window.fill)
                                                        : __ldg(row_of(in, source_y) + source);
  });
  finish_copies();
  __syncthreads();
}

}  // namespace pixlane::cuda
