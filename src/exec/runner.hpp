#pragma once

#include <span>
#include <string>
#include <vector>

#include <pixlane/error.hpp>
#include <pixlane/frame.hpp>
#include <pixlane/transfer.hpp>

#include "core/plane.hpp"

namespace pixlane {

class Queue;

/// A plane of the caller's. For CUDA memory, `plane.data` is a device pointer.
struct Operand {
  HostPlane plane;
  Memory memory;
};

/// A graph made ready to run on one device, with its working memory. One thread uses it at a time.
class Runner {
 public:
  virtual ~Runner() = default;

  /// Each node and what implements it, such as "bilateral_u8/avx2".
  virtual std::vector<std::string> kernel_names() const = 0;

  /// Returns when the outputs are written. In host memory, either each output is the very plane
  /// that the input of the same index is, or nothing overlaps.
  virtual TransferReport run(std::span<const Operand> inputs, std::span<const Operand> outputs) = 0;

  /// For operands that are all in the device's memory: queues the work and returns. The runner's
  /// memory is in use until `queue` has passed it.
  virtual void enqueue(Queue& /*queue*/, std::span<const Operand> /*inputs*/,
                       std::span<const Operand> /*outputs*/) {
    throw Error(ErrorCode::unsupported, "only a GPU can queue work");
  }
};

}  // namespace pixlane
