#pragma once

#include <cstdint>
#include <span>

#include <pixlane/frame.hpp>

namespace pixlane::io {

/// How to turn a stored picture upright: swap the axes, then mirror the result.
struct Orientation {
  bool transpose = false;
  bool mirror_x = false;
  bool mirror_y = false;

  bool is_upright() const { return !transpose && !mirror_x && !mirror_y; }
  /// The format of the turned picture. Turning that again gives the stored one.
  Format turn(Format format) const;
  /// Copies an interleaved frame into one of turn(its format).
  void turn(const FrameView& stored, const MutableFrameView& upright) const;
};

/// What a value of the TIFF and EXIF tag means. One out of range means upright.
Orientation orientation_of_tag(std::uint64_t value);

/// The orientation in EXIF data, which starts at its TIFF header. Like viewers, it takes a missing
/// or damaged tag to mean upright.
Orientation exif_orientation(std::span<const std::uint8_t> exif);

}  // namespace pixlane::io
