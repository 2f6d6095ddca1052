#include "library/random_cases.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>
#include <numeric>

#include "library/random_stages.hpp"

namespace pixlane::test {
namespace {

using enum SampleType;

std::string random_border(Random& random) {
  return random.pick<std::string>({"reflect101", "reflect", "replicate", "wrap", "constant"});
}

std::string random_on(Random& random) { return random.between(0, 5) == 0 ? "luma" : "channels"; }

void add(RandomCase& test, const std::string& stage) {
  test.stages.push_back(parse_stage(stage));
  test.description += stage + " ";
}

void add_gaussian(RandomCase& test, Random& random) {
  const auto size = [&] { return 2 * random.between(0, random.pick({2, 4, 12, 40, 90})) + 1; };
  const int width = size();
  const int height = random.between(0, 2) == 0 ? size() : width;
  const double sigma = random.pick({0.0, 0.0, 0.3, random.real(0.5, 3), random.real(3, 40)});
  add(test, fmt::format("gaussian:ksize={}x{},sigma={},border={},on={}", width, height, sigma,
                        random_border(random), random_on(random)));
}

void add_dense(RandomCase& test, Random& random) {
  const auto size = [&] { return random.between(1, random.pick({3, 5, 8, 17, 36})); };
  const int width = size();
  const int height = random.between(0, 1) == 0 ? size() : width;
  const Kernel kernel = random_kernel(width, height, random);
  const auto border = static_cast<Border>(random.between(0, 4));
  std::optional<SampleType> dtype;
  if (random.between(0, 4) == 0) dtype = random.pick({u8, u16, s16, f32});
  test.description += fmt::format("dense {}x{} border {} to {} ", width, height,
                                  static_cast<int>(border), dtype ? to_string(*dtype) : "same");
  if (random.between(0, 3) == 0) {
    const Format& format = test.input.format();
    const bool fits = width <= format.width && height <= format.height;
    const auto mode = static_cast<ConvolveMode>(random.between(0, fits ? 2 : 1));
    test.description += fmt::format("convolve mode {} ", static_cast<int>(mode));
    test.stages.emplace_back(Convolve{kernel, mode, dtype, border});
    return;
  }
  const bool centred = random.between(0, 1) == 0;
  test.stages.emplace_back(Filter2d{kernel, centred ? -1 : random.between(0, width - 1),
                                    centred ? -1 : random.between(0, height - 1),
                                    random.pick({0.0, 0.0, 0.5, 64.0, -20.25}), dtype, border});
}

/// One of the stages that are a kernel in factors. With `may_convert`, perhaps to another type.
void add_separable(RandomCase& test, Random& random, bool may_convert) {
  const auto size = [&] { return random.between(1, random.pick({3, 5, 8, 17, 60})); };
  const Pair<int> ksize{size(), size()};
  const Pair<int> anchor{random.between(-1, ksize.x - 1), random.between(-1, ksize.y - 1)};
  std::string where = "border=" + random_border(random);
  if (may_convert && random.between(0, 1) == 0) {
    where += fmt::format(",dtype={}", to_string(random.pick({u8, u16, s16, f32})));
  } else {
    where += ",on=" + random_on(random);
  }
  const std::string scaled =
      fmt::format("scale={},delta={},{}", random.pick({1.0, 1.0, 0.25, -0.1}),
                  random.pick({0.0, 0.0, 64.0, -20.25}), where);
  const int kind = random.between(0, 4);
  const int odd = random.pick({1, 3, 3, 5, 7, 13});
  if (kind == 0) add(test, fmt::format("laplacian:ksize={},{}", odd, scaled));
  if (kind == 1) {
    add(test, fmt::format("sobel:dx={},dy={},ksize={},{}", random.between(0, 2),
                          random.between(1, 2), odd, scaled));
  }
  if (kind < 2) return;
  add(test, fmt::format("box:ksize={}x{},anchor_x={},anchor_y={},normalize={},{}", ksize.x, ksize.y,
                        anchor.x, anchor.y, random.between(0, 3) != 0, where));
  if (kind < 4) return;
  const Box box = std::get<Box>(test.stages.back());
  test.description += "(as separable, with random taps) ";
  test.stages.back() = Separable{random_kernel(ksize.x, 1, random),
                                 random_kernel(1, ksize.y, random),
                                 anchor.x,
                                 anchor.y,
                                 random.pick({0.0, 0.5}),
                                 box.dtype,
                                 box.border,
                                 box.on};
}

void add_bilateral(RandomCase& test, Random& random) {
  const int d = random.between(2, random.pick({5, 9, 15, 15, 21}));
  const double percent = random.pick({0.2, 4.0, 12.0, 30.0, 150.0});
  add(test, fmt::format("bilateral:d={},sigma_color={}%,sigma_space={},border={},on={}", d, percent,
                        random.pick({0.7, 3.0, 75.0}), random_border(random), random_on(random)));
}

void add_contrast(RandomCase& test, Random& random) {
  const Format& format = test.input.format();
  const int least_bits = format.range == ColorRange::limited ? 8 : 1;
  const int bits = random.between(0, 1) == 0 ? 0 : random.between(least_bits, format.depth());
  const std::string common =
      fmt::format("bits={},on={}", bits, random.pick<std::string>({"luma", "channels"}));
  const int most_tiles = format.type == u8 ? 12 : 3;
  add(test,
      random.between(0, 2) == 0
          ? "equalize:" + common
          : fmt::format("clahe:clip={},tiles={}x{},{}", random.pick({0.0, 2.0, 40.0, 900.0}),
                        random.between(1, most_tiles), random.between(1, most_tiles), common));
}

Format random_chain_format(Random& random) {
  Format format = random_format(random, {u8, u8, u8, u16});
  format.width = random.pick({format.width, format.width + 900});  // Wide rows make short strips.
  format.height = format.width > 900 ? random.between(100, 200) : format.height;
  if (random.between(0, 1) == 0) return format;
  format.layout = random.pick({Layout::yuv420, Layout::yuv422, Layout::yuv444, Layout::nv12});
  format.channels = 3;
  format.alpha = false;
  format.bits = format.type == u16 ? 10 : 0;
  format.range = random.pick({ColorRange::full, ColorRange::limited});
  return format;
}

void add_chain(RandomCase& test, Random& random) {
  for (int count = random.between(2, 4); count > 0; --count) {
    const int kind = random.between(0, 4);
    const std::string where =
        fmt::format("border={},on={}", random_border(random), random_on(random));
    if (kind == 0) add(test, fmt::format("gaussian:ksize={},{}", random.pick({3, 9, 41}), where));
    if (kind == 1) add(test, "bilateral:d=3,sigma_color=20%,sigma_space=2," + where);
    if (kind == 2) add_contrast(test, random);
    if (kind == 4) add_separable(test, random, false);
    if (kind == 3) {
      test.description += "dense 2x5 ";
      test.stages.emplace_back(
          Filter2d{.kernel = random_kernel(2, 5, random), .anchor_y = random.between(0, 4)});
    }
  }
}

void add_non_finite(const Frame& frame, Random& random) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  for (const float value : {std::nanf(""), infinity, -infinity}) {
    const Format& format = frame.format();
    frame.row<float>(
        random.between(0, static_cast<int>(format.height) -
                              1))[random.between(0, static_cast<int>(format.width) - 1)] = value;
  }
}

}  // namespace

