#pragma once

#include <memory>

#include "device/device.hpp"
#include "exec/runner.hpp"

namespace pixlane {

/// Uploads the inputs that are on the host, runs the whole graph, and downloads the outputs that
/// belong on the host. Operands in device memory are on `device`, and may overlap.
std::unique_ptr<Runner> make_device_runner(std::shared_ptr<const Graph> graph, Device& device,
                                           KernelChoice choice);

}  // namespace pixlane
