#pragma once

#include <chrono>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/function_ref.hpp"

namespace pixlane::bench {

/// In a second.
inline constexpr double microseconds = 1e6;

/// Makes `calls` calls back to back and returns the seconds that they took together.
using Timer = std::function<double(int calls)>;

struct Timing {
  double median = 0;  ///< Seconds a call.
  double fastest = 0;
  double spread = 0;  ///< Half the distance between the quartiles, as a share of the median.
  int rounds = 0;
};

/// `seconds` is not empty.
Timing summarize(std::vector<double> seconds);

struct Schedule {
  int rounds = 15;
  double batch_seconds = 0.02;  ///< How long one contestant's turn should last.
  int max_calls = 1000;         ///< In one turn.
  double budget_seconds = 2;    ///< Once it is spent, no round after the third starts.
  /// A contestant whose timed turns add up to this takes no more.
  double contestant_seconds = std::numeric_limits<double>::infinity();
  /// Rest before each turn, for the last contestant's threads to stop spinning. A batch of short
  /// calls then starts with an untimed one, which wakes this contestant's threads.
  std::chrono::milliseconds rest{0};

  /// For a suite of many cases: about a third of the time.
  Schedule shortened() const;
  Schedule quickened() const;
};

/// A contestant's timing, or what it threw.
struct Finish {
  std::optional<Timing> timing;
  std::string failure;
};

/// Warms the contestants up and then lets them take turns, so that a change in the machine's load
/// or clock falls on all alike. One that throws drops out, and the rest go on.
std::vector<Finish> race(std::span<const Timer> contestants, const Schedule& schedule);

/// By the host's clock.
double seconds_for(int calls, FunctionRef<void()> call);

/// How many buffers to rotate through so that each has left a cache before its next use.
int rotation_slots(std::size_t buffer_bytes, std::size_t cache_bytes);

/// The CPU's last-level cache, within bounds: a virtual machine may report none, or all of a
/// socket's of which it gets a small part.
std::size_t host_cache_bytes();

}  // namespace pixlane::bench
