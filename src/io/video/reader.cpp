#include <algorithm>
#include <bit>
#include <cstring>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "io/video/decoder.hpp"
#include "io/video/open.hpp"
#include "io/video/pixels.hpp"
#include "io/video/tags.hpp"
#include "io/y4m_tags.hpp"

namespace pixlane::io::video {
namespace {

std::shared_ptr<const AVFrame> properties_of(const AVFrame& frame) {
  Owned<AVFrame> properties = new_frame();
  check_memory(av().av_frame_copy_props(properties.get(), &frame));
  return properties;
}

class VideoReader final : public FrameReader {
 public:
  VideoReader(Origin origin, const DecodeOptions& options)
      : demuxer_(std::make_shared<Demuxer>(std::move(origin), options)),
        decoder_(*demuxer_, options.threads),
        first_(decoder_.next()) {
    format_ = format_of(*first_);
    demuxer_->first_frame = {properties_of(*first_), format_};
    metadata_ = read_tags(demuxer_, *first_, decoder_.rate());
    if (is_yuv_with_alpha(AVPixelFormat(first_->format))) {
      demuxer_->note(
          fmt::format("{} holds YUV with alpha, which is read as RGBA", demuxer_->name()));
    }
    metadata_.notes = demuxer_->notes();
  }

  Details& details() { return metadata_.video; }

  std::optional<Frame> next(Frame (*allocate)(const Format&)) override {
    const std::shared_ptr<AVFrame> decoded = decode();
    if (!decoded) return std::nullopt;
    if (is_laid_out_as(AVPixelFormat(decoded->format), format_)) {
      return Frame(view_of(*decoded, format_), decoded);
    }
    Frame frame = allocate(format_);
    repacker_.unpack(*decoded, frame);
    return frame;
  }

 private:
  bool read_frame(const MutableFrameView& frame, std::int64_t /*index*/) override {
    const Owned<AVFrame> decoded = decode();
    if (decoded) repacker_.unpack(*decoded, frame);
    return decoded != nullptr;
  }

  Owned<AVFrame> decode() {
    demuxer_->end_subscriptions();
    Owned<AVFrame> decoded = first_ ? std::move(first_) : decoder_.next();
    if (metadata_.notes.size() != demuxer_->notes().size()) metadata_.notes = demuxer_->notes();
    if (!decoded) return nullptr;
    require_unchanged(format_of(*decoded));
    stamp_ = {frames_++, properties_of(*decoded)};
    return decoded;
  }

  Format format_of(const AVFrame& frame) const {
    const auto pixels = AVPixelFormat(frame.format);
    const std::optional<Format> nearest = nearest_format(pixels);
    if (!nearest) {
      fail(ErrorCode::unsupported, "{} holds {} frames, which pixlane does not read",
           demuxer_->name(), av().av_pix_fmt_desc_get(pixels)->name);
    }
    Format format = *nearest;
    format.width = frame.width;
    format.height = frame.height;
    if (format.is_yuv()) {
      const bool is_full = frame.color_range == AVCOL_RANGE_JPEG || is_full_range(pixels);
      format.range = is_full ? ColorRange::full : ColorRange::limited;
      format.matrix = ColorCodes{.matrix = frame.colorspace}.known_matrix();
    } else if (format.channels == 1 && format.type != SampleType::f32 &&
               frame.color_range == AVCOL_RANGE_MPEG) {
      format.range = ColorRange::limited;
    }
    return format;
  }

  void require_unchanged(Format format) const {
    // Tags that come and go say nothing about the samples.
    format.matrix = format_.matrix;
    format.range = format_.range;
    if (format == format_) return;
    fail(ErrorCode::unsupported,
         "{} changes from {} to {} at frame {}; --frames {} takes the part before that",
         demuxer_->name(), to_string(format_), to_string(format), frames_ + 1, frames_);
  }

