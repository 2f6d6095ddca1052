#include <cub/device/device_histogram.cuh>

#include "cuda_kernels.hpp"

namespace pixlane::bench {
namespace {

__device__ std::uint64_t now_in_nanoseconds() {
  std::uint64_t now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

__global__ void wait_kernel(std::uint64_t nanoseconds) {
  const std::uint64_t start = now_in_nanoseconds();
  while (now_in_nanoseconds() - start < nanoseconds) __nanosleep(500);
}

}  // namespace

int cub_version() { return CUB_VERSION; }

cudaError_t cub_histogram(void* scratch, std::size_t& scratch_bytes, const CubImage& image,
                          int* counts, cudaStream_t stream) {
  constexpr int bins = 256;
  if (image.channels == 1) {
    return cub::DeviceHistogram::HistogramEven(scratch, scratch_bytes, image.samples, counts,
                                               bins + 1, 0, bins, image.width, image.height,
                                               image.stride, stream);
  }
  using Three = cuda::std::array<int, 3>;
  const cuda::std::array<int*, 3> tables{counts, counts + bins, counts + 2 * bins};
  return cub::DeviceHistogram::MultiHistogramEven<3, 3>(
      scratch, scratch_bytes, image.samples, tables, Three{bins + 1, bins + 1, bins + 1},
      Three{0, 0, 0}, Three{bins, bins, bins}, image.width, image.height, image.stride, stream);
}

cudaError_t queue_wait(std::uint64_t nanoseconds, cudaStream_t stream) {
  wait_kernel<<<1, 1, 0, stream>>>(nanoseconds);
  return cudaGetLastError();
}

}  // namespace pixlane::bench
