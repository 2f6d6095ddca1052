#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "device/device.hpp"

namespace pixlane {

struct FoundDevice {
  DeviceInfo info;
  std::function<std::unique_ptr<Device>()> start;
};

/// One driver's devices. Each back end makes one on first use and never destroys it, because at
/// exit the driver may be gone before it. Safe to use from several threads at once.
class Backend {
 public:
  /// `discover` returns at least one device, or throws an Error that says why there is none.
  Backend(std::string kind, const std::function<std::vector<FoundDevice>()>& discover);

  /// With no device, one unavailable entry says why.
  std::vector<DeviceInfo> devices() const;
  /// Starts the device on first use. Throws Error, saying why, if it is missing.
  Device& open(int index);

 private:
  std::string kind_;
  std::vector<FoundDevice> found_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Device>> started_;
};

}  // namespace pixlane
