#include <png.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "io/still.hpp"

namespace pixlane::io {
namespace {

/// Chunks that libpng hands over unread. All but the animation's stay true of a filtered picture.
constexpr std::string_view raw_chunks{"gAMA\0cHRM\0sRGB\0cICP\0acTL\0", 25};

void ignore_warning(png_structp /*png*/, png_const_charp /*message*/) {}

/// Owns libpng's state, so that it is freed even if a constructor throws.
struct PngState {
  explicit PngState(bool for_reading) : reads(for_reading) {
    png = (reads ? png_create_read_struct : png_create_write_struct)(PNG_LIBPNG_VER_STRING, nullptr,
                                                                     nullptr, ignore_warning);
    info = png_create_info_struct(png);
    if (info == nullptr) {
      destroy();
      fail(ErrorCode::out_of_memory, "cannot start libpng");
    }
    // Format::validate() has the limits and the better message.
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    // Profiles pass through as they are, even those that libpng has on its list of poor ones.
    png_set_option(png, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);
    png_set_benign_errors(png, 1);
  }
  PngState(const PngState&) = delete;
  PngState& operator=(const PngState&) = delete;
  ~PngState() { destroy(); }

  void destroy() {
    if (reads) {
      png_destroy_read_struct(&png, &info, nullptr);
    } else {
      png_destroy_write_struct(&png, &info);
    }
  }

  bool reads;
  png_structp png = nullptr;
  png_infop info = nullptr;
};

class PngReader final : public StillReader, private PngState {
 public:
  explicit PngReader(InputFile file) : StillReader(std::move(file)), PngState(true) {
    png_set_error_fn(png, this, on_error, ignore_warning);
    png_set_read_fn(png, this, on_read);
    guard_.run([&] {
      // By default a damaged tRNS or iCCP chunk is skipped, which would change the picture.
      png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
      png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_ALWAYS,
                                  reinterpret_cast<png_const_bytep>(raw_chunks.data()),
                                  raw_chunks.size() / 5);
      png_read_info(png, info);
    });
    const Format stored = expanded_format();
    constexpr std::uint64_t best_deflate_ratio = 1032;
    const std::uint64_t raw_bytes = png_get_rowbytes(png, info) * png_get_image_height(png, info);
    file_.check_claim(stored, raw_bytes / best_deflate_ratio);
    describe(stored, orientation());
    read_metadata();
  }

 private:
  Format expanded_format() const {
    const int color = png_get_color_type(png, info);
    const bool alpha =
        (color & PNG_COLOR_MASK_ALPHA) != 0 || png_get_valid(png, info, PNG_INFO_tRNS) != 0;
    return {.width = png_get_image_width(png, info),
            .height = png_get_image_height(png, info),
            .channels = ((color & PNG_COLOR_MASK_COLOR) != 0 ? 3 : 1) + (alpha ? 1 : 0),
            .type = png_get_bit_depth(png, info) == 16 ? SampleType::u16 : SampleType::u8,
            .alpha = alpha};
  }

  Orientation orientation() const {
    png_uint_32 bytes = 0;
    png_bytep exif = nullptr;
    png_get_eXIf_1(png, info, &bytes, &exif);
    return exif_orientation({exif, bytes});
  }

  void read_metadata() {
    png_charp name = nullptr;
    int compression = 0;
    png_bytep profile = nullptr;
    png_uint_32 bytes = 0;
    if (png_get_iCCP(png, info, &name, &compression, &profile, &bytes) != 0) {
      metadata_.icc_profile.assign(profile, profile + bytes);
    }
    png_uint_32 x = 0;
    png_uint_32 y = 0;
    int unit = 0;
    png_get_pHYs(png, info, &x, &y, &unit);
    const bool is_metric = unit == PNG_RESOLUTION_METER;
    const double divisor = is_metric ? 100 : 1;
    metadata_.resolution = {x / divisor, y / divisor,
                            is_metric ? Resolution::Unit::centimeter : Resolution::Unit::none};
    png_unknown_chunkp chunks = nullptr;
    const auto count = static_cast<std::size_t>(png_get_unknown_chunks(png, info, &chunks));
    for (const png_unknown_chunk& chunk : std::span(chunks, count)) {
      const std::string chunk_name(reinterpret_cast<const char*>(chunk.name), 4);
      if (chunk_name != "acTL") {
        metadata_.png_chunks.push_back({chunk_name, Bytes(chunk.data, chunk.data + chunk.size)});
      } else if (chunk.size >= 4 && png_get_uint_32(chunk.data) > 1) {
        fail(ErrorCode::unsupported,
             "{} is an animated PNG, which pixlane does not read; save its frames as Y4M or NPY",
             file_.name());
      }
    }
  }

