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

__global__ void copy_kernel(const uint4* from, uint4* to, std::size_t units) {
  const std::size_t threads = std::size_t{gridDim.x} * blockDim.x;
  for (std::size_t unit = blockIdx.x * blockDim.x + threadIdx.x; unit < units; unit += threads) {
    to[unit] = from[unit];
  }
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

cudaError_t queue_mapped_copy(const void* from, void* to, std::size_t bytes, cudaStream_t stream) {
  static_assert(sizeof(uint4) == mapped_copy_unit);
  // A megabyte in flight, which is far more than the link's latency needs.
  copy_kernel<<<256, 256, 0, stream>>>(static_cast<const uint4*>(from), static_cast<uint4*>(to),
                                       bytes / mapped_copy_unit);
  return cudaGetLastError();
}

}  // namespace pixlane::bench
