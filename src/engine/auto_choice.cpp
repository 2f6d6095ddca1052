#include "engine/auto_choice.hpp"

#include <algorithm>
#include <chrono>

#include <pixlane/error.hpp>

#include "core/cpu_limits.hpp"

namespace pixlane::engine {
namespace {

/// Enough for the online selector to settle.
constexpr int gpu_trial_runs = 48;

constexpr double least_trip_seconds = 50e-6;

double trip_seconds(double bytes, int threads) {
  return least_trip_seconds + bytes / std::min(6e9 * threads_to_use(threads), 30e9);
}

}  // namespace

void AutoChoice::expect_long_job() {
  const std::lock_guard lock(mutex_);
  long_job_seconds_ = 0;
}

bool AutoChoice::prefers_gpu(double bytes) {
  const std::lock_guard lock(mutex_);
  return cpu_.total_seconds >= long_job_seconds_ && !gpu_failed_ &&
         cpu_.best_seconds_per_byte * bytes > trip_seconds(bytes, placement_.threads) &&
         (gpu_.runs < gpu_trial_runs || gpu_.best_seconds_per_byte < cpu_.best_seconds_per_byte);
}

void AutoChoice::run(std::size_t bytes, FunctionRef<void(DeviceName)> work) {
  if (bytes <= bytes_kept_on_cpu_) return work({DeviceName::Kind::cpu});
  const auto run_timed = [&](DeviceName::Kind kind, Record& record) {
    const auto start = std::chrono::steady_clock::now();
    work({kind});
    const double took =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    const double per_byte = took / static_cast<double>(bytes);
    const std::lock_guard lock(mutex_);
    record.best_seconds_per_byte =
        record.runs++ == 0 ? per_byte : std::min(record.best_seconds_per_byte, per_byte);
    record.total_seconds += took;
    if (kind == DeviceName::Kind::cpu && took < least_trip_seconds) bytes_kept_on_cpu_ = bytes;
  };
  if (prefers_gpu(static_cast<double>(bytes))) {
    try {
      run_timed(DeviceName::Kind::cuda, gpu_);
      return;
    } catch (const Error& error) {
      const std::lock_guard lock(mutex_);
      gpu_failed_ = true;
      // A lost device may have written part of the frame. Otherwise nothing has happened to it, but
      // a forced transfer method must not fail unnoticed.
      const bool is_forced = placement_.routing.mode == transfer::Routing::Mode::forced;
      if (error.code() == ErrorCode::device_failure ||
          (is_forced && error.code() == ErrorCode::out_of_memory))
        throw;
    }
  }
  run_timed(DeviceName::Kind::cpu, cpu_);
}

}  // namespace pixlane::engine
