// Which tuned kernel suits a node, and the text and tables that it needs. It calls no driver.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "backends/portable/launch.hpp"
#include "primitives/graph.hpp"

namespace pixlane::opencl {

/// What a device allows one work-group.
struct GroupLimits {
  int items = 256;  ///< A power of two, of 64 or more.
  std::int64_t local_bytes = 32 << 10;
  bool has_banks = true;  ///< Its local memory is no part of the global.
  /// The major compute capability, where the compiler takes PTX.
  int ptx_generation = 0;

  bool has_ptx_dots() const { return ptx_generation >= 7; }
  /// The min and max of two 16-bit halves.
  bool has_ptx_halves() const { return ptx_generation >= 9; }
};

/// Nodes whose kernel comes in several vector widths. The probe finds the best for each.
enum class Family {
  byte_dense,
  float_dense,
  byte_separable,
  short_separable,  ///< u8, with up to 9 rows and 4 samples on either side.
  wide_separable,
  bilateral,
  color_bilateral,
  counts,
  byte_formula,
  wide_formula,
  moves,
};

struct FamilyFacts {
  const char* key;  ///< It is stored in profiles.
  int most_lanes;
  int usual_lanes;  ///< On a GPU that has not been probed.
};
FamilyFacts facts_of(Family family);
std::optional<Family> family_of(const Node& node);

struct TunedPlan {
  std::string name;  ///< Such as "scalar", "uchar16" or "float4".
  std::string text;  ///< A whole program, whose one kernel is pixlane_tuned.
  int group_items = 0;
  int tile_width = 0;  ///< In the units of `row_length`.
  int tile_height = 0;
  int row_length = 0;
  portable::LaunchArgs args{};  ///< Without the planes and rows.
  std::vector<std::byte> weights;
};

/// With `lanes` of 1, 4 or 16, or as many as the kernel has. Nothing if no kernel fits.
std::optional<TunedPlan> plan_tuned(const Node& node, int lanes, const GroupLimits& limits);

}  // namespace pixlane::opencl
