#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <pixlane/frame.hpp>

#include "io/orientation.hpp"
#include "io/tiff/handle.hpp"

namespace pixlane::io {

/// What one directory stores, and how that becomes frames.
struct TiffPage {
  enum class Color {
    direct,
    inverted,  ///< Zero is white.
    palette,
    rendered,  ///< libtiff makes RGB of it.
  };

  /// Describes the current directory, and prepares its decoder. Throws if it cannot be read.
  /// With `tables_are_for_display`, a palette or an inversion leaves the values as they are.
  TiffPage(TiffHandle& tiff, bool tables_are_for_display);

  /// More samples than a frame has channels make a gray frame each.
  int frame_count() const { return samples > 4 ? samples : 1; }
  /// The size of the samples as the file holds them, before compression.
  std::uint64_t stored_bytes() const;

  Format format;  ///< Of a frame, before it is turned upright.
  Orientation orientation;
  int samples = 1;
  int bits = 8;
  std::uint16_t sample_format = SAMPLEFORMAT_UINT;
  std::uint16_t compression = COMPRESSION_NONE;
  bool is_planar = false;
  bool is_premultiplied = false;
  bool keeps_profile = true;  ///< Whether its ICC profile is true of the frames.
  Color color = Color::direct;
  std::vector<std::uint16_t> palette;  ///< Red, green and blue for each index, in format.type.
  std::vector<std::string> notes;      ///< Each follows the file's name.
};

/// Throws if the current directory claims more than the file can hold.
void check_extent(TiffHandle& tiff, const TiffPage& page);

/// Decodes the current directory into page.frame_count() frames of page.format.
void decode_page(TiffHandle& tiff, const TiffPage& page, std::span<const MutableFrameView> frames);

}  // namespace pixlane::io
