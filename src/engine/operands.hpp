// From the caller's frames to what runners take.
#pragma once

#include <array>
#include <span>
#include <vector>

#include <pixlane/frame.hpp>

#include "exec/runner.hpp"

namespace pixlane::engine {

/// The planes of frames, one after another. The usual few need no allocation.
class Operands {
 public:
  Operands() = default;
  explicit Operands(const FrameView& frame) { add(frame); }

  void add(const FrameView& frame);
  void add(const Operand& operand);
  std::span<const Operand> span() const {
    return {many_.empty() ? few_.data() : many_.data(), count_};
  }

 private:
  std::array<Operand, 2 * std::size_t{max_planes}> few_;
  std::vector<Operand> many_;
  std::size_t count_ = 0;
};

/// Whether every sample starts on a multiple of its size, as kernels need. Throws Error for a frame
/// in device memory that does not, because only host frames can be copied into shape.
bool is_aligned(const FrameView& frame);

/// Whether writing `output` in host memory could change samples of `input` that are still needed.
/// With `runs_in_place`, the runner takes care of the case where the two are the very same planes.
bool overlaps_unsafely(const FrameView& input, const FrameView& output, bool runs_in_place);

/// Throws Error unless `output` can take a result of format `wanted`.
void check_output(const FrameView& output, const Format& wanted);

}  // namespace pixlane::engine
