#include "bench/cpu_load.hpp"

#include <ctime>
#include <filesystem>
#include <string>

#include "core/cpu_limits.hpp"
#include "core/fail.hpp"

namespace pixlane::bench {
namespace {

/// Affinity belongs to threads, and the library's and the driver's have started already.
void confine_all_threads(const cpu_set_t& cores) {
  std::error_code unlisted;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task", unlisted)) {
    // This fails for a thread that has just ended.
    sched_setaffinity(std::stoi(task.path().filename()), sizeof cores, &cores);
  }
}

}  // namespace

double process_cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

BusyCores::BusyCores() {
  for (int core = usable_cpus(); core > 0; --core) {
    spinners_.emplace_back([](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
      }
    });
  }
}

CoreLimit::CoreLimit(int cores) {
  if (sched_getaffinity(0, sizeof before_, &before_) != 0) {
    fail(ErrorCode::unsupported, "cannot read which cores this process may use");
  }
  cpu_set_t few{};
  for (int core = 0; core < CPU_SETSIZE && CPU_COUNT(&few) < cores; ++core) {
    if (CPU_ISSET(core, &before_)) CPU_SET(core, &few);
  }
  confine_all_threads(few);
  if (usable_cpus() > cores) fail(ErrorCode::unsupported, "cannot limit this process's cores");
}

CoreLimit::~CoreLimit() { confine_all_threads(before_); }

}  // namespace pixlane::bench
