#include "ops/definition.hpp"

namespace pixlane::ops {

Definition define(Copy& /*stage*/) {
  return {
      .name = "copy",
      .summary = "Changes nothing. On a forced GPU it really makes the round trip.",
      .types = all_sample_types(),
      .parameters = {},
      .check = [] {},
      .lower = [](Lowering& /*lowering*/) {},
  };
}

}  // namespace pixlane::ops
