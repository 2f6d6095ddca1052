#include <algorithm>
#include <cmath>
#include <limits>

#include "core/fail.hpp"
#include "ops/definition.hpp"
#include "ops/linear.hpp"
#include "ops/point.hpp"
#include "primitives/tables.hpp"

namespace pixlane::ops {
namespace {

constexpr double max_sigma = (max_axis_taps - 1) / 8.0;

Pair<double> sigma_of(const Gaussian& stage) {
  return {stage.sigma.x, stage.sigma.y == 0 ? stage.sigma.x : stage.sigma.y};
}

void check_axis(int ksize, double sigma) {
  require(sigma >= 0, "sigma must not be negative, but is {}", sigma);
  require(ksize != 0 || sigma > 0, "give sigma or ksize");
  require(ksize == 0 || (ksize > 0 && ksize % 2 == 1), "ksize must be odd and positive, not {}",
          ksize);
  require(ksize <= max_axis_taps, "ksize is {}; the limit is {}", ksize, max_axis_taps);
  require(ksize != 0 || sigma <= max_sigma, "sigma is {}; without ksize the limit is {}", sigma,
          max_sigma);
}

/// The fractional bits of OpenCV's taps for a type, or 0 where it uses floats.
int fixed_bits(SampleType type) {
  if (type == SampleType::u8) return 8;
  return type == SampleType::u16 ? 16 : 0;
}

/// One axis's weights as the type rounds them, without the zeros at both ends.
std::vector<float> axis_taps(int ksize, double sigma, SampleType type) {
  if (ksize == 0) {
    ksize = static_cast<int>(std::nearbyint(sigma * (type == SampleType::u8 ? 6 : 8) + 1)) | 1;
  }
  const std::vector<double> weights = primitives::gaussian_weights(ksize, sigma);
  std::vector<float> taps(weights.begin(), weights.end());
  if (const int bits = fixed_bits(type); bits != 0) {
    const std::vector<std::uint32_t> fixed = primitives::quantize_symmetric(weights, bits);
    std::transform(fixed.begin(), fixed.end(), taps.begin(), [bits](std::uint32_t tap) {
      return std::ldexp(static_cast<float>(tap), -bits);
    });
  }
  const auto counts = [](float tap) { return tap >= std::numeric_limits<float>::min(); };
  const auto zeros = std::find_if(taps.begin(), taps.end(), counts) - taps.begin();
  return {taps.begin() + zeros, taps.end() - zeros};
}

std::vector<std::uint32_t> as_integers(const std::vector<float>& taps, int bits) {
  std::vector<std::uint32_t> integers;
  for (const float tap : taps)
    integers.push_back(static_cast<std::uint32_t>(std::ldexp(tap, bits)));
  return integers;
}

ValueId blur(const Gaussian& stage, Lowering& lowering, const Part& part) {
  Graph& graph = lowering.graph();
  const SampleType type = part.shape.type;
  const std::vector<float> x_taps = axis_taps(stage.ksize.x, sigma_of(stage).x, type);
  const std::vector<float> y_taps = axis_taps(stage.ksize.y, sigma_of(stage).y, type);
  const auto width = static_cast<int>(x_taps.size());
  const auto height = static_cast<int>(y_taps.size());
  if (width == 1 && height == 1) return part.value;
  const primitives::Window window{width, height, width / 2, height / 2, stage.border, part.zero};

  const auto in_floats = [&](ValueId input) {
    return graph.add_image(primitives::FloatSeparable{window, x_taps, y_taps, part.levels}, {input},
                           graph.shape(input));
  };
  const int bits = fixed_bits(type);
  if (part.alpha) {
    return weighted_by_alpha(lowering, part, type, {.ties_up = bits != 0, .levels = part.levels},
                             in_floats);
  }
  if (bits == 0) return in_floats(part.value);
  return graph.add_image(
      primitives::FixedSeparable{window, as_integers(x_taps, bits), as_integers(y_taps, bits)},
      {part.value}, part.shape);
}

void check_blur(const Gaussian& stage) {
  check_axis(stage.ksize.x, stage.sigma.x);
  check_axis(stage.ksize.y, sigma_of(stage).y);
}

Gaussian blur_of(const Unsharp& stage) { return {stage.sigma, stage.ksize, stage.border}; }

ValueId sharpen(const Unsharp& stage, Lowering& lowering, const Part& part) {
  const ValueId sharp =
      add_formula(lowering.graph(), part.value, {mix_step(1 + stage.amount, -stage.amount)}, part,
                  blur(blur_of(stage), lowering, part));
  const int last = part.shape.channels - 1;
  return part.alpha ? lowering.with_channel(sharp, last, part.value, last) : sharp;
}

}  // namespace

Definition define(Gaussian& stage) {
  return {
      .name = "gaussian",
      .summary = "Gaussian blur, as cv::GaussianBlur. Give sigma, ksize or both.",
      .types = all_sample_types(),
      .parameters = {{"sigma", &stage.sigma,
                      "The standard deviation in pixels; 0 takes it from ksize."},
                     {"ksize", &stage.ksize,
                      "The window's size, which is odd; 0 takes it from sigma."},
                     border_parameter(stage.border),
                     on_parameter(stage.on)},
      .check = [&stage] { check_blur(stage); },
      .lower =
          [&stage](Lowering& lowering) {
            lowering.filter_planes(stage.on,
                                   [&](const Part& part) { return blur(stage, lowering, part); });
          },
  };
}

Definition define(Unsharp& stage) {
  return {
      .name = "unsharp",
      .summary = "Sharpening: adds the difference between the image and its Gaussian blur.",
      .types = all_sample_types(),
      .parameters = {{"sigma", &stage.sigma, "The blur's standard deviation in pixels."},
                     {"amount", &stage.amount, "How many times the difference is added."},
                     {"ksize", &stage.ksize,
                      "The blur's window, which is odd; 0 takes it from sigma."},
                     border_parameter(stage.border),
                     on_parameter(stage.on)},
      .check =
          [&stage] {
            check_blur(blur_of(stage));
            as_float("amount", stage.amount);
          },
      .lower =
          [&stage](Lowering& lowering) {
            lowering.filter_planes(
                stage.on, [&](const Part& part) { return sharpen(stage, lowering, part); });
          },
  };
}

}  // namespace pixlane::ops
