// Inputs to measure on, and the comparison of outputs.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include <pixlane/frame.hpp>
#include <pixlane/histogram.hpp>

#include "core/plane.hpp"

namespace pixlane::bench {

/// One of 256 levels of the full scale, in sample units.
constexpr double level_size(SampleType type) {
  return type == SampleType::u8 ? 1 : type == SampleType::f32 ? 1.0 / 256 : 256;
}

/// The first frame of a file with 8-bit samples.
Frame load_photo(const std::string& path);

enum class Picture {
  busy,  ///< Random samples, the same on every call, or a photo mirrored over and over.
  flat,  ///< Every sample has one value.
  /// Slopes of half a level a pixel under two levels of noise, short of black and white. On it,
  /// libraries that place their samples differently still give nearly the same picture.
  smooth,
  operand,  ///< Other random samples, of one level or more, so that they can divide.
};

Frame make_picture(Picture picture, const Format& format,
                   const std::optional<Frame>& photo = std::nullopt);
Frame zero_frame(const Format& format);

HostPlane host_plane(const FrameView& frame, int plane = 0);

/// What one call made: an image, or a histogram's counts channel after channel.
struct Output {
  Frame image = {};
  std::vector<std::uint64_t> counts = {};

  static Output of(const Histogram& histogram);
};

/// In levels (see level_size) for images, and in samples for counts.
struct Difference {
  double largest = 0;
  double mean = 0;

  bool within(const Difference& bound) const {
    return largest <= bound.largest && mean <= bound.mean;
  }
};

/// For a peer that computes the same thing but for rounding.
constexpr Difference at_most(double levels) { return {levels, levels}; }

/// For a peer that does the same job by another definition. It still tells a filtered frame from
/// one that was not written.
inline constexpr Difference similar{std::numeric_limits<double>::infinity(), 16};

/// The frames are of one format. A NaN makes the mean NaN, which no bound admits.
Difference difference(const FrameView& first, const FrameView& second);
Difference difference(const Output& first, const Output& second);

}  // namespace pixlane::bench
