#pragma once

#include <memory>

#include "backends/cuda/runtime.hpp"

namespace pixlane::cuda {

/// One GPU's memory. cudaFree waits for every kernel of the process, also those of other libraries,
/// so buffers come from a stream-ordered pool wherever the driver has one.
class DeviceHeap {
 public:
  explicit DeviceHeap(int ordinal);

  /// The heap outlives the buffer.
  std::unique_ptr<Buffer> allocate(std::size_t bytes) const;

 private:
  class Allocation;

  int ordinal_;
  cudaMemPool_t pool_ = nullptr;
  cudaStream_t stream_ = nullptr;  ///< Runs nothing, so waiting for it takes no time.
};

std::unique_ptr<PinnedMemory> allocate_pinned(std::size_t bytes, Staging kind);
std::unique_ptr<PinnedMemory> pin_in_place(std::byte* data, std::size_t bytes);

}  // namespace pixlane::cuda
