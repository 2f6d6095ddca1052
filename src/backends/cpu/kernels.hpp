// The families of SIMD kernels. Each returns null for a node that is not its own.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "device/host_kernel.hpp"

namespace pixlane::cpu {

/// The separable and dense filters, and the point primitives that surround them.
std::unique_ptr<HostKernel> make_linear_kernel(const Node& node);

/// Bilateral, histograms, and the primitives of equalize and CLAHE.
std::unique_ptr<HostKernel> make_nonlinear_kernel(const Node& node);

/// Gather, Resample and crops.
std::unique_ptr<HostKernel> make_geometry_kernel(const Node& node);

std::unique_ptr<HostKernel> make_median_kernel(const Node& node);
std::unique_ptr<HostKernel> make_mix_kernel(const Node& node);

/// A Highway target's name in reports, such as "avx2".
std::string target_name(std::int64_t target);

}  // namespace pixlane::cpu
