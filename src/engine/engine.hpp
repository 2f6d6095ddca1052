// The devices by name, and graphs made ready to run on them.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include <pixlane/device.hpp>

#include "device/device.hpp"
#include "exec/runner.hpp"
#include "primitives/graph.hpp"

namespace pixlane::engine {

/// What Options::device spells.
struct DeviceName {
  enum class Kind { automatic, reference, cpu, cuda, opencl };

  Kind kind = Kind::automatic;
  int index = 0;

  /// Throws Error, suggesting the nearest name, if `text` names no kind of device.
  static DeviceName parse(std::string_view text);
  std::string text() const;
  bool has_own_memory() const { return kind == Kind::cuda || kind == Kind::opencl; }
  friend bool operator==(const DeviceName&, const DeviceName&) = default;
};

/// Starts a CUDA or OpenCL device on first use; it then lives as long as the process. Throws Error,
/// saying why, if it is missing.
Device& open_device(DeviceName name);

/// `name` is not automatic. `threads` of 0 is as many as are usable.
std::unique_ptr<Runner> make_runner(std::shared_ptr<const Graph> graph, DeviceName name,
                                    int threads, KernelChoice choice = KernelChoice::fastest);

}  // namespace pixlane::engine
