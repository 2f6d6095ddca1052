#include <algorithm>
#include <cmath>

#include "backends/cuda/kernels/point_entries.hpp"
#include "backends/cuda/variants.hpp"
#include "backends/portable/recipe.hpp"
#include "core/integer_math.hpp"

namespace pixlane::cuda {
namespace {

using primitives::Formula;

int bytes_per_sample(const Shape& shape) { return static_cast<int>(sample_bytes(shape.type)); }

Variant patch_variant(const Node& node, KernelAddress kernel, int widest) {
  return {.name = "patches",
          .kernel = kernel,
          .threads = patches::threads,
          .tiling = patches::tiling(widest),
          .row_units = node.input_shapes[0].row_samples()};
}

/// The shortcut for a formula whose images are all u8, or null.
KernelAddress byte_formula_kernel(std::span<const Formula::Step> steps) {
  const auto depends_on_value_alone = [](const Formula::Step& step) {
    if (step.op != Formula::Op::scale) return !step.reads_image();
    return std::ranges::count(step.a, step.a[0]) == 4 && std::ranges::count(step.b, step.b[0]) == 4;
  };
  if (std::ranges::all_of(steps, depends_on_value_alone)) return patches::tabulated_kernel();
  const Formula::Step& step = steps[0];
  if (steps.size() > 1 || !step.reads_image() || step.operand != 1) return nullptr;
  const bool is_moderate = std::abs(step.a[0]) > 1e-9F && std::abs(step.a[0]) < 1e9F;
  if (step.op == Formula::Op::divide && (!is_moderate || step.a[1] == 0)) return nullptr;
  return patches::byte_pairs_kernel(static_cast<int>(step.op));
}

Variant formula_variant(const Node& node, const Formula& formula) {
  using enum Formula::Op;
  int widest = std::max(bytes_per_sample(node.input_shapes[0]), bytes_per_sample(node.shape));
  for (const Formula::Step& step : formula.steps) {
    if (step.op == power || step.op == key_high || step.op == key_low) widest = sizeof(float);
    if (step.reads_image())
      widest = std::max(widest, bytes_per_sample(node.input_shapes[step.operand]));
  }
  KernelAddress kernel = widest == 1 ? byte_formula_kernel(formula.steps) : nullptr;
  if (kernel == nullptr) {
    widest = std::max(widest, 2);
    kernel = patches::formula_kernel(widest);
  }
  Variant variant = patch_variant(node, kernel, widest);
  variant.weights = bytes_of(formula.steps);
  return variant;
}

std::optional<Variant> lookup_variant(const Node& node, int columns) {
  const Shape& input = node.input_shapes[0];
  const int in = bytes_per_sample(input);
  const int out = bytes_per_sample(node.shape);
  if (input.channels == node.shape.channels) {
    return patch_variant(node, patches::lookup_kernel(in, out), std::max(in, out));
  }
  if (node.shape.pixel_bytes() != 3 || node.constants.empty()) return std::nullopt;
  Variant variant = patch_variant(node, patches::palette_kernel(in), in);
  const std::byte* entries = node.constants[0].plane.row(0);
  for (int value = 0; value < 1 << (8 * in); ++value, entries += columns) {
    for (int c = 0; c < 4; ++c) variant.weights.push_back(entries[std::min(c, columns - 1)]);
  }
  return variant;
}

Variant halves_variant(const Shape& input) {
  // Its tiles only decide how many blocks a small frame is worth.
  const int samples = input.row_samples();
  return {.name = "half-tables",
          .kernel = histogram_halves::kernel(),
          .threads = histogram_halves::threads,
          .tiling = {.width = divide_up(samples, 2), .height = divide_up(32768, samples)},
          .row_units = samples,
          .shared_bytes = histogram_halves::slots * std::int64_t{sizeof(std::uint32_t)},
          .blocks_stay = true,
          .needs_cleared_table = true};
}

}  // namespace

std::optional<Variant> point_variant(const Node& node) {
  using namespace primitives;
  const Shape& input = node.input_shapes[0];
  if (const auto* formula = node.as<Formula>()) return formula_variant(node, *formula);
  if (const auto* lookup = node.as<Lookup>()) return lookup_variant(node, lookup->columns);
  if (node.as<Histogram>() != nullptr && node.inputs.size() == 1 && bytes_per_sample(input) == 2) {
    return halves_variant(input);
  }
  if (node.as<Percentiles>() == nullptr) return std::nullopt;
  return Variant{.name = "search",
                 .kernel = rank_search::kernel(),
                 .threads = rank_search::threads,
                 .tiling = {.width = 1, .height = 1},
                 .row_units = 2,
                 .weights = portable::recipe_for(node).weights};
}

}  // namespace pixlane::cuda
