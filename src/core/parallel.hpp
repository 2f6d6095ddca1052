#pragma once

#include <chrono>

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

/// Calls `lead` on this thread, and `help` up to `helpers` times on the pool's threads that become
/// free before `lead` returns, which may be none. Returns when all of them have.
void with_helpers(int helpers, FunctionRef<void()> lead, FunctionRef<void()> help);

/// Tells the processor that this thread is in a spin loop.
inline void cpu_relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

/// Returns false if `condition` has not come true after `limit`.
template <class Condition>
bool spin_until(Condition condition, std::chrono::microseconds limit) {
  const auto deadline = std::chrono::steady_clock::now() + limit;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    for (int pause = 0; pause < 8; ++pause) cpu_relax();
  }
  return true;
}

}  // namespace pixlane
