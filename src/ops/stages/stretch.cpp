#include "ops/definition.hpp"
#include "ops/point.hpp"
#include "primitives/arithmetic.hpp"
#include "primitives/formula.hpp"

namespace pixlane::ops {
namespace {

using primitives::Percentiles;

void check(const Stretch& stage) {
  require(stage.low >= 0 && stage.low < stage.high && stage.high <= 100,
          "low and high are percentiles that rise, from 0 to 100, not {} and {}", stage.low,
          stage.high);
  if (!stage.limits) return;
  require(as_float("limits", stage.limits->x) <= as_float("limits", stage.limits->y),
          "limits must rise, but are {} and {}", stage.limits->x, stage.limits->y);
}

Constant fixed_limits(Pair<double> limits) {
  Constant table = make_table(sizeof(Percentiles::Limits));
  *table.plane.row<Percentiles::Limits>(0) = {
      {static_cast<float>(limits.x), static_cast<float>(limits.y)}, {}};
  return table;
}

ValueId find_limits(const Stretch& stage, Graph& graph, const Part& part) {
  Percentiles percentiles{
      .millionths = {primitives::in_millionths(stage.low), primitives::in_millionths(stage.high)},
      .channels = part.shape.channels - (part.alpha ? 1 : 0)};
  const auto count = [&](ValueId image) {
    return graph.add_table(primitives::Histogram{}, {image});
  };
  if (part.shape.type != SampleType::f32) {
    percentiles.lowest = primitives::levels_of(part.shape.type).lowest;
    return graph.add_table(percentiles, {count(part.value)});
  }
  const auto count_keys = [&](const Step& step, const SecondInput& second) {
    return count(add_formula(graph, part.value, {step}, SampleType::u16,
                             primitives::levels_of(SampleType::u16), second));
  };
  using enum primitives::Formula::Op;
  percentiles.round = Percentiles::Round::coarse;
  const ValueId coarse = graph.add_table(percentiles, {count_keys({key_high}, {})});
  percentiles.round = Percentiles::Round::fine;
  return graph.add_table(percentiles, {count_keys({key_low, 1, {0}}, coarse),
                                       count_keys({key_low, 1, {1}}, coarse), coarse});
}

void stretch(const Stretch& stage, Lowering& lowering) {
  const Format result = retyped(lowering.format(), stage.dtype);
  map_tones(lowering, result, [&](const Part& from, const Part& to) {
    const auto white = static_cast<float>(result.type == SampleType::f32 ? 1 : to.levels.highest);
    const Step step{primitives::Formula::Op::stretch, 1, {static_cast<float>(to.zero), white}};
    Graph& graph = lowering.graph();
    const SecondInput limits =
        stage.limits ? SecondInput(fixed_limits(*stage.limits)) : find_limits(stage, graph, from);
    return add_formula(graph, from.value, {step}, to, limits);
  });
}

}  // namespace

Definition define(Stretch& stage) {
  return {
      .name = "stretch",
      .summary =
          "Maps two percentiles to black and white, with one mapping for all colour channels.",
      .types = all_sample_types(),
      .parameters = {{"low", &stage.low, "The percentile that becomes black."},
                     {"high", &stage.high, "The percentile that becomes white."},
                     {"over", &stage.over,
                      "Whether each frame has its own mapping, or a whole stack has one."},
                     {"dtype", &stage.dtype,
                      "The output's type, by default the input's. White is 1 in f32."},
                     {"limits", &stage.limits,
                      "Two sample values to use in place of the percentiles."}},
      .check = [&stage] { check(stage); },
      .lower = [&stage](Lowering& lowering) { stretch(stage, lowering); },
  };
}

}  // namespace pixlane::ops
