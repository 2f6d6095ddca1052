#include "exec/device_program.hpp"

#include <algorithm>
#include <array>

#include "primitives/footprint.hpp"

namespace pixlane {

DeviceProgram::DeviceProgram(std::shared_ptr<const Graph> graph, Device& device,
                             KernelChoice choice)
    : graph_(std::move(graph)), planes_(graph_->value_count()) {
  for (const Node& node : graph_->nodes()) kernels_.push_back(device.make_kernel(node, choice));
  allocate_intermediates(device);
}

/// A buffer serves a later value of its shape once its last reader has run, so that a long chain
/// takes no more memory than a short one.
void DeviceProgram::allocate_intermediates(Device& device) {
  std::vector<ValueId> last_reader(graph_->value_count());
  for (const Node& node : graph_->nodes()) {
    for (const ValueId input : node.inputs) last_reader[input] = node.output;
  }
  const std::vector<ValueId>& outputs = graph_->outputs();
  std::vector<ValueId> tenants;
  for (const Node& node : graph_->nodes()) {
    if (std::count(outputs.begin(), outputs.end(), node.output) != 0) continue;
    const auto vacated = std::find_if(tenants.begin(), tenants.end(), [&](ValueId tenant) {
      return last_reader[tenant] < node.output && graph_->shape(tenant) == node.shape &&
             graph_->is_table(tenant) == makes_table(node);
    });
    if (vacated != tenants.end()) {
      planes_[node.output] = planes_[*vacated];
      *vacated = node.output;
    } else {
      intermediates_.push_back(makes_table(node) ? allocate_table(device, node.shape)
                                                 : allocate_image(device, node.shape));
      planes_[node.output] = intermediates_.back().plane;
      tenants.push_back(node.output);
    }
  }
}

std::vector<std::string> DeviceProgram::kernel_names() const {
  std::vector<std::string> names;
  for (std::size_t index = 0; index < kernels_.size(); ++index) {
    names.push_back(node_name(graph_->nodes()[index]) + "/" + kernels_[index]->variant());
  }
  return names;
}

void DeviceProgram::enqueue(Queue& queue, std::span<const DevicePlane> inputs,
                            std::span<const DevicePlane> outputs) {
  std::copy(inputs.begin(), inputs.end(), planes_.begin());
  for (std::size_t index = 0; index < outputs.size(); ++index) {
    planes_[graph_->outputs()[index]] = outputs[index];
  }
  for (std::size_t index = 0; index < kernels_.size(); ++index) {
    const Node& node = graph_->nodes()[index];
    std::array<DevicePlane, max_node_inputs> arguments;
    for (std::size_t input = 0; input < node.inputs.size(); ++input) {
      arguments[input] = planes_[node.inputs[input]];
    }
    kernels_[index]->launch(queue, {arguments.data(), node.inputs.size()}, planes_[node.output],
                            {0, work_rows(node)});
  }
}

}  // namespace pixlane
