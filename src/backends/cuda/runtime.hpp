#pragma once

#include <cuda_runtime_api.h>

#include <string_view>

#include "device/device.hpp"

namespace pixlane::cuda {

/// Throws Error, naming `action` and the cause, unless `status` is success.
void check(cudaError_t status, std::string_view action);

/// Makes a device current on this thread, and gives the caller's back at the end of the scope.
class CurrentDevice {
 public:
  explicit CurrentDevice(int ordinal);
  ~CurrentDevice();
  CurrentDevice(const CurrentDevice&) = delete;
  CurrentDevice& operator=(const CurrentDevice&) = delete;

 private:
  int previous_ = -1;  ///< -1 if nothing was changed.
};

/// What kernels need to know of the GPU that they run on.
struct Gpu {
  int ordinal = 0;
  int multiprocessors = 0;
  int shared_bytes = 0;  ///< The most that one block can have.
};

inline cudaStream_t stream_of(const Queue& queue) {
  return static_cast<cudaStream_t>(queue.native_handle());
}

inline std::byte* row_of(const DevicePlane& plane, int y) {
  return static_cast<std::byte*>(plane.handle) + plane.offset + y * plane.stride;
}

}  // namespace pixlane::cuda
