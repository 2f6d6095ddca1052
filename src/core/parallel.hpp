#pragma once

#include "core/function_ref.hpp"

namespace pixlane {

inline constexpr int max_threads = 1024;

/// Calls `task(index, worker)` for each index below `count`, in rising order of start, on at most
/// `threads` threads: the caller (worker 0) and those of a shared pool that are free. No two tasks
/// of one call hold the same `worker` at once. The first exception stops the rest and is rethrown.
///
/// Any number of threads may call it at once. The pool starts on first need, sleeps when idle and
/// is rebuilt in a forked child.
void parallel_for(int count, int threads, FunctionRef<void(int index, int worker)> task);

/// Tells the processor that this thread is in a spin loop.
inline void cpu_relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

}  // namespace pixlane
