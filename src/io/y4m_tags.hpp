// Y4M's header tags are how every reader tells every writer the rate, aspect and colour of a video.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <pixlane/format.hpp>

#include "io/stream.hpp"

namespace pixlane::io {

using Y4mTags = std::vector<std::string>;

inline constexpr std::string_view rate_key = "F";
inline constexpr std::string_view aspect_key = "A";

/// What follows `key` in the first tag that starts with it, or nothing.
std::string_view tag_value(const Y4mTags& tags, std::string_view key);
/// Replaces that tag, or adds one.
void set_tag(Y4mTags& tags, std::string_view key, std::string_view value);

/// Unset where the tag is missing, damaged or 0:0, which means unknown.
std::optional<video::Ratio> ratio_tag(const Y4mTags& tags, std::string_view key);
void set_ratio_tag(Y4mTags& tags, std::string_view key, video::Ratio ratio);

/// The metadata's, with the aspect that the pixels have after any quarter turn.
Y4mTags tags_to_write(const Metadata& metadata);

/// The code points of ITU-T H.273. Y4M has no tag for them, so they go in our own, XCICP=1:1:1.
struct ColorCodes {
  static constexpr int unspecified = 2;

  int primaries = unspecified;
  int transfer = unspecified;
  int matrix = unspecified;

  /// Unspecified also for a matrix that pixlane has no name for.
  ColorMatrix known_matrix() const;
  /// The same, but for a matrix that is untrue of `format`.
  ColorCodes fitted_to(const Format& format) const;

  friend bool operator==(const ColorCodes&, const ColorCodes&) = default;
};

ColorCodes color_codes(const Y4mTags& tags);
void set_color_codes(Y4mTags& tags, const ColorCodes& codes);

}  // namespace pixlane::io
