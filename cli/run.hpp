#pragma once

#include <cstdint>
#include <string>

#include <pixlane/pipeline.hpp>

#include "commands.hpp"

namespace pixlane::cli {

struct RunSummary {
  Format input;
  Format output;
  std::int64_t frames = 0;
  RunReport report;           ///< Of the last frame.
  double filter_seconds = 0;  ///< Host memory to host memory, with the first frame's planning.
  double total_seconds = 0;   ///< With start-up, decoding and encoding.

  double frames_per_second() const { return static_cast<double>(frames) / filter_seconds; }
  double megapixels_per_second() const {
    return static_cast<double>(input.width * input.height) * frames_per_second() / 1e6;
  }
};

/// Filters every frame of the input into the output, one at a time.
RunSummary filter_file(const RunCommand& command, const Common& common);

/// For people: where it ran and with which kernels.
std::string describe_placement(const RunReport& report);

/// For people: how much was filtered, and how fast.
std::string describe_speed(const RunSummary& summary);

}  // namespace pixlane::cli
