#pragma once

#include <atomic>

namespace pixlane::io {

/// A signal handler may set this. Readers that wait for a pipe or the network then throw Error.
inline std::atomic<bool> stop_requested = false;

}  // namespace pixlane::io
