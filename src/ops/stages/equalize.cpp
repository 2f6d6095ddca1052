#include "ops/definition.hpp"
#include "ops/lowering.hpp"

namespace pixlane::ops {
namespace {

ValueId equalize(Graph& graph, const Part& part) {
  const ValueId counts = graph.add_table(primitives::Histogram{}, {part.value});
  const ValueId table =
      graph.add_table(primitives::EqualizeTable{part.shape.type, part.levels}, {counts});
  return graph.add_image(primitives::Lookup{}, {part.value, table}, part.shape);
}

}  // namespace

Definition define(Equalize& stage) {
  return {
      .name = "equalize",
      .summary = "Histogram equalisation, as cv::equalizeHist.",
      .types = {SampleType::u8, SampleType::u16},
      .parameters = {bits_parameter(stage.bits), on_parameter(stage.on)},
      .check = [&stage] { check_bits(stage.bits); },
      .lower =
          [&stage](Lowering& lowering) {
            lowering.filter_channels(stage.on, stage.bits, [&](const Part& part) {
              return equalize(lowering.graph(), part);
            });
          },
  };
}

}  // namespace pixlane::ops
