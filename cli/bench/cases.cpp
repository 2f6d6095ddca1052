#include "bench/cases.hpp"

#include <fmt/core.h>

#include <array>
#include <numeric>
#include <random>

#include <pixlane/pipeline.hpp>

namespace pixlane::bench {
namespace {

/// Positive weights that sum to 1. Being random, they have no symmetry or low rank to exploit.
Kernel random_kernel(int side) {
  std::mt19937 random(side);
  Kernel kernel{side, side, std::vector<double>(static_cast<std::size_t>(side) * side)};
  for (double& weight : kernel.weights) weight = static_cast<double>(1 + random() % 1000);
  const double sum = std::accumulate(kernel.weights.begin(), kernel.weights.end(), 0.0);
  for (double& weight : kernel.weights) weight = static_cast<float>(weight / sum);
  return kernel;
}

std::vector<FilterCase> cases_of(const Format& format, Border border) {
  const auto bilateral = [&](int d) -> Stage {
    return Bilateral{d, 30 * level_size(format.type), 3, border};
  };
  const auto dense = [&](int side) -> Stage {
    return Filter2d{.kernel = random_kernel(side), .border = border};
  };
  const auto gaussian = [&](int taps, double sigma) -> Stage {
    return Gaussian{sigma, taps, border};
  };
  const Stage clahe = Clahe{.clip = 2};
  const auto gray_or_rgb = [&](double gray, double rgb) {
    return format.channels == 1 ? gray : rgb;
  };

  std::vector<FilterCase> cases{
      {"bilateral d=5", {bilateral(5)}, Targets{gray_or_rgb(8, 4), 5}},
      {"bilateral d=9", {bilateral(9)}, Targets{gray_or_rgb(8, 4), 5, gray_or_rgb(3, 1)}},
      {"bilateral d=15", {bilateral(15)}, Targets{gray_or_rgb(8, 4), 5}},
      {"dense 3x3", {dense(3)}, Targets{1.5, 1.1}},
      {"dense 7x7", {dense(7)}, Targets{gray_or_rgb(6, 4), gray_or_rgb(8, 5), gray_or_rgb(3, 1)}},
      {"dense 15x15", {dense(15)}, Targets{1.5, 15}},
      {"gaussian 5 sigma=0", {gaussian(5, 0)}, Targets{2.5, 1.1}},
      {"gaussian 5 sigma=1.1", {gaussian(5, 1.1)}, Targets{2.5, 1.1}},
      {"gaussian 19 sigma=3", {gaussian(19, 3)}, Targets{1.5, 10}},
  };
  // The rest would take minutes on such large frames, and show nothing new.
  if (format.type != SampleType::u8 && format.channels > 1) return cases;
  cases.push_back({"gaussian 7 sigma=1.4", {gaussian(7, 1.4)}});
  cases.push_back({"dense 31x31", {dense(31)}, Targets{1, 15}});
  cases.push_back({"gaussian 61 sigma=10", {gaussian(61, 10)}, Targets{1, 10}});
  cases.push_back({"gaussian 301 sigma=50", {gaussian(301, 50)}, Targets{1, 1}});
  cases.push_back({"copy", {Copy{}}});
  if (format.type != SampleType::f32) {
    cases.push_back({"equalize", {Equalize{}}});
    cases.push_back({"clahe", {clahe}, Targets{3, 1}});
    cases.push_back({"bilateral d=9 + clahe", {bilateral(9), clahe}});
  }
  cases.push_back({"histogram noisy", {}, Targets{2, 1.6}});
  cases.push_back({"histogram flat", {}, Targets{2, 1.6}, Picture::flat});
  return cases;
}

}  // namespace

Format FilterCase::output_format() const {
  return is_histogram() ? format : Pipeline(stages, {.device = "cpu"}).output_format(format);
}

std::string FilterCase::frame_name() const {
  constexpr std::array by_channels{"gray", "2ch", "rgb", "4ch"};
  const char* kind = by_channels.at(format.channels - 1);
  if (format.layout == Layout::planar) kind = "planar";
  if (format.is_yuv()) kind = format.layout == Layout::nv12 ? "nv12" : "yuv420";
  return fmt::format("{} {}", to_string(format.type), kind);
}

std::vector<FilterCase> filter_cases(int width, int height, Border border) {
  std::vector<Format> formats{{width, height, 1}, {width, height, 3}};
  for (const SampleType type : {SampleType::u16, SampleType::f32}) {
    for (int channels = 1; channels <= 4; ++channels)
      formats.push_back({width, height, channels, type});
  }
  std::vector<FilterCase> cases;
  for (const Format& format : formats) {
    for (FilterCase& filter : cases_of(format, border)) {
      filter.format = format;
      if (format.type != SampleType::u8) filter.targets.reset();
      cases.push_back(std::move(filter));
    }
  }
  return cases;
}

}  // namespace pixlane::bench
