#pragma once

#include <memory>

#include "exec/runner.hpp"
#include "transfer/navigator.hpp"

namespace pixlane {

/// Runs host frames through at most `budget` bytes of device memory, or less if the device has
/// less. It makes the CPU's passes, in bands as high as fit; what lasts between passes waits on the
/// host.
std::unique_ptr<Runner> make_tiled_runner(std::shared_ptr<const Graph> graph, transfer::Port& port,
                                          const transfer::Policy& policy, std::size_t budget);

}  // namespace pixlane
