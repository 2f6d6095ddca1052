#include "primitives/footprint.hpp"

#include <algorithm>

#include "core/integer_math.hpp"
#include "primitives/arithmetic.hpp"

namespace pixlane {

using namespace primitives;

namespace {

RowRange table_rows_read(const Node& node, int height, RowRange work) {
  if (const auto* blend = node.as<ClaheBlend>()) {
    const auto at = [&](int y) {
      return tile_position(y, blend->inverse_tile_height, blend->grid.tiles_y);
    };
    return {at(work.begin).first, at(work.end - 1).second + 1};
  }
  const bool is_row_by_row = node.as<ClaheTables>() != nullptr || node.as<SmoothTable>() != nullptr;
  return is_row_by_row ? work : RowRange{0, height};
}

/// One row even where all of `work` is filled, so that every node reads something.
RowRange rows_gathered(const Gather& gather, int height, RowRange work) {
  if (gather.transposes) return {0, height};
  RowRange rows{height, 0};
  for (int y = work.begin; y < work.end; ++y) {
    const int source = gather.y_sources[y];
    if (source >= 0) rows = {std::min(rows.begin, source), std::max(rows.end, source + 1)};
  }
  return rows.empty() ? RowRange{0, 1} : rows;
}

}  // namespace

bool accumulates(const Node& node) {
  return node.as<Histogram>() != nullptr || node.as<TileCounts>() != nullptr;
}

bool makes_table(const Node& node) { return accumulates(node) || reads_table(node, 0); }

bool reads_table(const Node& node, int input) {
  if (const auto* formula = node.as<Formula>()) {
    return std::any_of(
        formula->steps.begin(), formula->steps.end(),
        [&](const Formula::Step& step) { return step.reads_limits() && step.operand == input; });
  }
  if (node.as<Lookup>() != nullptr || node.as<ClaheBlend>() != nullptr) return input == 1;
  return node.as<EqualizeTable>() != nullptr || node.as<ClaheTables>() != nullptr ||
         node.as<SmoothTable>() != nullptr || node.as<Percentiles>() != nullptr;
}

RowRange table_rows_begun(const Node& node, RowRange work) {
  if (const auto* counts = node.as<TileCounts>()) {
    const int height = counts->grid.tile_height;
    return {divide_up(work.begin, height), divide_up(work.end, height)};
  }
  return {0, accumulates(node) && work.begin == 0 ? node.shape.height : 0};
}

RowRange table_rows_used(const Node& node, RowRange work) {
  if (const auto* counts = node.as<TileCounts>()) {
    const int height = counts->grid.tile_height;
    return {work.begin / height, divide_up(work.end, height)};
  }
  return {0, node.shape.height};
}

int work_rows(const Node& node) {
  if (const auto* counts = node.as<TileCounts>()) {
    return counts->grid.tiles_y * counts->grid.tile_height;
  }
  return accumulates(node) ? node.input_shapes[0].height : node.shape.height;
}

const Window* window_of(const Node& node) {
  return std::visit(
      [](const auto& primitive) -> const Window* {
        if constexpr (requires { primitive.window; }) return &primitive.window;
        return nullptr;
      },
      node.primitive);
}

RowsRead rows_read(const Node& node, int input, RowRange work) {
  const int height = node.input_shapes[input].height;
  if (reads_table(node, input)) return {table_rows_read(node, height, work)};
  if (const Window* window = window_of(node)) {
    return {{work.begin - window->anchor_y, work.end - window->anchor_y + window->height - 1},
            window->border};
  }
  if (const auto* shuffle = node.as<Shuffle>()) {
    return {{work.begin + shuffle->top, work.end + shuffle->top}};
  }
  if (const auto* gather = node.as<Gather>()) return {rows_gathered(*gather, height, work)};
  if (const auto* resample = node.as<Resample>()) {
    return {{resample->y.first[work.begin], resample->y.first[work.end - 1] + resample->y.taps}};
  }
  if (const auto* mix = node.as<Mix>()) {
    const int step = mix->step_y;
    if (mix->gathers) return {{work.begin * step, std::min(work.end * step, height)}};
    if (input > 0) return {{work.begin / step, divide_up(work.end, step)}};
  }
  return {work, Border::reflect101};
}

bool moves_rows(const Node& node) {
  const auto* shuffle = node.as<Shuffle>();
  return (shuffle != nullptr && shuffle->top != 0) || node.as<Gather>() != nullptr ||
         node.as<Resample>() != nullptr || node.as<Mix>() != nullptr;
}

bool moves_rows(const Graph& graph) {
  return std::any_of(graph.nodes().begin(), graph.nodes().end(),
                     [](const Node& node) { return moves_rows(node); });
}

bool transposes(const Node& node) {
  const auto* gather = node.as<Gather>();
  return gather != nullptr && gather->transposes;
}

Reach reach_of(const Graph& graph) {
  const auto farthest = [](int before, int size, int anchor) {
    const int reach = before + std::max(anchor, size - 1 - anchor);
    return std::min(reach, static_cast<int>(max_frame_side));
  };
  std::vector<Reach> reaches(graph.value_count());
  Reach total;
  for (const Node& node : graph.nodes()) {
    Reach& reach = reaches[node.output];
    for (const ValueId input : node.inputs) {
      reach = {std::max(reach.x, reaches[input].x), std::max(reach.y, reaches[input].y)};
    }
    const Window* window = window_of(node);
    if (window != nullptr) {
      reach = {farthest(reach.x, window->width, window->anchor_x),
               farthest(reach.y, window->height, window->anchor_y)};
    }
    const bool wraps = window != nullptr && window->border == Border::wrap;
    total = {std::max(total.x, reach.x), std::max(total.y, reach.y),
             total.whole_frame || wraps || makes_table(node) || moves_rows(node)};
  }
  return total;
}

}  // namespace pixlane
