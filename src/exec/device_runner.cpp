#include "exec/device_runner.hpp"

#include <algorithm>

#include <pixlane/error.hpp>

#include "exec/device_program.hpp"

namespace pixlane {
namespace {

class DeviceRunner final : public Runner {
 public:
  DeviceRunner(std::shared_ptr<const Graph> graph, Device& device, KernelChoice choice)
      : graph_(std::move(graph)),
        device_(device),
        program_(graph_, device, choice),
        queue_(device.make_queue()),
        copies_(graph_->value_count()),
        inputs_(graph_->input_count()),
        outputs_(graph_->outputs().size()) {}

  std::vector<std::string> kernel_names() const override { return program_.kernel_names(); }

  void run(std::span<const Operand> inputs, std::span<const Operand> outputs) override {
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
    try {
      enqueue(inputs, outputs);
    } catch (const Error&) {
      drain();
      throw;
    }
    queue_->finish();
  }

 private:
  static bool on_device(const Operand& operand) { return operand.memory != Memory{}; }

  static DevicePlane borrow(const Operand& operand) {
    return {operand.plane.shape, operand.plane.data, 0, operand.plane.stride};
  }

  DevicePlane copy_for(ValueId value) {
    OwnedDevicePlane& copy = copies_[value];
    if (!copy.buffer) {
      copy = graph_->is_table(value) ? allocate_table(device_, graph_->shape(value))
                                     : allocate_image(device_, graph_->shape(value));
    }
    return copy.plane;
  }

  void enqueue(std::span<const Operand> inputs, std::span<const Operand> outputs) {
    for (std::size_t index = 0; index < inputs.size(); ++index) {
      if (inputs_[index].handle == inputs[index].plane.data) continue;
      queue_->upload(inputs[index].plane, inputs_[index], {0, inputs_[index].shape.height});
    }
    program_.enqueue(*queue_, inputs_, outputs_);
    for (std::size_t index = 0; index < outputs.size(); ++index) {
      if (on_device(outputs[index])) continue;
      queue_->download(outputs_[index], outputs[index].plane, {0, outputs_[index].shape.height});
    }
  }

  /// The caller's memory must be out of use before an error reaches the caller.
  void drain() noexcept {
    try {
      queue_->finish();
    } catch (const Error&) {
      // The first error is the one to report.
    }
  }

  std::shared_ptr<const Graph> graph_;
  Device& device_;
  DeviceProgram program_;
  std::unique_ptr<Queue> queue_;
  std::vector<OwnedDevicePlane> copies_;  ///< By value: inputs and outputs, made on first need.
  std::vector<DevicePlane> inputs_;
  std::vector<DevicePlane> outputs_;
};

}  // namespace

std::unique_ptr<Runner> make_device_runner(std::shared_ptr<const Graph> graph, Device& device,
                                           KernelChoice choice) {
  return std::make_unique<DeviceRunner>(std::move(graph), device, choice);
}

}  // namespace pixlane
