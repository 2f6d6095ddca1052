#include "backends/cpu/targets.hpp"

#include <optional>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/point/point.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include "backends/cpu/point/point.hpp"

#include "backends/cpu/point/formula-inl.hpp"
#include "backends/cpu/point/integer_steps-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pixlane::cpu::point::HWY_NAMESPACE {

#if PIXLANE_HAS_SIMD
/// A FloatDense that only scales each sample where it lies. A weight of 0 would be skipped.
std::optional<Formula> as_scaling(const Node& node) {
  const auto* dense = node.as<primitives::FloatDense>();
  if (dense == nullptr || dense->weights.size() != 1 || dense->weights[0] == 0) return std::nullopt;
  const Shape& input = node.input_shapes[0];
  if (dense->window.anchor_x != 0 || dense->window.anchor_y != 0 ||
      input.width != node.shape.width || input.height != node.shape.height) {
    return std::nullopt;
  }
  Formula::Step step{.op = Formula::Op::scale};
  step.a.fill(dense->weights[0]);
  step.b.fill(dense->delta);
  return Formula{{step}, dense->levels};
}
#endif

std::unique_ptr<HostKernel> make_for_target([[maybe_unused]] const Node& node) {
#if PIXLANE_HAS_SIMD
  if (const auto* smooth = node.as<primitives::SmoothTable>()) {
    return std::make_unique<SmoothTableKernel>(*smooth);
  }
  if (auto scaling = as_scaling(node)) return std::make_unique<FormulaKernel>(*std::move(scaling));
  if (const auto* formula = node.as<Formula>()) {
    const SampleType type = node.shape.type;
    std::unique_ptr<HostKernel> kernel;
    if (type == SampleType::u8) kernel = IntegerStepKernel<std::uint8_t>::make(node, *formula);
    if (type == SampleType::u16) kernel = IntegerStepKernel<std::uint16_t>::make(node, *formula);
    if (!kernel) kernel = std::make_unique<FormulaKernel>(*formula);
    return kernel;
  }
#endif
  return nullptr;
}

}  // namespace pixlane::cpu::point::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pixlane::cpu {
namespace point {

HWY_EXPORT(make_for_target);

std::unique_ptr<HostKernel> dispatch(const Node& node) {
  return HWY_DYNAMIC_DISPATCH(make_for_target)(node);
}

}  // namespace point

std::unique_ptr<HostKernel> make_point_kernel(const Node& node) {
  if (auto kernel = make_table_kernel(node)) return kernel;
  return point::dispatch(node);
}

}  // namespace pixlane::cpu
#endif
