#pragma once

#include <functional>
#include <memory>

#include "backends/portable/launch.hpp"
#include "device/device.hpp"

namespace pixlane::portable {

using Launcher = std::function<void(Queue&, const Launch&)>;

/// Runs any node with the bodies that CUDA and OpenCL share.
std::unique_ptr<DeviceKernel> make_kernel(const Node& node, Device& device, Launcher launcher);

}  // namespace pixlane::portable
