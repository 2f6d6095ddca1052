// The little that needs nvcc.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

namespace pixlane::bench {

/// As CUB_VERSION spells it.
int cub_version();

struct CubImage {
  const std::uint8_t* samples;
  int width;
  int height;
  int channels;  ///< 1 or 3.
  std::size_t stride;
};

/// Queues 256 counts for each channel. With no `scratch`, it only sets `scratch_bytes`.
cudaError_t cub_histogram(void* scratch, std::size_t& scratch_bytes, const CubImage& image,
                          int* counts, cudaStream_t stream);

/// Queues a kernel that only lets the time pass.
cudaError_t queue_wait(std::uint64_t nanoseconds, cudaStream_t stream);

inline constexpr std::size_t mapped_copy_unit = 16;

/// Queues a kernel that copies whole units between two blocks of mapped host memory.
cudaError_t queue_mapped_copy(const void* from, void* to, std::size_t bytes, cudaStream_t stream);

}  // namespace pixlane::bench
