#include "bench/timing.hpp"

#include <unistd.h>

#include <algorithm>
#include <thread>

#include "core/integer_math.hpp"

namespace pixlane::bench {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int least_rounds = 3;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

double quantile(std::span<const double> sorted, double share) {
  const double position = share * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  const double next = sorted[std::min(below + 1, sorted.size() - 1)];
  return sorted[below] + (next - sorted[below]) * (position - static_cast<double>(below));
}

class Lane {
 public:
  Lane(const Timer& timer, const Schedule& schedule) : timer_(timer), schedule_(schedule) {}

  /// The first turn warms up and sizes the batch; the others count.
  void take_turn() {
    if (failure_ || spent_ >= schedule_.contestant_seconds) return;
    std::this_thread::sleep_for(schedule_.rest);
    try {
      if (calls_ == 0) {
        size_batch();
        return;
      }
      if (calls_ > 1 && schedule_.rest.count() > 0) timer_(1);
      seconds_.push_back(timer_(calls_) / calls_);
      spent_ += seconds_.back() * calls_;
    } catch (const std::exception& error) {
      failure_ = error.what();
    }
  }

  Finish finish() const {
    return failure_ ? Finish{std::nullopt, *failure_} : Finish{summarize(seconds_), ""};
  }

 private:
  void size_batch() {
    double one = timer_(1);
    if (one < schedule_.batch_seconds) one = timer_(2) / 2;
    const double fitting = schedule_.batch_seconds / std::max(one, 1e-9);
    calls_ = static_cast<int>(std::clamp<double>(fitting, 1, schedule_.max_calls));
  }

  const Timer& timer_;
  const Schedule& schedule_;
  int calls_ = 0;
  double spent_ = 0;
  std::vector<double> seconds_;
  std::optional<std::string> failure_;
};

}  // namespace

Timing summarize(std::vector<double> seconds) {
  std::ranges::sort(seconds);
  const double median = quantile(seconds, 0.5);
  const double half_range = (quantile(seconds, 0.75) - quantile(seconds, 0.25)) / 2;
  return {median, seconds.front(), median > 0 ? half_range / median : 0,
          static_cast<int>(seconds.size())};
}

Schedule Schedule::shortened() const {
  Schedule brief = *this;
  brief.rounds = 7;
  brief.batch_seconds /= 2;
  brief.budget_seconds /= 5;
  return brief;
}

Schedule Schedule::quickened() const {
  Schedule quick = *this;
  quick.rounds = least_rounds;
  quick.batch_seconds /= 4;
  return quick;
}

std::vector<Finish> race(std::span<const Timer> contestants, const Schedule& schedule) {
  std::vector<Lane> lanes;
  lanes.reserve(contestants.size());
  for (const Timer& timer : contestants) lanes.emplace_back(timer, schedule).take_turn();

  const auto start = Clock::now();
  for (int round = 0; round < schedule.rounds; ++round) {
    if (round >= least_rounds && seconds_since(start) >= schedule.budget_seconds) break;
    for (std::size_t turn = 0; turn < lanes.size(); ++turn) {
      lanes[(turn + round) % lanes.size()].take_turn();
    }
  }

  std::vector<Finish> finishes(lanes.size());
  std::ranges::transform(lanes, finishes.begin(), &Lane::finish);
  return finishes;
}

double seconds_for(int calls, FunctionRef<void()> call) {
  const auto start = Clock::now();
  for (int index = 0; index < calls; ++index) call();
  return seconds_since(start);
}

int rotation_slots(std::size_t buffer_bytes, std::size_t cache_bytes) {
  return static_cast<int>(
      std::clamp<std::size_t>(divide_up(2 * cache_bytes, buffer_bytes), 2, 128));
}

std::size_t host_cache_bytes() {
  return std::clamp(sysconf(_SC_LEVEL3_CACHE_SIZE), 16L << 20, 128L << 20);
}

}  // namespace pixlane::bench
