#pragma once

#include <string>
#include <vector>

#include <pixlane/pipeline.hpp>

namespace pixlane::cli {

struct DemoRun {
  std::string requested;  ///< "auto" or a device.
  RunReport report;
  double seconds = 0;  ///< The best time for a frame, host memory to host memory.
};

struct DemoResult {
  Format format;
  std::vector<DemoRun> runs;
  std::string before;
  std::string after;
};

/// Mountains over a lake in 3840x2160 RGB, as a small sensor sees them through haze.
Frame make_demo_scene(int threads);

}  // namespace pixlane::cli
