#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <pixlane/device.hpp>

namespace pixlane {

struct TransferInfo {
  std::string name;  ///< What Options::transfer takes.
  std::string summary;
};

/// The methods of a CUDA or OpenCL device, the driver's plain copy first. Starts the device.
std::vector<TransferInfo> transfer_methods(std::string_view device);

/// How one frame travelled. The names last as long as the process.
struct TransferReport {
  std::string_view upload;  ///< The method; empty where nothing moved.
  std::string_view download;
  int threads = 0;              ///< That copied to or from a staging buffer.
  std::size_t strip_bytes = 0;  ///< What one of them copied at a time.
  int slices = 0;         ///< The parts of the frame whose upload, filter and download overlap.
  int tiles = 0;          ///< Above 1 where the frame did not fit the device at once.
  bool is_trial = false;  ///< The online selector was still trying candidates.
};

/// For people: "staged up and down, 14 threads, 128 KiB strips, 8 slices". Empty if nothing moved.
std::string to_string(const TransferReport& report);

struct Calibration {
  std::string tree;          ///< The decisions, as lines for people.
  std::string profile_path;  ///< Where they were stored; empty if they could not be.
  std::string problem;       ///< Why not. They still serve this process.
};

/// Times the transfer methods of `options.device` for a few seconds, and stores the decisions in
/// the machine profile. Later pipelines on that device and with as many threads use them.
Calibration calibrate_transfers(const Options& options);

}  // namespace pixlane
