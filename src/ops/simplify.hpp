#pragma once

#include "primitives/graph.hpp"

namespace pixlane::ops {

/// A graph with the same outputs, sample for sample. Nodes that no output needs are gone, a run of
/// Formula and Lookup nodes is one node wherever one can hold it, and float filters do the changes
/// of type beside them.
Graph simplify(const Graph& graph);

}  // namespace pixlane::ops
