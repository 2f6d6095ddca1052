#include "backends/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/nonlinear/nonlinear.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include "backends/cpu/kernels.hpp"
#include "backends/cpu/nonlinear/fixed_bilateral.hpp"

#include "backends/cpu/nonlinear/float_bilateral-inl.hpp"
#include "backends/cpu/nonlinear/histogram-inl.hpp"
#include "backends/cpu/nonlinear/lookup-inl.hpp"
#include "backends/cpu/nonlinear/tone_tables-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pixlane::cpu::nonlinear::HWY_NAMESPACE {

#if PIXLANE_HAS_SIMD

template <template <class> class Kernel>
std::unique_ptr<HostKernel> make_for_depth(const Node& node, SampleType type) {
  if (type == SampleType::u8) return std::make_unique<Kernel<std::uint8_t>>(node);
  return std::make_unique<Kernel<std::uint16_t>>(node);
}

std::unique_ptr<HostKernel> make_for_target(const Node& node) {
  using namespace primitives;
  const SampleType type = node.input_shapes[0].type;
  if (node.as<FixedBilateral>()) return make_fixed_bilateral(node);
  if (node.as<FloatBilateral>()) return std::make_unique<FloatBilateralKernel>(node);
  if (node.as<Histogram>()) return make_histogram(node);
  if (node.as<TileCounts>()) return make_for_depth<TileCountsKernel>(node, type);
  if (is_uniform_lookup(node)) return make_for_depth<LookupKernel>(node, type);
  if (node.as<ClaheBlend>()) return make_for_depth<ClaheBlendKernel>(node, type);
  if (const auto* table = node.as<EqualizeTable>()) {
    return make_for_depth<EqualizeTableKernel>(node, table->type);
  }
  if (const auto* tables = node.as<ClaheTables>()) {
    return make_for_depth<ClaheTablesKernel>(node, tables->type);
  }
  return nullptr;
}

#else

std::unique_ptr<HostKernel> make_for_target(const Node& /*node*/) { return nullptr; }

#endif

}  // namespace pixlane::cpu::nonlinear::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pixlane::cpu {
namespace nonlinear {

HWY_EXPORT(make_for_target);

std::unique_ptr<HostKernel> dispatch(const Node& node) {
  return HWY_DYNAMIC_DISPATCH(make_for_target)(node);
}

}  // namespace nonlinear

std::unique_ptr<HostKernel> make_nonlinear_kernel(const Node& node) {
  return nonlinear::dispatch(node);
}

}  // namespace pixlane::cpu
#endif
