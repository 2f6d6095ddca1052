#include "io/tiff/page.hpp"

#include <algorithm>
#include <array>

#include "core/fail.hpp"
#include "io/input_file.hpp"

namespace pixlane::io {
namespace {

[[noreturn]] void refuse_page(const TiffHandle& tiff, const std::string& what) {
  fail(ErrorCode::unsupported,
       "{} holds {}, which pixlane does not read; save it as gray or RGB pages of 8 or 16 bits or "
       "32-bit float, plain or with LZW or Deflate",
       tiff.name(), what);
}

void choose_sample_type(const TiffHandle& tiff, TiffPage& page) {
  const bool is_float = page.sample_format == SAMPLEFORMAT_IEEEFP;
  const bool is_signed = page.sample_format == SAMPLEFORMAT_INT;
  if (!is_float && !is_signed && page.sample_format != SAMPLEFORMAT_UINT) {
    refuse_page(tiff, "complex samples");
  }
  const int bits = page.bits;
  const std::string stored = fmt::format(
      "{}-bit {}", bits, is_float ? "floats" : (is_signed ? "signed integers" : "integers"));
  Format& format = page.format;
  if (!is_float && !is_signed && bits >= 1 && bits <= 16) {
    format.type = bits <= 8 ? SampleType::u8 : SampleType::u16;
    format.bits = bits > 8 && bits < 16 ? bits : 0;
    return;
  }
  if (is_signed && (bits == 8 || bits == 16)) {
    format.type = SampleType::s16;
  } else if (bits == 32 || bits == 64 || (is_float && bits == 16)) {
    format.type = SampleType::f32;
  } else {
    refuse_page(tiff, stored);
  }
  if (bits == format.depth() && is_float == (format.type == SampleType::f32)) return;
  page.notes.push_back(fmt::format("holds {}, which were read as {}, {}", stored,
                                   to_string(format.type),
                                   bits <= 16 ? "with the same values" : "to 7 digits"));
}

void read_palette(const TiffHandle& tiff, TiffPage& page) {
  std::array<std::uint16_t*, 3> tables{};
  if (page.samples != 1 || page.bits > 16 || page.sample_format != SAMPLEFORMAT_UINT ||
      TIFFGetField(tiff.get(), TIFFTAG_COLORMAP, &tables[0], &tables[1], &tables[2]) == 0) {
    refuse_page(tiff, "an unusual palette");
  }
  for (int index = 0; index < 1 << page.bits; ++index) {
    for (const std::uint16_t* table : tables) page.palette.push_back(table[index]);
  }
  // Entries have 16 bits, but most hold 8: in the high byte, in both, or wrongly in the low one.
  const bool is_low = std::ranges::max(page.palette) < 256;
  const bool is_high = std::ranges::all_of(
      page.palette, [](std::uint16_t entry) { return entry % 256 == 0 || entry % 257 == 0; });
  if (is_high && !is_low) {
    for (std::uint16_t& entry : page.palette) entry >>= 8;
  }
  page.color = TiffPage::Color::palette;
  page.format.channels = 3;
  page.format.bits = 0;
  page.format.type = is_low || is_high ? SampleType::u8 : SampleType::u16;
}

void choose_rendering(const TiffHandle& tiff, TiffPage& page, std::uint16_t photometric) {
  const bool is_cmyk = photometric == PHOTOMETRIC_SEPARATED;
  const char* model = is_cmyk ? "CMYK" : (photometric == PHOTOMETRIC_YCBCR ? "YCbCr" : "Lab");
  std::array<char, 1024> reason{};
  // libtiff renders 8 bits with no alpha, so anything more would be lost.
  if (page.bits != 8 || page.format.type != SampleType::u8 || page.samples != (is_cmyk ? 4 : 3) ||
      TIFFRGBAImageOK(tiff.get(), reason.data()) == 0) {
    refuse_page(tiff, fmt::format("{} with {} samples of {} bits", model, page.samples, page.bits));
  }
  page.color = TiffPage::Color::rendered;
  page.format.channels = 3;
  if (photometric == PHOTOMETRIC_YCBCR) return;
  page.keeps_profile = false;
  page.notes.push_back(fmt::format("is {} and was made RGB with no colour profile", model));
}

void choose_color(TiffHandle& tiff, TiffPage& page, bool tables_are_for_display) {
  const auto photometric = tiff.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  switch (photometric) {
    case PHOTOMETRIC_MINISBLACK:
    case PHOTOMETRIC_RGB:
    case PHOTOMETRIC_MASK:
    case PHOTOMETRIC_CFA:
      return;
    case PHOTOMETRIC_MINISWHITE:
    case PHOTOMETRIC_PALETTE:
      if (tables_are_for_display || page.sample_format != SAMPLEFORMAT_UINT || page.bits > 16) {
        page.notes.emplace_back("has a colour table or an inversion, which was not applied");
      } else if (photometric == PHOTOMETRIC_PALETTE) {
        read_palette(tiff, page);
      } else {
        page.color = TiffPage::Color::inverted;
      }
      return;
    case PHOTOMETRIC_YCBCR:
      if (page.compression == COMPRESSION_JPEG && !page.is_planar) {
        return tiff.set(TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
      }
      [[fallthrough]];
    case PHOTOMETRIC_SEPARATED:
    case PHOTOMETRIC_CIELAB:
      return choose_rendering(tiff, page, photometric);
    default:
      refuse_page(tiff, fmt::format("the colour model {}", photometric));
  }
}

void read_alpha(const TiffHandle& tiff, TiffPage& page) {
  std::uint16_t count = 0;
  std::uint16_t* kinds = nullptr;
  TIFFGetField(tiff.get(), TIFFTAG_EXTRASAMPLES, &count, &kinds);
  if (count == 0 || page.format.channels % 2 != 0) return;
  page.is_premultiplied = kinds[count - 1] == EXTRASAMPLE_ASSOCALPHA;
  page.format.alpha = page.is_premultiplied || kinds[count - 1] == EXTRASAMPLE_UNASSALPHA;
}

/// The most bytes that one byte can expand to. For codecs with no such bound, one that only a
/// page with nothing on it reaches.
std::uint64_t best_ratio(const TiffPage& page) {
  switch (page.compression) {
    case COMPRESSION_NONE:
      return page.color == TiffPage::Color::rendered ? 3 : 1;  // Chroma may be subsampled.
    case COMPRESSION_PACKBITS:
      return 64 * 3;
    case COMPRESSION_ADOBE_DEFLATE:
    case COMPRESSION_DEFLATE:
    case COMPRESSION_LZW:
    case COMPRESSION_JPEG:
      return 4096;
    default:
      return 65536;
  }
}

}  // namespace

TiffPage::TiffPage(TiffHandle& tiff, bool tables_are_for_display)
    : orientation(orientation_of_tag(tiff.field<std::uint16_t>(TIFFTAG_ORIENTATION))),
      samples(tiff.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL)),
      bits(tiff.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE)),
      sample_format(tiff.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT)),
      compression(tiff.field<std::uint16_t>(TIFFTAG_COMPRESSION, COMPRESSION_NONE)),
      is_planar(samples > 1 &&
                tiff.field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE) {
  if (sample_format == SAMPLEFORMAT_VOID) sample_format = SAMPLEFORMAT_UINT;
  if (TIFFIsCODECConfigured(compression) == 0) {
    refuse_page(tiff, fmt::format("data in compression scheme {}", compression));
  }
  if (tiff.field<std::uint32_t>(TIFFTAG_IMAGEDEPTH) > 1) refuse_page(tiff, "a volume in one page");
  format.width = tiff.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH);
  format.height = tiff.field<std::uint32_t>(TIFFTAG_IMAGELENGTH);
  format.channels = samples / frame_count();
  choose_sample_type(tiff, *this);
  choose_color(tiff, *this, tables_are_for_display);
  read_alpha(tiff, *this);
  check_size_limits(tiff.name(), format);
  if (frame_count() > 1) {
    keeps_profile = false;
    notes.push_back(fmt::format("has {0} channels, which were read as {0} gray frames", samples));
  }
}

