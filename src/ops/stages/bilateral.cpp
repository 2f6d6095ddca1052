#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "ops/definition.hpp"
#include "ops/lowering.hpp"
#include "primitives/tables.hpp"

namespace pixlane::ops {
namespace {

constexpr int max_radius = 1024;
/// At or below this, OpenCV copies the input.
constexpr double negligible_sigma = 1e-6;

double radius_of(const Bilateral& stage) {
  const int half = stage.d / 2;
  return std::max(1.0, stage.d > 0 ? half : std::nearbyint(1.5 * stage.sigma_space));
}

void check(const Bilateral& stage) {
  require(stage.sigma_color.value >= 0, "sigma_color must not be negative, but is {}",
          stage.sigma_color.value);
  require(stage.sigma_space >= 0, "sigma_space must not be negative, but is {}", stage.sigma_space);
  require(stage.d >= -1, "d must be positive, or 0 to take it from sigma_space, not {}", stage.d);
  require(radius_of(stage) <= max_radius, "{} gives a radius of {}; the limit is {}",
          stage.d > 0 ? "d" : "sigma_space", radius_of(stage), max_radius);
}

void lower(const Bilateral& stage, Lowering& lowering) {
  const Amount amount = stage.sigma_color;
  const double sigma_color = amount.value * (amount.is_percent ? lowering.full_scale() / 100 : 1);
  if (std::min(sigma_color, stage.sigma_space) <= negligible_sigma) return;
  lowering.filter_planes(stage.on, [&](const Part& part) {
    const primitives::BilateralSpec spec{.radius = static_cast<int>(radius_of(stage)),
                                         .sigma_color = sigma_color,
                                         .sigma_space = stage.sigma_space,
                                         .border = stage.border,
                                         .fill = part.zero,
                                         .alpha = part.alpha,
                                         .reproducible = lowering.reproducible()};
    return lowering.graph().add_image(primitives::make_bilateral(spec, part.shape), {part.value},
                                      part.shape);
  });
}

}  // namespace

Definition define(Bilateral& stage) {
  return {
      .name = "bilateral",
      .summary = "Smoothing that keeps edges, as cv::bilateralFilter.",
      .types = {SampleType::u8, SampleType::u16, SampleType::f32},
      .parameters = {{"d", &stage.d, "The window's diameter; 0 takes it from sigma_space."},
                     {"sigma_color", &stage.sigma_color,
                      "How large a difference is smoothed, in sample units or of full scale.",
                      Need::required},
                     {"sigma_space", &stage.sigma_space, "How far neighbours count, in pixels.",
                      Need::required},
                     border_parameter(stage.border),
                     on_parameter(stage.on)},
      .check = [&stage] { check(stage); },
      .lower = [&stage](Lowering& lowering) { lower(stage, lowering); },
  };
}

}  // namespace pixlane::ops
