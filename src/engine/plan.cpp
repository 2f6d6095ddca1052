#include "engine/plan.hpp"

#include <optional>

#include "core/fail.hpp"

namespace pixlane::engine {

Plan::Plan(Graph graph, Placement placement, double long_job_seconds)
    : graph_(std::make_shared<const Graph>(std::move(graph))),
      placement_(std::move(placement)),
      runners_(graph_, placement_),
      choice_(placement_, long_job_seconds) {}

std::optional<DeviceName> Plan::home_of(std::span<const Operand> inputs,
                                        std::span<const Operand> outputs) const {
  std::optional<DeviceName> home;
  const auto note = [&](Memory memory) {
    if (memory.kind == Memory::Kind::host) return;
    const DeviceName here{DeviceName::Kind::cuda, memory.device};
    require(here.index >= 0 && home.value_or(here) == here,
            "the frames of one call must be on one CUDA device");
    home = here;
  };
  for (const auto operands : {inputs, outputs}) {
    for (const Operand& operand : operands) note(operand.memory);
  }
  for (const Node& node : graph_->nodes()) {
    for (const Constant& constant : node.constants) note(constant.memory);
  }
  const DeviceName asked = placement_.device;
  if (home && asked.kind != DeviceName::Kind::automatic && asked != *home) {
    fail(ErrorCode::unsupported, "a frame is in the memory of {}, which {} cannot reach",
         home->text(), asked.text());
  }
  return home;
}

RunReport Plan::run(std::span<const Operand> inputs, std::span<const Operand> outputs) {
  const DeviceName device = home_of(inputs, outputs).value_or(placement_.device);
  return device.kind == DeviceName::Kind::automatic ? run_automatic(inputs, outputs)
                                                    : run_on(device, inputs, outputs);
}

std::shared_ptr<Event> Plan::enqueue(void* stream, Event* after, std::span<const Operand> inputs,
                                     std::span<const Operand> outputs) {
  require(inputs[0].memory != Memory{} && outputs[0].memory != Memory{},
          "enqueue takes frames in CUDA memory; run takes host frames");
  const DeviceName home = home_of(inputs, outputs).value_or(DeviceName{});
  Device& device = open_device(home);
  const std::unique_ptr<Queue> queue = device.adopt_queue(stream);
  std::shared_ptr<Event> done = device.make_event(EventUse::ordering);
  if (after != nullptr) queue->wait_for(*after);
  auto loan = runners_.borrow(home, queue.get());
  try {
    loan->runner->enqueue(*queue, inputs, outputs);
    queue->record(*done);
  } catch (...) {
    queue->finish();  // The runner's memory is about to be freed.
    throw;
  }
  loan->busy_until = done;
  loan->last_queue = stream;
  runners_.give_back(std::move(loan));
  return done;
}

RunReport Plan::run_automatic(std::span<const Operand> inputs, std::span<const Operand> outputs) {
  std::size_t bytes = 0;
  for (const auto operands : {inputs, outputs}) {
    for (const Operand& operand : operands) bytes += operand.plane.shape.bytes();
  }
  RunReport report;
  choice_.run(bytes, [&](DeviceName device) { report = run_on(device, inputs, outputs); });
  return report;
}

RunReport Plan::run_on(DeviceName device, std::span<const Operand> inputs,
                       std::span<const Operand> outputs) {
  auto loan = runners_.borrow(device);  // A runner that throws is not used again.
  const TransferReport transfer = loan->runner->run(inputs, outputs);
  const auto trips = [&](const Operand& operand) {
    return device.has_own_memory() && operand.memory.kind == Memory::Kind::host ? 1 : 0;
  };
  RunReport report{device.text(), loan->kernels, trips(inputs[0]), trips(outputs[0]), transfer};
  runners_.give_back(std::move(loan));
  return report;
}

}  // namespace pixlane::engine
