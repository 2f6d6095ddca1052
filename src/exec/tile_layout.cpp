#include "exec/tile_layout.hpp"

#include <algorithm>

#include "core/border.hpp"
#include "core/integer_math.hpp"
#include "primitives/footprint.hpp"

namespace pixlane {
namespace {

/// A kernel keeps its constants, and a separable one perhaps its column sums, 32 bits a sample.
std::size_t working_bytes(const Node& node, int rows) {
  std::size_t bytes = 0;
  for (const Constant& constant : node.constants) bytes += constant.plane.shape.bytes();
  if (node.as<primitives::FixedSeparable>() != nullptr ||
      node.as<primitives::FloatSeparable>() != nullptr ||
      node.as<primitives::Resample>() != nullptr) {
    bytes += round_up<std::size_t>(std::size_t{4} * node.input_shapes[0].row_samples(), 16) * rows;
  }
  return bytes;
}

}  // namespace

TileLayout::TileLayout(const Graph& graph, const Pass& pass, RowRange band)
    : graph_(graph), values_(graph.value_count()) {
  for (const ValueId target : pass.targets) {
    const Node& node = graph.producer(target);
    values_[target].runs = {accumulates(node) ? table_rows_used(node, band) : band};
  }
  for (auto index = pass.nodes.rbegin(); index != pass.nodes.rend(); ++index) {
    const Node& node = graph.nodes()[*index];
    merge_runs(node.output);
    kernel_bytes_ += working_bytes(node, values_[node.output].rows);
    for (const RowRange run : runs(node.output))
      request_inputs(node, accumulates(node) ? band : run);
  }
  for (const ValueId source : pass.sources) merge_runs(source);
  // The latest value comes first, so that a table stays in its place while it accumulates.
  for (ValueId id = graph.value_count() - 1; id >= 0; --id) {
    if (values_[id].rows == 0) continue;
    const std::size_t stride = device_stride(graph, id);
    values_[id].offset = round_up(buffer_bytes_, graph.is_table(id) ? 16 : stride);
    buffer_bytes_ = values_[id].offset + stride * values_[id].rows;
  }
}

void TileLayout::request_inputs(const Node& node, RowRange work) {
  for (int input = 0; input < std::ssize(node.inputs); ++input) {
    const RowsRead read = rows_read(node, input, work);
    std::vector<RowRange>& wanted = values_[node.inputs[input]].runs;
    const int height = node.input_shapes[input].height;
    const RowRange inside{std::clamp(read.rows.begin, 0, height),
                          std::clamp(read.rows.end, 0, height)};
    if (!inside.empty()) wanted.push_back(inside);
    for (const RowRange outside : {RowRange{read.rows.begin, std::min(read.rows.end, 0)},
                                   RowRange{std::max(read.rows.begin, height), read.rows.end}}) {
      for (int y = outside.begin; y < outside.end; ++y) {
        const int source = border_index(y, height, read.border);
        if (source >= 0) wanted.push_back({source, source + 1});
      }
    }
  }
}

void TileLayout::merge_runs(ValueId id) {
  Value& value = values_[id];
  std::sort(value.runs.begin(), value.runs.end(),
            [](RowRange a, RowRange b) { return a.begin < b.begin; });
  std::vector<RowRange> merged;
  for (const RowRange run : value.runs) {
    if (merged.empty() || run.begin > merged.back().end) merged.push_back(run);
    merged.back().end = std::max(merged.back().end, run.end);
  }
  value.runs = std::move(merged);
  for (const RowRange run : value.runs) value.rows += run.size();
}

int TileLayout::rows_left_out(ValueId value, int y) const {
  int held = 0;
  for (const RowRange run : runs(value)) {
    if (y < run.end || run == runs(value).back()) return run.begin - held;
    held += run.size();
  }
  return 0;
}

DevicePlane TileLayout::packed_plane(ValueId value, void* buffer) const {
  DevicePlane plane{graph_.shape(value), buffer, static_cast<std::ptrdiff_t>(values_[value].offset),
                    static_cast<std::ptrdiff_t>(device_stride(graph_, value))};
  plane.shape.height = values_[value].rows;
  return plane;
}

DevicePlane TileLayout::plane_at(ValueId value, int y, void* buffer) const {
  DevicePlane plane = packed_plane(value, buffer);
  plane.shape = graph_.shape(value);
  plane.offset -= rows_left_out(value, y) * plane.stride;
  return plane;
}

std::size_t whole_frame_bytes(const Graph& graph) {
  std::size_t bytes = 0;
  for (ValueId value = 0; value < graph.value_count(); ++value) {
    bytes += device_stride(graph, value) * graph.shape(value).height;
  }
  for (const Node& node : graph.nodes()) bytes += working_bytes(node, node.shape.height);
  return bytes;
}

}  // namespace pixlane
