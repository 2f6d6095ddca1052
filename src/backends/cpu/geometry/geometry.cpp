#include "backends/cpu/geometry/geometry.hpp"

namespace pixlane::cpu {

std::unique_ptr<HostKernel> make_geometry_kernel(const Node& node) {
  const geometry::GeometryLoops* loops = geometry::geometry_loops();
  if (loops == nullptr) return nullptr;
  if (const auto gather = primitives::as_gather(node))
    return geometry::make_gather(node, *gather, *loops);
  if (node.as<primitives::Resample>() != nullptr) return geometry::make_resample(node, *loops);
  return nullptr;
}

}  // namespace pixlane::cpu
