#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <pixlane/pipeline.hpp>

#include "engine/auto_choice.hpp"
#include "engine/engine.hpp"
#include "engine/runner_stock.hpp"

namespace pixlane::engine {

/// A graph and the choice of where it runs. Any number of threads may run it at once: each borrows
/// a runner of its own.
class Plan {
 public:
  Plan(Graph graph, Placement placement,
       double long_job_seconds = AutoChoice::usual_long_job_seconds);

  const Graph& graph() const { return *graph_; }
  /// The operands are as Runner::run takes them.
  RunReport run(std::span<const Operand> inputs, std::span<const Operand> outputs);

  /// Queues the work on a cudaStream_t, for operands in CUDA memory. It waits for `after`, if there
  /// is one, and the event that it returns follows it.
  std::shared_ptr<Event> enqueue(void* stream, Event* after, std::span<const Operand> inputs,
                                 std::span<const Operand> outputs);

  /// Makes `auto` take the job for a long one from now on.
  void expect_long_job() { choice_.expect_long_job(); }

 private:
  RunReport run_on(DeviceName device, std::span<const Operand> inputs,
                   std::span<const Operand> outputs);
  RunReport run_automatic(std::span<const Operand> inputs, std::span<const Operand> outputs);
  /// The GPU that holds an operand, if any does. Throws Error if another device is forced.
  std::optional<DeviceName> home_of(std::span<const Operand> inputs,
                                    std::span<const Operand> outputs) const;

  std::shared_ptr<const Graph> graph_;
  Placement placement_;
  RunnerStock runners_;
  AutoChoice choice_;
};

}  // namespace pixlane::engine
