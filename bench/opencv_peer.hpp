#pragma once

#include "bench/peers.hpp"
#include "bench/task_runners.hpp"

namespace pixlane::bench {

/// OpenCV, in a Python process that times its own calls: only the Python package ships with Intel's
/// IPP. If `simd` is "avx2", neither OpenCV nor IPP nor libvips uses AVX-512.
std::unique_ptr<HostPeer> start_opencv_peer(int threads, const std::string& simd);

/// The same with UMats on `device`. A batch of calls is queued, and then awaited once.
std::unique_ptr<HostPeer> start_opencv_on_opencl(const DeviceInfo& device);

/// One single-threaded process for each of `threads`, which loops over its own copy of a share of
/// the tasks. OpenCV's threads cannot divide such small frames, and Python's would take turns.
TaskRunner start_opencv_tasks(TaskLoad& load, int threads);

}  // namespace pixlane::bench
