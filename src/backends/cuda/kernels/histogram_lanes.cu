// Each lane counts in its own memory bank, so flat and noisy frames take the same time. One block
// stays on each multiprocessor, because clearing and merging the tables costs as much as counting.
#include "backends/cuda/kernels/tiles.cuh"

namespace pixlane::cuda::histogram_lanes {
namespace {

constexpr int vector_bytes = 16;
constexpr int vectors_in_flight = 8;
/// From Hopper on, the next launch's block waits beside this one's.
#if __CUDA_ARCH__ >= 900
constexpr int room_for_blocks = 2;
#else
constexpr int room_for_blocks = 1;
#endif

/// Clearing the result in a launch of its own would add a quarter to the time. So the first block
/// to arrive clears it, and the others look for its signal before they add. The block that they
/// wait for is already running, so the wait ends. A warp of its own does this while the others
/// count.
struct Clearing {
  u32 arrived;
  u32 is_done;
  u32 passed;
};

FUNCTION void clear_or_wait(const TunedArgs& p, u64* result, int counters) {
  auto* clearing = reinterpret_cast<Clearing*>(p.weights);
  volatile u32& is_done = clearing->is_done;
  const bool leads = lane_index() == 0;
  if (__any_sync(all_lanes, leads && atomicInc(&clearing->arrived, gridDim.x - 1) == 0)) {
    for (int counter = lane_index(); counter < counters; counter += warp_lanes) result[counter] = 0;
    __threadfence();
    __syncwarp();
    if (leads) is_done = 1;
  }
  if (!leads) return;
  while (is_done == 0) {
  }
  __threadfence();
}

/// The last block leaves the Clearing all zeros again, so every launch has the same arguments.
FUNCTION void leave_clearing(const TunedArgs& p) {
  auto* clearing = reinterpret_cast<Clearing*>(p.weights);
  if (atomicInc(&clearing->passed, gridDim.x - 1) == gridDim.x - 1) clearing->is_done = 0;
}

/// Steps through the 16-byte vectors of the rows, a whole grid of threads at a time.
class Cursor {
 public:
  __device__ Cursor(const TunedArgs& p, int row_bytes)
      : row_vectors_((row_bytes + vector_bytes - 1) / vector_bytes) {
    const unsigned start = blockIdx.x * counting_threads + threadIdx.x;
    const unsigned step = gridDim.x * counting_threads;
    y = p.args.first_row + static_cast<int>(start / row_vectors_);
    vector = static_cast<int>(start % row_vectors_);
    step_rows_ = static_cast<int>(step / row_vectors_);
    step_vectors_ = static_cast<int>(step % row_vectors_);
  }

  __device__ void advance() {
    y += step_rows_;
    vector += step_vectors_;
    if (vector >= row_vectors_) {
      vector -= row_vectors_;
      ++y;
    }
  }

  int y;
  int vector;

 private:
  int row_vectors_;
  int step_rows_;
  int step_vectors_;
};

template <int channels>
__global__ __launch_bounds__(threads,
                             room_for_blocks) void count(const __grid_constant__ TunedArgs p) {
  extern __shared__ __align__(16) u32 tables[];  // [channel][value][lane]
  const Plane in = input_of(p);
  u64* const result = reinterpret_cast<u64*>(output_of(p).data);
  const int row_bytes = in.width * channels;
  const int whole_vectors = rows_aligned(in, vector_bytes) ? row_bytes / vector_bytes : 0;
  const auto add = [&](int channel, int value) {
    atomicAdd(&tables[(channel * 256 + value) * warp_lanes + lane_index()], 1U);
  };

  Cursor loading(p, row_bytes);
  Cursor counting = loading;
  uint4 vectors[vectors_in_flight];
  const auto load_next = [&](uint4& vector) {
    if (loading.y < p.args.end_row && loading.vector < whole_vectors) {
      vector = __ldg(reinterpret_cast<const uint4*>(row_of(in, loading.y)) + loading.vector);
    }
    loading.advance();
  };
  // L2 stays true to what an earlier kernel still writes, so it may be filled before the wait.
  Cursor ahead = loading;
  for (int index = 0; index < vectors_in_flight / 2 && ahead.y < p.args.end_row;
       ++index, ahead.advance()) {
    if (LOCAL_ID % 2 == 0) prefetch_to_l2(row_of(in, ahead.y) + ahead.vector * vector_bytes);
  }
  for (int index = LOCAL_ID; index < channels * bytes_per_channel / 16; index += threads) {
    reinterpret_cast<uint4*>(tables)[index] = {};
  }
  __syncthreads();
  await_earlier_kernels();
  if (LOCAL_ID >= counting_threads) {
    if (p.args.first_row == 0) clear_or_wait(p, result, 256 * channels);
    counting.y = p.args.end_row;
  } else {
    UNROLL for (uint4& vector : vectors) load_next(vector);
  }

  while (counting.y < p.args.end_row) {
    UNROLL for (uint4& vector : vectors) {
      if (counting.y >= p.args.end_row) break;
      const int x = counting.vector * vector_bytes;
      if (counting.vector < whole_vectors) {
        const u32 words[] = {vector.x, vector.y, vector.z, vector.w};
        int channel_of[channels];
        UNROLL for (int c = 0; c < channels; ++c) channel_of[c] =
            static_cast<unsigned>(x + c) % channels;
        UNROLL for (int i = 0; i < vector_bytes; ++i) {
          add(channel_of[i % channels], byte_of(words[i / 4], i % 4));
        }
      } else {
#pragma unroll 1
        for (int i = x; i < min(x + vector_bytes, row_bytes); ++i) {
          add(i % channels, row_of(in, counting.y)[i]);
        }
      }
      counting.advance();
      load_next(vector);
    }
  }

  __syncthreads();
  if (LOCAL_ID == counting_threads && p.args.first_row == 0) leave_clearing(p);
  for (int counter = LOCAL_ID; counter < 256 * channels; counter += threads) {
    const uint4* lanes = reinterpret_cast<const uint4*>(tables + counter * warp_lanes);
    u32 total = 0;
    UNROLL for (int i = 0; i < 8; ++i) {
      const uint4 four = lanes[(i + counter) % 8];  // Neighbours start in different banks.
      total += four.x + four.y + four.z + four.w;
    }
    if (total != 0) atomicAdd(reinterpret_cast<unsigned long long*>(result + counter), total);
  }
}

}  // namespace

KernelAddress kernel(int channels) {
  return reinterpret_cast<KernelAddress>(channels == 1   ? count<1>
                                         : channels == 2 ? count<2>
                                         : channels == 3 ? count<3>
                                                         : count<4>);
}

}  // namespace pixlane::cuda::histogram_lanes
