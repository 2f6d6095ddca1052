#pragma once

#include <exception>
#include <mutex>
#include <optional>

#include "io/input_file.hpp"
#include "io/video/ffmpeg.hpp"
#include "io/video/video.hpp"

namespace pixlane::io::video {

inline constexpr std::string_view salvage_hint = "--salvage keeps what can be read";

/// Packets on their way from the reader's thread to a writer's.
class PacketQueue {
 public:
  void push(const AVPacket& packet);
  std::vector<Owned<AVPacket>> take_all();

 private:
  std::mutex mutex_;
  std::vector<Owned<AVPacket>> packets_;
};

/// Where a demuxer gets its bytes.
struct Origin {
  std::string name;       ///< For messages.
  std::string address;    ///< For FFmpeg.
  std::string protocols;  ///< All that it may open, also for what the input refers to.
  const AVInputFormat* container = nullptr;  ///< Null lets FFmpeg find out.
  std::optional<InputFile> pipe = std::nullopt;
  std::optional<std::uint64_t> file_bytes = std::nullopt;
};

/// What a video's first frame says, which is often more than its container does.
struct FirstFrame {
  std::shared_ptr<const AVFrame> properties;
  Format format;
};

/// Splits an input into the packets of its main video stream, which it returns, and those of the
/// other streams, which it hands to the writers that have subscribed.
class Demuxer {
 public:
  Demuxer(Origin origin, const DecodeOptions& options);

  const std::string& name() const { return origin_.name; }
  AVFormatContext& container() const { return *container_; }
  AVStream& video() const { return *container_->streams[video_index_]; }
  /// Those that a copy of the input should have.
  const std::vector<const AVStream*>& other_streams() const { return other_streams_; }

  /// Null at the end.
  Owned<AVPacket> next_video_packet();

  /// Only before end_subscriptions(). The queue starts with the packets that were read already.
  std::shared_ptr<PacketQueue> subscribe();
  void end_subscriptions() { backlog_.reset(); }

  /// Throws, or only makes a note if the user wants what can be salvaged.
  void report_damage(const std::string& cause);
  /// Adds a note unless it is there.
  void note(const std::string& text);
  const std::vector<std::string>& notes() const { return notes_; }

  FirstFrame first_frame;  ///< Set by the reader.

 private:
  static int read_pipe(void* self, std::uint8_t* buffer, int bytes);
  void open(const DecodeOptions& options);
  void choose_streams();
  void check_index();
  bool read_packet(AVPacket& packet);
  void pass_on(const AVPacket& packet);
  [[noreturn]] void fail_to_read(int status) const;

  Origin origin_;
  bool salvage_;
  bool is_damaged_ = false;
  std::exception_ptr pipe_error_;
  Owned<AVIOContext> pipe_bytes_;
  Owned<AVFormatContext> container_;
  int video_index_ = 0;
  int known_streams_ = 0;
  std::vector<const AVStream*> other_streams_;
  std::int64_t clock_start_ = 0;  ///< In microseconds; taken off every timestamp.
  std::optional<std::vector<Owned<AVPacket>>> backlog_ = std::vector<Owned<AVPacket>>();
  std::vector<std::weak_ptr<PacketQueue>> subscribers_;
  std::vector<std::string> notes_;
};

/// For people: "audio (aac)".
std::string describe_stream(const AVStream& stream);

}  // namespace pixlane::io::video
