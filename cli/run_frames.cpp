#include "run_frames.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include <pixlane/error.hpp>
#include <pixlane/frame_pool.hpp>

#include "console.hpp"
#include "engine/engine.hpp"
#include "engine/stream_meter.hpp"

namespace pixlane::cli {
namespace {

/// What the frames in flight may take unless the user asks for more. Three 8K RGB frames fit.
constexpr std::size_t in_flight_budget_bytes = std::size_t{768} << 20;
/// Below this, handing a frame to another thread takes about as long as filtering it.
constexpr std::size_t tiny_frame_bytes = 16384;

/// A line on a terminal that counts frames, and is wiped at the end.
class Progress {
 public:
  Progress(bool wanted, std::optional<std::int64_t> total)
      : enabled_(wanted && isatty(STDERR_FILENO) != 0),
        of_total_(total ? fmt::format(" of {}", *total) : "") {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() {
    if (shown_) std::fputs("\r\033[K", stderr);
  }

  void update(std::int64_t frames) {
    if (!enabled_ || since_shown_.seconds() < 0.5) return;
    std::fputs(fmt::format("\rframe {}{}", frames, of_total_).c_str(), stderr);
    since_shown_ = {};
    shown_ = true;
  }

 private:
  bool enabled_;
  std::string of_total_;
  bool shown_ = false;
  Stopwatch since_shown_;
};

class FrameLoop {
 public:
  FrameLoop(io::FrameReader& reader, const Pipeline& pipeline, io::FrameWriter& writer,
            const RunCommand& command, const Options& options)
      : reader_(reader),
        pipeline_(pipeline),
        writer_(writer),
        command_(command),
        options_(options),
        progress_(!command.quiet, reader.metadata().frame_count) {
    summary_.input = reader.format();
    summary_.output = pipeline.output_format(summary_.input);
  }

  RunSummary run() {
    summary_.stats = should_overlap() ? run_overlapped() : run_in_turn();
    return summary_;
  }

 private:
  bool should_overlap() const {
    // One picture has nothing to overlap with, and would not earn back threads or pinned memory.
    if (reader_.metadata().frame_count == 1) return false;
    return command_.live || command_.in_flight != 0 || summary_.input.bytes() >= tiny_frame_bytes;
  }

  StreamStats run_in_turn() {
    const Frame input(summary_.input);
    const Frame output(summary_.output);
    engine::StreamMeter meter;
    while (read(input)) {
      meter.count_submission();
      const Stopwatch latency;
      meter.begin_filtering();
      const RunReport report = pipeline_.run(input, output);
      meter.end_filtering();
      const double latency_seconds = latency.seconds();
      write(output, report);
      meter.count_delivery(latency_seconds, false);
    }
    return meter.stats();
  }

  StreamStats run_overlapped() {
    StreamOptions flow{.in_flight = choose_in_flight()};
    if (command_.live) {
      flow.queue = 1;  // Only the newest frame is worth waiting for.
      flow.when_full = WhenFull::drop_oldest;
    }
    summary_.in_flight = flow.in_flight;
    Stream stream(
        pipeline_, [this](const StreamResult& result) { receive(result); }, flow);
    try {
      while (true) {
        Frame input = pooled_frame(summary_.input);
        if (!read(input)) break;
        stream.submit(std::move(input));
      }
    } catch (const Error&) {
      stream.flush();  // A pipe still gets the whole frames that came before a damaged one.
      throw;
    }
    stream.flush();
    if (written_ == 0 && skipped_) std::rethrow_exception(skipped_);
    return stream.stats();
  }

  int choose_in_flight() const {
    if (command_.in_flight != 0) return command_.in_flight;
    // Each frame in flight filters on a thread of its own, which would overstep the user's limit.
    const bool on_gpu = engine::DeviceName::parse(options_.device).has_own_memory();
    if (options_.threads != 0 && !on_gpu) return 1;
    const std::size_t fit =
        in_flight_budget_bytes / (summary_.input.bytes() + summary_.output.bytes());
    return std::clamp(static_cast<int>(fit), 1, StreamOptions{}.in_flight);
  }

  void receive(const StreamResult& result) {
    if (!result.error) {
      write(result.output, result.report);
      return;
    }
    try {
      std::rethrow_exception(result.error);
    } catch (const Error& error) {
      if (!command_.live || error.code() != ErrorCode::device_failure) throw;
      print_message(fmt::format("left out frame {}: {}", result.index + 1, error.what()));
      skipped_ = result.error;
    }
  }

  bool read(const MutableFrameView& frame) {
    const Trace::Clock::time_point begin = Trace::Clock::now();
    if (!reader_.read(frame)) return false;
    if (options_.trace) options_.trace->record("read", begin, Trace::Clock::now());
    return true;
  }

  void write(const FrameView& frame, const RunReport& report) {
    const Trace::Span span(options_.trace.get(), "write");
    writer_.write(frame);
    summary_.report = report;
    progress_.update(++written_);
  }

  io::FrameReader& reader_;
  const Pipeline& pipeline_;
  io::FrameWriter& writer_;
  const RunCommand& command_;
  const Options& options_;
  Progress progress_;
  RunSummary summary_;
  std::int64_t written_ = 0;
  std::exception_ptr skipped_;  ///< Why a frame was last left out.
};

}  // namespace

RunSummary run_frames(io::FrameReader& reader, const Pipeline& pipeline, io::FrameWriter& writer,
                      const RunCommand& command, const Options& options) {
  return FrameLoop(reader, pipeline, writer, command, options).run();
}

}  // namespace pixlane::cli
