// Which rows a node reads and writes. Executors use this to cut work into strips.
#pragma once

#include "primitives/graph.hpp"

namespace pixlane {

bool makes_table(const Node& node);
bool reads_table(const Node& node, int input);

/// Histogram and TileCounts add to a table, which the executor clears first.
bool accumulates(const Node& node);

/// The rows of an accumulating node's table that `work` is the first to add to.
RowRange table_rows_begun(const Node& node, RowRange work);

/// The rows of an accumulating node's table that `work` adds to.
RowRange table_rows_used(const Node& node, RowRange work);

/// A kernel is called on ranges of rows below this: its output's rows or, if it accumulates, the
/// rows that it counts (for TileCounts, with the padding).
int work_rows(const Node& node);

/// The window of a node that reads neighbours, or null.
const primitives::Window* window_of(const Node& node);

/// The rows of an input, image or table, that a node reads, before `border` maps them into it.
struct RowsRead {
  RowRange rows;
  Border border = Border::replicate;
};
RowsRead rows_read(const Node& node, int input, RowRange work);

/// Whether an output row may come from rows far from its own number, or from another plane's. Such
/// a node's result cannot take the memory of what it is made from.
bool moves_rows(const Node& node);
bool moves_rows(const Graph& graph);

/// Whether each output row reads every row of the input.
bool transposes(const Node& node);

/// How far from an output pixel a graph reads, in either direction.
struct Reach {
  int x = 0;
  int y = 0;
  bool whole_frame = false;  ///< A table, a wrapping border or a move depends on distant pixels.
};
Reach reach_of(const Graph& graph);

}  // namespace pixlane
