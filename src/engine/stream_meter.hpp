// What a stream measures, in memory that does not grow with its length.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <limits>

#include <pixlane/stream.hpp>

namespace pixlane::engine {

/// Counts durations in buckets that are each 2% wider than the last.
class LatencyHistogram {
 public:
  void add(double seconds);
  /// The least duration that `share` of them do not exceed, to within 1%; 0 if there are none.
  double quantile(double share) const;

 private:
  static constexpr double first_edge_seconds = 1e-8;
  static constexpr double growth = 1.02;

  std::array<std::uint64_t, 1536> counts_{};  ///< The last edge is at about two days.
  std::uint64_t total_ = 0;
  double least_ = std::numeric_limits<double>::infinity();
  double most_ = 0;
};

/// Turns what happens to frames into StreamStats. One thread at a time may use it.
class StreamMeter {
 public:
  using Clock = std::chrono::steady_clock;

  static double seconds_since(Clock::time_point start) { return seconds(Clock::now() - start); }

  void count_submission();
  void count_drop() { ++totals_.dropped; }
  void begin_filtering();
  void end_filtering();
  void count_delivery(double latency_seconds, bool failed);

  std::uint64_t submitted() const { return totals_.submitted; }
  StreamStats stats() const;

 private:
  static double seconds(Clock::duration duration) {
    return std::chrono::duration<double>(duration).count();
  }

  StreamStats totals_;
  LatencyHistogram latencies_;
  int filtering_ = 0;
  Clock::time_point busy_since_;
  Clock::time_point first_submission_;
  Clock::time_point last_delivery_;
};

}  // namespace pixlane::engine
