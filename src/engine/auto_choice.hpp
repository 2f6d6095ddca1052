#pragma once

#include <atomic>
#include <mutex>

#include "core/function_ref.hpp"
#include "engine/engine.hpp"

namespace pixlane::engine {

/// Where `auto` runs one piece of work on host memory, again and again. Safe to use from several
/// threads at once.
class AutoChoice {
 public:
  /// Starting CUDA takes about a third of a second, which only a long job earns back.
  static constexpr double usual_long_job_seconds = 1;

  /// It considers the GPU once the CPU has worked for `long_job_seconds`. `placement` outlives it.
  AutoChoice(const Placement& placement, double long_job_seconds)
      : placement_(placement), long_job_seconds_(long_job_seconds) {}

  /// Calls `work`, which reads and writes `bytes` in all, with the device of its choice, and again
  /// with the CPU if a GPU could not begin.
  void run(std::size_t bytes, FunctionRef<void(DeviceName)> work);

  /// Takes the job for a long one from now on.
  void expect_long_job();

 private:
  /// What it has seen of one device.
  struct Record {
    int runs = 0;
    double total_seconds = 0;
    double best_seconds_per_byte = 0;
  };

  bool prefers_gpu(double bytes);

  const Placement& placement_;
  /// The CPU does this much sooner than any trip to a GPU, so such runs are not even timed.
  std::atomic<std::size_t> bytes_kept_on_cpu_{0};
  std::mutex mutex_;  ///< Guards all below.
  double long_job_seconds_;
  Record cpu_;
  Record gpu_;
  bool gpu_failed_ = false;
};

}  // namespace pixlane::engine
