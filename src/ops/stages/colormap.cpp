#include "ops/definition.hpp"
#include "ops/palettes.hpp"
#include "ops/point.hpp"

namespace pixlane::ops {
namespace {

void colorize(ColormapName name, Lowering& lowering) {
  Graph& graph = lowering.graph();
  const Format format = lowering.format();
  const Part part = lowering.part(0);
  ValueId index = lowering.luma_of(part);
  if (format.type != SampleType::u8 || part.levels.count() != 256) {
    // Black to white is cut into 256 equal parts. The offset makes rounding go down.
    const double gain =
        256.0 / (format.type == SampleType::f32 ? 1 : part.levels.highest + 1 - part.zero);
    index = add_formula(graph, index, {scale_step(gain, -gain * part.zero - 0.499)}, SampleType::u8,
                        {});
  }
  const ValueId colors = add_lookup(graph, index, 3, SampleType::u8, [&](int value, int channel) {
    return palette_entry(name, value, channel);
  });
  const Format result{.width = format.width,
                      .height = format.height,
                      .channels = format.alpha ? 4 : 3,
                      .layout = lowering.plain_layout(),
                      .alpha = format.alpha};
  lowering.set_picture({result, {keep_alpha(lowering, colors, result)}});
}

}  // namespace

Definition define(Colormap& stage) {
  return {
      .name = "colormap",
      .summary = "Turns brightness, from black to full scale, into RGB u8, as cv::applyColorMap.",
      .types = all_sample_types(),
      .parameters = {{"name", &stage.name, "The colour map."}},
      .check = [] {},
      .lower = [&stage](Lowering& lowering) { colorize(stage.name, lowering); },
  };
}

}  // namespace pixlane::ops
