#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <numeric>
#include <thread>

#include "engine/stream_meter.hpp"
#include "support/devices.hpp"
#include "support/environment.hpp"
#include "support/frames.hpp"

namespace pixlane::test {
namespace {

using Indices = std::vector<std::uint64_t>;

constexpr Format small{.width = 33, .height = 17};

Pipeline cpu_copy() { return Pipeline("copy", {.device = "cpu"}); }

Frame blank_pooled_frame() {
  Frame frame = pooled_frame(small);
  std::fill_n(frame.row(0), small.bytes(), std::byte{0});
  return frame;
}

/// A frame whose memory `watch` sees go.
Frame watched_frame(std::weak_ptr<void>& watch) {
  const auto samples = std::make_shared<std::vector<std::byte>>(small.bytes());
  watch = samples;
  return {MutableFrameView(small, samples->data()), samples};
}

Indices up_to(std::uint64_t count) {
  Indices indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

template <class Condition>
void wait_until(Condition condition) {
  while (!condition()) std::this_thread::sleep_for(std::chrono::microseconds(50));
}

/// A stream whose sink takes one frame each time that the test allows it.
class GatedStream {
 public:
  explicit GatedStream(const StreamOptions& options)
      : stream(
            cpu_copy(),
            [this](const StreamResult& result) {
              wait_until([&] { return delivered.size() < allowed_; });
              delivered.push_back(result.index);
            },
            options) {}
  ~GatedStream() { open(); }
  GatedStream(const GatedStream&) = delete;
  GatedStream& operator=(const GatedStream&) = delete;

  /// Returns when the frame's place has gone to the next.
  void deliver_one() {
    ++allowed_;
    wait_until([&] { return stream.stats().delivered == allowed_; });
  }
  void open() { allowed_ = UINT64_MAX; }

 private:
  std::atomic<std::uint64_t> allowed_{0};

 public:
  Indices delivered;
  Stream stream;
};

class StreamOn : public DeviceTest {};

TEST_P(StreamOn, FramesKeepTheirOrderFormatAndParameters) {
  Random random;
  const std::vector<Format> formats{
      {.width = 320, .height = 200, .channels = 3},
      {.width = 5, .height = 3, .type = SampleType::u16},
      {.width = 61, .height = 35, .channels = 3, .layout = Layout::yuv420}};
  const std::vector<std::string> stages{"gaussian:sigma=1", "gaussian:sigma=2 equalize", "copy"};
  std::vector<StreamResult> results;
  Stream stream(cpu_copy(), [&](const StreamResult& result) { results.push_back(result); });
  const Frame own_output(formats[0]);
  constexpr std::uint64_t count = 24;
  for (std::uint64_t index = 0; index < count; ++index) {
    if (index % 8 == 0) stream.set_pipeline(Pipeline(stages[index / 8], options()));
    const Frame input = random_frame(formats[index % 3], random);
    EXPECT_EQ(index == 3 ? stream.submit(input, own_output) : stream.submit(input), index);
  }
  stream.flush();

  ASSERT_EQ(results.size(), count);
  for (std::uint64_t index = 0; index < count; ++index) {
    const StreamResult& result = results[index];
    ASSERT_EQ(result.index, index);
    ASSERT_NO_THROW(if (result.error) std::rethrow_exception(result.error));
    EXPECT_EQ(result.input.format(), formats[index % 3]);
    EXPECT_TRUE(
        same_samples(result.output, run_reference(parse_stages(stages[index / 8]), result.input)));
  }
  EXPECT_EQ(results[3].output.row(0), own_output.row(0));
  const StreamStats stats = stream.stats();
  EXPECT_EQ(stats.delivered, count);
  EXPECT_GT(stats.busy_seconds, 0);
  EXPECT_GT(stats.frames_per_second, 0);
  EXPECT_GT(stats.latency_p50_seconds, 0);
  EXPECT_GE(stats.latency_p99_seconds, stats.latency_p50_seconds);
}

TEST_P(StreamOn, FramesOfGrowingSizesAreInFlightTogether) {
  Random random;
  const Frame whole = random_frame({.width = 256, .height = 96}, random);
  const std::vector<Stage> stages = parse_stages("median:ksize=5");
  std::vector<StreamResult> results;
  Stream stream(Pipeline(stages, options()),
                [&](const StreamResult& result) { results.push_back(result); }, {.in_flight = 4});
  for (int height = 1; height <= 96; ++height)
    stream.submit(Frame::copy_of(whole.region({0, 0, 256, height})));
  stream.flush();

  ASSERT_EQ(results.size(), 96);
  for (const StreamResult& result : results)
    ASSERT_NO_THROW(if (result.error) std::rethrow_exception(result.error));
  EXPECT_TRUE(same_samples(results.back().output, run_reference(stages, whole)));
}

RUN_ON(fast_implementations, StreamOn);

// Ten seconds of 60 frames a second, into work that takes as long as three of them.
TEST(Stream, ALiveSourceLosesItsOldestFramesAndMemoryStaysFlat) {
  constexpr std::uint64_t count = 600;
  const FramePoolUsage before = frame_pool_usage();
  GatedStream live({.in_flight = 3, .queue = 2, .when_full = WhenFull::drop_oldest});
  Indices expected = up_to(4);
  std::size_t frame_bytes = 0;
  {
    const Frame one = blank_pooled_frame();
    frame_bytes = frame_pool_usage().bytes_in_use - before.bytes_in_use;
  }
  for (std::uint64_t index = 0; index < count; ++index) {
    live.stream.submit(blank_pooled_frame());
    if (index % 3 == 2) live.deliver_one();
    // The place of a delivered frame goes to the older of the two that wait.
    if (index % 3 == 2 && index > 2) expected.push_back(index - 1);
    ASSERT_LE(frame_pool_usage().bytes_held, before.bytes_held + (3 * 2 + 2 + 1) * frame_bytes);
  }
  expected.push_back(count - 1);
  live.open();
  live.stream.flush();
  EXPECT_EQ(live.delivered, expected);
  EXPECT_EQ(live.stream.stats().dropped, count - expected.size());
  EXPECT_EQ(frame_pool_usage().bytes_in_use, before.bytes_in_use);
}

TEST(Stream, AFileSourceWaitsAndLosesNothing) {
  constexpr std::uint64_t count = 200;
  constexpr std::uint64_t room = 2 + 3;
  GatedStream file({.in_flight = 2, .queue = 3});
  std::thread producer([&] {
    for (std::uint64_t index = 0; index < count; ++index) file.stream.submit(blank_pooled_frame());
  });
  for (std::uint64_t done = 0; done < count; ++done) {
    const std::uint64_t most = std::min(done + room, count);
    wait_until([&] { return file.stream.stats().submitted >= most; });
    EXPECT_EQ(file.stream.stats().submitted, most);
    file.deliver_one();
  }
  producer.join();
  EXPECT_EQ(file.delivered, up_to(count));
  EXPECT_EQ(file.stream.stats().dropped, 0U);
}

TEST(Stream, DroppedAndDeliveredFramesAreReleasedAtOnce) {
  GatedStream live({.in_flight = 1, .queue = 1, .when_full = WhenFull::drop_oldest});
  std::array<std::weak_ptr<void>, 3> watches;
  for (std::weak_ptr<void>& watch : watches) live.stream.submit(watched_frame(watch));
  EXPECT_TRUE(!watches[0].expired() && watches[1].expired() && !watches[2].expired());
  live.open();
  live.stream.flush();
  EXPECT_TRUE(watches[0].expired() && watches[2].expired());
}

TEST(Stream, WhatItReleasesMayCallItBack) {
  GatedStream live({.in_flight = 1, .queue = 1, .when_full = WhenFull::drop_oldest});
  std::atomic<int> released{0};
  const auto call_back = [&](const void* /*memory*/) {
    released += live.stream.stats().submitted > 0 ? 1 : 0;
  };
  Trace trace(16);
  const Frame samples = blank_pooled_frame();
  for (int frame = 0; frame < 3; ++frame) {
    live.stream.set_pipeline(Pipeline("copy", {.device = "cpu", .trace = {&trace, call_back}}));
    live.stream.submit(Frame(samples, std::shared_ptr<void>(nullptr, call_back)));
  }
  live.open();
  live.stream.flush();
  live.stream.set_pipeline(cpu_copy());
  EXPECT_EQ(released, 6);
}

TEST(Stream, SeveralThreadsMaySubmitAndFlush) {
  for (const WhenFull when_full : {WhenFull::block, WhenFull::drop_oldest}) {
    Indices delivered;
    Stream stream(cpu_copy(),
                  [&](const StreamResult& result) { delivered.push_back(result.index); },
                  {.in_flight = 4, .when_full = when_full});
    const auto produce = [&] {
      for (int frame = 1; frame <= 200; ++frame) {
        const std::uint64_t index = stream.submit(blank_pooled_frame());
        if (frame % 50 != 0) continue;
        stream.set_pipeline(cpu_copy());
        stream.flush();
        const StreamStats stats = stream.stats();
        EXPECT_GT(stats.delivered + stats.dropped, index);
      }
    };
    std::array threads{std::thread(produce), std::thread(produce), std::thread(produce)};
    for (std::thread& thread : threads) thread.join();
    EXPECT_EQ(delivered.size() + stream.stats().dropped, 600U);
    EXPECT_EQ(std::ranges::adjacent_find(delivered, std::greater_equal{}), delivered.end());
    EXPECT_TRUE(when_full == WhenFull::drop_oldest || delivered.size() == 600);
  }
}

TEST(Stream, AFrameThatFailsIsDeliveredInItsTurnAndTheRestGoOn) {
  Random random;
  std::vector<StreamResult> results;
  Stream stream(Pipeline("equalize"), [&](const StreamResult& each) { results.push_back(each); });
  stream.submit(random_frame({.width = 4, .height = 4, .type = SampleType::f32}, random));
  stream.submit(blank_pooled_frame(), Frame({.width = 1, .height = 1}));
  stream.submit(Frame());
  stream.submit(blank_pooled_frame());
  stream.flush();
  ASSERT_EQ(results.size(), 4U);
  const std::array causes{"f32", "1x1", "0x0"};
  for (std::size_t index = 0; index < causes.size(); ++index) {
    ASSERT_TRUE(results[index].error);
    EXPECT_TRUE(fails_with(causes[index], [&] { std::rethrow_exception(results[index].error); }));
    EXPECT_EQ(results[index].output.row(0), nullptr);
  }
  EXPECT_FALSE(results[3].error);
  EXPECT_EQ(stream.stats().failed, 3U);
}

TEST(Stream, ASinkThatThrowsEndsItAndFreesAProducerThatWaits) {
  std::atomic<bool> may_throw{false};
  int calls = 0;
  Stream stream(cpu_copy(), [&](const StreamResult& /*result*/) {
    ++calls;
    wait_until([&] { return may_throw.load(); });
    throw Error(ErrorCode::io, "the disk is full");
  });
  std::array<std::weak_ptr<void>, 5> watches;
  for (std::weak_ptr<void>& watch : watches) stream.submit(watched_frame(watch));
  const auto submit = [&] { stream.submit(blank_pooled_frame()); };
  std::thread producer([&] { EXPECT_TRUE(fails_with("disk", submit)); });
  may_throw = true;
  producer.join();
  EXPECT_TRUE(fails_with("disk", [&] { stream.flush(); }));
  EXPECT_TRUE(fails_with("disk", submit));
  EXPECT_EQ(calls, 1);
  EXPECT_EQ(stream.stats().dropped, 4U);
  for (const std::weak_ptr<void>& watch : watches) EXPECT_TRUE(watch.expired());
}

TEST(Stream, TheSinkGetsNoSignalsAndMayNotSubmitOrFlush) {
  Stream stream(cpu_copy(), [&](const StreamResult& result) {
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    EXPECT_EQ(sigismember(&blocked, SIGINT), 1);
    EXPECT_TRUE(fails_with("must not call submit", [&] { stream.submit(result.input); }));
    EXPECT_TRUE(fails_with("must not call flush", [&] { stream.flush(); }));
    stream.set_pipeline(cpu_copy());
  });
  stream.submit(blank_pooled_frame());
  stream.flush();
  EXPECT_EQ(stream.stats().delivered, 1U);
}

TEST(Stream, DestructionDeliversWhatIsInFlightAndReleasesTheRest) {
  Indices delivered;
  std::array<std::weak_ptr<void>, 40> watches;
  std::atomic<bool> all_submitted{false};
  {
    const auto sink = [&](const StreamResult& result) {
      wait_until([&] { return all_submitted.load(); });
      delivered.push_back(result.index);
    };
    Stream stream(cpu_copy(), sink, {.in_flight = 3, .queue = 37});
    for (std::weak_ptr<void>& watch : watches) stream.submit(watched_frame(watch));
    all_submitted = true;
  }
  EXPECT_GE(delivered.size(), 3U);
  EXPECT_EQ(delivered, up_to(delivered.size()));
  for (const std::weak_ptr<void>& watch : watches) EXPECT_TRUE(watch.expired());
}

TEST(Stream, RefusesBadOptions) {
  const auto start = [](const StreamOptions& options) {
    return [options] { const GatedStream stream(options); };
  };
  EXPECT_TRUE(fails_with("in_flight must be 1 to", start({.in_flight = 0})));
  EXPECT_TRUE(fails_with("in_flight must be 1 to", start({.in_flight = 1 << 30})));
  EXPECT_TRUE(fails_with("queue must be 1 to", start({.queue = -1})));
  EXPECT_TRUE(fails_with("needs a sink", [] { const Stream stream(cpu_copy(), nullptr); }));
}

#ifdef __GLIBC__
TEST(Stream, SaysWhenItCannotStartItsThreads) {
  pthread_attr_t usual;
  pthread_attr_t impossible;
  ASSERT_EQ(pthread_getattr_default_np(&usual), 0);
  pthread_attr_init(&impossible);
  pthread_attr_setstacksize(&impossible, std::size_t{1} << 60);
  pthread_setattr_default_np(&impossible);
  EXPECT_TRUE(fails_with("cannot start a thread", [] { const GatedStream stream({}); }));
  pthread_setattr_default_np(&usual);
  pthread_attr_destroy(&impossible);
  pthread_attr_destroy(&usual);
}
#endif

TEST(Stream, LatencyQuantilesAreWithinOnePercent) {
  for (const double unit : {1e-6, 1e-3, 10.0}) {
    engine::LatencyHistogram latencies;
    EXPECT_EQ(latencies.quantile(0.5), 0);
    for (int step = 1000; step >= 1; --step) latencies.add(step * unit);
    EXPECT_NEAR(latencies.quantile(0.5), 500 * unit, 5 * unit);
    EXPECT_NEAR(latencies.quantile(0.99), 990 * unit, 9.9 * unit);
  }
}

}  // namespace
}  // namespace pixlane::test
