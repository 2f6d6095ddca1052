#include "backends/cpu/kernels.hpp"

namespace pixlane::cpu {

std::unique_ptr<HostKernel> make_nonlinear_kernel(const Node& /*node*/) { return nullptr; }

}  // namespace pixlane::cpu
