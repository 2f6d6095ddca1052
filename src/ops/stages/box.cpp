#include <bit>

#include "core/fail.hpp"
#include "ops/definition.hpp"
#include "ops/linear.hpp"

namespace pixlane::ops {
namespace {

/// What makes the nearest integer OpenCV's u8 mean. For windows of up to 256 samples it divides
/// sum + area / 2, and one more if the area is a power of two. That one is left out for two
/// samples, where it would brighten a flat image.
double rounding_bias(std::uint64_t area) {
  if (area > 256 || area % 2 == 1) return 0;
  return (area > 2 && std::has_single_bit(area) ? 1.5 : 0.5) / static_cast<double>(area);
}

void lower_box(const Box& stage, Lowering& lowering) {
  const auto area = static_cast<std::uint64_t>(stage.ksize.x) * stage.ksize.y;
  const double scale = stage.normalize ? 1 / static_cast<double>(area) : 1;
  const SampleType type = lowering.format().type;
  const bool in_bytes = type == SampleType::u8 && stage.dtype.value_or(type) == type;
  // Scaled taps save a pass, but round each partial sum. That is free where the sums are not exact
  // anyway, and where 2^-16 a tap cannot cross the 1 / (2 area) between an odd mean and a tie.
  const bool scales_taps = type == SampleType::f32 ||
                           (in_bytes && area % 2 == 1 && area * (stage.ksize.x + 1) < (1U << 15));
  correlate_planes(lowering, stage.on,
                   {.x_taps = std::vector<double>(stage.ksize.x, scales_taps ? scale : 1),
                    .y_taps = std::vector<double>(stage.ksize.y, 1),
                    .finish = {1, 1, {scales_taps ? 1 : scale}},
                    .anchor = {stage.anchor_x, stage.anchor_y},
                    .delta = stage.normalize && in_bytes ? rounding_bias(area) : 0,
                    .type = stage.dtype,
                    .border = stage.border});
}

}  // namespace

Definition define(Box& stage) {
  return {
      .name = "box",
      .summary = "The mean or the sum of a window, as cv::blur and cv::boxFilter.",
      .types = all_sample_types(),
      .parameters = {{"ksize", &stage.ksize, "The window's size.", Need::required},
                     {"normalize", &stage.normalize, "Whether to divide the sum by the area."},
                     anchor_x_parameter(stage.anchor_x),
                     anchor_y_parameter(stage.anchor_y),
                     dtype_parameter(stage.dtype),
                     border_parameter(stage.border),
                     on_parameter(stage.on)},
      .check =
          [&stage] {
            for (const int size : {stage.ksize.x, stage.ksize.y}) {
              require(size >= 1 && size <= max_axis_taps, "ksize must be 1 to {}, not {}",
                      max_axis_taps, size);
            }
            anchored_window(stage.ksize, {stage.anchor_x, stage.anchor_y}, stage.border);
          },
      .lower = [&stage](Lowering& lowering) { lower_box(stage, lowering); },
  };
}

}  // namespace pixlane::ops
