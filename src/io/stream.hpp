#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <pixlane/frame.hpp>

#include "io/video/video.hpp"

namespace pixlane::io {

using Bytes = std::vector<std::uint8_t>;

struct PngChunk {
  std::string name;
  Bytes data;
};

/// Pixels in a unit of length.
struct Resolution {
  enum class Unit { none, inch, centimeter };

  double x = 0;
  double y = 0;
  Unit unit = Unit::none;

  bool is_known() const { return x > 0 && y > 0 && x * y < 1e18; }
};

/// What has been done to the grid of pixels since the file stored it: the axes may have been
/// swapped, and then each pixel has become `scale_x` by `scale_y` of them.
struct Resampling {
  bool transposed = false;
  double scale_x = 1;
  double scale_y = 1;
};

/// A TIFF's description, and what it was written for.
struct Description {
  std::string text = {};
  Format format = {};
  std::int64_t pages = 0;  ///< 0 if they were not counted.
};

/// What a file holds besides samples. A writer keeps the parts that its format has room for.
struct Metadata {
  std::optional<std::int64_t> frame_count = std::nullopt;  ///< Unset until a pipe has ended.
  Bytes icc_profile = {};
  std::vector<PngChunk> png_chunks = {};   ///< Gamma and primaries.
  std::vector<std::string> y4m_tags = {};  ///< All but W and H, such as "F25:1".
  int array_axes = 0;                      ///< 2, 3 or 4 if the frames came from an array.
  std::vector<std::string> notes = {};     ///< What the user should know about the decoding.
  Resolution resolution = {};              ///< As stored; writers use resampled_resolution().
  Resampling resampling = {};
  Description description = {};
  bool is_gray_stack = false;  ///< The frames came from an NxHxW array.
  video::Details video = {};

  Resolution resampled_resolution() const;
};

/// A source of frames of one format. One thread at a time may use it, and none after it throws.
class FrameReader {
 public:
  FrameReader() = default;
  FrameReader(const FrameReader&) = delete;
  FrameReader& operator=(const FrameReader&) = delete;
  virtual ~FrameReader() = default;

  const Format& format() const { return format_; }
  const Metadata& metadata() const { return metadata_; }

  /// Fills a host frame of format(), with any stride. Returns false, and leaves the frame alone,
  /// after the last one; there is always a first.
  bool read(const MutableFrameView& frame);
  /// As read, but a decoder that has the frame in its own memory lends that, which must not be
  /// changed. Other readers fill a frame from `allocate`.
  virtual std::optional<Frame> next(Frame (*allocate)(const Format&));
  /// Of the frame that was read last.
  const video::Stamp& stamp() const { return stamp_; }

 protected:
  Format format_;
  Metadata metadata_;
  video::Stamp stamp_;

 private:
  virtual bool read_frame(const MutableFrameView& frame, std::int64_t index) = 0;

  std::int64_t frames_read_ = 0;
};

/// A sink for frames of one format. Its file appears at finish(): a writer that is destroyed
/// earlier leaves nothing behind. One thread at a time may use it, and none after it throws.
class FrameWriter {
 public:
  explicit FrameWriter(const Format& format) : format_(format) {}
  FrameWriter(const FrameWriter&) = delete;
  FrameWriter& operator=(const FrameWriter&) = delete;
  virtual ~FrameWriter() = default;

  /// Takes a host frame with any stride, which is free again on return.
  /// Without a stamp it follows the frame before at the nominal rate.
  void write(const FrameView& frame, const video::Stamp& stamp = {});
  void finish();

  /// What the user should know about the writing.
  const std::vector<std::string>& notes() const { return notes_; }

 protected:
  video::Stamp stamp_;  ///< Of the frame that is being written.
  std::vector<std::string> notes_;

 private:
  virtual void write_frame(const FrameView& frame, std::int64_t index) = 0;
  virtual void commit(std::int64_t frame_count) = 0;

  Format format_;
  std::int64_t frames_written_ = 0;
};

struct ReadOptions {
  bool alpha = false;     ///< The last of an array's 2 or 4 channels is opacity.
  int page = 0;           ///< The one page of a TIFF to read, from 1; 0 is all.
  std::string axes = {};  ///< An array's, such as "NHW"; if empty, HW, HWC or NHWC.
  video::DecodeOptions video = {};
};

struct WriteOptions {
  bool overwrite = false;
  int quality = 95;              ///< JPEG's, from 1 to 100.
  std::string type = {};         ///< An extension such as "png"; if empty, that of the path.
  std::string compression = {};  ///< TIFF's: "lzw", "deflate" or "packbits"; the default is "none".
  video::EncodeOptions video = {};
  bool is_literal_name = false;  ///< A %d in the path is no place for a number.
};

}  // namespace pixlane::io
