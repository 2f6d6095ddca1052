// Smooths frames from a pretend camera in the background. Usage: live [DEVICE]
#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <thread>

#include <pixlane/pixlane.hpp>

int main(int argc, char** argv) try {
  const pixlane::Format format{.width = 1280, .height = 720, .channels = 3};
  const pixlane::Options options{.device = argc > 1 ? argv[1] : "auto"};

  const auto show = [](const pixlane::StreamResult& result) {
    if (result.error) std::rethrow_exception(result.error);
    std::printf("frame %" PRIu64 " from %s starts with %d\n", result.index,
                result.report.device.c_str(), *result.output.row<std::uint8_t>(0));
  };
  pixlane::Stream stream(pixlane::Pipeline("gaussian:sigma=1", options), show,
                         {.when_full = pixlane::WhenFull::drop_oldest});

  for (int shot = 0; shot < 12; ++shot) {
    if (shot == 6) stream.set_pipeline(pixlane::Pipeline("gaussian:sigma=3", options));
    const pixlane::Frame frame = pixlane::pooled_frame(format);
    std::memset(frame.row(0), 20 * shot, format.bytes());
    stream.submit(frame);
    std::this_thread::sleep_for(std::chrono::milliseconds(16));
  }
  stream.flush();

  const pixlane::StreamStats stats = stream.stats();
  std::printf("%" PRIu64 " dropped; median latency %.1f ms\n", stats.dropped,
              stats.latency_p50_seconds * 1e3);
  return 0;
} catch (const pixlane::Error& error) {
  std::fprintf(stderr, "live: %s\n", error.what());
  return 1;
}
