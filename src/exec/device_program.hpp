#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "device/device.hpp"
#include "primitives/graph.hpp"

namespace pixlane {

/// A graph's kernels on one device, with the buffers between them.
class DeviceProgram {
 public:
  DeviceProgram(std::shared_ptr<const Graph> graph, Device& device, KernelChoice choice);

  std::vector<std::string> kernel_names() const;

  /// Queues the whole graph, on planes that are on the device and do not overlap. Calls may follow
  /// each other on one queue without a wait.
  void enqueue(Queue& queue, std::span<const DevicePlane> inputs,
               std::span<const DevicePlane> outputs);

 private:
  void allocate_intermediates(Device& device);

  std::shared_ptr<const Graph> graph_;
  std::vector<std::unique_ptr<DeviceKernel>> kernels_;
  std::vector<OwnedDevicePlane> intermediates_;
  std::vector<DevicePlane> planes_;  ///< By value.
};

}  // namespace pixlane
