#include "primitives/footprint.hpp"

#include <algorithm>

#include "core/integer_math.hpp"
#include "primitives/arithmetic.hpp"

namespace pixlane {

using namespace primitives;

bool accumulates(const Node& node) {
  return node.as<Histogram>() != nullptr || node.as<TileCounts>() != nullptr;
}

bool makes_table(const Node& node) { return accumulates(node) || reads_table(node, 0); }

bool reads_table(const Node& node, int input) {
  if (input == 0) return node.as<EqualizeTable>() != nullptr || node.as<ClaheTables>() != nullptr;
  return node.as<Lookup>() != nullptr || node.as<ClaheBlend>() != nullptr;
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
  if (const auto* blend = node.as<ClaheBlend>()) {
    const auto at = [&](int y) {
      return tile_position(y, blend->inverse_tile_height, blend->grid.tiles_y);
    };
    return {at(work.begin).first, at(work.end - 1).second + 1};
  }
  if (node.as<ClaheTables>() != nullptr) return work;
  return {0, accumulates(node) ? node.shape.height : 1};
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

RowsRead rows_read(const Node& node, RowRange work) {
  if (const Window* window = window_of(node)) {
    return {{work.begin - window->anchor_y, work.end - window->anchor_y + window->height - 1},
            window->border};
  }
  if (const auto* shuffle = node.as<Shuffle>()) {
    return {{work.begin + shuffle->top, work.end + shuffle->top}};
  }
  return {work, Border::reflect101};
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
             total.whole_frame || wraps || makes_table(node)};
  }
  return total;
}

}  // namespace pixlane
