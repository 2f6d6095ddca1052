#include "primitives/graph.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "primitives/footprint.hpp"

namespace pixlane {
namespace {

using namespace primitives;

Shape table_of(int rows, std::size_t row_bytes) { return {static_cast<int>(row_bytes), rows}; }

Shape tile_table(const TileGrid& grid, std::size_t entry_bytes) {
  return table_of(grid.tiles_y, entry_bytes * grid.tiles_x * grid.levels.count());
}

Shape table_shape(const Primitive& primitive, const Shape& input) {
  if (const auto* histogram = std::get_if<Histogram>(&primitive)) {
    return table_of(input.channels, sizeof(std::uint64_t) * histogram->slots(input.type));
  }
  if (const auto* equalize = std::get_if<EqualizeTable>(&primitive)) {
    return table_of(1, sample_bytes(equalize->type) * Histogram{}.slots(equalize->type));
  }
  if (const auto* counts = std::get_if<TileCounts>(&primitive)) {
    return tile_table(counts->grid, sizeof(std::uint32_t));
  }
  if (const auto* smooth = std::get_if<SmoothTable>(&primitive)) {
    return table_of(input.height,
                    input.width / sample_bytes(smooth->from) * sample_bytes(smooth->to));
  }
  if (std::holds_alternative<Percentiles>(primitive))
    return table_of(1, sizeof(Percentiles::Limits));
  const auto& tables = std::get<ClaheTables>(primitive);
  return tile_table(tables.grid, sample_bytes(tables.type));
}

}  // namespace

ValueId Graph::add_input(const Shape& shape) {
  shapes_.push_back(shape);
  return input_count_++;
}

ValueId Graph::add_image(Primitive primitive, std::vector<ValueId> inputs, Shape shape,
                         std::vector<Constant> constants) {
  Node node{std::move(primitive), std::move(inputs), {}, value_count(), shape,
            std::move(constants)};
  for (const ValueId input : node.inputs) node.input_shapes.push_back(shapes_[input]);
  for (const Constant& each : node.constants) node.input_shapes.push_back(each.plane.shape);
  shapes_.push_back(shape);
  nodes_.push_back(std::move(node));
  return nodes_.back().output;
}

ValueId Graph::add_table(Primitive primitive, std::vector<ValueId> inputs) {
  const Shape table = table_shape(primitive, shape(inputs[0]));
  return add_image(std::move(primitive), std::move(inputs), table);
}

void Graph::add_output(ValueId value) {
  if (is_input(value) || std::count(outputs_.begin(), outputs_.end(), value) != 0) {
    value = add_image(Shuffle{}, {value}, shape(value));
  }
  outputs_.push_back(value);
}

bool Graph::is_table(ValueId value) const {
  return !is_input(value) && makes_table(producer(value));
}

std::string node_name(const Node& node) {
  static constexpr std::array names{"shuffle",         "separable",     "separable_float",
                                    "dense",           "dense_float",   "bilateral",
                                    "bilateral_float", "luma",          "add_luma",
                                    "premultiply",     "unpremultiply", "histogram",
                                    "equalize_table",  "lookup",        "tile_counts",
                                    "clahe_tables",    "clahe_blend",   "smooth_table",
                                    "percentiles",     "formula",       "mix",
                                    "median",          "gather",        "resample"};
  static_assert(names.size() == std::variant_size_v<Primitive>);
  const char* name = names[node.primitive.index()];
  if (reads_table(node, 0)) return name;
  return fmt::format("{}_{}", name, to_string(node.input_shapes[0].type));
}

Constant make_table(std::size_t bytes) {
  const auto owned = std::make_shared<OwnedHostPlane>(table_of(1, bytes));
  return {owned->plane, owned};
}

bool is_uniform_lookup(const Node& node) {
  const auto* lookup = node.as<Lookup>();
  return lookup != nullptr && lookup->columns == 1 && node.input_shapes[0] == node.shape;
}

bool is_plain_copy(const Node& node) {
  const auto* shuffle = node.as<Shuffle>();
  if (shuffle == nullptr || node.input_shapes[0] != node.shape) return false;
  for (int channel = 0; channel < node.shape.channels; ++channel) {
    const Shuffle::Source source = shuffle->sources[channel];
    if (source.input != 0 || source.channel != channel) return false;
  }
  return true;
}

}  // namespace pixlane
