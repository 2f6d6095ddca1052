#pragma once

#include <span>

#include "exec/schedule.hpp"

namespace pixlane {

/// A graph made ready to run on one device a band at a time, for frames that are never whole in
/// memory. One thread uses it at a time.
class PassRunner {
 public:
  virtual ~PassRunner() = default;

  /// Does `band` of the work of a pass that overwrites nothing. `planes` are by value, with the
  /// whole frame's shapes and row numbers, but need hold only the runs that TileLayout names for
  /// the pass's sources and targets, each with its rows `stride` apart. A table that accumulates
  /// gets the counts of this band alone.
  virtual void run(const Pass& pass, RowRange band, std::span<const HostPlane> planes) = 0;
};

}  // namespace pixlane
