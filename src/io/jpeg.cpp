#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <span>

// jpeglib.h needs <cstdio> before it, and jerror.h needs jpeglib.h.
#include <jpeglib.h>

#include <jerror.h>

#include "io/still.hpp"

namespace pixlane::io {
namespace {

constexpr std::size_t buffer_bytes = std::size_t{1} << 16;
constexpr int exif_marker = JPEG_APP0 + 1;
constexpr int icc_marker = JPEG_APP0 + 2;

/// libjpeg only warns of missing or corrupt data, and paints gray. These warnings alone leave the
/// picture whole, and cameras do cause them.
bool is_harmless(int code) {
  return code == JWRN_EXTRANEOUS_DATA || code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM ||
         code == JWRN_NOT_SEQUENTIAL || code == JWRN_BOGUS_ICC;
}

/// Owns libjpeg's state, and sends its errors to `Owner::on_error`.
template <class Owner, class Struct>
struct JpegState : Struct {
  explicit JpegState(Owner* owner) : Struct{} {
    this->err = jpeg_std_error(&errors);
    this->client_data = owner;
    errors.error_exit = report;
    errors.emit_message = [](j_common_ptr state, int level) {
      if (level < 0 && !is_harmless(state->err->msg_code)) report(state);
    };
  }
  JpegState(const JpegState&) = delete;
  JpegState& operator=(const JpegState&) = delete;
  ~JpegState() { jpeg_destroy(reinterpret_cast<j_common_ptr>(static_cast<Struct*>(this))); }

  static void report(j_common_ptr state) {
    std::array<char, JMSG_LENGTH_MAX> message{};
    state->err->format_message(state, message.data());
    static_cast<Owner*>(state->client_data)->on_error(message.data());
  }

  jpeg_error_mgr errors{};
};

/// JPEG files hold CMYK inverted, as Photoshop wrote it: 255 is no ink.
void cmyk_to_rgb(const Bytes& cmyk, std::uint8_t* rgb) {
  for (std::size_t x = 0; x < cmyk.size() / 4; ++x) {
    for (std::size_t channel = 0; channel < 3; ++channel) {
      rgb[3 * x + channel] =
          static_cast<std::uint8_t>((cmyk[4 * x + channel] * cmyk[4 * x + 3] + 127) / 255);
    }
  }
}

class JpegReader final : public StillReader {
 public:
  explicit JpegReader(InputFile file) : StillReader(std::move(file)) {
    guard_.run([&] {
      jpeg_create_decompress(&jpeg_);
      jpeg_.src = &source_;
      jpeg_save_markers(&jpeg_, exif_marker, 0xFFFF);
      jpeg_save_markers(&jpeg_, icc_marker, 0xFFFF);
      jpeg_read_header(&jpeg_, TRUE);
    });
    if (jpeg_.out_color_space == JCS_UNKNOWN) {
      fail(ErrorCode::unsupported, "{} has {} components; gray, RGB and CMYK JPEG can be read",
           file_.name(), jpeg_.num_components);
    }
    const Format stored{.width = jpeg_.image_width,
                        .height = jpeg_.image_height,
                        .channels = jpeg_.num_components == 1 ? 1 : 3};
    const std::uint64_t least = least_bytes(stored);
    file_.check_claim(stored, least - std::min<std::uint64_t>(least, source_.bytes_in_buffer));
    describe(stored, orientation());
    // 1:1 with no unit is what a file says when it knows nothing.
    if (jpeg_.density_unit <= 2 &&
        (jpeg_.density_unit != 0 || jpeg_.X_density != jpeg_.Y_density)) {
      metadata_.resolution = {static_cast<double>(jpeg_.X_density),
                              static_cast<double>(jpeg_.Y_density),
                              static_cast<Resolution::Unit>(jpeg_.density_unit)};
    }
    if (is_cmyk()) {
      metadata_.notes.push_back(file_.name() + " is CMYK and was made RGB with no colour profile");
    } else {
      read_profile();
    }
  }

  void on_error(const char* message) {
    guard_.callback([&] {
      const int code = jpeg_.errors.msg_code;
      if (code == JWRN_HIT_MARKER) {
        fail(ErrorCode::io, "{} is truncated or damaged: its picture data ends early",
             file_.name());
      }
      if (code == JERR_BAD_PRECISION || code == JERR_SOF_UNSUPPORTED) {
        fail(ErrorCode::unsupported, "cannot read {}: {}; save it as PNG", file_.name(), message);
      }
      file_.damaged(message);
    });
  }

 private:
  bool is_cmyk() const { return jpeg_.out_color_space == JCS_CMYK; }

  /// Huffman coding spends a bit or more on each 8x8 block. Arithmetic coding has no such floor,
  /// so it is held to that one only where a false size would cost much memory.
  std::uint64_t least_bytes(const Format& stored) const {
    const auto pixels = static_cast<std::uint64_t>(stored.width * stored.height);
    return jpeg_.arith_code != 0 && pixels <= (1U << 26) ? 0 : pixels / 64 / 8;
  }

  Orientation orientation() const {
    constexpr std::array<std::uint8_t, 6> label{'E', 'x', 'i', 'f', 0, 0};
    for (jpeg_saved_marker_ptr marker = jpeg_.marker_list; marker != nullptr;
         marker = marker->next) {
      const std::span<const std::uint8_t> data(marker->data, marker->data_length);
      if (marker->marker == exif_marker && data.size() >= label.size() &&
          std::equal(label.begin(), label.end(), data.begin())) {
        return exif_orientation(data.subspan(label.size()));
      }
    }
    return {};
  }

