#include "io/video/demuxer.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "io/stop.hpp"

namespace pixlane::io::video {
namespace {

int is_stop_requested(void* /*unused*/) { return stop_requested ? 1 : 0; }

/// MOV shows its chapters and timecode as streams too, and its muxer makes those anew.
bool is_made_anew(const AVStream& stream, const AVFormatContext& container) {
  const std::uint32_t tag = stream.codecpar->codec_tag;
  return stream.codecpar->codec_type == AVMEDIA_TYPE_DATA &&
         (tag == MKTAG('t', 'm', 'c', 'd') ||
          (tag == MKTAG('t', 'e', 'x', 't') && container.nb_chapters > 0));
}

}  // namespace

void PacketQueue::push(const AVPacket& packet) {
  Owned<AVPacket> reference(allocated(av().av_packet_clone(&packet)));
  const std::lock_guard lock(mutex_);
  packets_.push_back(std::move(reference));
}

std::vector<Owned<AVPacket>> PacketQueue::take_all() {
  const std::lock_guard lock(mutex_);
  return std::exchange(packets_, {});
}

std::string describe_stream(const AVStream& stream) {
  const bool is_cover = (stream.disposition & AV_DISPOSITION_ATTACHED_PIC) != 0;
  const char* kind = av().av_get_media_type_string(stream.codecpar->codec_type);
  if (kind == nullptr) kind = "data";
  return fmt::format("{} ({})", is_cover ? "cover picture" : kind,
                     av().avcodec_get_name(stream.codecpar->codec_id));
}

Demuxer::Demuxer(Origin origin, const DecodeOptions& options)
    : origin_(std::move(origin)), salvage_(options.salvage) {
  take_logged_error();
  open(options);
  check_index();
  const int status = av().avformat_find_stream_info(container_.get(), nullptr);
  if (status < 0) fail_to_read(status);
  choose_streams();
  take_logged_error();
  // Broadcasts and cameras count from some time long ago, which a player would wait out.
  if ((container_->iformat->flags & (AVFMT_TS_DISCONT | AVFMT_NOFILE)) != 0 &&
      container_->start_time != AV_NOPTS_VALUE) {
    clock_start_ = container_->start_time;
  }
}

int Demuxer::read_pipe(void* self, std::uint8_t* buffer, int bytes) {
  Demuxer& demuxer = *static_cast<Demuxer*>(self);
  std::optional<InputFile>& pipe = demuxer.origin_.pipe;
  try {
    if (!pipe || pipe->peek(1).empty()) return AVERROR_EOF;
    return static_cast<int>(pipe->read_some(buffer, bytes));
  } catch (...) {
    demuxer.pipe_error_ = std::current_exception();
    return AVERROR(EIO);
  }
}

void Demuxer::open(const DecodeOptions& options) {
  Dictionary settings;
  settings.set("protocol_whitelist", origin_.protocols);
  settings.set("rw_timeout", "15000000");  // Microseconds that a silent server is waited for.
  settings.set("video_size", options.capture_size);
  settings.set("input_format", options.capture_format);
  if (options.rate) {
    settings.set("framerate",
                 fmt::format("{}/{}", options.rate->numerator, options.rate->denominator));
  }
  if (origin_.pipe) pipe_bytes_ = new_byte_stream(this, read_pipe, nullptr, nullptr);

  AVFormatContext* opened = allocated(av().avformat_alloc_context());
  opened->pb = pipe_bytes_.get();
  opened->interrupt_callback.callback = is_stop_requested;
  const int status = av().avformat_open_input(&opened, origin_.address.c_str(), origin_.container,
                                              settings.address());
  if (status < 0) fail_to_read(status);
  container_.reset(opened);
  require(!settings.has("framerate"), "{} has its own timestamps, so it takes no --fps", name());
}

void Demuxer::choose_streams() {
  video_index_ = av().av_find_best_stream(container_.get(), AVMEDIA_TYPE_VIDEO, -1, -1, nullptr, 0);
  if (video_index_ < 0) fail(ErrorCode::io, "{} holds no video", name());
  known_streams_ = static_cast<int>(container_->nb_streams);
  for (const AVStream* stream : std::span(container_->streams, container_->nb_streams)) {
    if (stream != &video() && !is_made_anew(*stream, *container_)) other_streams_.push_back(stream);
  }
}

/// Finds a cut at once, and not after all the frames before it have been encoded.
void Demuxer::check_index() {
  // Other containers' indexes may count in other files.
  if (!origin_.file_bytes || !std::string_view(container_->iformat->name).starts_with("mov"))
    return;
  for (AVStream* stream : std::span(container_->streams, container_->nb_streams)) {
    const int count = av().avformat_index_get_entries_count(stream);
    const AVIndexEntry* last = av().avformat_index_get_entry(stream, count - 1);
    if (last != nullptr &&
        static_cast<std::uint64_t>(last->pos) + last->size > *origin_.file_bytes) {
      report_damage(fmt::format("it is truncated after {} bytes", *origin_.file_bytes));
    }
  }
}

bool Demuxer::read_packet(AVPacket& packet) {
  take_logged_error();
  const int status = av().av_read_frame(container_.get(), &packet);
  if (pipe_error_ || status == AVERROR_EXIT) fail_to_read(status);
  if (status >= 0 && (packet.flags & AV_PKT_FLAG_CORRUPT) != 0) {
    report_damage("a packet is truncated or corrupt");
  }
  // Some demuxers only log that they have skipped something, or that the end came too soon.
  const std::string logged = take_logged_error();
  const int byte_error = container_->pb != nullptr ? container_->pb->error : 0;
  if (status >= 0) {
    if (!logged.empty()) note(fmt::format("{} may be damaged", name()));
  } else if (!logged.empty()) {
    report_damage(logged);
  } else if (status != AVERROR_EOF || byte_error < 0) {
    report_damage(cause_of(byte_error < 0 ? byte_error : status));
  }
  return status >= 0;
}

Owned<AVPacket> Demuxer::next_video_packet() {
  while (true) {
    Owned<AVPacket> packet = new_packet();
    if (!read_packet(*packet)) return nullptr;
    const AVStream& stream = *container_->streams[packet->stream_index];
    packet->time_base = stream.time_base;
    const std::int64_t start = av().av_rescale_q(clock_start_, {1, AV_TIME_BASE}, stream.time_base);
    for (std::int64_t* time : {&packet->pts, &packet->dts}) {
      if (*time != AV_NOPTS_VALUE) *time -= start;
    }
    if (stream.index == video_index_) return packet;
    if (stream.index < known_streams_) {
      pass_on(*packet);
    } else {
      note(fmt::format("left out {}, which starts late in {}", describe_stream(stream), name()));
    }
  }
}

void Demuxer::pass_on(const AVPacket& packet) {
  if (backlog_) backlog_->emplace_back(allocated(av().av_packet_clone(&packet)));
  for (const std::weak_ptr<PacketQueue>& subscriber : subscribers_) {
    if (const std::shared_ptr<PacketQueue> queue = subscriber.lock()) queue->push(packet);
  }
}

std::shared_ptr<PacketQueue> Demuxer::subscribe() {
  if (!backlog_) {
    fail(ErrorCode::invalid_argument, "open the output before reading a frame of {}", name());
  }
  auto queue = std::make_shared<PacketQueue>();
  for (const Owned<AVPacket>& packet : *backlog_) queue->push(*packet);
  subscribers_.push_back(queue);
  return queue;
}

void Demuxer::report_damage(const std::string& cause) {
  if (!salvage_) fail(ErrorCode::io, "{} is damaged: {}; {}", name(), cause, salvage_hint);
  if (std::exchange(is_damaged_, true)) return;
  note(fmt::format("{} is damaged, so some of it is left out: {}", name(), cause));
}

void Demuxer::note(const std::string& text) {
  if (std::ranges::count(notes_, text) == 0) notes_.push_back(text);
}

void Demuxer::fail_to_read(int status) const {
  if (pipe_error_) std::rethrow_exception(pipe_error_);
  const std::string cause = cause_of(status);
  if (cause.find("not on whitelist") != std::string::npos ||
      cause.starts_with("Unsafe file name")) {
    fail(ErrorCode::io, "{} refers to more than the files beside it, which is not allowed: {}",
         name(), cause);
  }
  const bool is_content = status == AVERROR_INVALIDDATA || status == AVERROR_EOF;
  fail(ErrorCode::io, "cannot read {}: {}{}", name(),
       is_content ? "it is truncated or damaged: " : "", cause);
}

}  // namespace pixlane::io::video
