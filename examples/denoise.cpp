// Filters pixels that the program owns, and counts the result. Usage: denoise [DEVICE]
#include <cstdint>
#include <cstdio>
#include <numeric>
#include <random>
#include <vector>

#include <pixlane/pixlane.hpp>

namespace {

constexpr int gray = 128;

/// How many samples are within 4 of the true gray.
std::uint64_t close_to_gray(const pixlane::FrameView& frame) {
  const pixlane::Histogram histogram = pixlane::histogram(frame);
  const auto middle = histogram.channels[0].counts.begin() + gray;
  return std::accumulate(middle - 4, middle + 5, std::uint64_t{0});
}

}  // namespace

int main(int argc, char** argv) try {
  const pixlane::Format format{.width = 640, .height = 480};
  std::vector<std::uint8_t> noisy(format.bytes());
  std::minstd_rand random;
  for (std::uint8_t& sample : noisy) sample = gray - 20 + random() % 41;

  // A view wraps memory without a copy.
  const pixlane::FrameView input(format, noisy.data());
  const pixlane::Frame output(format);

  // Build a pipeline once and run it on every frame. As text, this one is
  // "bilateral:d=9,sigma_color=30,sigma_space=3".
  const pixlane::Pipeline denoise({pixlane::Bilateral{.d = 9, .sigma_color = 30, .sigma_space = 3}},
                                  {.device = argc > 1 ? argv[1] : "auto"});
  const pixlane::RunReport report = denoise.run(input, output);

  const auto before = static_cast<double>(close_to_gray(input));
  const auto after = static_cast<double>(close_to_gray(output));
  const double percent = 100.0 / static_cast<double>(noisy.size());
  std::printf("Ran on %s. Samples close to the true gray: %.0f%% before, %.0f%% after.\n",
              report.device.c_str(), before * percent, after * percent);
  return after > before ? 0 : 1;
} catch (const pixlane::Error& error) {
  std::fprintf(stderr, "denoise: %s\n", error.what());
  return 1;
}
