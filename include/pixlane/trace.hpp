#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string>
#include <vector>

namespace pixlane {

/// A timeline of what threads and GPU queues did. Safe to use from several threads at once.
class Trace {
 public:
  using Clock = std::chrono::steady_clock;

  /// Spans beyond `capacity` are counted and left out, so recording never allocates.
  explicit Trace(std::size_t capacity = std::size_t{1} << 20);

  /// `name` must outlive the trace, as a string literal does. With no `queue`, the span belongs to
  /// the calling thread; otherwise to that GPU queue (also a literal) of the calling thread's
  /// frame.
  void record(const char* name, Clock::time_point begin, Clock::time_point end,
              const char* queue = nullptr);

  /// In the Trace Event format, which Perfetto and chrome://tracing open.
  std::string to_json() const;

  /// Records from its construction to its destruction, unless `trace` is null.
  class Span {
   public:
    Span(Trace* trace, const char* name)
        : trace_(trace),
          name_(name),
          begin_(trace != nullptr ? Clock::now() : Clock::time_point{}) {}
    ~Span() {
      if (trace_ != nullptr) trace_->record(name_, begin_, Clock::now());
    }
    Span(const Span&) = delete;
    Span& operator=(const Span&) = delete;

   private:
    Trace* trace_;
    const char* name_;
    Clock::time_point begin_;
  };

 private:
  struct Entry {
    const char* name;
    const char* queue;
    std::int64_t thread;
    Clock::time_point begin;
    Clock::time_point end;
  };

  mutable std::mutex mutex_;
  std::vector<Entry> entries_;
  std::size_t left_out_ = 0;
  Clock::time_point start_ = Clock::now();
};

}  // namespace pixlane
