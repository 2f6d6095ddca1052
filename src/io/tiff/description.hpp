// The texts in which ImageJ, OME and tifffile say what a TIFF's pages are.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "io/stream.hpp"

namespace pixlane::io {

struct WrittenStack {
  Format format;
  std::int64_t pages = 1;
  Resampling resampling;
  bool has_gaps = false;  ///< Directories lie between uncompressed pages.
};

inline bool is_imagej(std::string_view description) { return description.starts_with("ImageJ="); }

/// How many pages a description says that there are, if they may lack directories; otherwise 1.
std::int64_t described_pages(const std::string& description, std::int64_t samples_in_page);

/// The description, with no more changed than makes it true of `stack`.
std::string updated_description(const Description& source, const WrittenStack& stack);

/// The same for OME-XML.
std::string updated_ome(const Description& source, const WrittenStack& stack);

}  // namespace pixlane::io
