// A block walks down a strip of the frame, a few rows a step. The input passes through a ring of
// rows in shared memory, and the next step's rows are on their way while one step is filtered.
#pragma once

#include "backends/cuda/kernels/tile_loader.cuh"

namespace pixlane::cuda {

FUNCTION int next_stage(int stage, int stages) { return stage + 1 == stages ? 0 : stage + 1; }

/// Calls `visit(first, stage)` for each step, after a barrier. The windows of the `step` output
/// rows from row `first` of the strip then end in the rows of that stage of `ring`, and the stages
/// before it hold the rows above. In the first steps `first` is negative: they only fill the ring.
template <int step, class Visitor>
FUNCTION void walk_strip(const TunedArgs& p, const TileLoader& loader, int rows, u8* ring,
                         Visitor visit) {
  const int top = -((halo_rows(p) + step - 1) / step * step);
  const auto rows_of = [&](int stage) { return ring + stage * step * p.tiling.pitch; };
  await_earlier_kernels();
  int stage = p.tiling.stages - 1;
#pragma unroll 1
  for (int first = top - step; first < rows; first += step) {
    const int next = next_stage(stage, p.tiling.stages);
    if (first >= top) loader.finish(rows_of(stage), first + halo_rows(p), step);
    if (first + step < rows) loader.start<true>(rows_of(next), first + step + halo_rows(p), step);
    if (first >= top) visit(first, stage);
    stage = next;
  }
}

/// A place in a row of a ring, as an offset or a shared address.
class RingRow {
 public:
  __device__ RingRow(u32 place, u32 end, int pitch, int bytes)
      : place_(place), end_(end), pitch_(pitch), bytes_(bytes) {}

  /// Along the row.
  __device__ RingRow moved(int bytes) const { return {place_ + bytes, end_, pitch_, bytes_}; }

  /// Less than a turn further down.
  __device__ u32 place_below(int rows) const {
    const u32 place = place_ + rows * pitch_;
    return place >= end_ ? place - bytes_ : place;
  }

  /// Returns the place, and goes down a row.
  __device__ u32 take() {
    const u32 taken = place_;
    place_ = place_below(1);
    return taken;
  }

 private:
  u32 place_;
  u32 end_;
  int pitch_;
  int bytes_;
};

struct Ring {
  u32 start;
  int pitch;
  int rows;

  /// `index` may lie up to one turn before the ring's start.
  __device__ u32 place_of_row(int index) const {
    return start + (index < 0 ? index + rows : index) * pitch;
  }
  __device__ RingRow row(int index) const {
    return {place_of_row(index), start + rows * pitch, pitch, rows * pitch};
  }
};

}  // namespace pixlane::cuda
