#include "ops/lower.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "ops/definition.hpp"
#include "ops/fields.hpp"
#include "ops/lowering.hpp"

namespace pixlane::ops {
namespace {

void check_type(const std::vector<SampleType>& accepted, SampleType type) {
  if (std::count(accepted.begin(), accepted.end(), type) != 0) return;
  std::vector<std::string> names;
  for (const SampleType each : accepted) names.emplace_back(to_string(each));
  fail(ErrorCode::unsupported,
       "{} samples are not supported; convert the frame to {} first (filter2d's dtype does that)",
       to_string(type), join(names, " or "));
}

Lowering lower_stages(std::span<const Stage> stages, Lowering lowering) {
  for (Stage stage : stages) {
    const Definition definition = define(stage);
    in_stage(definition.name, [&] {
      check_type(definition.types, lowering.format().type);
      definition.lower(lowering);
    });
  }
  return lowering;
}

}  // namespace

void in_stage(std::string_view name, const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    fail(error.code(), "{}: {}", name, error.what());
  }
}

void validate(const Stage& stage) {
  Stage copy = stage;
  const Definition definition = define(copy);
  in_stage(definition.name, [&] {
    for (const Parameter& parameter : definition.parameters) check_value(parameter);
    definition.check();
  });
}

LoweredPipeline lower_pipeline(std::span<const Stage> stages, const Format& input,
                               bool reproducible, const std::optional<Rect>& crop,
                               std::optional<Layout> layout) {
  Lowering lowering = lower_stages(stages, {input, reproducible, Held::whole});
  if (layout) lowering.set_layout(*layout);
  return std::move(lowering).finish(crop);
}

LoweredPipeline lower_for_bands(std::span<const Stage> stages, const Format& input,
                                bool reproducible) {
  return lower_stages(stages, {input, reproducible, Held::in_bands}).finish(std::nullopt);
}

}  // namespace pixlane::ops
