#include "backends/cuda/runtime.hpp"

#include "core/fail.hpp"

namespace pixlane::cuda {

void check(cudaError_t status, std::string_view action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // So that a passing fault is not blamed on a later call.
  fail(status == cudaErrorMemoryAllocation ? ErrorCode::out_of_memory : ErrorCode::device_failure,
       "CUDA could not {}: {}", action, cudaGetErrorString(status));
}

CurrentDevice::CurrentDevice(int ordinal) {
  int current = 0;
  check(cudaGetDevice(&current), "find the current device");
  if (current == ordinal) return;
  check(cudaSetDevice(ordinal), "select the device");
  previous_ = current;
}

CurrentDevice::~CurrentDevice() {
  if (previous_ >= 0) cudaSetDevice(previous_);
}

}  // namespace pixlane::cuda
