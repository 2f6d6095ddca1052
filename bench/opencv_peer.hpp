#pragma once

#include "bench/peers.hpp"

namespace pixlane::bench {

/// OpenCV, in a Python process that times its own calls: only the Python package ships with Intel's
/// IPP. The interpreter is PIXLANE_BENCH_PYTHON, or else the source tree's .venv, or else python3.
std::unique_ptr<HostPeer> start_opencv_peer(int threads);

}  // namespace pixlane::bench
