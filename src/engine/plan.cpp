#include "engine/plan.hpp"

#include <algorithm>
#include <chrono>
#include <optional>

#include "core/fail.hpp"
#include "core/parallel.hpp"

namespace pixlane::engine {
namespace {

using Kind = DeviceName::Kind;

/// Starting CUDA takes about a third of a second, which only a long job earns back.
constexpr double long_job_seconds = 1;
/// The driver's copies from ordinary memory, with room for the kernels.
constexpr double trip_bytes_per_second = 4e9;
constexpr double trip_fixed_seconds = 100e-6;

double trip_seconds(std::span<const Operand> inputs, std::span<const Operand> outputs) {
  std::size_t bytes = 0;
  for (const auto operands : {inputs, outputs}) {
    for (const Operand& operand : operands) bytes += operand.plane.shape.bytes();
  }
  return trip_fixed_seconds + static_cast<double>(bytes) / trip_bytes_per_second;
}

/// The GPU that holds an operand, if any does.
std::optional<DeviceName> home_of(std::span<const Operand> inputs,
                                  std::span<const Operand> outputs) {
  std::optional<DeviceName> home;
  for (const auto operands : {inputs, outputs}) {
    for (const Operand& operand : operands) {
      if (operand.memory.kind == Memory::Kind::host) continue;
      const DeviceName here{Kind::cuda, operand.memory.device};
      require(here.index >= 0 && home.value_or(here) == here,
              "the frames of one call must be on one CUDA device");
      home = here;
    }
  }
  return home;
}

}  // namespace

Placement Placement::from(const Options& options) {
  require(options.threads >= 0 && options.threads <= max_threads,
          "threads must be 1 to {}, or 0 for all, not {}", max_threads, options.threads);
  const DeviceName device = DeviceName::parse(options.device);
  if (device.has_own_memory()) open_device(device);
  return {device, options.threads};
}

Plan::Plan(Graph graph, Placement placement)
    : graph_(std::make_shared<const Graph>(std::move(graph))), placement_(placement) {}

RunReport Plan::run(std::span<const Operand> inputs, std::span<const Operand> outputs) {
  const DeviceName asked = placement_.device;
  if (const auto home = home_of(inputs, outputs)) {
    if (asked.kind != Kind::automatic && asked != *home) {
      fail(ErrorCode::unsupported, "a frame is in the memory of {}, which {} cannot reach",
           home->text(), asked.text());
    }
    return run_on(*home, inputs, outputs);
  }
  return asked.kind == Kind::automatic ? run_automatic(inputs, outputs)
                                       : run_on(asked, inputs, outputs);
}

RunReport Plan::run_automatic(std::span<const Operand> inputs, std::span<const Operand> outputs) {
  std::unique_lock lock(mutex_);
  if (!gpu_failed_ && cpu_seconds_ >= long_job_seconds &&
      best_cpu_seconds_ > trip_seconds(inputs, outputs)) {
    lock.unlock();
    try {
      return run_on({Kind::cuda}, inputs, outputs);
    } catch (const Error& error) {
      lock.lock();
      gpu_failed_ = true;
      // A failure part way through may already have overwritten the input.
      const bool in_place = inputs[0].plane.data == outputs[0].plane.data;
      if (in_place && error.code() == ErrorCode::device_failure) throw;
    }
  }
  lock.unlock();
  const auto start = std::chrono::steady_clock::now();
  RunReport report = run_on({Kind::cpu}, inputs, outputs);
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
  lock.lock();
  best_cpu_seconds_ = cpu_seconds_ == 0 ? took.count() : std::min(best_cpu_seconds_, took.count());
  cpu_seconds_ += took.count();
  return report;
}

Plan::Prepared Plan::borrow(DeviceName device) {
  {
    const std::lock_guard lock(mutex_);
    const auto idle = std::find_if(idle_.begin(), idle_.end(),
                                   [&](const Prepared& each) { return each.device == device; });
    if (idle != idle_.end()) {
      Prepared prepared = std::move(*idle);
      idle_.erase(idle);
      return prepared;
    }
  }
  Prepared prepared{device, make_runner(graph_, device, placement_.threads), {}};
  prepared.kernels = std::make_shared<std::vector<std::string>>(prepared.runner->kernel_names());
  return prepared;
}

RunReport Plan::run_on(DeviceName device, std::span<const Operand> inputs,
                       std::span<const Operand> outputs) {
  Prepared prepared = borrow(device);  // A runner that throws is not used again.
  prepared.runner->run(inputs, outputs);
  const auto trips = [&](const Operand& operand) {
    return device.has_own_memory() && operand.memory.kind == Memory::Kind::host ? 1 : 0;
  };
  RunReport report{device.text(), prepared.kernels, trips(inputs[0]), trips(outputs[0])};
  const std::lock_guard lock(mutex_);
  idle_.push_back(std::move(prepared));
  return report;
}

}  // namespace pixlane::engine
