#pragma once

#include <algorithm>

#include "exec/schedule.hpp"

namespace pixlane {

/// How a pass is cut up. Threads take bands, and run each band strip by strip.
struct Banding {
  int rows = 0;
  int threads = 1;
  int band_rows = 0;
  int strip_rows = 0;
  int reach = 0;  ///< No output row depends on a source row farther than this from it or an edge.

  int band_count() const { return (rows + band_rows - 1) / band_rows; }
  RowRange band(int index) const {
    return {index * band_rows, std::min(rows, (index + 1) * band_rows)};
  }
};

/// Uses fewer than `threads` where the work would not repay waking them.
Banding choose_banding(const Graph& graph, const Pass& pass, int threads);

}  // namespace pixlane
