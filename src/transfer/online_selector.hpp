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
/// Safe to use from several threads at once. Frames that are in flight together split the time
/// between them, so that their cost is the inverse of the throughput. A frame counts only if all of
/// them took its route: otherwise a route could win by slowing the others down.
class OnlineSelector {
 public:
  /// The first candidate is where it starts. The last resort is the one that cannot fail.
  OnlineSelector(const std::vector<Route>& candidates, const Route& last_resort,
                 const Situation& situation);

  struct Pick {
    Route route;
    int candidate = 0;
    bool is_trial = false;
    double share_at_start = 0;
    std::uint64_t changes_at_start = 0;
    bool started_alone = true;  ///< No frame was on another route.
  };

  Pick pick();
  /// `now` is in seconds, from any fixed moment. Every start is followed by one finish.
  void start(Pick& pick, double now);
  void finish(const Pick& pick, double now, bool succeeded = true);
  /// The route could not get its memory. It is left out until the next search.
  void report_failure(const Pick& pick);

 private:
  static constexpr int window = 7;

  /// The last few times of one route.
  class Times {
   public:
    void add(double seconds) { seconds_[count_++ % window] = seconds; }
    std::uint64_t count() const { return count_; }
    /// The mean without the worst: one hiccup does not count, but stalls that keep coming do.
    double typical() const;
    /// Steadier, for noticing a lasting change.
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
    int in_flight = 0;
  };

  /// The candidate that should get the next frame, or -1 when the search is over.
  int next_trial() const;
  int fastest() const;
  void begin_search();
  void advance_clock(double now);
  void watch_settled_route();

  std::mutex mutex_;
  std::vector<Candidate> candidates_;
  int last_resort_ = 0;
  int settled_ = 0;  ///< During a search, where it starts.
  bool searching_ = true;
  double settled_seconds_ = 0;
  std::uint64_t frames_settled_ = 0;
  std::uint64_t next_look_;

  int in_flight_ = 0;
  bool frames_overlap_ = false;  ///< They have, during this search.
  int latest_ = 0;               ///< The candidate that started last.
  std::uint64_t changes_ = 0;    ///< Of `latest_`.
  double clock_ = 0;
  double share_ = 0;  ///< The time so far of a frame that was always in flight.
};

}  // namespace pixlane::transfer
