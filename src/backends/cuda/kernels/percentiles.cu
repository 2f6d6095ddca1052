// Counts 16-bit samples, and finds ranks in the counts.
#include "backends/cuda/kernels/patches.cuh"

namespace pixlane::cuda {
namespace histogram_halves {
namespace {

constexpr int run = 8;
constexpr int rows_at_once = 4;

/// A bit for each sample of the run from `x` that exists and is of `channel`.
FUNCTION u32 samples_wanted(const Plane& in, int x, int channel) {
  const u32 every = in.channels == 1   ? 0xFF
                    : in.channels == 2 ? 0x55
                    : in.channels == 3 ? 0x49
                                       : 0x11;
  const int first = in.channels == 1 ? 0 : (channel + in.channels - x % in.channels) % in.channels;
  return every << first & ((1U << clamp_int(in.width * in.channels - x, 0, run)) - 1);
}

/// Counts the samples that are under `slots` once they are xored with `flip`.
FUNCTION void count_rows(const Plane& in, int top, int bottom, int channel, u32 flip,
                         u32* counters) {
  const int across = (in.width * in.channels - 1) / (warp_lanes * run) + 1;
  for (int item = warp_index();; item += threads / warp_lanes) {
    const int y = top + item / across * rows_at_once;
    if (y >= bottom) return;
    const Place place{(item % across * warp_lanes + lane_index()) * run, y, bottom - y};
    Patch<2, run, rows_at_once> patch;
    patch.load(in, place);
    const u32 wanted = samples_wanted(in, place.x, channel);
    UNROLL for (int i = 0; i < patch.count; ++i) {
      if (i % run == 0 && i / run >= place.rows) break;
      const u32 slot = patch.at(i) ^ flip;
      if (slot < slots && (wanted >> i % run & 1) != 0) atomicAdd(counters + slot, 1U);
    }
  }
}

__global__ __launch_bounds__(threads) void histogram(const __grid_constant__ TunedArgs p) {
  extern __shared__ u32 counters[];
  const Plane in = input_of(p);
  const int parts = 2 * in.channels;
  const int bands = max(static_cast<int>(gridDim.x) / parts, 1);
  const int band_rows = (p.args.end_row - p.args.first_row - 1) / bands + 1;
  await_earlier_kernels();
  for (int job = blockIdx.x; job < bands * parts; job += gridDim.x) {
    const int channel = job % parts / 2;
    const int first_slot = job % 2 * slots;
    const int top = p.args.first_row + job / parts * band_rows;
    for (int i = LOCAL_ID; i < slots; i += threads) counters[i] = 0;
    __syncthreads();
    count_rows(in, top, min(top + band_rows, p.args.end_row), channel,
               first_slot ^ (in.type == type_s16 ? 0x8000 : 0), counters);
    __syncthreads();
    auto* totals = reinterpret_cast<unsigned long long*>(row_of(output_of(p), channel));
    for (int i = LOCAL_ID; i < slots; i += threads) {
      if (counters[i] != 0) atomicAdd(totals + first_slot + i, counters[i]);
    }
  }
}

}  // namespace

KernelAddress kernel() { return reinterpret_cast<KernelAddress>(histogram); }

}  // namespace histogram_halves

namespace rank_search {
namespace {

/// The sum over this lane and those before it.
FUNCTION u64 running_sum(u64 value) {
  UNROLL for (int step = 1; step < warp_lanes; step *= 2) {
    const u64 earlier = __shfl_up_sync(all_lanes, value, step);
    if (lane_index() >= step) value += earlier;
  }
  return value;
}

/// Each warp sums `width` slots. Lane i gets the count of those from `first` to the end of warp
/// i's.
FUNCTION u64 running_counts(const Plane& counts, int channels, int first, int width, int end) {
  __shared__ u64 sums[warp_lanes];
  static_assert(threads == warp_lanes * warp_lanes);
  first += warp_index() * width;
  end = min(end, first + width);
  u64 own = 0;
  for (int channel = 0; channel < channels; ++channel) {
    const auto* row = reinterpret_cast<const u64*>(row_of(counts, channel));
#pragma unroll 16
    for (int slot = first + lane_index(); slot < end; slot += warp_lanes) own += row[slot];
  }
  own = running_sum(own);
  __syncthreads();
  if (lane_index() == warp_lanes - 1) sums[warp_index()] = own;
  __syncthreads();
  return running_sum(sums[lane_index()]);
}

/// Narrows the span that holds the rank to a 32nd at a time.
__global__ __launch_bounds__(threads) void percentiles(const __grid_constant__ TunedArgs p) {
  const int limit = static_cast<int>(blockIdx.x);
  const bool is_fine = p.args.flag == round_fine;
  const Plane counts = input_of(p, is_fine ? limit : 0);
  const u8* const coarse = input_of(p, 2).data;
  const int slots = counts.width / 8 - (p.args.flag == round_coarse ? 1 : 0);
  const u32 millionths = reinterpret_cast<const u32*>(p.weights)[limit];
  await_earlier_kernels();

  int width = counts.width / 8 / warp_lanes;
  u64 running = running_counts(counts, p.args.count, 0, width, slots);
  const u64 rank = is_fine ? reinterpret_cast<const u64*>(coarse)[1 + limit]
                           : percentile_rank(__shfl_sync(all_lanes, running, 31), millionths);
  int slot = 0;
  u64 before = 0;
  while (true) {
    const int passed = min(__popc(__ballot_sync(all_lanes, running <= rank)), warp_lanes - 1);
    slot += passed * width;
    if (width == 1) break;
    if (passed > 0) before = __shfl_sync(all_lanes, running, passed - 1);
    width = max(width / warp_lanes, 1);
    running = before + running_counts(counts, p.args.count, slot, width, slots);
  }
  if (LOCAL_ID != 0) return;
  slot = min(slot, slots - 1);
  u8* const limits = output_of(p).data;
  reinterpret_cast<u64*>(limits)[1 + limit] = rank;
  reinterpret_cast<float*>(limits)[limit] =
      is_fine ? float_of_key(static_cast<u32>(reinterpret_cast<const float*>(coarse)[limit]) << 16 |
                             slot)
              : static_cast<float>(slot + p.args.lowest);
}

}  // namespace

KernelAddress kernel() { return reinterpret_cast<KernelAddress>(percentiles); }

}  // namespace rank_search
}  // namespace pixlane::cuda
