#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <vector>

#include <pixlane/pipeline.hpp>

namespace pixlane {

/// What submitting does when the queue is full.
enum class WhenFull {
  block,        ///< Waits for room, so that no frame is lost. For files.
  drop_oldest,  ///< Drops the frame that has waited longest, and counts it. For live sources.
};

struct StreamOptions {
  static constexpr int max_in_flight = 64;
  static constexpr int max_queue = 65536;

  int in_flight = 3;  ///< Frames that are being filtered or delivered at once.
  int queue = 2;      ///< Frames that may wait for their turn; at least 1.
  WhenFull when_full = WhenFull::block;
};

struct StreamResult {
  std::uint64_t index = 0;  ///< What submit returned. Dropped frames leave gaps.
  Frame input;
  Frame output;  ///< Keep a copy of the Frame to keep its samples.
  RunReport report;
  double latency_seconds = 0;  ///< From entering the queue until filtered, and next in order.
  /// Why this frame failed; `output` then holds nothing. The stream goes on with the next.
  std::exception_ptr error;
  std::vector<Frame> sides = {};  ///< One for each of the pipeline's side outputs.
};

struct StreamStats {
  std::uint64_t submitted = 0;
  std::uint64_t delivered = 0;  ///< With those that failed.
  std::uint64_t failed = 0;
  std::uint64_t dropped = 0;       ///< With those discarded after the sink threw.
  double busy_seconds = 0;         ///< During which at least one frame was being filtered.
  double frames_per_second = 0;    ///< From the first submission to the last delivery.
  double latency_p50_seconds = 0;  ///< Over all frames so far, to within 2%.
  double latency_p99_seconds = 0;
};

/// Filters frames in the background, several at a time, and delivers them in order. Once it has
/// warmed up on a format it allocates nothing more for it, and while it is idle its threads sleep.
/// Any thread may call its methods, but the sink must not call submit or flush, or destroy it.
class Stream {
 public:
  /// Gets one result at a time, on one of the stream's threads. A slow sink holds the stream back.
  /// If it throws, the remaining frames are discarded, and submit and flush throw that from then
  /// on.
  using Sink = std::function<void(const StreamResult&)>;

  Stream(Pipeline pipeline, Sink sink, const StreamOptions& options = {});
  /// Delivers the frames in flight and discards those that wait. Call flush first to lose none.
  ~Stream();
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  /// Queues `input`, whose samples must not change until it is delivered or dropped, and returns
  /// its index. The result goes to a pooled frame. The format may differ from frame to frame.
  std::uint64_t submit(Frame input);
  /// The result goes to `output`. Frame(view, nullptr) wraps memory that you keep alive yourself.
  std::uint64_t submit(Frame input, Frame output);

  /// Frames submitted from now on go through `pipeline`; earlier ones keep theirs.
  void set_pipeline(Pipeline pipeline);

  /// Returns when every frame submitted so far has been delivered or dropped.
  void flush();

  StreamStats stats() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace pixlane
