#include <pixlane/trace.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <set>
#include <string_view>
#include <utility>

namespace pixlane {
namespace {

/// Counts from 1 in the order in which threads first record. Unlike the system's ids, never reused.
std::int64_t thread_number() {
  static std::atomic<std::int64_t> last{0};
  thread_local const std::int64_t number = ++last;
  return number;
}

std::string json_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    if (static_cast<unsigned char>(letter) < ' ') {
      quoted += fmt::format("\\u{:04x}", static_cast<int>(letter));
      continue;
    }
    if (letter == '"' || letter == '\\') quoted += '\\';
    quoted += letter;
  }
  return quoted + '"';
}

/// Exact, because viewers hide spans that rounding has made overlap.
std::string microseconds(Trace::Clock::duration duration) {
  const std::int64_t nanoseconds = std::chrono::nanoseconds(duration).count();
  return fmt::format("{}.{:03}", nanoseconds / 1000, nanoseconds % 1000);
}

/// A thread, and one of its GPU queues or nothing.
using Track = std::pair<std::int64_t, std::string_view>;

/// The format has only threads, so each track poses as one.
std::string track_events(int id, int thread, std::string_view queue) {
  const std::string name =
      fmt::format("thread {}{}{}", thread, queue.empty() ? "" : ", GPU ", queue);
  return fmt::format(
      ",\n"
      R"({{"ph":"M","pid":1,"tid":{0},"name":"thread_name","args":{{"name":{1}}}}},)"
      "\n"
      R"({{"ph":"M","pid":1,"tid":{0},"name":"thread_sort_index","args":{{"sort_index":{0}}}}})",
      id, json_string(name));
}

}  // namespace

Trace::Trace(std::size_t capacity) { entries_.reserve(capacity); }

void Trace::record(const char* name, Clock::time_point begin, Clock::time_point end,
                   const char* queue) {
  const Entry entry{name, queue != nullptr ? queue : "", thread_number(), begin,
                    std::max(begin, end)};
  const std::lock_guard lock(mutex_);
  if (entries_.size() < entries_.capacity()) {
    entries_.push_back(entry);
  } else {
    ++left_out_;
  }
}

std::string Trace::to_json() const {
  std::unique_lock lock(mutex_);
  std::vector<Entry> entries = entries_;
  const std::size_t left_out = left_out_;
  lock.unlock();

  // A span comes before those that it encloses.
  std::sort(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) {
    return a.begin != b.begin ? a.begin < b.begin : a.end > b.end;
  });
  const Clock::time_point origin = entries.empty() ? start_ : std::min(start_, entries[0].begin);
  std::map<Track, int> track_ids;
  for (const Entry& entry : entries) track_ids.try_emplace({entry.thread, entry.queue});

  std::string json =
      fmt::format(R"({{"otherData":{{"spans_left_out":{}}},"traceEvents":[)"
                  "\n"
                  R"({{"ph":"M","pid":1,"name":"process_name","args":{{"name":"pixlane"}}}})",
                  left_out);
  int last_id = 0;
  std::set<std::int64_t> threads;
  for (auto& [track, id] : track_ids) {
    id = ++last_id;
    threads.insert(track.first);
    json += track_events(id, static_cast<int>(threads.size()), track.second);
  }
  for (const Entry& entry : entries) {
    json += fmt::format(
        ",\n"
        R"({{"ph":"X","pid":1,"tid":{},"name":{},"ts":{},"dur":{}}})",
        track_ids.at({entry.thread, entry.queue}), json_string(entry.name),
        microseconds(entry.begin - origin), microseconds(entry.end - entry.begin));
  }
  return json + "\n]}\n";
}

}  // namespace pixlane
