// From the caller's frames to what runners take.
#pragma once

#include <array>
#include <span>

#include <pixlane/frame.hpp>

#include "exec/runner.hpp"

namespace pixlane::engine {

/// The planes of a frame, and perhaps of a mask after them.
class Operands {
 public:
  Operands() = default;
  explicit Operands(const FrameView& frame) { add(frame); }

  void add(const FrameView& frame);
  void add(const Operand& operand) { operands_.at(count_++) = operand; }
  std::span<const Operand> span() const { return {operands_.data(), count_}; }

 private:
  std::array<Operand, max_planes + 1> operands_;
  std::size_t count_ = 0;
};

/// Whether every sample starts on a multiple of its size, as kernels need. Throws Error for a frame
/// in device memory that does not, because only host frames can be copied into shape.
bool is_aligned(const FrameView& frame);

/// Whether writing `output` in host memory could change samples of `input` that are still needed.
/// Runners take care of the case where the two are the very same planes.
bool overlaps_unsafely(const FrameView& input, const FrameView& output);

/// Throws Error unless `output` can take a result of format `wanted`.
void check_output(const FrameView& output, const Format& wanted);

}  // namespace pixlane::engine
