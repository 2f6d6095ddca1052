#include "backends/cpu/cpu.hpp"

#include "backends/cpu/targets.hpp"

#include <hwy/targets.h>

#include "backends/cpu/kernels.hpp"
#include "backends/cpu/point/point.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "primitives/reference.hpp"

namespace pixlane::cpu {
namespace {

class ReferenceKernel final : public HostKernel {
 public:
  explicit ReferenceKernel(const Node& node) : node_(node) {}

  std::string variant() const override { return "plain"; }

  void run(std::span<const HostPlane> inputs, const HostPlane& output, RowRange rows,
           Scratch& /*scratch*/) const override {
    reference::run(node_, inputs, output, rows);
  }

 private:
  const Node& node_;
};

/// Found once, so that forcing a target does not hide the others.
const std::vector<std::int64_t>& usable_targets() {
  static const std::vector<std::int64_t> targets = [] {
    std::vector<std::int64_t> found = hwy::SupportedAndGeneratedTargets();
    std::erase_if(found, [](std::int64_t target) { return (target & PIXLANE_SIMD_TARGETS) == 0; });
    return found;
  }();
  return targets;
}

}  // namespace

std::unique_ptr<HostKernel> make_kernel(const Node& node) {
  if (auto kernel = make_geometry_kernel(node)) return kernel;
  if (auto kernel = make_nonlinear_kernel(node)) return kernel;
  // Point kernels take the lookups that those leave, and the linear filters with one weight.
  if (auto kernel = make_point_kernel(node)) return kernel;
  if (auto kernel = make_linear_kernel(node)) return kernel;
  if (auto kernel = make_median_kernel(node)) return kernel;
  if (auto kernel = make_mix_kernel(node)) return kernel;
  return make_reference_kernel(node);
}

std::unique_ptr<HostKernel> make_reference_kernel(const Node& node) {
  return std::make_unique<ReferenceKernel>(node);
}

std::string target_name(std::int64_t target) {
  if (target == HWY_AVX3_DL) return "avx512-vbmi";
  if (target == HWY_AVX3) return "avx512";
  return target == HWY_AVX2 ? "avx2" : "neon";
}

std::vector<std::string> simd_targets() {
  std::vector<std::string> names;
  for (const std::int64_t target : usable_targets()) names.push_back(target_name(target));
  return names;
}

void force_simd_target(const std::string& name) {
  std::int64_t forced = 0;
  for (const std::int64_t target : usable_targets()) {
    if (target_name(target) == name) forced = target;
  }
  require(forced != 0 || name.empty(), "this processor or build has no SIMD target {}; it has {}",
          quote(name), usable_targets().empty() ? "none" : join(simd_targets(), ", "));
  hwy::SetSupportedTargetsForTest(forced);
}

void release_simd_target() noexcept { hwy::SetSupportedTargetsForTest(0); }

}  // namespace pixlane::cpu
