#include "engine/plan.hpp"

#include <algorithm>
#include <chrono>
#include <optional>

#include "core/cpu_limits.hpp"
#include "core/fail.hpp"

namespace pixlane::engine {
namespace {

using Kind = DeviceName::Kind;

/// Enough for the online selector to settle.
constexpr int gpu_trial_frames = 48;

double trip_seconds(std::span<const Operand> inputs, std::span<const Operand> outputs,
                    int threads) {
  std::size_t bytes = 0;
  for (const auto operands : {inputs, outputs}) {
    for (const Operand& operand : operands) bytes += operand.plane.shape.bytes();
  }
  const double bytes_per_second = std::min(6e9 * (threads > 0 ? threads : usable_cpus()), 30e9);
  return 50e-6 + static_cast<double>(bytes) / bytes_per_second;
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

Plan::Plan(Graph graph, Placement placement, double long_job_seconds)
    : graph_(std::make_shared<const Graph>(std::move(graph))),
      placement_(std::move(placement)),
      long_job_seconds_(long_job_seconds) {}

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

bool Plan::prefers_gpu(double trip_seconds) const {
  return !gpu_failed_ && cpu_.best_seconds > trip_seconds &&
         (gpu_.frames < gpu_trial_frames || gpu_.best_seconds < cpu_.best_seconds);
}

RunReport Plan::run_automatic(std::span<const Operand> inputs, std::span<const Operand> outputs) {
  const auto run_timed = [&](Kind kind, Record& record) {
    const auto start = std::chrono::steady_clock::now();
    RunReport report = run_on({kind}, inputs, outputs);
    const double took =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    const std::lock_guard lock(mutex_);
    record.best_seconds = record.frames++ == 0 ? took : std::min(record.best_seconds, took);
    record.total_seconds += took;
    return report;
  };
  std::unique_lock lock(mutex_);
  const bool on_gpu = cpu_.total_seconds >= long_job_seconds_ &&
                      prefers_gpu(trip_seconds(inputs, outputs, placement_.threads));
  lock.unlock();
  if (on_gpu) {
    try {
      return run_timed(Kind::cuda, gpu_);
    } catch (const Error& error) {
      lock.lock();
      gpu_failed_ = true;
      lock.unlock();
      // A lost device may have written part of the frame. Otherwise nothing has happened to it, but
      // a forced transfer method must not fail unnoticed.
      const bool is_forced = placement_.routing.mode == transfer::Routing::Mode::forced;
      if (error.code() == ErrorCode::device_failure ||
          (is_forced && error.code() == ErrorCode::out_of_memory))
        throw;
    }
  }
  return run_timed(Kind::cpu, cpu_);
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
  Prepared prepared{device, make_runner(graph_, device, placement_), {}};
  prepared.kernels = std::make_shared<std::vector<std::string>>(prepared.runner->kernel_names());
  return prepared;
}

RunReport Plan::run_on(DeviceName device, std::span<const Operand> inputs,
                       std::span<const Operand> outputs) {
  Prepared prepared = borrow(device);  // A runner that throws is not used again.
  const TransferReport transfer = prepared.runner->run(inputs, outputs);
  const auto trips = [&](const Operand& operand) {
    return device.has_own_memory() && operand.memory.kind == Memory::Kind::host ? 1 : 0;
  };
  RunReport report{device.text(), prepared.kernels, trips(inputs[0]), trips(outputs[0]), transfer};
  const std::lock_guard lock(mutex_);
  idle_.push_back(std::move(prepared));
  return report;
}

}  // namespace pixlane::engine
