#pragma once

#include <memory>
#include <string>
#include <vector>

#include <pixlane/frame.hpp>

#include "core/plane.hpp"
#include "primitives/primitives.hpp"

namespace pixlane {

/// Names an image plane or a table in a graph. The inputs come first, then each node's result.
using ValueId = int;

inline constexpr int max_node_inputs = 4;

/// An image or a table that is the same for every frame.
struct Constant {
  HostPlane plane;  ///< For CUDA memory, `data` is a device pointer.
  std::shared_ptr<const void> owner;
  Memory memory = {};
};

/// One use of a primitive. A table is shaped as a u8 plane whose rows follow each other with no
/// padding and start on an 8-byte boundary.
struct Node {
  primitives::Primitive primitive;
  std::vector<ValueId> inputs;
  std::vector<Shape> input_shapes;  ///< Of the inputs, and then of the constants.
  ValueId output = 0;
  Shape shape;
  /// Kernels get these, whole, after the inputs, and cannot tell them apart.
  std::vector<Constant> constants = {};

  template <class P>
  const P* as() const {
    return std::get_if<P>(&primitive);
  }
};

/// What a pipeline does to frames of one format. Nodes stand in an order in which they can run.
class Graph {
 public:
  /// All inputs are added before the first node.
  ValueId add_input(const Shape& shape);
  ValueId add_image(primitives::Primitive primitive, std::vector<ValueId> inputs, Shape shape,
                    std::vector<Constant> constants = {});
  /// For the primitives that make tables, whose size follows from their parameters.
  ValueId add_table(primitives::Primitive primitive, std::vector<ValueId> inputs);
  /// Every output is the result of a node of its own: an input or a repeated value is copied.
  void add_output(ValueId value);

  int input_count() const { return input_count_; }
  int value_count() const { return static_cast<int>(shapes_.size()); }
  const std::vector<Node>& nodes() const { return nodes_; }
  const std::vector<ValueId>& outputs() const { return outputs_; }
  Shape shape(ValueId value) const { return shapes_[value]; }
  bool is_input(ValueId value) const { return value < input_count_; }
  int node_index(ValueId value) const { return value - input_count_; }
  const Node& producer(ValueId value) const { return nodes_[node_index(value)]; }
  bool is_table(ValueId value) const;

 private:
  int input_count_ = 0;
  std::vector<Shape> shapes_;
  std::vector<Node> nodes_;
  std::vector<ValueId> outputs_;
};

/// The primitive and the type it reads, such as "bilateral_u8".
std::string node_name(const Node& node);

/// Each node and what implements it, such as "bilateral_u8/avx2".
template <class Kernels>
std::vector<std::string> names_of(const Graph& graph, const Kernels& kernels) {
  std::vector<std::string> names;
  for (const Node& node : graph.nodes()) {
    names.push_back(node_name(node) + "/" + kernels[names.size()]->variant());
  }
  return names;
}

/// A constant table of `bytes` bytes, which the caller then fills.
Constant make_table(std::size_t bytes);

/// A Lookup that treats all samples alike, and keeps their type.
bool is_uniform_lookup(const Node& node);

/// A Shuffle that repeats its one input unchanged.
bool is_plain_copy(const Node& node);

}  // namespace pixlane
