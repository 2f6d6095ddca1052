// How the CPU walks a graph: as few passes over the frame as its tables allow.
#pragma once

#include <span>
#include <vector>

#include "primitives/graph.hpp"

namespace pixlane {

/// Where a value is kept.
struct Home {
  enum class Kind {
    strip,   ///< A few rows at a time, in each thread's cache.
    input,   ///< The caller's input plane `plane`.
    output,  ///< The caller's output plane `plane`, perhaps only until a later value replaces it.
    own,     ///< A whole plane or table of the runner's.
  };

  Kind kind = Kind::strip;
  int plane = 0;
};

/// One sweep from top to bottom, which threads share in bands and run strip by strip.
struct Pass {
  std::vector<int> nodes;        ///< In running order.
  std::vector<ValueId> targets;  ///< What it stores. No node of the pass reads them.
  std::vector<ValueId> sources;  ///< What it reads of the values stored before.
  /// The sources whose memory a target takes over.
  std::vector<ValueId> overwritten;
};

struct Schedule {
  std::vector<Pass> passes;
  std::vector<Home> homes;  ///< By value.
};

/// A table needs its whole image before anything can use it, so it ends a pass. The image that it
/// was counted from waits in an output plane if one has its shape. With `in_place`, output plane i
/// is input plane i, and the graph moves no rows.
Schedule make_schedule(const Graph& graph, bool in_place);

/// The passes for a frame too large to keep anything of its size. They store only tables and the
/// outputs, so each starts again from the inputs. A pass's targets are cut into bands alike.
std::vector<Pass> make_band_passes(const Graph& graph);

/// All the work of a pass: see work_rows.
RowRange rows_of(const Graph& graph, const Pass& pass);

/// Sets to zero the rows of a pass's tables that `band` adds to. `planes` are by value.
void clear_counts(const Graph& graph, const Pass& pass, RowRange band,
                  std::span<const HostPlane> planes);

}  // namespace pixlane
