// What the linear stages share.
#pragma once

#include <optional>
#include <span>

#include "ops/lowering.hpp"

namespace pixlane::ops {

/// Premultiplies `part`, passes the f32 plane through `smooth`, and returns it to `type`. The
/// opacity in `finish` is filled in here.
ValueId weighted_by_alpha(Lowering& lowering, const Part& part, SampleType type,
                          primitives::Unpremultiply finish, FunctionRef<ValueId(ValueId)> smooth);

/// A dense kernel slid over a plane.
struct Correlation {
  primitives::Window window;  ///< Its fill comes from the part.
  std::span<const double> weights;
  double delta = 0;
  std::optional<SampleType> type = std::nullopt;
  Pair<int> growth = 0;  ///< How much wider and higher the output is than the input.
};

ValueId correlate(Lowering& lowering, const Part& part, const Correlation& correlation);

}  // namespace pixlane::ops
