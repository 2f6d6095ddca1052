#include "ops/definition.hpp"
#include "ops/point.hpp"

namespace pixlane::ops {
namespace {

ValueId equalize(const Equalize& stage, Lowering& lowering, const Part& part) {
  Graph& graph = lowering.graph();
  const ValueId counts = graph.add_table(primitives::Histogram{}, {part.value});
  const ValueId table =
      graph.add_table(primitives::EqualizeTable{part.shape.type, part.levels}, {counts});
  const ValueId smoothed = smooth_over_time(lowering, table, part.shape.type, stage.smooth);
  return graph.add_image(primitives::Lookup{}, {part.value, smoothed}, part.shape);
}

}  // namespace

Definition define(Equalize& stage) {
  return {
      .name = "equalize",
      .summary = "Histogram equalisation, as cv::equalizeHist.",
      .types = {SampleType::u8, SampleType::u16},
      .parameters = {bits_parameter(stage.bits), on_parameter(stage.on),
                     smooth_parameter(stage.smooth)},
      .check =
          [&stage] {
            check_bits(stage.bits);
            check_share("smooth", stage.smooth);
          },
      .lower =
          [&stage](Lowering& lowering) {
            lowering.filter_channels(stage.on, stage.bits, [&](const Part& part) {
              return equalize(stage, lowering, part);
            });
          },
  };
}

}  // namespace pixlane::ops
