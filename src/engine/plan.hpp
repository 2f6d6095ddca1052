#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include <pixlane/pipeline.hpp>

#include "engine/engine.hpp"

namespace pixlane::engine {

/// Options, checked and parsed.
struct Placement {
  DeviceName device;
  int threads = 0;

  /// Throws Error on a bad option, and if a forced device is missing.
  static Placement from(const Options& options);
  friend bool operator==(const Placement&, const Placement&) = default;
};

/// A graph, the choice of where it runs, and the runners that are not in use. Any number of threads
/// may run it at once: each borrows a runner of its own.
class Plan {
 public:
  Plan(Graph graph, Placement placement);

  const Graph& graph() const { return *graph_; }
  /// The operands are as Runner::run takes them.
  RunReport run(std::span<const Operand> inputs, std::span<const Operand> outputs);

 private:
  struct Prepared {
    DeviceName device;
    std::unique_ptr<Runner> runner;
    std::shared_ptr<const std::vector<std::string>> kernels;
  };

  RunReport run_on(DeviceName device, std::span<const Operand> inputs,
                   std::span<const Operand> outputs);
  RunReport run_automatic(std::span<const Operand> inputs, std::span<const Operand> outputs);
  Prepared borrow(DeviceName device);

  std::shared_ptr<const Graph> graph_;
  Placement placement_;
  std::mutex mutex_;  ///< Guards all below.
  std::vector<Prepared> idle_;
  double cpu_seconds_ = 0;
  double best_cpu_seconds_ = 0;
  bool gpu_failed_ = false;
};

}  // namespace pixlane::engine
