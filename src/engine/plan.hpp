#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include <pixlane/pipeline.hpp>

#include "engine/engine.hpp"

namespace pixlane::engine {

/// A graph, the choice of where it runs, and the runners that are not in use. Any number of threads
/// may run it at once: each borrows a runner of its own.
class Plan {
 public:
  /// `auto` considers the GPU once the CPU has worked for `long_job_seconds`. Starting CUDA takes
  /// about a third of a second, which only a long job earns back.
  Plan(Graph graph, Placement placement, double long_job_seconds = 1);

  const Graph& graph() const { return *graph_; }
  /// The operands are as Runner::run takes them.
  RunReport run(std::span<const Operand> inputs, std::span<const Operand> outputs);

 private:
  struct Prepared {
    DeviceName device;
    std::unique_ptr<Runner> runner;
    std::shared_ptr<const std::vector<std::string>> kernels;
  };

  /// What `auto` has seen of one device.
  struct Record {
    int frames = 0;
    double total_seconds = 0;
    double best_seconds = 0;
  };

  bool prefers_gpu(double trip_seconds) const;
  RunReport run_on(DeviceName device, std::span<const Operand> inputs,
                   std::span<const Operand> outputs);
  RunReport run_automatic(std::span<const Operand> inputs, std::span<const Operand> outputs);
  Prepared borrow(DeviceName device);

  std::shared_ptr<const Graph> graph_;
  Placement placement_;
  double long_job_seconds_;
  std::mutex mutex_;  ///< Guards all below.
  std::vector<Prepared> idle_;
  Record cpu_;
  Record gpu_;
  bool gpu_failed_ = false;
};

}  // namespace pixlane::engine
