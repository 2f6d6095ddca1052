#pragma once

#include <memory>
#include <vector>

#include <pixlane/trace.hpp>

#include "device/device.hpp"

namespace pixlane::transfer {

/// Puts the work of a device's queues on a trace's timeline. With no trace it does nothing.
class QueueTrace {
 public:
  QueueTrace(Device& device, Trace* trace) : device_(device), trace_(trace) {}

  /// Sets the device's clock against the host's. `queue` is idle.
  void start(Queue& queue) {
    if (trace_ == nullptr) return;
    spans_.clear();
    used_ = 0;
    mark(queue).wait();
    origin_ = Trace::Clock::now();
  }

  /// Calls `action(queue)`, which says whether it queued anything, and passes that on.
  template <class Action>
  bool around(Queue& queue, const char* name, Action action) {
    if (trace_ == nullptr) return action(queue);
    Event& begin = mark(queue);
    const bool queued = action(queue);
    if (queued) spans_.push_back({name, &begin, &mark(queue)});
    return queued;
  }

  /// Once the queues have finished.
  void flush() {
    const auto time_of = [&](const Event* event) {
      const std::chrono::duration<double> seconds(event->seconds_since(*events_[0]));
      return origin_ + std::chrono::duration_cast<Trace::Clock::duration>(seconds);
    };
    for (const Span& span : spans_)
      trace_->record(span.name, time_of(span.begin), time_of(span.end), span.name);
  }

 private:
  struct Span {
    const char* name;
    const Event* begin;
    const Event* end;
  };

  Event& mark(Queue& queue) {
    if (used_ == events_.size()) events_.push_back(device_.make_event(EventUse::timing));
    queue.record(*events_[used_]);
    return *events_[used_++];
  }

  Device& device_;
  Trace* trace_;
  Trace::Clock::time_point origin_;
  std::vector<std::unique_ptr<Event>> events_;
  std::size_t used_ = 0;
  std::vector<Span> spans_;
};

}  // namespace pixlane::transfer