std::uint64_t TiffPage::stored_bytes() const {
  const std::uint64_t planes = is_planar ? samples : 1;
  return (format.width * (samples / planes) * bits + 7) / 8 * format.height * planes;
}

void check_extent(TiffHandle& tiff, const TiffPage& page) {
  TIFF* const file = tiff.get();
  const bool is_tiled = TIFFIsTiled(file) != 0;
  const std::uint64_t tile_bytes = is_tiled ? TIFFTileSize64(file) : 0;
  check_room(tiff.name(), page.format, tiff.size(),
             std::max(page.stored_bytes(), tile_bytes) / best_ratio(page));
  check_memory(tiff.name(), page.format, page.format.bytes() * page.frame_count() + tile_bytes);
  const std::uint32_t pieces = is_tiled ? TIFFNumberOfTiles(file) : TIFFNumberOfStrips(file);
  for (std::uint32_t piece = 0; piece < pieces; ++piece) {
    const std::uint64_t offset = TIFFGetStrileOffset(file, piece);
    const std::uint64_t bytes = TIFFGetStrileByteCount(file, piece);
    if (offset == 0 || bytes == 0) {
      fail(ErrorCode::io, "{} is damaged or sparse: part of a page has no data", tiff.name());
    }
    if (offset > tiff.size() || bytes > tiff.size() - offset) {
      fail(ErrorCode::io, "{} is truncated: it ends after {} bytes", tiff.name(), tiff.size());
    }
  }
}

}  // namespace pixlane::io
