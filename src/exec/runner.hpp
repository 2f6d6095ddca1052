#pragma once

#include <span>
#include <string>
#include <vector>

#include <pixlane/frame.hpp>
#include <pixlane/transfer.hpp>

#include "core/plane.hpp"

namespace pixlane {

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
};

}  // namespace pixlane
