#pragma once

#include <optional>
#include <string>
#include <vector>

#include <pixlane/stages.hpp>

namespace pixlane::bench {

/// How many times faster than the fastest peer pixlane aims to be.
struct Targets {
  double cpu = 0;  ///< At 1080p, against OpenCV.
  double gpu = 0;  ///< At 4K on an H100, against NPP and CUB.
};

struct FilterCase {
  std::string name;
  std::vector<Stage> stages;  ///< None for a histogram.
  std::optional<Targets> targets = std::nullopt;
  bool flat = false;  ///< Every sample has one value.
  Format format = {};

  bool is_histogram() const { return stages.empty(); }
  /// Such as "u8 rgb".
  std::string frame_name() const;
  /// What --filter searches.
  std::string full_name() const { return name + " " + frame_name(); }

  /// The stage, if there is just one and it is an S.
  template <class S>
  const S* only() const {
    return stages.size() == 1 ? std::get_if<S>(&stages.front()) : nullptr;
  }
};

/// Cases of one format follow each other, so that they can share buffers.
std::vector<FilterCase> filter_cases(int width, int height, Border border);

}  // namespace pixlane::bench
