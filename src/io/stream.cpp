#include "io/stream.hpp"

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

bool FrameReader::read(const MutableFrameView& frame) {
  require_samples_of(format_, frame);
  if (!read_frame(frame, frames_read_)) return false;
  ++frames_read_;
  return true;
}

void FrameWriter::write(const FrameView& frame) {
  require_samples_of(format_, frame);
  write_frame(frame, frames_written_++);
}

void FrameWriter::finish() {
  require(frames_written_ > 0, "a file needs at least one frame");
  commit(frames_written_);
}

}  // namespace pixlane::io
