#include "io/stream.hpp"

#include <algorithm>

#include "core/fail.hpp"

namespace pixlane::io {
namespace {

void require_samples_of(const Format& format, const FrameView& frame) {
  const Format& given = frame.format();
  require(frame.memory() == Memory{}, "files are read into and written from host frames");
  if (given.width != format.width || given.height != format.height ||
      given.channels != format.channels || given.type != format.type ||
      given.layout != format.layout || given.order != format.order) {
    fail(ErrorCode::invalid_argument, "the file's frames are {}, but this one is {}",
         to_string(format), to_string(given));
  }
}

}  // namespace

Resolution Metadata::resampled_resolution() const {
  const bool swap = resampling.transposed;
  return {(swap ? resolution.y : resolution.x) * resampling.scale_x,
          (swap ? resolution.x : resolution.y) * resampling.scale_y, resolution.unit};
}

bool FrameReader::read(const MutableFrameView& frame) {
  require_samples_of(format_, frame);
  if (!read_frame(frame, frames_read_)) return false;
  stamp_.index = frames_read_++;
  return true;
}

std::optional<Frame> FrameReader::next(Frame (*allocate)(const Format&)) {
  Frame frame = allocate(format_);
  if (!read(frame)) return std::nullopt;
  return frame;
}

void FrameWriter::write(const FrameView& frame, const video::Stamp& stamp) {
  require_samples_of(format_, frame);
  stamp_ = stamp;
  stamp_.index = std::max(stamp.index, frames_written_);
  write_frame(frame, frames_written_++);
}

void FrameWriter::finish() {
  require(frames_written_ > 0, "a file needs at least one frame");
  commit(frames_written_);
}

}  // namespace pixlane::io
