#include "exec/device_runner.hpp"

#include <algorithm>

#include "primitives/footprint.hpp"

namespace pixlane {
namespace {

bool on_device(const Operand& operand) { return operand.memory != Memory{}; }

DevicePlane borrow(const Operand& operand) {
  return {operand.plane.shape, operand.plane.data, 0, operand.plane.stride};
}

/// The same for graphs that differ only in their weights, and so take the same time.
std::string work_of(const Graph& graph) {
  std::string work;
  for (const Node& node : graph.nodes()) {
    const primitives::Window* window = window_of(node);
    work +=
        node_name(node) + std::to_string(window != nullptr ? window->width * window->height : 0);
  }
  return work;
}

}  // namespace

DeviceRunner::DeviceRunner(std::shared_ptr<const Graph> graph, transfer::Port& port,
                           const transfer::Policy& policy)
    : graph_(std::move(graph)),
      device_(port.device()),
      program_(graph_, device_, KernelChoice::fastest),
      copies_(graph_->value_count()),
      navigator_(port, policy, work_of(*graph_)),
      inputs_(graph_->input_count()),
      outputs_(graph_->outputs().size()) {}

DevicePlane DeviceRunner::copy_for(ValueId value) {
  if (!copies_[value].buffer) copies_[value] = allocate_value(device_, *graph_, value);
  return copies_[value].plane;
}

void DeviceRunner::bind(std::span<const Operand> inputs, std::span<const Operand> outputs) {
  for (ValueId index = 0; index < std::ssize(inputs); ++index) {
    const Operand& input = inputs[index];
    const bool overwritten = std::any_of(outputs.begin(), outputs.end(), [&](const Operand& out) {
      return overlap(input.plane, out.plane);
    });
    inputs_[index] = on_device(input) && !overwritten ? borrow(input) : copy_for(index);
  }
  for (std::size_t index = 0; index < outputs.size(); ++index) {
    outputs_[index] =
        on_device(outputs[index]) ? borrow(outputs[index]) : copy_for(graph_->outputs()[index]);
  }
  program_.bind(inputs_, outputs_);
}

TransferReport DeviceRunner::run(std::span<const Operand> inputs, std::span<const Operand> outputs,
                                 const std::optional<transfer::Route>& route) {
  bind(inputs, outputs);
  list_cargo(inputs, outputs);
  return navigator_.travel(
      uploads_, downloads_, [&](transfer::Route& chosen) { return plan_steps(chosen); },
      [&](Queue& queue, int step) { return enqueue_step(queue, step, inputs); }, route);
}

void DeviceRunner::list_cargo(std::span<const Operand> inputs, std::span<const Operand> outputs) {
  uploads_.clear();
  downloads_.clear();
  uploaded_inputs_.clear();
  downloaded_outputs_.clear();
  for (int index = 0; index < std::ssize(inputs); ++index) {
    if (on_device(inputs[index])) continue;
    uploads_.push_back(navigator_.cargo(inputs[index].plane, inputs_[index]));
    uploaded_inputs_.push_back(index);
  }
  for (int index = 0; index < std::ssize(outputs); ++index) {
    if (on_device(outputs[index])) continue;
    downloads_.push_back(navigator_.cargo(outputs[index].plane, outputs_[index]));
    downloads_.back().repeats = repeated_upload(graph_->outputs()[index]);
    downloaded_outputs_.push_back(index);
  }
}

int DeviceRunner::repeated_upload(ValueId output) const {
  const Node& node = graph_->producer(output);
  const auto upload = std::find(uploaded_inputs_.begin(), uploaded_inputs_.end(), node.inputs[0]);
  if (!is_plain_copy(node) || upload == uploaded_inputs_.end()) return -1;
  for (const Node& other : graph_->nodes()) {
    const bool shares = std::any_of(other.inputs.begin(), other.inputs.end(), [&](ValueId input) {
      return input == *upload || input == output;
    });
    if (shares && &other != &node) return -1;
  }
  return static_cast<int>(upload - uploaded_inputs_.begin());
}

int DeviceRunner::plan_steps(transfer::Route& route) {
  route.slices = std::min(route.slices, graph_->shape(0).height);
  auto known = overlaps_.find(route.slices);
  if (known == overlaps_.end())
    known = overlaps_.emplace(route.slices, plan_overlap(*graph_, route.slices)).first;
  overlap_ = &known->second;
  is_relayed_.assign(graph_->value_count(), false);
  for (std::size_t index = 0; index < uploads_.size(); ++index) {
    uploads_[index].ends = overlap_->values[uploaded_inputs_[index]];
  }
  for (std::size_t index = 0; index < downloads_.size(); ++index) {
    downloads_[index].ends = overlap_->downloads[downloaded_outputs_[index]];
    is_relayed_[graph_->outputs()[downloaded_outputs_[index]]] =
        route.relays() && downloads_[index].repeats >= 0;
  }
  return downloads_.empty() ? route.slices : overlap_->steps;
}

bool DeviceRunner::enqueue_step(Queue& queue, int step, std::span<const Operand> inputs) {
  bool queued = false;
  for (std::size_t index = 0; step == 0 && index < inputs.size(); ++index) {
    if (!on_device(inputs[index]) || inputs_[index].handle == inputs[index].plane.data) continue;
    // The output overwrites this input, so the kernels read a copy.
    queue.upload(inputs[index].plane, inputs_[index], {0, inputs_[index].shape.height});
    queued = true;
  }
  for (const Node& node : graph_->nodes()) {
    const RowRange rows = overlap_->work(node.output, step);
    if (rows.empty() || is_relayed_[node.output]) continue;
    program_.enqueue_node(queue, graph_->node_index(node.output), rows);
    queued = true;
  }
  return queued;
}

}  // namespace pixlane
