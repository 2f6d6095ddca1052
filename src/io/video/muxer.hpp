#pragma once

#include <exception>

#include "io/output_file.hpp"
#include "io/video/ffmpeg.hpp"

namespace pixlane::io::video {

/// Interleaves streams of packets into a container.
class Muxer {
 public:
  /// With no file it throws the bytes away, to find out what the container can hold.
  Muxer(const std::string& container, OutputFile* file);

  AVStream& add_stream(const AVCodecContext& encoder);
  AVStream& add_stream(const AVStream& original);
  /// The title, dates, chapters and such.
  void copy_description(const AVFormatContext& original);

  /// Writes the header. Returns why the streams do not suit the container, or nothing.
  std::string start();
  /// Takes the data out of `packet`, whose times are in its own time base.
  void write(AVPacket& packet, const AVStream& stream);
  void finish();

 private:
  static int write_bytes(void* self, BytesToWrite bytes, int count);
  static std::int64_t seek(void* self, std::int64_t offset, int whence);
  AVStream& new_stream();
  void check(int status) const;

  OutputFile* file_;
  std::exception_ptr file_error_;
  Owned<AVIOContext> bytes_;
  Owned<AVFormatContext> container_;
  std::vector<std::int64_t> last_times_;  ///< Of decoding, for each stream.
};

}  // namespace pixlane::io::video
