// The Netpbm family: PBM, PGM and PPM as text or binary, PAM, and PFM.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "io/codecs.hpp"
#include "io/raw_frame.hpp"

namespace pixlane::io {
namespace {

constexpr int end_of_file = -1;

bool is_blank(int letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }

/// Words and bytes from a file, through a buffer.
class PnmScanner {
 public:
  explicit PnmScanner(InputFile& file) : file_(file) {}

  std::uint64_t unread() const { return buffer_.size() - next_; }

  /// Passes blanks and comments, and returns the byte after them without taking it.
  int skip_blanks() {
    while (is_blank(peek()) || peek() == '#') take_separator();
    return peek();
  }

  char letter() {
    skip_blanks();
    return take();
  }

  void require_more() {
    if (unread() == 0) refill();
  }

  /// Also takes the one separator after it, which binary samples may follow.
  std::string word() {
    std::string text(1, letter());
    while (peek() != end_of_file && !is_blank(peek()) && peek() != '#') {
      if (text.size() > 64) file_.damaged("it has no blank after " + quote(text));
      text += take();
    }
    if (peek() != end_of_file) take_separator();
    return text;
  }

  std::int64_t number(std::string_view what) {
    const std::string text = word();
    if (text.size() > 18 || text.find_first_not_of("0123456789") != std::string::npos) {
      file_.damaged(fmt::format("{} is {}", what, quote(text)));
    }
    return std::stoll(text);
  }

  void read(std::byte* to, std::size_t bytes) {
    const std::size_t count = buffer_.copy(reinterpret_cast<char*>(to), bytes, next_);
    next_ += count;
    file_.read(to + count, bytes - count);
  }

  std::uint64_t position() const { return file_.position() - unread(); }

  void seek(std::uint64_t position) {
    file_.seek(position);
    buffer_.clear();
    next_ = 0;
  }

 private:
  int peek() {
    if (unread() == 0 && file_.peek(1).empty()) return end_of_file;
    require_more();
    return static_cast<unsigned char>(buffer_[next_]);
  }

  char take() {
    require_more();
    return buffer_[next_++];
  }

  void take_separator() {
    if (take() != '#') return;
    while (peek() != end_of_file && peek() != '\n' && peek() != '\r') take();
    if (peek() != end_of_file) take();
  }

  void refill() {
    buffer_.resize(4096);
    buffer_.resize(file_.read_some(buffer_.data(), buffer_.size()));
    next_ = 0;
  }

  InputFile& file_;
  std::string buffer_;
  std::size_t next_ = 0;
};

struct PnmHeader {
  char kind = '5';  ///< What follows the P.
  Format format;
  std::int64_t maxval = 1;
  bool is_big_endian = true;

  bool is_text() const { return kind >= '1' && kind <= '3'; }
  bool is_float() const { return kind == 'f' || kind == 'F'; }
  /// The size of a binary raster, and less than that of text.
  std::uint64_t least_bytes() const {
    if (kind == '4') return (format.width + 7) / 8 * format.height;
    return is_text() ? format.width * format.height * format.channels : format.bytes();
  }
  /// The value that maxval becomes.
  std::uint32_t white() const { return (1U << format.depth()) - 1; }
};

class PnmReader final : public FrameReader {
 public:
  PnmReader(InputFile file, const ReadOptions& options) : file_(std::move(file)) {
    read_header();
    first_format_ = format_ = header_.format;
    mark_alpha(format_, options, file_.name());
    if (file_.remaining()) count_images();
  }

 private:
  void read_pam_fields() {
    Format& format = header_.format;
    header_.maxval = format.channels = 0;
    for (std::string key = scanner_.word(); key != "ENDHDR"; key = scanner_.word()) {
      scanner_.require_more();
      if (key == "WIDTH") {
        format.width = scanner_.number("its width");
      } else if (key == "HEIGHT") {
        format.height = scanner_.number("its height");
      } else if (key == "MAXVAL") {
        header_.maxval = scanner_.number("its maxval");
      } else if (key == "DEPTH") {
        format.channels =
            static_cast<int>(std::min<std::int64_t>(scanner_.number("its depth"), 99));
      } else if (key == "TUPLTYPE") {
        format.alpha = scanner_.word().ends_with("_ALPHA");
      } else {
        file_.damaged("its header has the unknown word " + quote(key));
      }
    }
  }

  void read_fields() {
    const char kind = header_.kind;
    header_.format.channels = kind == '3' || kind == '6' || kind == 'F' ? 3 : 1;
    header_.format.width = scanner_.number("its width");
    header_.format.height = scanner_.number("its height");
    if (header_.is_float()) {
      const double scale = parse_number(scanner_.word()).value_or(0);
      if (scale == 0 || !std::isfinite(scale)) file_.damaged("its scale gives no byte order");
      header_.is_big_endian = scale > 0;
      header_.format.type = SampleType::f32;
    } else if (kind != '1' && kind != '4') {
      header_.maxval = scanner_.number("its maxval");
    }
  }

