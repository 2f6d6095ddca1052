#include <algorithm>
#include <array>
#include <charconv>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "io/codecs.hpp"
#include "io/output_file.hpp"
#include "io/y4m_tags.hpp"

namespace pixlane::io {
namespace {

constexpr std::string_view plain_frame_mark = "FRAME\n";
constexpr std::string_view range_key = "XCOLORRANGE=";
constexpr std::string_view legacy_sampling_key = "XYSCSS=";
constexpr std::size_t longest_line = 4096;

struct Sampling {
  std::string_view name;
  std::string_view before_depth;
  Layout layout;
};

constexpr std::array<Sampling, 4> samplings{{{"420", "p", Layout::yuv420},
                                             {"422", "p", Layout::yuv422},
                                             {"444", "p", Layout::yuv444},
                                             {"mono", "", Layout::interleaved}}};

std::optional<std::int64_t> parse_integer(std::string_view text) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

/// Sets the layout, channels and depth from a tag such as "C420p10", if it is a known one.
bool apply_color_tag(std::string_view tag, Format& format) {
  for (const Sampling& sampling : samplings) {
    if (!tag.substr(1).starts_with(sampling.name)) continue;
    const std::string_view rest = tag.substr(1 + sampling.name.size());
    const bool is_siting = rest == "jpeg" || rest == "mpeg2" || rest == "paldv";
    std::int64_t depth = 8;
    if (!rest.empty() && !is_siting) {
      if (!rest.starts_with(sampling.before_depth)) return false;
      depth = parse_integer(rest.substr(sampling.before_depth.size())).value_or(0);
    }
    if (depth < 8 || depth > 16) return false;
    format.layout = sampling.layout;
    format.channels = format.is_yuv() ? 3 : 1;
    format.type = depth == 8 ? SampleType::u8 : SampleType::u16;
    format.bits = depth % 8 == 0 ? 0 : static_cast<int>(depth);
    return true;
  }
  return false;
}

std::string color_tag(const Format& format) {
  const auto* const found = std::ranges::find(samplings, format.layout, &Sampling::layout);
  const Sampling& sampling = found != samplings.end() ? *found : samplings.back();
  if (format.type == SampleType::u8) {
    return fmt::format("C{}{}", sampling.name, format.layout == Layout::yuv420 ? "jpeg" : "");
  }
  return fmt::format("C{}{}{}", sampling.name, sampling.before_depth, std::max(format.depth(), 9));
}

/// What a header's tags say of the samples. With no range tag, YUV is limited and gray is full.
Format sample_format(const std::vector<std::string>& tags, const std::string& name) {
  Format format{.channels = 3, .layout = Layout::yuv420};
  std::optional<ColorRange> range;
  for (const std::string& tag : tags) {
    if (tag.starts_with('C') && !apply_color_tag(tag, format)) {
      fail(ErrorCode::unsupported,
           "{} has the colour format {}, but 420, 422, 444 and mono of 8 to 16 bits can be read; "
           "give ffmpeg -pix_fmt yuv420p",
           name, quote(tag));
    }
    if (tag == "XCOLORRANGE=FULL") range = ColorRange::full;
    if (tag == "XCOLORRANGE=LIMITED") range = ColorRange::limited;
  }
  format.range = range.value_or(format.is_yuv() ? ColorRange::limited : ColorRange::full);
  if (format.is_yuv()) format.matrix = color_codes(tags).known_matrix();
  return format;
}

class Y4mReader final : public FrameReader {
 public:
  explicit Y4mReader(InputFile file) : file_(std::move(file)) {
    read_header();
    file_.check_claim(format_, 0);
    if (file_.peek(1).empty()) fail(ErrorCode::io, "{} holds no frames", file_.name());
    const std::uint64_t frame_bytes = plain_frame_mark.size() + format_.bytes();
    file_.check_claim(format_, frame_bytes);
    // A remainder means tags on the frames or a cut, and only reading on will tell.
    const std::optional<std::uint64_t> left = file_.remaining();
    if (left && *left % frame_bytes == 0 &&
        file_.peek(plain_frame_mark.size()) == plain_frame_mark) {
      metadata_.frame_count = *left / frame_bytes;
    }
  }

