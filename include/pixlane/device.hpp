#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace pixlane {

/// Where and how to run. None of these changes a byte of an integer image.
struct Options {
  /// "auto", "cpu", "cuda[:N]", "opencl[:N]" or "reference". Any but "auto" runs there or throws.
  std::string device = "auto";
  /// The most CPU threads to use; 0 is what affinity and cgroups allow.
  int threads = 0;
  /// Makes f32 results the same bit for bit on every device, at some cost in speed.
  bool reproducible = false;
};

struct DeviceInfo {
  std::string id;  ///< What Options::device takes.
  bool available = false;
  std::string name;
  std::string detail;  ///< What the device offers, or why it is missing.
  bool is_gpu = false;
  std::size_t memory_bytes = 0;  ///< 0 for the host.
};

/// Every device, and an unavailable entry for each back end that has none. Loads the drivers.
std::vector<DeviceInfo> devices();

std::string_view version();

}  // namespace pixlane
