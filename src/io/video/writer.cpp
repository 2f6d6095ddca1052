#include "core/fail.hpp"
#include "io/video/encoder.hpp"
#include "io/video/muxer.hpp"
#include "io/video/open.hpp"
#include "io/video/tags.hpp"

namespace pixlane::io::video {
namespace {

class VideoWriter final : public FrameWriter {
 public:
  VideoWriter(std::string container, const OutputRequest& request)
      : FrameWriter(request.format),
        container_(std::move(container)),
        encoder_(container_, request),
        file_(request.path, request.options.overwrite),
        muxer_(container_, &file_),
        video_(muxer_.add_stream(encoder_.codec())) {
    if (!container_takes(nullptr)) {
      fail(ErrorCode::invalid_argument, "{} cannot hold {}; write .mkv, or give another --codec",
           file_.name(), av().avcodec_get_name(encoder_.codec().codec_id));
    }
    const Details& input = request.metadata.video;
    notes_ = tag_stream(video_, input);
    if (input.source) copy_from(*input.source, request.options.video.keep_audio);
    const std::string objection = muxer_.start();
    if (!objection.empty()) fail(ErrorCode::io, "cannot write {}: {}", file_.name(), objection);
  }

 private:
  /// Whether it takes the video and `other`. Only a muxer knows, and says so only at its header.
  bool container_takes(const AVStream* other) const {
    // Matroska would make a cover into a second video.
    if (other != nullptr && (other->disposition & AV_DISPOSITION_ATTACHED_PIC) != 0 &&
        container_ != "mp4") {
      return false;
    }
    Muxer trial(container_, nullptr);
    trial.add_stream(encoder_.codec());
    if (other != nullptr) trial.add_stream(*other);
    return trial.start().empty();
  }

  void copy_from(Demuxer& source, bool keep_audio) {
    muxer_.copy_description(source.container());
    for (const AVStream* stream : source.other_streams()) {
      const bool is_audio = stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO;
      if (is_audio && !keep_audio) continue;
      if (container_takes(stream)) {
        copies_[stream->index] = &muxer_.add_stream(*stream);
      } else if (is_audio) {
        fail(ErrorCode::io, "{} cannot hold the {} of {}; write {}, or give --no-audio",
             file_.name(), describe_stream(*stream), source.name(),
             container_ == "matroska" ? ".mov" : ".mkv");
      } else {
        notes_.push_back(fmt::format("left out the {} of {}, which {} cannot hold",
                                     describe_stream(*stream), source.name(), file_.name()));
      }
    }
    others_ = source.subscribe();
  }

  void write_frame(const FrameView& frame, std::int64_t /*index*/) override {
    encoder_.encode(frame, stamp_, [&](AVPacket& packet) { muxer_.write(packet, video_); });
    copy_packets();
  }

  void copy_packets() {
    if (!others_) return;
    for (const Owned<AVPacket>& packet : others_->take_all()) {
      const auto copy = copies_.find(packet->stream_index);
      if (copy != copies_.end()) muxer_.write(*packet, *copy->second);
    }
  }

  void commit(std::int64_t /*frame_count*/) override {
    encoder_.flush([&](AVPacket& packet) { muxer_.write(packet, video_); });
    copy_packets();
    muxer_.finish();
    file_.commit();
  }

  std::string container_;
  Encoder encoder_;
  OutputFile file_;
  Muxer muxer_;
  AVStream& video_;
  std::shared_ptr<PacketQueue> others_;
  std::map<int, const AVStream*> copies_;  ///< By the index of the input's stream.
};

}  // namespace

std::unique_ptr<FrameWriter> open_writer(const std::string& container,
                                         const OutputRequest& request) {
  return std::make_unique<VideoWriter>(container, request);
}

}  // namespace pixlane::io::video
