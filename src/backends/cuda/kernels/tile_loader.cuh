// Brings the input under a tile's windows to shared memory, as it is but with its border.
#pragma once

#include "backends/cuda/kernels/tiles.cuh"

namespace pixlane::cuda {

FUNCTION int bytes_of_sample(int type) { return type == type_u8 ? 1 : type == type_f32 ? 4 : 2; }

FUNCTION int halo_rows(const TunedArgs& p) { return p.args.window.height - 1; }

/// Rows are numbered from the top of the tile's first window. The byte under the tile's first lands
/// `tiling.lead` bytes into a row, and what no window covers is undefined. The whole block makes
/// each call.
class TileLoader {
 public:
  /// `tile.left` and `bytes` are in bytes, and multiples of 16. The lead is a multiple of 8.
  __device__ TileLoader(const TunedArgs& p, Tile tile, int bytes, int sample_bytes)
      : p_(p), tile_(tile), in_(input_of(p)), sample_bytes_(sample_bytes) {
    const WindowArgs& window = p.args.window;
    first_ = tile.left - window.anchor_x * pixel_bytes();
    end_ = min(tile.left + bytes, p.args.output.width * pixel_bytes()) +
           (window.width - 1 - window.anchor_x) * pixel_bytes();
    unit_ = p.tiling.lead % 16 == 0 && rows_aligned(in_, 16) ? 16 : rows_aligned(in_, 8) ? 8 : 4;
    // A word of an unaligned row is cut from two aligned ones, which must both lie in the row.
    const int margin = rows_aligned(in_, 4) ? 0 : 4;
    inner_first_ = max(first_, margin) & -unit_;
    inner_end_ =
        max(min(end_ + unit_ - 1, in_.width * pixel_bytes() - margin) & -unit_, inner_first_);
  }

  /// Starts to copy the rows from `first`, which goes to `to`. With `are_few` each warp takes whole
  /// rows, which is quicker to set up and slower to run.
  template <bool are_few>
  __device__ __forceinline__ void start(u8* to, int first, int count) const {
    const Rows rows = rows_of(to, first, count);
    if (unit_ == 16) {
      start_units<16, are_few>(rows);
    } else if (unit_ == 8) {
      start_units<8, are_few>(rows);
    } else if (rows_aligned(in_, 4)) {
      start_units<4, are_few>(rows);
    } else {
      load_unaligned(rows);
    }
    if (!has_edges() || !edges_are_words()) return;
    for_each_edge_column(4, [&](int x, int source_x, int row, int row_step) {
#pragma unroll 1
      for (row += rows.begin; row < rows.end; row += row_step)
        start_unit<4>(place(rows, row, x), source_x, source_row(row));
    });
  }

  /// Completes those rows, and waits for the whole block.
  __device__ __forceinline__ void finish(u8* to, int first, int count) const {
    if (has_edges() && !edges_are_words()) load_edge_bytes(rows_of(to, first, count));
    finish_copies();
    __syncthreads();
  }

 private:
  struct Rows {
    u8* origin;  ///< Where byte 0 of row 0 would go.
    int begin;
    int end;
  };

  __device__ Rows rows_of(u8* to, int first, int count) const {
    return {to + (p_.tiling.lead - tile_.left - first * p_.tiling.pitch), max(first, 0),
            min(first + count, tile_.rows + halo_rows(p_))};
  }
  __device__ u8* place(const Rows& rows, int row, int x) const {
    return rows.origin + (row * p_.tiling.pitch + x);
  }
  __device__ int pixel_bytes() const { return in_.channels * sample_bytes_; }
  __device__ int source_row(int row) const { return tap_y(in_, p_.args.window, tile_.top, row); }
  __device__ u32 fill() const { return word_filled_with(p_.args.window.fill, sample_bytes_); }

  __device__ bool has_edges() const { return first_ < inner_first_ || end_ > inner_end_; }
  __device__ bool edges_are_words() const { return pixel_bytes() % 4 == 0 && rows_aligned(in_, 4); }

  /// A negative `x` or `y` stands for the constant border.
  template <int unit>
  __device__ __forceinline__ void start_unit(u8* to, int x, int y) const {
    if ((x | y) >= 0) return start_copy<unit>(shared_address(to), row_of(in_, y) + x);
    UNROLL for (int at = 0; at < unit; at += 4) * reinterpret_cast<u32*>(to + at) = fill();
  }

