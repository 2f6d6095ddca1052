// The kernels of the stages that map single samples. Each function returns null for other nodes.
#pragma once

#include <memory>

#include "device/host_kernel.hpp"

namespace pixlane::cpu {

/// Formula, a FloatDense of one weight, SmoothTable, and what make_table_kernel takes.
std::unique_ptr<HostKernel> make_point_kernel(const Node& node);

/// Percentiles, and a Lookup in a constant table of any form. Vectors would not speed them up.
std::unique_ptr<HostKernel> make_table_kernel(const Node& node);

}  // namespace pixlane::cpu
