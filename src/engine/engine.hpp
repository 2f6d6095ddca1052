// The devices by name, and graphs made ready to run on them.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include <pixlane/device.hpp>

#include "device/device.hpp"
#include "exec/pass_runner.hpp"
#include "exec/runner.hpp"
#include "primitives/graph.hpp"
#include "transfer/route.hpp"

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

/// Options, checked and parsed.
struct Placement {
  DeviceName device;
  int threads = 0;  ///< 0 is as many as are usable.
  transfer::Routing routing = {};
  std::size_t device_memory_limit = 0;
  std::shared_ptr<Trace> trace = nullptr;

  /// Throws Error on a bad option, and if a forced device is missing.
  static Placement from(const Options& options);
  friend bool operator==(const Placement&, const Placement&) = default;
};

/// `name` is not automatic.
std::unique_ptr<Runner> make_runner(std::shared_ptr<const Graph> graph, DeviceName name,
                                    const Placement& placement);
std::unique_ptr<PassRunner> make_pass_runner(std::shared_ptr<const Graph> graph, DeviceName name,
                                             const Placement& placement);

/// For tests: while it lives, `name` means `device`. Pipelines that use it must not outlive it.
class StandInDevice {
 public:
  StandInDevice(DeviceName name, Device& device);
  ~StandInDevice();
  StandInDevice(const StandInDevice&) = delete;
  StandInDevice& operator=(const StandInDevice&) = delete;

 private:
  Device& device_;
};

}  // namespace pixlane::engine
