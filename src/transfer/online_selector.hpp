#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <vector>

#include "transfer/route.hpp"

namespace pixlane::transfer {

/// Finds the fastest route for one kind of frame by timing the frames themselves.
///
/// It tries each candidate, drops the clear losers at once, gives the close ones more frames, and
/// settles on the best. It tries nothing that is expected to take over twice as long as the best so
/// far. It looks again when the settled route's time shifts, and at growing intervals in any case,
/// because a route with few threads does not notice that the machine has become free.
///
/// Safe to use from several threads at once.
class OnlineSelector {
 public:
  /// The first candidate is where it starts. The last resort is the one that cannot fail.
  OnlineSelector(const std::vector<Route>& candidates, const Route& last_resort,
                 const Situation& situation);

  struct Pick {
    Route route;
    int candidate = 0;
    bool is_trial = false;
  };

  Pick pick();
  void report(const Pick& pick, double seconds);
  /// The route could not get its memory. It is left out until the next search.
  void report_failure(const Pick& pick);

 private:
  static constexpr int window = 7;

  /// The last few times of one route.
  class Times {
   public:
    void add(double seconds) { seconds_[count_++ % window] = seconds; }
    std::uint64_t count() const { return count_; }
    double median() const;

   private:
    std::array<double, window> seconds_{};
    std::uint64_t count_ = 0;
  };

  struct Candidate {
    Route route;
    double estimate = 0;
    Times times = {};
    bool failed = false;
  };

  /// The candidate that should get the next frame, or -1 when the search is over.
  int next_trial() const;
  int fastest() const;
  void begin_search();

  std::mutex mutex_;
  std::vector<Candidate> candidates_;
  int last_resort_ = 0;
  int settled_ = 0;  ///< During a search, where it starts.
  bool searching_ = true;
  double settled_seconds_ = 0;
  std::uint64_t frames_settled_ = 0;
  std::uint64_t next_look_;
};

}  // namespace pixlane::transfer
