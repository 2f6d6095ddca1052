// The host's side of long_pass.cl, for separable filters whose windows are too long for a tile.
#pragma once

#include <array>

#include "backends/portable/portable_kernel.hpp"

namespace pixlane::portable {

/// Whether two passes over a separable filter's frame beat a tile of 32-bit cells that holds it.
bool has_long_window(const Node& node);

/// The node's two passes. Nothing unless it is a separable filter.
std::optional<std::array<PassKind, 2>> passes_of(const Node& node);

/// Each launcher runs long_pass.cl for one of those, and ignores the launch's body.
std::unique_ptr<DeviceKernel> make_long_passes(const Node& node, Device& device,
                                               std::array<Launcher, 2> launchers);

}  // namespace pixlane::portable
