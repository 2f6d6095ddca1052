#pragma once

#include <memory>
#include <mutex>

#include "backends/opencl/program.hpp"
#include "backends/opencl/variant_choices.hpp"
#include "core/recent.hpp"
#include "device/device.hpp"

namespace pixlane::opencl {

/// Makes a device's kernels, and compiles each tuned one when it is first needed. Safe to use from
/// several threads at once.
class KernelMaker {
 public:
  KernelMaker(Device& device, cl_context context, cl_device_id id, bool takes_turns);

  std::unique_ptr<DeviceKernel> make(const Node& node, KernelChoice choice);
  /// For KernelChoice::fastest, from now on.
  void prefer(VariantChoices choices);

 private:
  class TunedKernel;

  int lanes_for(const Node& node, KernelChoice choice);
  /// Null if the device cannot compile it, or cannot run it with so many work-items.
  std::shared_ptr<Kernel> compile(const std::string& text, int group_items);
  /// Null for any node but a separable filter, and as `compile`.
  std::unique_ptr<DeviceKernel> make_long_passes(const Node& node);
  std::unique_ptr<DeviceKernel> make_specialised(const Node& node);

  Device& device_;
  cl_context context_;
  cl_device_id id_;
  bool takes_turns_;
  GroupLimits limits_;
  Program portable_;
  Recent<std::string, Kernel> compiled_{256};
  std::mutex mutex_;
  VariantChoices choices_;
};

}  // namespace pixlane::opencl