  void read_header() {
    const std::string magic = scanner_.word();
    if (!is_pnm(magic + '\n')) file_.damaged("what follows an image is not another");
    header_ = {};
    header_.kind = magic[1];
    header_.kind == '7' ? read_pam_fields() : read_fields();
    const auto maxval = static_cast<std::uint64_t>(header_.maxval);
    if (maxval < 1 || maxval > 65535) {
      file_.damaged(fmt::format("its maxval is {}, not from 1 to 65535", maxval));
    }
    const bool is_whole_bits = std::has_single_bit(maxval + 1);
    if (maxval > 255) header_.format.type = SampleType::u16;
    if (maxval > 255 && maxval < 65535 && is_whole_bits) {
      header_.format.bits = std::popcount(maxval);
    }
    check_size_limits(file_.name(), header_.format);
    const std::uint64_t least = header_.least_bytes();
    file_.check_claim(header_.format, least - std::min(least, scanner_.unread()));
    if (!is_whole_bits && metadata_.notes.empty()) {
      metadata_.notes.push_back(fmt::format("{} has values up to {}, which were scaled to 0-{}",
                                            file_.name(), maxval, header_.white()));
    }
  }

  bool read_next_header() {
    if (scanner_.skip_blanks() == end_of_file) return false;
    read_header();
    if (header_.format != first_format_) {
      fail(ErrorCode::unsupported, "the images in {} differ: one is {}, but the first is {}",
           file_.name(), to_string(header_.format), to_string(first_format_));
    }
    return true;
  }

  void count_images() {
    const PnmHeader first = header_;
    const std::uint64_t start = scanner_.position();
    std::int64_t count = 0;
    do {
      ++count;
      if (header_.is_text()) {
        for (std::uint64_t left = header_.least_bytes(); left > 0; --left) text_sample();
      } else {
        scanner_.seek(scanner_.position() + header_.least_bytes());
      }
    } while (read_next_header());
    metadata_.frame_count = count;
    header_ = first;
    scanner_.seek(start);
  }

  std::int64_t text_sample() {
    if (header_.kind != '1') return scanner_.number("a sample");
    const char digit = scanner_.letter();
    if (digit != '0' && digit != '1') file_.damaged("a sample is " + quote({&digit, 1}));
    return '1' - digit;  // 1 is black.
  }

  std::int64_t sample(std::int64_t index) {
    if (header_.is_text()) return text_sample();
    if (header_.kind == '4') return ~stored_[index / 8] >> (7 - index % 8) & 1;
    return header_.maxval > 255 ? stored_[2 * index] << 8 | stored_[2 * index + 1] : stored_[index];
  }

  void convert_row(std::byte* row) {
    if (!header_.is_text()) {
      stored_.resize(header_.least_bytes() / format_.height);
      scanner_.read(reinterpret_cast<std::byte*>(stored_.data()), stored_.size());
    }
    const std::int64_t maxval = header_.maxval;
    const std::int64_t white = header_.white();
    for (std::int64_t index = 0; index < format_.width * format_.channels; ++index) {
      std::int64_t value = sample(index);
      if (value > maxval) {
        file_.damaged(fmt::format("a sample is {}, but its maxval is {}", value, maxval));
      }
      if (maxval != white) value = (value * white + maxval / 2) / maxval;
      if (maxval > 255) {
        std::memcpy(row + 2 * index, &value, 2);
      } else {
        row[index] = static_cast<std::byte>(value);
      }
    }
  }

  bool read_frame(const MutableFrameView& frame, std::int64_t index) override {
    if (index > 0 && !read_next_header()) return false;
    const std::size_t row_bytes = format_.row_bytes(0);
    if (header_.is_float()) {
      for (std::int64_t y = format_.height; y-- > 0;) scanner_.read(frame.row(y), row_bytes);
    } else if (!header_.is_text() && (header_.maxval == 255 || header_.maxval == 65535)) {
      for_each_run(frame, [&](std::byte* run, std::size_t bytes) { scanner_.read(run, bytes); });
    } else {
      for (std::int64_t y = 0; y < format_.height; ++y) convert_row(frame.row(y));
      return true;
    }
    if (header_.is_big_endian) swap_bytes(frame);
    return true;
  }

  InputFile file_;
  PnmScanner scanner_{file_};
  PnmHeader header_;
  Format first_format_;
  Bytes stored_;
};

}  // namespace

bool is_pnm(std::string_view start) {
  return start.size() >= 3 && start[0] == 'P' &&
         std::string_view("1234567fF").find(start[1]) != std::string_view::npos &&
         (is_blank(start[2]) || start[2] == '#');
}

std::unique_ptr<FrameReader> make_pnm_reader(InputFile file, const ReadOptions& options) {
  return std::make_unique<PnmReader>(std::move(file), options);
}

}  // namespace pixlane::io