  template <int unit, bool are_few>
  __device__ __forceinline__ void start_units(const Rows& rows) const {
    const int top = tile_.top - p_.args.window.anchor_y;
    const bool is_inside = top + rows.begin >= 0 && top + rows.end <= in_.height;
    if (are_few && is_inside) {
      const int first_x = inner_first_ + unit * lane_index();
#pragma unroll 1
      for (int row = rows.begin + warp_index(); row < rows.end; row += blockDim.x / warp_lanes) {
        const u8* const from = row_of(in_, top + row);
        const u32 to = shared_address(place(rows, row, 0));
#pragma unroll 1
        for (int x = first_x; x < inner_end_; x += unit * warp_lanes)
          start_copy<unit>(to + x, from + x);
      }
      return;
    }
    for_each_column((inner_end_ - inner_first_) / unit, [&](int column, int row, int row_step) {
      const int x = inner_first_ + unit * column;
      row += rows.begin;
      if (is_inside) {
        const u8* from = row_of(in_, top + row) + x;
        u32 to = shared_address(place(rows, row, x));
#pragma unroll 1
        for (; row < rows.end; row += row_step) {
          start_copy<unit>(to, from);
          from += row_step * in_.stride;
          to += row_step * p_.tiling.pitch;
        }
        return;
      }
#pragma unroll 1
      for (; row < rows.end; row += row_step)
        start_unit<unit>(place(rows, row, x), x, source_row(row));
    });
  }

  /// As for_each_column, over the columns of `size` bytes on either side of the whole units.
  /// `visit` first gets a column's byte, and the byte of the image that stands for it.
  template <class Visitor>
  __device__ __forceinline__ void for_each_edge_column(int size, Visitor visit) const {
    const WindowArgs& window = p_.args.window;
    const int on_left = max(inner_first_ - first_, 0);
    for_each_column(
        (on_left + max(end_ - inner_end_, 0)) / size, [&](int column, int row, int row_step) {
          const int x = size * column + (size * column < on_left ? first_ : inner_end_ - on_left);
          const int pixel = static_cast<u32>(x + window.anchor_x * pixel_bytes()) / pixel_bytes();
          const int source = tap_x(in_, window, pixel, 0);
          visit(x, x + (source - pixel + window.anchor_x) * pixel_bytes(), row, row_step);
        });
  }

  __device__ __forceinline__ void load_edge_bytes(const Rows& rows) const {
    for_each_edge_column(1, [&](int x, int source_x, int row, int row_step) {
      move_rows<3>(
          rows.begin + row, rows.end, row_step,
          [&](int at) {
            const int y = source_row(at);
            return (source_x | y) < 0 ? static_cast<u8>(fill() >> 8 * (x & 3))
                                      : __ldg(row_of(in_, y) + source_x);
          },
          [&](int at, u8 byte) { *place(rows, at, x) = byte; });
    });
  }

  __device__ __forceinline__ void load_unaligned(const Rows& rows) const {
    for_each_column((inner_end_ - inner_first_) / 4, [&](int column, int row, int row_step) {
      const int x = inner_first_ + 4 * column;
      move_rows<4>(
          rows.begin + row, rows.end, row_step,
          [&](int at) -> uint3 {
            const int y = source_row(at);
            if (y < 0) return {fill(), 0, 0};
            const auto from = reinterpret_cast<std::uintptr_t>(row_of(in_, y) + x);
            const auto* words = reinterpret_cast<const u32*>(from & ~3);
            return {__ldg(words), __ldg(words + 1), 8 * static_cast<u32>(from)};
          },
          [&](int at, uint3 loaded) {
            *reinterpret_cast<u32*>(place(rows, at, x)) =
                __funnelshift_r(loaded.x, loaded.y, loaded.z);
          });
    });
  }

  const TunedArgs& p_;
  Tile tile_;
  Plane in_;
  int sample_bytes_;
  int unit_;  ///< The bytes that one copy moves.
  // Bytes of an input row: those under the windows, and the whole units among them.
  int first_;
  int end_;
  int inner_first_;
  int inner_end_;
};

/// Loads all of a tile, `bytes` wide, after the kernels before this one.
FUNCTION void load_tile(const TunedArgs& p, Tile tile, int bytes, int sample_bytes, u8* to) {
  const TileLoader loader(p, tile, bytes, sample_bytes);
  const int rows = tile.rows + halo_rows(p);
  prefetch_first_tiles(p, tile, bytes, sample_bytes);
  await_earlier_kernels();
  loader.start<false>(to, 0, rows);
  // The tile of the block that will take this one's place.
  if (const int index = blockIdx.x + p.tiling.resident; index < p.tiling.count) {
    Tile later = tile_at(p, index);
    later.left = later.left / p.tiling.width * bytes;
    prefetch_tile(p, later, bytes, sample_bytes);
  }
  loader.finish(to, 0, rows);
}

}  // namespace pixlane::cuda
