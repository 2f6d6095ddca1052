#include "engine/operands.hpp"

#include <cstdlib>

#include "core/fail.hpp"

namespace pixlane::engine {

void Operands::add(const FrameView& frame) {
  for (int index = 0; index < frame.format().plane_count(); ++index) {
    const HostPlane plane{plane_shape(frame.format(), index),
                          const_cast<std::byte*>(frame.row(0, index)), frame.plane(index).stride};
    add({plane, frame.memory()});
  }
}

void Operands::add(const Operand& operand) {
  if (count_ == few_.size()) many_.assign(few_.begin(), few_.end());
  (count_ < few_.size() ? few_[count_] : many_.emplace_back()) = operand;
  ++count_;
}

bool is_aligned(const FrameView& frame) {
  std::uintptr_t bits = 0;
  for (int index = 0; index < frame.format().plane_count(); ++index) {
    bits |= reinterpret_cast<std::uintptr_t>(frame.plane(index).data) |
            static_cast<std::uintptr_t>(frame.plane(index).stride);
  }
  const bool aligned = bits % sample_bytes(frame.format().type) == 0;
  require(aligned || frame.memory().kind == Memory::Kind::host,
          "in device memory, a frame's pointers and strides must be multiples of its sample size");
  return aligned;
}

bool overlaps_unsafely(const FrameView& input, const FrameView& output, bool runs_in_place) {
  if (input.memory() != Memory{} || output.memory() != Memory{}) return false;
  const Operands inputs(input);
  const Operands outputs(output);
  bool any_overlap = false;
  bool same_planes = runs_in_place && inputs.span().size() == outputs.span().size();
  for (std::size_t index = 0; index < outputs.span().size(); ++index) {
    const HostPlane& out = outputs.span()[index].plane;
    for (const Operand& in : inputs.span()) any_overlap = any_overlap || overlap(in.plane, out);
    if (!same_planes) continue;
    const HostPlane& twin = inputs.span()[index].plane;
    same_planes = twin.data == out.data && twin.stride == out.stride && twin.shape == out.shape;
  }
  return any_overlap && !same_planes;
}

void check_output(const FrameView& output, const Format& wanted) {
  const Format& given = output.format();
  if (given.width != wanted.width || given.height != wanted.height || given.type != wanted.type ||
      given.channels != wanted.channels || (given.layout != wanted.layout && given.channels > 1)) {
    fail(ErrorCode::invalid_argument, "the output frame is {}, but the result is {}",
         to_string(given), to_string(wanted));
  }
  for (int index = 0; index < given.plane_count(); ++index) {
    const auto stride = static_cast<std::size_t>(std::abs(output.plane(index).stride));
    require(stride >= given.row_bytes(index) || given.plane_size(index).height == 1,
            "the output's rows overlap: they have {} bytes, but the stride is {}",
            given.row_bytes(index), stride);
  }
}

}  // namespace pixlane::engine
