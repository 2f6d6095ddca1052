#include "engine/stream_meter.hpp"

#include <algorithm>
#include <cmath>

namespace pixlane::engine {

void LatencyHistogram::add(double seconds) {
  const double steps = std::log(std::max(seconds / first_edge_seconds, 1.0)) / std::log(growth);
  ++counts_[std::min(static_cast<std::size_t>(steps), counts_.size() - 1)];
  ++total_;
  least_ = std::min(least_, seconds);
  most_ = std::max(most_, seconds);
}

double LatencyHistogram::quantile(double share) const {
  if (total_ == 0) return 0;
  const double rank = share * static_cast<double>(total_);
  std::size_t bucket = 0;
  std::uint64_t seen = counts_[0];
  while (static_cast<double>(seen) < rank && seen < total_) seen += counts_[++bucket];
  const double middle = first_edge_seconds * std::pow(growth, static_cast<double>(bucket) + 0.5);
  return std::clamp(middle, least_, most_);
}

void StreamMeter::count_submission() {
  if (totals_.submitted++ == 0) first_submission_ = Clock::now();
}

void StreamMeter::begin_filtering() {
  if (filtering_++ == 0) busy_since_ = Clock::now();
}

void StreamMeter::end_filtering() {
  if (--filtering_ == 0) totals_.busy_seconds += seconds_since(busy_since_);
}

void StreamMeter::count_delivery(double latency_seconds, bool failed) {
  ++totals_.delivered;
  if (failed) ++totals_.failed;
  latencies_.add(latency_seconds);
  last_delivery_ = Clock::now();
}

StreamStats StreamMeter::stats() const {
  StreamStats stats = totals_;
  if (filtering_ > 0) stats.busy_seconds += seconds_since(busy_since_);
  if (last_delivery_ > first_submission_) {
    stats.frames_per_second =
        static_cast<double>(stats.delivered) / seconds(last_delivery_ - first_submission_);
  }
  stats.latency_p50_seconds = latencies_.quantile(0.5);
  stats.latency_p99_seconds = latencies_.quantile(0.99);
  return stats;
}

}  // namespace pixlane::engine
