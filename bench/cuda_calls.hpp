// What the CUDA peers share.
#pragma once

#include <cuda_runtime_api.h>

#include "bench/peers.hpp"
#include "core/fail.hpp"

namespace pixlane::bench {

inline void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Or the next launch, perhaps pixlane's, would be blamed.
  fail(ErrorCode::device_failure, "{}", cudaGetErrorString(status));
}

/// Makes the place's device the current one, and returns its stream.
inline cudaStream_t enter_stream(const CudaPlace& place) {
  check(cudaSetDevice(place.ordinal));
  return static_cast<cudaStream_t>(place.queue.native_handle());
}

template <class T>
T* samples(const DevicePlane& plane) {
  return reinterpret_cast<T*>(static_cast<std::byte*>(plane.handle) + plane.offset);
}

}  // namespace pixlane::bench
