#include "io/video/muxer.hpp"

#include <algorithm>

#include "core/fail.hpp"

namespace pixlane::io::video {

Muxer::Muxer(const std::string& container, OutputFile* file)
    : file_(file),
      bytes_(new_byte_stream(this, nullptr, write_bytes,
                             file == nullptr || file->can_rewrite() ? seek : nullptr)) {
  AVFormatContext* made = nullptr;
  if (av().avformat_alloc_output_context2(&made, nullptr, container.c_str(), nullptr) < 0) {
    fail(ErrorCode::io, "the installed FFmpeg cannot write {}", container);
  }
  container_.reset(made);
  container_->pb = bytes_.get();
}

int Muxer::write_bytes(void* self, BytesToWrite bytes, int count) {
  Muxer& muxer = *static_cast<Muxer*>(self);
  try {
    if (muxer.file_ != nullptr) muxer.file_->write(bytes, count);
    return count;
  } catch (...) {
    muxer.file_error_ = std::current_exception();
    return AVERROR(EIO);
  }
}

std::int64_t Muxer::seek(void* self, std::int64_t offset, int whence) {
  Muxer& muxer = *static_cast<Muxer*>(self);
  if (whence != SEEK_SET) return AVERROR(ENOSYS);  // FFmpeg keeps count of where it is.
  try {
    if (muxer.file_ != nullptr) muxer.file_->seek(offset);
    return offset;
  } catch (...) {
    muxer.file_error_ = std::current_exception();
    return AVERROR(EIO);
  }
}

AVStream& Muxer::new_stream() {
  last_times_.push_back(AV_NOPTS_VALUE);
  return *allocated(av().avformat_new_stream(container_.get(), nullptr));
}

AVStream& Muxer::add_stream(const AVCodecContext& encoder) {
  AVStream& stream = new_stream();
  check_memory(av().avcodec_parameters_from_context(stream.codecpar, &encoder));
  stream.time_base = encoder.time_base;
  stream.avg_frame_rate = encoder.framerate;
  stream.sample_aspect_ratio = encoder.sample_aspect_ratio;
  // Apple's players take HEVC only under this name.
  if (encoder.codec_id == AV_CODEC_ID_HEVC &&
      container_->oformat->name != std::string_view("matroska")) {
    stream.codecpar->codec_tag = MKTAG('h', 'v', 'c', '1');
  }
  return stream;
}

AVStream& Muxer::add_stream(const AVStream& original) {
  AVStream& stream = new_stream();
  check_memory(av().avcodec_parameters_copy(stream.codecpar, original.codecpar));
  stream.codecpar->codec_tag = 0;  // Each container has its own.
  stream.time_base = original.time_base;
  stream.avg_frame_rate = original.avg_frame_rate;
  stream.sample_aspect_ratio = original.sample_aspect_ratio;
  stream.disposition = original.disposition;
  check_memory(av().av_dict_copy(&stream.metadata, original.metadata, 0));
  for (const AVPacketSideData& data : side_data_of(original)) {
    add_side_data(stream, data.type, {data.data, data.size});
  }
  return stream;
}

void Muxer::copy_description(const AVFormatContext& original) {
  check_memory(av().av_dict_copy(&container_->metadata, original.metadata, 0));
  for (const char* key : {"major_brand", "minor_version", "compatible_brands"}) {
    av().av_dict_set(&container_->metadata, key, nullptr, 0);
  }
  for (const AVChapter* given : std::span(original.chapters, original.nb_chapters)) {
    auto* chapter = static_cast<AVChapter*>(allocated(av().av_mallocz(sizeof(AVChapter))));
    *chapter = {given->id, given->time_base, given->start, given->end, nullptr};
    const int status = av().av_dynarray_add_nofree(
        &container_->chapters, reinterpret_cast<int*>(&container_->nb_chapters), chapter);
    if (status < 0) av().av_free(chapter);
    check_memory(status);
    check_memory(av().av_dict_copy(&chapter->metadata, given->metadata, 0));
  }
}

std::string Muxer::start() {
  Dictionary settings;
  // MP4's index goes at the start or the end of what it covers, so a pipe gets fragments.
  if (bytes_->seekable == 0) settings.set("movflags", "frag_keyframe+delay_moov");
  take_logged_error();
  const int status = av().avformat_write_header(container_.get(), settings.address());
  if (file_error_) std::rethrow_exception(file_error_);
  return status < 0 ? cause_of(status) : "";
}

void Muxer::write(AVPacket& packet, const AVStream& stream) {
  av().av_packet_rescale_ts(&packet, packet.time_base, stream.time_base);
  packet.time_base = stream.time_base;
  packet.stream_index = stream.index;
  packet.pos = -1;
  // Rounding to a coarser clock, or a careless recorder, can make times stand still.
  std::int64_t& last_time = last_times_[stream.index];
  if (packet.dts != AV_NOPTS_VALUE) {
    const int least_step = (container_->oformat->flags & AVFMT_TS_NONSTRICT) != 0 ? 0 : 1;
    last_time = packet.dts = std::max(packet.dts, last_time + least_step);
    if (packet.pts != AV_NOPTS_VALUE) packet.pts = std::max(packet.pts, packet.dts);
  }
  take_logged_error();
  check(av().av_interleaved_write_frame(container_.get(), &packet));
}

void Muxer::finish() {
  take_logged_error();
  check(av().av_write_trailer(container_.get()));
}

void Muxer::check(int status) const {
  if (file_error_) std::rethrow_exception(file_error_);
  if (status < 0) fail(ErrorCode::io, "cannot write {}: {}", file_->name(), cause_of(status));
}

}  // namespace pixlane::io::video
