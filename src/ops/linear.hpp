// What the linear stages share.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "ops/lowering.hpp"

namespace pixlane::ops {

/// The most taps on one axis of a separable filter.
constexpr int max_axis_taps = 65535;

/// An anchor of -1 is the centre. Throws Error if one lies outside the window.
primitives::Window anchored_window(Pair<int> size, Pair<int> anchor, Border border);

void check_fits_f32(std::string_view name, double value);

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

/// A kernel in factors: taps down, taps across, and a small matrix over their sums. Integer taps
/// keep the sums exact, so a scale belongs in `finish`.
struct SeparableCorrelation {
  std::vector<double> x_taps;
  std::vector<double> y_taps;
  Kernel finish{1, 1, {1}};
  Pair<int> anchor = -1;  ///< In the whole kernel, and less than the number of taps.
  double delta = 0;
  std::optional<SampleType> type = std::nullopt;
  Border border = Border::reflect101;

  /// The whole kernel's.
  primitives::Window window() const;
};

/// Treats alpha and YUV as the dense form does.
ValueId correlate(Lowering& lowering, const Part& part, const SeparableCorrelation& filter);
void correlate_planes(Lowering& lowering, On on, const SeparableCorrelation& filter);

}  // namespace pixlane::ops
