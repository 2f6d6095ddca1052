#pragma once

#include <memory>

#include "device/host_kernel.hpp"

namespace pixlane::cpu::nonlinear {

/// For a FixedBilateral node. Null if the processor has none of the SIMD targets.
std::unique_ptr<HostKernel> make_fixed_bilateral(const Node& node);

}  // namespace pixlane::cpu::nonlinear