 private:
  std::string read_line() {
    std::string line;
    for (char letter = 0; file_.read(&letter, 1), letter != '\n';) {
      line += letter;
      if (line.size() > longest_line) file_.damaged("a header line has no end");
    }
    return line;
  }

  void read_header() {
    const std::string line = read_line();
    std::optional<std::int64_t> width;
    std::optional<std::int64_t> height;
    for (std::size_t space = line.find(' '); space != std::string::npos;) {
      const std::size_t start = space + 1;
      space = line.find(' ', start);
      const std::string tag = line.substr(start, space - start);
      if (tag.starts_with('W') || tag.starts_with('H')) {
        (tag[0] == 'W' ? width : height) = parse_integer(std::string_view(tag).substr(1));
      } else if (tag == "Im") {
        fail(ErrorCode::unsupported, "{} mixes interlaced and progressive frames; deinterlace it",
             file_.name());
      } else if (!tag.empty()) {
        metadata_.y4m_tags.push_back(tag);
      }
    }
    if (!width || !height) file_.damaged("its Y4M header has no valid width and height");
    format_ = sample_format(metadata_.y4m_tags, file_.name());
    format_.width = *width;
    format_.height = *height;
  }

  bool read_frame(const MutableFrameView& frame, std::int64_t index) override {
    const std::string_view start = file_.peek(plain_frame_mark.size());
    if (start.empty()) return false;
    if (!plain_frame_mark.starts_with(start) && start != "FRAME ") {
      const bool splits_sample = format_.type == SampleType::u16 && format_.width % 2 == 1 &&
                                 format_.is_yuv() && format_.layout != Layout::yuv444;
      file_.damaged(fmt::format("frame {} does not start with FRAME{}", index + 1,
                                splits_sample ? "; FFmpeg 5.1 cuts chroma rows short at odd widths "
                                                "above 8 bits, so use an even width or 4:4:4"
                                              : ""));
    }
    read_line();
    try {
      file_.read(frame);
    } catch (const Error& error) {
      fail(error.code(), "{}, in frame {}", error.what(), index + 1);
    }
    return true;
  }

  InputFile file_;
};

/// The input's tags in their order, but for those that the new format makes untrue.
std::string stream_header(const Format& format, std::vector<std::string> tags) {
  const bool is_new = tags.empty();
  if (is_new) tags = {"F25:1", "Ip", "A1:1"};
  set_color_codes(tags, color_codes(tags).fitted_to(format));
  const Format tagged = sample_format(tags, "the input");
  if (color_tag(tagged) != color_tag(format)) {
    std::erase_if(tags, [](const std::string& tag) {
      return tag.starts_with('C') || tag.starts_with(legacy_sampling_key);
    });
    tags.push_back(color_tag(format));
  }
  if (is_new || sample_format(tags, "the input").range != format.range) {
    std::erase_if(tags, [](const std::string& tag) { return tag.starts_with(range_key); });
    tags.push_back(
        fmt::format("{}{}", range_key, format.range == ColorRange::full ? "FULL" : "LIMITED"));
  }
  return fmt::format("YUV4MPEG2 W{} H{} {}\n", format.width, format.height, join(tags, " "));
}

class Y4mWriter final : public FrameWriter {
 public:
  explicit Y4mWriter(const OutputRequest& request)
      : FrameWriter(request.format),
        header_(stream_header(request.format, tags_to_write(request.metadata))),
        file_(request.path, request.options.overwrite) {}

 private:
  void write_frame(const FrameView& frame, std::int64_t index) override {
    if (index == 0) file_.write(header_);
    file_.write(plain_frame_mark);
    file_.write(frame);
  }

  void commit(std::int64_t /*frame_count*/) override { file_.commit(); }

  std::string header_;
  OutputFile file_;
};

}  // namespace

std::unique_ptr<FrameReader> make_y4m_reader(InputFile file, const ReadOptions& /*options*/) {
  return std::make_unique<Y4mReader>(std::move(file));
}

std::unique_ptr<FrameWriter> make_y4m_writer(const OutputRequest& request) {
  return std::make_unique<Y4mWriter>(request);
}

}  // namespace pixlane::io
