#pragma once

#include <memory>

#include "exec/pass_runner.hpp"
#include "exec/runner.hpp"
#include "transfer/navigator.hpp"

namespace pixlane {

/// Runs host frames through at most `budget` bytes of device memory, or less if the device has
/// less. It makes the CPU's passes, in bands as high as fit; what lasts between passes waits on the
/// host.
std::unique_ptr<Runner> make_tiled_runner(std::shared_ptr<const Graph> graph, transfer::Port& port,
                                          const transfer::Policy& policy, std::size_t budget);

/// The same, for the bands of a frame that is never whole in memory.
std::unique_ptr<PassRunner> make_tiled_pass_runner(std::shared_ptr<const Graph> graph,
                                                   transfer::Port& port,
                                                   const transfer::Policy& policy,
                                                   std::size_t budget);

/// The memory that one runner may take on `device`. A `limit` of 0 is none.
std::size_t memory_budget(const Device& device, std::size_t limit);

}  // namespace pixlane
