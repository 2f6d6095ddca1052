#pragma once

#include <cstdint>
#include <string>

#include "console.hpp"

namespace pixlane::cli {

/// A line on a terminal that shows how far a run is, and is wiped at the end.
class Progress {
 public:
  /// `total` may be an estimate, and is 0 if there is none.
  Progress(bool wanted, std::int64_t total, std::string label = "frame");
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void update(std::int64_t frames);

 private:
  bool enabled_;
  std::int64_t total_;
  std::string label_;
  bool shown_ = false;
  Stopwatch since_start_;
  Stopwatch since_shown_;
};

}  // namespace pixlane::cli