Format random_format(Random& random, std::initializer_list<SampleType> types) {
  Format format{.width = random.between(1, random.pick({4, 40, 150, 330})),
                .height = random.between(1, random.pick({4, 40, 40, 150})),
                .channels = random.pick({1, 1, 2, 3, 3, 4}),
                .type = random.pick(types),
                .layout = random.between(0, 7) == 0 ? Layout::planar : Layout::interleaved,
                .order = random.pick({ChannelOrder::rgb, ChannelOrder::bgr})};
  format.alpha = format.channels % 2 == 0 && random.between(0, 2) == 0;
  return format;
}

Kernel random_kernel(int width, int height, Random& random) {
  Kernel kernel{width, height, std::vector<double>(static_cast<std::size_t>(width) * height)};
  enum { smoothing, signed_weights, small_integers, sixteenths, huge };
  const int kind =
      random.pick({smoothing, smoothing, signed_weights, small_integers, sixteenths, huge});
  for (double& weight : kernel.weights) {
    if (kind == smoothing) weight = random.real(0.01, 1);
    if (kind == signed_weights) weight = random.real(-1, 1.1) / std::sqrt(width * height);
    if (kind == small_integers) weight = random.between(-2, 2);
    if (kind == sixteenths) weight = random.between(-3, 4) / 16.0;  // Many ties.
    if (kind == huge) weight = random.pick({-32639, 32639, 0, 1});
  }
  const double sum = std::accumulate(kernel.weights.begin(), kernel.weights.end(), 0.0);
  for (double& weight : kernel.weights) weight /= kind == smoothing ? sum : 1;
  return kernel;
}

RandomCase random_case(Family family, Random& random) {
  Format format = random_format(random, {u8, u8, u8, u16, s16, f32});
  if (family == Family::bilateral) format = random_format(random, {u8, u8, u8, u16, f32});
  if (family == Family::contrast) format = random_format(random, {u8, u8, u16});
  if (family == Family::chain) format = random_chain_format(random);
  if (family > Family::chain) format = random_stage_format(random);
  const Pixels pixels =
      random.pick({Pixels::noise, Pixels::noise, Pixels::smooth, Pixels::extremes, Pixels::flat});
  RandomCase test{to_string(format) + ": ", {}, random_frame(format, random, pixels)};
  if (format.type == f32 && random.between(0, 2) == 0) add_non_finite(test.input, random);
  if (family == Family::gaussian) add_gaussian(test, random);
  if (family == Family::dense) add_dense(test, random);
  if (family == Family::separable) add_separable(test, random, true);
  if (family == Family::bilateral) add_bilateral(test, random);
  if (family == Family::contrast) add_contrast(test, random);
  if (family == Family::chain) add_chain(test, random);
  if (family > Family::chain) add_stages(family, test, random);
  return test;
}

}  // namespace pixlane::test
