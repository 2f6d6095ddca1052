#pragma once

#include <utility>

#include "core/fail.hpp"
#include "io/codec_guard.hpp"
#include "io/codecs.hpp"
#include "io/orientation.hpp"
#include "io/output_file.hpp"

namespace pixlane::io {

/// What the readers of one-picture formats share. They deliver the picture upright, and pass no
/// orientation on, so it is turned exactly once.
class StillReader : public FrameReader {
 protected:
  explicit StillReader(InputFile file) : file_(std::move(file)) { metadata_.frame_count = 1; }

  void describe(const Format& stored, Orientation orientation) {
    orientation_ = orientation;
    metadata_.resampling.transposed = orientation.transpose;
    format_ = orientation.turn(stored);
  }

  InputFile file_;
  CodecGuard guard_;

 private:
  virtual void decode(const MutableFrameView& stored) = 0;

  bool read_frame(const MutableFrameView& frame, std::int64_t index) final {
    if (index > 0) return false;
    if (orientation_.is_upright()) {
      decode(frame);
    } else {
      const Frame stored(orientation_.turn(format_));
      decode(stored);
      orientation_.turn(stored, frame);
    }
    return true;
  }

  Orientation orientation_;
};

/// What the writers of one-picture formats share.
class StillWriter : public FrameWriter {
 protected:
  explicit StillWriter(const OutputRequest& request)
      : FrameWriter(request.format),
        file_(request.path, request.options.overwrite),
        metadata_(request.metadata) {}

  void encoder_failed(const char* cause) {
    guard_.callback([&] { fail(ErrorCode::io, "cannot write {}: {}", file_.name(), cause); });
  }

  OutputFile file_;
  Metadata metadata_;
  CodecGuard guard_;

 private:
  virtual void encode(const FrameView& frame) = 0;

  void write_frame(const FrameView& frame, std::int64_t index) final {
    if (index > 0) {
      fail(ErrorCode::unsupported,
           "cannot write several frames to {}, which holds one; write .npy, .y4m or .tif instead, "
           "number the files as in %04d.png, or give --frames 1",
           file_.name());
    }
    encode(frame);
  }

  void commit(std::int64_t /*frame_count*/) final { file_.commit(); }
};

}  // namespace pixlane::io
