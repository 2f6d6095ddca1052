#include <algorithm>
#include <cstring>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "io/codecs.hpp"
#include "io/output_file.hpp"
#include "io/tiff/description.hpp"
#include "io/tiff/handle.hpp"

namespace pixlane::io {
namespace {

constexpr std::int64_t strip_bytes = 1 << 18;

std::uint16_t compression_scheme(const std::string& name) {
  if (name.empty() || name == "none") return COMPRESSION_NONE;
  if (name == "lzw") return COMPRESSION_LZW;
  if (name == "deflate") return COMPRESSION_ADOBE_DEFLATE;
  require(name == "packbits", "the compression is none, lzw, deflate or packbits, not {}",
          quote(name));
  return COMPRESSION_PACKBITS;
}

/// Plain TIFF opens in more programs, but its offsets have 32 bits.
bool may_pass_4_gib(const OutputRequest& request, std::uint16_t compression) {
  const Metadata& metadata = request.metadata;
  if (!metadata.frame_count) return true;
  // LZW can spend 12 bits on a byte of noise, and the strips' tables take far less than 1%.
  const double growth = compression == COMPRESSION_NONE ? 1.001 : 1.51;
  const double page = growth * static_cast<double>(request.format.bytes()) +
                      static_cast<double>(metadata.icc_profile.size() + 512);
  return page * static_cast<double>(*metadata.frame_count) +
             3 * static_cast<double>(metadata.description.text.size()) >
         0x1p32 - 0x1p16;
}

class TiffWriter final : public FrameWriter {
 public:
  explicit TiffWriter(const OutputRequest& request)
      : FrameWriter(request.format),
        frame_(request.format),
        metadata_(request.metadata),
        compression_(compression_scheme(request.options.compression)),
        file_(request.path, request.options.overwrite),
        tiff_(file_.for_random_access(), may_pass_4_gib(request, compression_) ? "w8" : "w",
              file_.name()),
        announced_pages_(metadata_.frame_count.value_or(1)),
        rows_per_strip_(std::clamp<std::int64_t>(
            strip_bytes / static_cast<std::int64_t>(frame_.row_bytes(0)), 1, frame_.height)) {
    // Given a count of images, ImageJ reads one directory and expects no gap between the pages.
    if (is_imagej(metadata_.description.text) && announced_pages_ > 1 &&
        compression_ == COMPRESSION_NONE && frame_.plane_count() == 1) {
      samples_start_ = tiff_.reserve(announced_pages_ * frame_.bytes());
    }
  }

 private:
  std::string description(std::int64_t pages) const {
    const bool has_gaps = !samples_start_ || pages > announced_pages_;
    return updated_description(metadata_.description,
                               {frame_, pages, metadata_.resampling,
                                pages > 1 && has_gaps && compression_ == COMPRESSION_NONE});
  }

  void set_structure() {
    const int colors = frame_.channels >= 3 ? 3 : 1;
    const bool is_float = frame_.type == SampleType::f32;
    tiff_.set(TIFFTAG_IMAGEWIDTH, static_cast<std::uint32_t>(frame_.width));
    tiff_.set(TIFFTAG_IMAGELENGTH, static_cast<std::uint32_t>(frame_.height));
    tiff_.set(TIFFTAG_ROWSPERSTRIP, static_cast<std::uint32_t>(rows_per_strip_));
    tiff_.set(TIFFTAG_SAMPLESPERPIXEL, frame_.channels);
    tiff_.set(TIFFTAG_BITSPERSAMPLE, static_cast<int>(8 * sample_bytes(frame_.type)));
    if (is_float || frame_.type == SampleType::s16) {
      tiff_.set(TIFFTAG_SAMPLEFORMAT, is_float ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_INT);
    }
    tiff_.set(TIFFTAG_PHOTOMETRIC, colors == 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
    tiff_.set(TIFFTAG_PLANARCONFIG,
              frame_.plane_count() > 1 ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG);
    if (frame_.channels > colors) {
      std::uint16_t kind = frame_.alpha ? EXTRASAMPLE_UNASSALPHA : EXTRASAMPLE_UNSPECIFIED;
      tiff_.set(TIFFTAG_EXTRASAMPLES, 1, &kind);
    }
    tiff_.set(TIFFTAG_COMPRESSION, compression_);
    if (!is_float && compression_ != COMPRESSION_NONE && compression_ != COMPRESSION_PACKBITS) {
      tiff_.set(TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
    }
  }

  void set_metadata() {
    if (const Resolution resolution = metadata_.resampled_resolution(); resolution.is_known()) {
      tiff_.set(TIFFTAG_XRESOLUTION, resolution.x);
      tiff_.set(TIFFTAG_YRESOLUTION, resolution.y);
      tiff_.set(TIFFTAG_RESOLUTIONUNIT, RESUNIT_NONE + static_cast<int>(resolution.unit));
    }
    if (const Bytes& profile = metadata_.icc_profile; !profile.empty()) {
      tiff_.set(TIFFTAG_ICCPROFILE, static_cast<std::uint32_t>(profile.size()), profile.data());
    }
  }

  void write_strips(const FrameView& frame) {
    const auto row_bytes = static_cast<std::int64_t>(frame_.row_bytes(0));
    std::uint32_t strip = 0;
    for (int plane = 0; plane < frame_.plane_count(); ++plane) {
      for (std::int64_t top = 0; top < frame_.height; top += rows_per_strip_) {
        const std::int64_t rows = std::min(rows_per_strip_, frame_.height - top);
        auto* start = const_cast<std::byte*>(frame.row(top, plane));
        // An encoder may change what it is given.
        if (compression_ != COMPRESSION_NONE || frame.plane(plane).stride != row_bytes) {
          strip_.resize(rows * row_bytes);
          start = strip_.data();
          for (std::int64_t y = 0; y < rows; ++y) {
            std::memcpy(start + y * row_bytes, frame.row(top + y, plane), row_bytes);
          }
        }
        tiff_.check(TIFFWriteEncodedStrip(tiff_.get(), strip++, start, rows * row_bytes) >= 0);
      }
    }
  }

  void write_frame(const FrameView& frame, std::int64_t index) override {
    set_structure();
    set_metadata();
    if (index == 0) {
      const std::string text = description(announced_pages_);
      if (!text.empty()) tiff_.set(TIFFTAG_IMAGEDESCRIPTION, text.c_str());
    }
    if (samples_start_ && index < announced_pages_) {
      tiff_.append_at(*samples_start_ + index * frame_.bytes());
    }
    write_strips(frame);
    tiff_.append_at(std::nullopt);
    tiff_.check(TIFFWriteDirectory(tiff_.get()) != 0);
  }

  void commit(std::int64_t frame_count) override {
    if (frame_count != announced_pages_ && !metadata_.description.text.empty()) {
      tiff_.check(TIFFSetDirectory(tiff_.get(), 0) != 0);
      tiff_.set(TIFFTAG_IMAGEDESCRIPTION, description(frame_count).c_str());
      tiff_.check(TIFFRewriteDirectory(tiff_.get()) != 0);
    }
    file_.commit();
  }

  Format frame_;
  Metadata metadata_;
  std::uint16_t compression_;
  OutputFile file_;
  TiffHandle tiff_;
  std::int64_t announced_pages_;
  std::int64_t rows_per_strip_;
  std::optional<std::uint64_t> samples_start_;  ///< Set if the pages' samples follow each other.
  std::vector<std::byte> strip_;
};

}  // namespace

std::unique_ptr<FrameWriter> make_tiff_writer(const OutputRequest& request) {
  return std::make_unique<TiffWriter>(request);
}

}  // namespace pixlane::io
