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
  const double bytes_per_second = std::min(6e9 * threads_to_use(threads), 30e9);
  return 50e-6 + static_cast<double>(bytes) / bytes_per_second;
}

}  // namespace

Plan::Plan(Graph graph, Placement placement, double long_job_seconds)
    : graph_(std::make_shared<const Graph>(std::move(graph))),
      placement_(std::move(placement)),
      runners_(graph_, placement_),
      long_job_seconds_(long_job_seconds) {}

std::optional<DeviceName> Plan::home_of(std::span<const Operand> inputs,
                                        std::span<const Operand> outputs) const {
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
  const DeviceName asked = placement_.device;
  if (home && asked.kind != Kind::automatic && asked != *home) {
    fail(ErrorCode::unsupported, "a frame is in the memory of {}, which {} cannot reach",
         home->text(), asked.text());
  }
  return home;
}

RunReport Plan::run(std::span<const Operand> inputs, std::span<const Operand> outputs) {
  const DeviceName device = home_of(inputs, outputs).value_or(placement_.device);
  return device.kind == Kind::automatic ? run_automatic(inputs, outputs)
                                        : run_on(device, inputs, outputs);
}

std::shared_ptr<Event> Plan::enqueue(void* stream, std::span<const Operand> inputs,
                                     std::span<const Operand> outputs) {
  require(inputs[0].memory != Memory{} && outputs[0].memory != Memory{},
          "enqueue takes frames in CUDA memory; run takes host frames");
  const DeviceName home = home_of(inputs, outputs).value_or(DeviceName{});
  Device& device = open_device(home);
  const std::unique_ptr<Queue> queue = device.adopt_queue(stream);
  std::shared_ptr<Event> done = device.make_event(EventUse::ordering);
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

void Plan::expect_long_job() {
  const std::lock_guard lock(mutex_);
  long_job_seconds_ = 0;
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