  std::shared_ptr<Demuxer> demuxer_;
  Decoder decoder_;
  Owned<AVFrame> first_;  ///< Until it is read.
  Repacker repacker_;
  std::int64_t frames_ = 0;
};

/// FFmpeg by itself also goes by the name, and would show a .txt file as a video.
const AVInputFormat* container_by_content(const std::string& path, InputFile& file) {
  constexpr std::size_t most_bytes = 1 << 20;
  for (std::size_t bytes = 2048;; bytes *= 8) {
    std::string start(file.peek(bytes));
    const int size = static_cast<int>(start.size());
    start.append(AVPROBE_PADDING_SIZE, '\0');
    // It takes a playlist for one only if that is named like one.
    const AVProbeData probe{path.ends_with(".m3u8") ? ".m3u8" : "",
                            reinterpret_cast<unsigned char*>(start.data()), size, nullptr};
    int score = 0;
    const AVInputFormat* container = av().av_probe_input_format3(&probe, 1, &score);
    if (score > AVPROBE_SCORE_RETRY) return container;
    if (size != static_cast<int>(bytes) || bytes >= most_bytes) return nullptr;
  }
}

/// Takes one of Matroska's numbers, whose leading zero bits count the bytes that follow.
std::optional<std::uint64_t> take_ebml_size(std::string_view& bytes) {
  if (bytes.empty()) return std::nullopt;
  const std::size_t length = std::countl_zero(static_cast<std::uint8_t>(bytes[0])) + 1;
  if (length > 8 || length > bytes.size()) return std::nullopt;
  std::uint64_t size = 0;
  for (const char byte : bytes.substr(0, length))
    size = size << 8 | static_cast<std::uint8_t>(byte);
  bytes.remove_prefix(length);
  const std::uint64_t unknown = (std::uint64_t{1} << (7 * length)) - 1;
  if ((size & unknown) == unknown) return std::nullopt;
  return size & unknown;
}

/// How long a Matroska or AVI file says that it is at least; 0 if it does not say.
std::uint64_t declared_bytes(const std::string_view start) {
  if (start.size() < 12) return 0;
  if (start.starts_with("RIFF")) {
    std::uint32_t size = 0;
    std::memcpy(&size, start.data() + 4, sizeof size);
    return size == UINT32_MAX ? 0 : size;
  }
  if (!start.starts_with("\x1A\x45\xDF\xA3")) return 0;
  std::string_view rest = start.substr(4);
  const std::uint64_t header = take_ebml_size(rest).value_or(0);
  rest.remove_prefix(std::min<std::uint64_t>(header, rest.size()));
  if (!rest.starts_with("\x18\x53\x80\x67")) return 0;
  rest.remove_prefix(4);
  const std::optional<std::uint64_t> segment = take_ebml_size(rest);
  return segment ? start.size() - rest.size() + *segment : 0;
}

}  // namespace

std::string why_unavailable() {
  try {
    av();
    return {};
  } catch (const Error& error) {
    return error.what();
  }
}

std::unique_ptr<FrameReader> open_file(const std::string& path, InputFile file,
                                       const DecodeOptions& options) {
  // The prefix keeps a name such as "a:b.mp4" from being taken for a protocol.
  Origin origin{file.name(), "file:" + path, "file", container_by_content(path, file)};
  if (origin.container == nullptr) return nullptr;
  origin.file_bytes = file.remaining();
  const std::uint64_t bytes = origin.file_bytes.value_or(UINT64_MAX);
  const std::uint64_t declared = declared_bytes(file.peek(128));
  if (bytes < declared && !options.salvage) {
    fail(ErrorCode::io, "{} is truncated: it has {} of {} bytes; {}", file.name(), bytes, declared,
         salvage_hint);
  }
  if (!origin.file_bytes) {
    origin.pipe = std::move(file);
  } else if (path == "-") {
    origin.address = "file:/dev/stdin";  // A file that the shell opened, in which FFmpeg can seek.
  }
  return std::make_unique<VideoReader>(std::move(origin), options);
}

std::unique_ptr<FrameReader> open_url(const std::string& url, const DecodeOptions& options) {
  // With no list of ours, FFmpeg keeps what a server sends from referring to local files.
  auto reader = std::make_unique<VideoReader>(Origin{quote(url), url, ""}, options);
  reader->details().is_remote = true;
  return reader;
}

std::unique_ptr<FrameReader> open_camera(const std::string& driver, const std::string& device,
                                         const DecodeOptions& options) {
  av();
  load_capture_drivers();
  const AVInputFormat* container = av().av_find_input_format(driver.c_str());
  if (container == nullptr) {
    fail(ErrorCode::unsupported, "cannot read {}: the installed FFmpeg lacks {}", quote(device),
         driver);
  }
  DecodeOptions forgiving = options;
  forgiving.salvage = true;  // One bad frame must not end a recording.
  auto reader =
      std::make_unique<VideoReader>(Origin{quote(device), device, "file", container}, forgiving);
  reader->details().is_camera = true;
  return reader;
}

}  // namespace pixlane::io::video
