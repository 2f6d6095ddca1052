#include "backends/cuda/kernels/prelude.cuh"

namespace pixlane::cuda {
namespace {

#include "backends/portable/bodies/bilateral.cl"
#include "backends/portable/bodies/contrast.cl"
#include "backends/portable/bodies/counting.cl"
#include "backends/portable/bodies/geometry.cl"
#include "backends/portable/bodies/linear.cl"
#include "backends/portable/bodies/median.cl"
#include "backends/portable/bodies/point.cl"

}  // namespace

KernelAddress portable_kernel(Body body) {
#define PIXLANE_BODY(name) reinterpret_cast<KernelAddress>(portable_##name),
  static const KernelAddress kernels[] = {PIXLANE_PORTABLE_BODIES(PIXLANE_BODY)};
#undef PIXLANE_BODY
  return kernels[static_cast<int>(body)];
}

}  // namespace pixlane::cuda
