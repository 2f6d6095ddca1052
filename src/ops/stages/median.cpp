#include "ops/definition.hpp"
#include "ops/lowering.hpp"

namespace pixlane::ops {

Definition define(Median& stage) {
  return {
      .name = "median",
      .summary = "The median of each window, as cv::medianBlur. It removes hot pixels.",
      .types = all_sample_types(),
      .parameters = {{"ksize", &stage.ksize, "The window's size, 3 or 5."},
                     border_parameter(stage.border),
                     on_parameter(stage.on)},
      .check =
          [&stage] {
            require(stage.ksize == 3 || stage.ksize == 5, "ksize must be 3 or 5, not {}",
                    stage.ksize);
          },
      .lower =
          [&stage](Lowering& lowering) {
            lowering.filter_planes(stage.on, [&](const Part& part) {
              const int size = stage.ksize;
              const primitives::WindowMedian median{
                  {size, size, size / 2, size / 2, stage.border, part.zero}};
              return lowering.graph().add_image(median, {part.value}, part.shape);
            });
          },
  };
}

}  // namespace pixlane::ops
