// The CPU time that this process burns, and ways to leave it short of cores.
#pragma once

#include <sched.h>

#include <thread>
#include <vector>

namespace pixlane::bench {

/// Of all threads. The share of one that is running on another core may lag by a clock tick.
double process_cpu_seconds();

/// While it lives, a thread spins for each usable core.
class BusyCores {
 public:
  BusyCores();

 private:
  std::vector<std::jthread> spinners_;
};

/// While it lives, every thread of the process is confined to the same few cores.
class CoreLimit {
 public:
  explicit CoreLimit(int cores);
  ~CoreLimit();
  CoreLimit(const CoreLimit&) = delete;
  CoreLimit& operator=(const CoreLimit&) = delete;

 private:
  cpu_set_t before_{};
};

}  // namespace pixlane::bench
