// The reference against the textbook formulas in f64, within the bounds of docs/numerics.md.
#include <algorithm>
#include <cmath>

#include "core/border.hpp"
#include "library/random_cases.hpp"
#include "support/devices.hpp"

namespace pixlane::test {
namespace {

using enum SampleType;

/// A frame's samples as doubles, with a border.
class Image {
 public:
  Image(const FrameView& frame, Border border)
      : width(static_cast<int>(frame.format().width)),
        height(static_cast<int>(frame.format().height)),
        channels(frame.format().channels),
        samples_(samples_of(frame)),
        border_(border) {}

  double at(int x, int y, int channel) const {
    x = border_index(x, width, border_);
    y = border_index(y, height, border_);
    return x < 0 || y < 0 ? 0 : samples_[(y * width + x) * channels + channel];
  }

  /// The largest difference between `result` and `exact(x, y, channel)`.
  template <class Exact>
  static double error(const FrameView& result, Exact exact) {
    const Image got(result, Border::constant);
    double worst = 0;
    for (int y = 0; y < got.height; ++y) {
      for (int x = 0; x < got.width; ++x) {
        for (int c = 0; c < got.channels; ++c) {
          worst = std::max(worst, std::abs(got.at(x, y, c) - exact(x, y, c)));
        }
      }
    }
    return worst;
  }

  int width;
  int height;
  int channels;

 private:
  std::vector<double> samples_;
  Border border_;
};

double bilateral_error(const FrameView& input, const Bilateral& stage) {
  const Image image(input, stage.border);
  const int radius = stage.d / 2;
  return Image::error(run_reference({stage}, input), [&](int x, int y, int channel) {
    double sum = 0;
    double total = 0;
    for (int dy = -radius; dy <= radius; ++dy) {
      for (int dx = -radius; dx <= radius; ++dx) {
        if (dx * dx + dy * dy > radius * radius) continue;
        double distance = 0;
        for (int c = 0; c < image.channels; ++c) {
          distance += std::abs(image.at(x + dx, y + dy, c) - image.at(x, y, c));
        }
        const double weight =
            std::exp(-0.5 * (std::pow(distance / stage.sigma_color.value, 2) +
                             (dx * dx + dy * dy) / std::pow(stage.sigma_space, 2)));
        sum += weight * image.at(x + dx, y + dy, channel);
        total += weight;
      }
    }
    return sum / total;
  });
}

TEST(Accuracy, BordersFoldAtAnyDistance) {
  const auto row = [](Border border) {
    std::string letters;
    for (int x = -7; x < 10; ++x) letters += "0abc"[border_index(x, 3, border) + 1];
    return letters;
  };
  EXPECT_EQ(row(Border::reflect101),
            "bcbabcb"
            "abc"
            "babcbab");
  EXPECT_EQ(row(Border::reflect),
            "aabccba"
            "abc"
            "cbaabcc");
  EXPECT_EQ(row(Border::replicate),
            "aaaaaaa"
            "abc"
            "ccccccc");
  EXPECT_EQ(row(Border::wrap),
            "cabcabc"
            "abc"
            "abcabca");
  EXPECT_EQ(row(Border::constant),
            "0000000"
            "abc"
            "0000000");
}

TEST(Accuracy, Filter2d) {
  Random random;
  for (int index = 0; index < 80; ++index) {
    const SampleType type = random.pick({u8, u8, u16, s16, f32});
    const Frame input =
        random_frame({23, 19, 2, type}, random, random.pick({Pixels::noise, Pixels::extremes}));
    const Kernel kernel = random_kernel(random.between(1, 15), random.between(1, 15), random);
    const Filter2d stage{.kernel = kernel, .delta = 0.25, .border = static_cast<Border>(index % 5)};
    const Image image(input, stage.border);
    const double lowest = type == s16 ? -32768 : 0;
    const double highest = type == u8 ? 255 : lowest + 65535;
    double gain = 0;
    for (const double weight : kernel.weights) gain += std::abs(weight);
    const double error = Image::error(run_reference({stage}, input), [&](int x, int y, int c) {
      double sum = stage.delta;
      for (int j = 0; j < kernel.height; ++j) {
        for (int i = 0; i < kernel.width; ++i) {
          sum += kernel.weights[j * kernel.width + i] *
                 image.at(x + i - kernel.width / 2, y + j - kernel.height / 2, c);
        }
      }
      return type == f32 ? sum : std::clamp(sum, lowest, highest);
    });
    const double float_bound = 1e-6 * (gain * (type == f32 ? 1 : highest) + 1);
    EXPECT_LT(error, float_bound + (type == f32 ? 0 : type == u8 ? 1 : 0.5)) << "case " << index;
  }
}

TEST(Accuracy, Bilateral) {
  Random random;
  for (int index = 0; index < 30; ++index) {
    const SampleType type = random.pick({u8, u16, f32});
    const double scale = type == u8 ? 255 : type == u16 ? 65535 : 1;
    const Frame input = random_frame({17, 13, 1 + index % 4, type}, random,
                                     random.pick({Pixels::noise, Pixels::smooth}));
    const Bilateral stage{random.pick({3, 9, 19}), scale * random.real(0.02, 0.6),
                          random.real(0.5, 8), static_cast<Border>(index % 5)};
    EXPECT_LT(bilateral_error(input, stage), type == f32 ? 1e-6 : 0.6) << "case " << index;
  }
}

/// Many equal neighbours with a tiny weight each are where rounded weights do most harm.
TEST(Accuracy, BilateralOnAnImpulseIsWithinOneOfTheRoundedFormula) {
  std::vector<double> samples(15 * 15, 0);
  samples[7 * 15 + 7] = 255;
  const Frame impulse = frame_of({15, 15}, samples);
  for (const double sigma_space : {3.0, 10.0, 75.0}) {
    for (int sigma_color = 50; sigma_color < 80; ++sigma_color) {
      EXPECT_LT(bilateral_error(impulse, {15, sigma_color, sigma_space, Border::constant}), 1.5);
    }
  }
}

TEST(Accuracy, FloatBilateralDoesNotDependOnTheRange) {
  const Frame input = frame_of({2, 2, 1, f32}, {100, 102, 199, 200});
  EXPECT_LT(bilateral_error(input, {3, 2.7, 1, Border::constant}), 200 * 1e-6);
}

TEST(Accuracy, GaussianOfSignedSamples) {
  Random random;
  const Frame input = random_frame({31, 9, 1, s16}, random);
  const Image image(input, Border::reflect101);
  const double error =
      Image::error(run_reference({Gaussian{.sigma = 1.5}}, input), [&](int x, int y, int c) {
        double sum = 0;
        double total = 0;
        for (int dy = -6; dy <= 6; ++dy) {
          for (int dx = -6; dx <= 6; ++dx) {
            const double weight = std::exp(-(dx * dx + dy * dy) / (2 * 1.5 * 1.5));
            sum += weight * image.at(x + dx, y + dy, c);
            total += weight;
          }
        }
        return sum / total;
      });
  EXPECT_LT(error, 0.55);
}

}  // namespace
}  // namespace pixlane::test
