#pragma once

#include <memory>

#include "backends/cuda/runtime.hpp"

namespace pixlane::cuda {

std::unique_ptr<DeviceKernel> make_kernel(const Node& node, KernelChoice choice, Device& device,
                                          const Gpu& gpu);

}  // namespace pixlane::cuda