  void decode(const MutableFrameView& stored) override {
    guard_.run([&] {
      png_set_expand(png);
      png_set_swap(png);
      const int passes = png_set_interlace_handling(png);
      png_read_update_info(png, info);
      if (png_get_rowbytes(png, info) != stored.format().row_bytes(0)) {
        png_error(png, "its chunks contradict each other");
      }
      for (int pass = 0; pass < passes; ++pass) {
        for (std::int64_t y = 0; y < stored.format().height; ++y) {
          png_read_row(png, stored.row<png_byte>(y), nullptr);
        }
      }
      png_read_end(png, nullptr);
    });
  }

  static void on_read(png_structp state, png_bytep buffer, std::size_t bytes) {
    auto& self = *static_cast<PngReader*>(png_get_io_ptr(state));
    self.guard_.callback([&] { self.file_.read(buffer, bytes); });
  }

  static void on_error(png_structp state, png_const_charp message) {
    auto& self = *static_cast<PngReader*>(png_get_error_ptr(state));
    self.guard_.callback([&] { self.file_.damaged(message); });
  }
};

class PngWriter final : public StillWriter, private PngState {
 public:
  explicit PngWriter(const OutputRequest& request) : StillWriter(request), PngState(false) {
    png_set_error_fn(png, this, on_error, ignore_warning);
    png_set_write_fn(png, this, on_write, [](png_structp) {});
  }

 private:
  void encode(const FrameView& frame) override {
    guard_.run([&] {
      // One cheap filter and run-length coding: deflate's search is slow and gains little on
      // photos.
      png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_SUB);
      png_set_compression_level(png, Z_BEST_SPEED);
      png_set_compression_strategy(png, Z_RLE);
      png_set_compression_buffer_size(png, std::size_t{1} << 18);
      write_header(frame.format());
      png_set_swap(png);
      for (std::int64_t y = 0; y < frame.format().height; ++y) {
        png_write_row(png, frame.row<png_byte>(y));
      }
      png_write_end(png, nullptr);
    });
  }

  void set_resolution(const Resolution& resolution) {
    // With no unit only the ratio counts, and a factor keeps more of its digits.
    constexpr std::array<double, 3> factors{1000, 100 / 2.54, 100};
    const bool is_ratio = resolution.unit == Resolution::Unit::none;
    const bool is_whole = std::fmod(resolution.x, 1) + std::fmod(resolution.y, 1) == 0;
    const double factor =
        is_ratio && is_whole ? 1 : factors[static_cast<std::size_t>(resolution.unit)];
    const double x = std::round(resolution.x * factor);
    const double y = std::round(resolution.y * factor);
    if (!resolution.is_known() || std::min(x, y) < 1 || std::max(x, y) > PNG_UINT_31_MAX) return;
    png_set_pHYs(png, info, static_cast<png_uint_32>(x), static_cast<png_uint_32>(y),
                 is_ratio ? PNG_RESOLUTION_UNKNOWN : PNG_RESOLUTION_METER);
  }

  void write_header(const Format& format) {
    constexpr std::array color_types{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                     PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
    png_set_IHDR(png, info, static_cast<png_uint_32>(format.width),
                 static_cast<png_uint_32>(format.height), format.type == SampleType::u8 ? 8 : 16,
                 color_types[format.channels - 1], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_BASE,
                 PNG_FILTER_TYPE_BASE);
    const Bytes& profile = metadata_.icc_profile;
    if (!profile.empty()) {
      png_set_iCCP(png, info, "ICC profile", PNG_COMPRESSION_TYPE_BASE, profile.data(),
                   static_cast<png_uint_32>(profile.size()));
    }
    set_resolution(metadata_.resampled_resolution());
    png_write_info(png, info);
    for (const PngChunk& chunk : metadata_.png_chunks) {
      png_write_chunk(png, reinterpret_cast<png_const_bytep>(chunk.name.c_str()), chunk.data.data(),
                      chunk.data.size());
    }
  }

  static void on_write(png_structp state, png_bytep data, std::size_t bytes) {
    auto& self = *static_cast<PngWriter*>(png_get_io_ptr(state));
    self.guard_.callback([&] { self.file_.write(data, bytes); });
  }

  static void on_error(png_structp state, png_const_charp message) {
    static_cast<PngWriter*>(png_get_error_ptr(state))->encoder_failed(message);
  }
};

}  // namespace

std::unique_ptr<FrameReader> make_png_reader(InputFile file, const ReadOptions& /*options*/) {
  return std::make_unique<PngReader>(std::move(file));
}

std::unique_ptr<FrameWriter> make_png_writer(const OutputRequest& request) {
  return std::make_unique<PngWriter>(request);
}

}  // namespace pixlane::io
