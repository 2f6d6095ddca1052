#pragma once

#include "bench/peers.hpp"

namespace pixlane::bench {

/// Runs the suite that the arguments after argv[0] name, prints its report, and returns the exit
/// status: 0 done, 1 failed or a wrong output, 2 wrong usage. A missed speed target is no failure.
int run_command(int argc, char** argv, const Peers& peers);

}  // namespace pixlane::bench