  void read_profile() {
    JOCTET* profile = nullptr;
    unsigned bytes = 0;
    guard_.run([&] { jpeg_read_icc_profile(&jpeg_, &profile, &bytes); });
    const std::unique_ptr<JOCTET, void (*)(void*)> owner(profile, std::free);
    metadata_.icc_profile.assign(profile, profile + bytes);
  }

  void decode(const MutableFrameView& stored) override {
    Bytes cmyk(is_cmyk() ? std::size_t{4} * jpeg_.image_width : 0);
    guard_.run([&] {
      jpeg_start_decompress(&jpeg_);
      for (std::int64_t y = 0; y < stored.format().height; ++y) {
        JSAMPROW row = is_cmyk() ? cmyk.data() : stored.row<JSAMPLE>(y);
        jpeg_read_scanlines(&jpeg_, &row, 1);
        if (is_cmyk()) cmyk_to_rgb(cmyk, stored.row<std::uint8_t>(y));
      }
      jpeg_finish_decompress(&jpeg_);
    });
  }

  static boolean refill(j_decompress_ptr state) {
    auto& self = *static_cast<JpegReader*>(state->client_data);
    self.guard_.callback([&] {
      state->src->bytes_in_buffer = self.file_.read_some(self.buffer_.data(), buffer_bytes);
      state->src->next_input_byte = self.buffer_.data();
    });
    return TRUE;
  }

  static void skip(j_decompress_ptr state, long bytes) {
    jpeg_source_mgr& source = *state->src;
    auto left = static_cast<std::size_t>(std::max(bytes, 0L));
    while (left > source.bytes_in_buffer) {
      left -= source.bytes_in_buffer;
      refill(state);
    }
    source.next_input_byte += left;
    source.bytes_in_buffer -= left;
  }

  static void do_nothing(j_decompress_ptr /*state*/) {}

  Bytes buffer_ = Bytes(buffer_bytes);
  jpeg_source_mgr source_{nullptr, 0, do_nothing, refill, skip, jpeg_resync_to_restart, do_nothing};
  JpegState<JpegReader, jpeg_decompress_struct> jpeg_{this};
};

class JpegWriter final : public StillWriter {
 public:
  explicit JpegWriter(const OutputRequest& request)
      : StillWriter(request), quality_(request.options.quality) {}

  void on_error(const char* message) { encoder_failed(message); }

 private:
  void encode(const FrameView& frame) override {
    guard_.run([&] {
      jpeg_create_compress(&jpeg_);
      configure(frame.format());
      jpeg_start_compress(&jpeg_, TRUE);
      const Bytes& profile = metadata_.icc_profile;
      if (!profile.empty()) {
        jpeg_write_icc_profile(&jpeg_, profile.data(), static_cast<unsigned>(profile.size()));
      }
      for (std::int64_t y = 0; y < frame.format().height; ++y) {
        auto* row = const_cast<JSAMPLE*>(frame.row<JSAMPLE>(y));
        jpeg_write_scanlines(&jpeg_, &row, 1);
      }
      jpeg_finish_compress(&jpeg_);
    });
  }

  void set_density(Resolution resolution) {
    // A PNG's pixels a metre mostly stand for whole dots an inch.
    if (resolution.unit == Resolution::Unit::centimeter && std::fmod(resolution.x, 1) != 0) {
      resolution = {resolution.x * 2.54, resolution.y * 2.54, Resolution::Unit::inch};
    }
    const double x = std::round(resolution.x);
    const double y = std::round(resolution.y);
    if (!resolution.is_known() || std::min(x, y) < 1 || std::max(x, y) > 65535) return;
    jpeg_.X_density = static_cast<UINT16>(x);
    jpeg_.Y_density = static_cast<UINT16>(y);
    jpeg_.density_unit = static_cast<UINT8>(resolution.unit);
  }

  void configure(const Format& format) {
    jpeg_.dest = &destination_;
    jpeg_.image_width = static_cast<JDIMENSION>(format.width);
    jpeg_.image_height = static_cast<JDIMENSION>(format.height);
    jpeg_.input_components = format.channels;
    jpeg_.in_color_space = format.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(&jpeg_);
    set_density(metadata_.resampled_resolution());
    jpeg_set_quality(&jpeg_, quality_, TRUE);
    // At high quality, halving the chroma would lose more than the quantisation does.
    if (quality_ >= 90) jpeg_.comp_info[0].h_samp_factor = jpeg_.comp_info[0].v_samp_factor = 1;
  }

  /// Writes the first `bytes` of the buffer, and hands all of it back to libjpeg.
  static void flush(j_compress_ptr state, std::size_t bytes) {
    auto& self = *static_cast<JpegWriter*>(state->client_data);
    self.guard_.callback([&] { self.file_.write(self.buffer_.data(), bytes); });
    state->dest->next_output_byte = self.buffer_.data();
    state->dest->free_in_buffer = buffer_bytes;
  }

  static void on_start(j_compress_ptr state) { flush(state, 0); }
  static boolean on_full(j_compress_ptr state) {
    flush(state, buffer_bytes);
    return TRUE;
  }
  static void on_end(j_compress_ptr state) {
    flush(state, buffer_bytes - state->dest->free_in_buffer);
  }

  int quality_;
  Bytes buffer_ = Bytes(buffer_bytes);
  jpeg_destination_mgr destination_{nullptr, 0, on_start, on_full, on_end};
  JpegState<JpegWriter, jpeg_compress_struct> jpeg_{this};
};

}  // namespace

std::unique_ptr<FrameReader> make_jpeg_reader(InputFile file, const ReadOptions& /*options*/) {
  return std::make_unique<JpegReader>(std::move(file));
}

std::unique_ptr<FrameWriter> make_jpeg_writer(const OutputRequest& request) {
  return std::make_unique<JpegWriter>(request);
}

}  // namespace pixlane::io
