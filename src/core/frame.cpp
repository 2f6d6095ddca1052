#include <pixlane/frame.hpp>

#include <algorithm>
#include <cstring>

#include "core/fail.hpp"
#include "core/host_memory.hpp"

namespace pixlane {
namespace {

using Planes = std::array<Plane, max_planes>;

std::span<const Plane> first(const Planes& planes, std::size_t count) {
  return {planes.data(), std::min(count, planes.size())};
}

Planes packed_planes(const Format& format, const void* data) {
  format.validate();
  require(data != nullptr, "a frame's data pointer is null");
  Planes planes{};
  const auto* next = static_cast<const std::byte*>(data);
  for (int index = 0; index < format.plane_count(); ++index) {
    const auto stride = static_cast<std::ptrdiff_t>(format.row_bytes(index));
    planes[index] = {next, stride};
    next += stride * format.plane_size(index).height;
  }
  return planes;
}

Planes as_read_only(std::span<const MutablePlane> planes) {
  Planes result{};
  for (std::size_t index = 0; index < std::min(planes.size(), result.size()); ++index) {
    result[index] = {planes[index].data, planes[index].stride};
  }
  return result;
}

Frame allocate_frame(const Format& format) {
  format.validate();
  const std::shared_ptr<void> owner = allocate_host(format.bytes());
  return {MutableFrameView(format, owner.get()), owner};
}

}  // namespace

FrameView::FrameView(const Format& format, const void* data, Memory memory)
    : format_(format), planes_(packed_planes(format, data)), memory_(memory) {}

FrameView::FrameView(const Format& format, const void* data, std::ptrdiff_t stride, Memory memory)
    : FrameView(format, std::array{Plane{data, stride}}, memory) {}

FrameView::FrameView(const Format& format, std::span<const Plane> planes, Memory memory)
    : format_(format), memory_(memory) {
  format.validate();
  if (std::ssize(planes) != format.plane_count()) {
    fail(ErrorCode::invalid_argument, "a {} frame has {} plane(s), but {} were given",
         to_string(format), format.plane_count(), planes.size());
  }
  for (std::size_t index = 0; index < planes.size(); ++index) {
    require(planes[index].data != nullptr, "the data pointer of plane {} is null", index);
    planes_[index] = planes[index];
  }
}

FrameView FrameView::region(const Rect& rect, Outside outside) const {
  require(rect.width > 0 && rect.height > 0 && rect.x >= -margins_.left &&
              rect.y >= -margins_.top && rect.width <= format_.width + margins_.right - rect.x &&
              rect.height <= format_.height + margins_.bottom - rect.y,
          "the region {}x{} at {},{} is empty or leaves the {}x{} frame", rect.width, rect.height,
          rect.x, rect.y, format_.width, format_.height);
  FrameView view = *this;
  view.format_.width = rect.width;
  view.format_.height = rect.height;
  Format block = format_;  // In a 2x2 frame, a plane's size shows its subsampling.
  block.width = block.height = 2;
  for (int index = 0; index < format_.plane_count(); ++index) {
    const PlaneSize size = block.plane_size(index);
    const std::int64_t step_x = 2 / size.width;
    const std::int64_t step_y = 2 / size.height;
    require(rect.x % step_x == 0 && rect.y % step_y == 0,
            "a region of subsampled YUV starts on a chroma sample, not at {},{}", rect.x, rect.y);
    const auto pixel_bytes = static_cast<std::int64_t>(size.channels * sample_bytes(format_.type));
    view.planes_[index].data = row(rect.y / step_y, index) + rect.x / step_x * pixel_bytes;
  }
  view.margins_ = {};
  if (outside == Outside::parent) {
    view.margins_ = {margins_.left + rect.x, margins_.top + rect.y,
                     margins_.right + format_.width - rect.x - rect.width,
                     margins_.bottom + format_.height - rect.y - rect.height};
  }
  return view;
}

MutableFrameView::MutableFrameView(const Format& format, std::span<const MutablePlane> planes,
                                   Memory memory)
    : FrameView(format, first(as_read_only(planes), planes.size()), memory) {}

Frame::Frame(const Format& format) : Frame(allocate_frame(format)) {}

Frame Frame::copy_of(const FrameView& source) {
  Frame copy(source.format());
  copy_samples(source, copy);
  return copy;
}

void copy_samples(const FrameView& source, const MutableFrameView& destination) {
  const Format& from = source.format();
  const Format& to = destination.format();
  require(source.memory() == Memory{} && destination.memory() == Memory{},
          "copy_samples takes host frames; a pipeline of `copy` moves frames to and from a GPU");
  if (from.width != to.width || from.height != to.height || from.channels != to.channels ||
      from.type != to.type || from.plane_count() != to.plane_count() ||
      from.bytes() != to.bytes()) {
    fail(ErrorCode::invalid_argument, "cannot copy a {} frame to a {} frame", to_string(from),
         to_string(to));
  }
  for (int plane = 0; plane < from.plane_count(); ++plane) {
    const std::size_t bytes = from.row_bytes(plane);
    const std::int64_t height = from.plane_size(plane).height;
    for (std::int64_t y = 0; y < height; ++y) {
      std::memcpy(destination.row(y, plane), source.row(y, plane), bytes);
    }
  }
}

}  // namespace pixlane
