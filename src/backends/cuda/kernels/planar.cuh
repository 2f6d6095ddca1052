// What the filters of any type share. Each sample is converted once, into a plane of its channel,
// so the loops over taps are the same for every type and channel count.
#pragma once

#include "backends/cuda/kernels/strips.cuh"

namespace pixlane::cuda::planar {

/// The same pointer, in a register. The compiler would otherwise work it out anew inside loops,
/// from a special register that is slow to read.
FUNCTION u8* held_in_register(u8* shared) {
  return static_cast<u8*>(
      __cvta_shared_to_generic(__shfl_sync(all_lanes, shared_address(shared), 0)));
}

struct Memory {
  __device__ Memory(const TunedArgs& p, u8* shared)
      : tiling(p.tiling),
        pixels(held_in_register(shared)),
        planes(held_in_register(pixels_of(tiling.stages))),
        results(planes_of(tiling.plane_stages)) {}

  __device__ u8* pixels_of(int stage) const { return pixels + stage * step * tiling.pitch; }
  __device__ u8* planes_of(int stage) const { return planes + stage * step * tiling.planes_pitch; }

  const Tiling& tiling;
  u8* pixels;   ///< The ring of walk_strip.
  u8* planes;   ///< A ring whose rows have the channels side by side.
  u8* results;  ///< Of one step.
};

/// Calls `use(T{})` with the C++ type of samples of this type.
template <class User>
FUNCTION void with_sample_type(int type, User use) {
  if (type == type_u8) use(u8{});
  if (type == type_u16) use(u16{});
  if (type == type_s16) use(i16{});
  if (type == type_f32) use(float{});
}

template <class Cell, class Sample>
FUNCTION Cell cell_of(Sample sample) {
  if constexpr (std::is_same_v<Cell, float>) {
    return float_of(sample);
  } else {
    return static_cast<Cell>(sample);
  }
}

/// A plane's cells start so far in, as do a row's weights.
FUNCTION int padding_taps(int taps) { return -taps & taps_at_once - 1; }

/// From the start of a row of planes.
FUNCTION int cell_offset(const TunedArgs& p, int sample) {
  const int channels = p.args.output.channels;
  const int pixel =
      channels == 3 ? static_cast<int>(static_cast<u32>(sample) / 3) : sample >> (channels >> 1);
  return (sample - pixel * channels) * p.tiling.plane_pitch + 4 * pixel;
}

/// Calls `visit(offset in a row of pixels, offset in a row of planes)` for this thread's share of
/// the samples under the windows.
template <class Sample, class Visitor>
FUNCTION void for_each_input_column(const TunedArgs& p, Visitor visit) {
  const int channels = p.args.output.channels;
  const int columns = (p.tiling.width + p.args.window.width - 1) * channels;
  const int before = p.args.window.anchor_x * channels;
#pragma unroll 1
  for (int column = LOCAL_ID; column < columns; column += blockDim.x) {
    visit(p.tiling.lead + (column - before) * static_cast<int>(sizeof(Sample)),
          cell_offset(p, column) + 4 * padding_taps(p.args.window.width));
  }
}

FUNCTION void convert_to_planes(const TunedArgs& p, const u8* pixels, u8* planes) {
  with_sample_type(p.args.inputs[0].type, [&](auto type) {
    using Sample = decltype(type);
    for_each_input_column<Sample>(p, [&](int from, int to) {
      Sample samples[step];
      UNROLL for (int row = 0; row < step; ++row) {
        samples[row] = *reinterpret_cast<const Sample*>(pixels + row * p.tiling.pitch + from);
      }
      UNROLL for (int row = 0; row < step; ++row) {
        *reinterpret_cast<float*>(planes + row * p.tiling.planes_pitch + to) =
            cell_of<float>(samples[row]);
      }
    });
  });
}

/// Writes the step from row `first` of the tile. `results` are rows of planes of floats.
FUNCTION void store_results(const TunedArgs& p, Tile tile, int first, const u8* results) {
  const Plane out = output_of(p);
  const int columns = min(p.tiling.width, out.width - tile.left) * out.channels;
  const int rows = tile.rows - first;
  const auto store = [&](auto finish) {
    using Sample = decltype(finish(0.0f));
#pragma unroll 1
    for (int column = LOCAL_ID; column < columns; column += blockDim.x) {
      const u8* from = results + cell_offset(p, column);
      u8* to = row_of(out, tile.top + first) + (tile.left * out.channels + column) * sizeof(Sample);
      Sample samples[step];
      UNROLL for (int row = 0; row < step; ++row) {
        samples[row] = finish(*reinterpret_cast<const float*>(from + row * p.tiling.planes_pitch));
      }
      UNROLL for (int row = 0; row < step; ++row, to += out.stride) {
        if (row < rows) *reinterpret_cast<Sample*>(to) = samples[row];
      }
    }
  };
  if (out.type == type_f32) {
    store([](float sum) { return sum; });
  } else if (out.type == type_u8) {
    store([&](float sum) { return static_cast<u8>(level_of(p.args, sum)); });
  } else {
    store([&](float sum) { return static_cast<u16>(level_of(p.args, sum)); });
  }
}

/// Walks down this block's strip. A step has three parts with barriers between them:
/// `prepare(first, stage, plane_stage)` makes a stage of planes, `filter(plane_stage)` makes the
/// results, and they are stored.
template <class Prepare, class Filter>
FUNCTION void walk(const TunedArgs& p, const Memory& memory, Prepare prepare, Filter filter) {
  const Tile tile = tile_at(p, blockIdx.x);
  const int sample_bytes = bytes_of_sample(p.args.inputs[0].type);
  const int pixel_bytes = p.args.output.channels * sample_bytes;
  const TileLoader loader(p, {tile.left * pixel_bytes, tile.top, tile.rows},
                          p.tiling.width * pixel_bytes, sample_bytes);
  int plane_stage = 0;
  walk_strip<step>(p, loader, tile.rows, memory.pixels, [&](int first, int stage) {
    if (first > 0) store_results(p, tile, first - step, memory.results);
    prepare(first, stage, plane_stage);
    if (first >= 0) {
      __syncthreads();
      filter(plane_stage);
    }
    plane_stage = next_stage(plane_stage, p.tiling.plane_stages);
  });
  __syncthreads();
  store_results(p, tile, (tile.rows - 1) / step * step, memory.results);
}

/// For filters that read whole windows from the planes. `filter` gets the top row of the windows of
/// row `own_row` of each step, as an offset into the planes.
template <class Filter>
FUNCTION void walk_windows(const TunedArgs& p, const Memory& memory, int own_row, Filter filter) {
  const Ring ring{0, p.tiling.planes_pitch, p.tiling.plane_stages * step};
  walk(
      p, memory,
      [&](int /*first*/, int stage, int plane_stage) {
        convert_to_planes(p, memory.pixels_of(stage), memory.planes_of(plane_stage));
      },
      [&](int plane_stage) { filter(ring.row(plane_stage * step + own_row - halo_rows(p))); });
}

}  // namespace pixlane::cuda::planar
