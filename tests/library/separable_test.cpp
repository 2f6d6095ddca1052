// box, sobel, laplacian and separable against filter2d with the whole kernel, and known results.
#include <algorithm>

#include "library/random_cases.hpp"
#include "ops/lower.hpp"
#include "support/devices.hpp"
#include "support/environment.hpp"

namespace pixlane::test {
namespace {

using enum SampleType;
using Taps = std::vector<double>;

Kernel outer_product(const Taps& across, const Taps& down) {
  Kernel kernel{static_cast<int>(across.size()), static_cast<int>(down.size()), {}};
  for (const double y : down) {
    for (const double x : across) kernel.weights.push_back(x * y);
  }
  return kernel;
}

Kernel laplacian_of_size_7() {
  const Taps second{1, 2, -1, -4, -1, 2, 1};
  const Taps smooth{1, 6, 15, 20, 15, 6, 1};
  Kernel kernel = outer_product(second, smooth);
  const Kernel other = outer_product(smooth, second);
  for (int i = 0; i < 49; ++i) kernel.weights[i] = (kernel.weights[i] + other.weights[i]) / 256;
  return kernel;
}

/// Plain, with alpha, planar, and YUV of limited range.
std::vector<Format> formats_with_rules() {
  std::vector<Format> formats{{21, 18, 3, u8},
                              {3, 2, 1, s16},
                              {21, 18, 4, u8},
                              {21, 18, 2, u16},
                              {21, 18, 3, u8, Layout::planar},
                              {22, 18, 3, u8, Layout::yuv420}};
  formats[2].alpha = formats[3].alpha = true;
  formats[5].range = ColorRange::limited;
  return formats;
}

TEST(Separable, EveryStageIsFilter2dWithItsWholeKernel) {
  Random random;
  const Taps across{0.25, 0.5, 0.125, 0.125};
  const Taps down{1, -2, 0, 0.5, 1, 0.25, 0.5, -1};
  for (const Format& format : formats_with_rules()) {
    for (int index = 0; index < 10; ++index) {
      const auto border = static_cast<Border>(index % 5);
      const On on = index < 5 ? On::channels : On::luma;
      SCOPED_TRACE(to_string(format) + ", case " + std::to_string(index));
      const Frame input = random_frame(format, random);
      const auto agree = [&](const Stage& stage, Filter2d dense, double tolerance) {
        dense.border = border;
        dense.on = on;
        return same_samples(run_reference({stage}, input), run_reference({dense}, input),
                            tolerance);
      };
      EXPECT_TRUE(agree(Box{{7, 5}, true, 1, 4, {}, border, on}, {{7, 5, Taps(35, 1.0 / 35)}, 1, 4},
                        format.alpha ? 1 : 0));
      EXPECT_TRUE(agree(Sobel{1, 0, 7, 1.0 / 64, 3, {}, border, on},
                        {outer_product({-1. / 64, -4. / 64, -5. / 64, 0, 5. / 64, 4. / 64, 1. / 64},
                                       {1, 6, 15, 20, 15, 6, 1}),
                         -1, -1, 3},
                        format.type == u8 ? 0 : 1));
      EXPECT_TRUE(agree(Laplacian{7, 1.0 / 256, 100, {}, border, on},
                        {laplacian_of_size_7(), -1, -1, 100}, format.type == u8 ? 0 : 1));
      EXPECT_TRUE(agree(Separable{{4, 1, across}, {1, 8, down}, 3, 0, 2.5, {}, border, on},
                        {outer_product(across, down), 3, 0, 2.5}, 0));
    }
  }
}

TEST(Separable, KnownResults) {
  const Frame ramp = frame_of({4, 1}, {0, 10, 30, 60});
  const auto result = [&](std::string_view stage) {
    return samples_of(run_reference(parse_stages(stage), ramp));
  };
  EXPECT_EQ(result("sobel:dx=1,dtype=s16"), (Taps{0, 120, 200, 0}));
  EXPECT_EQ(result("sobel:dx=1,ksize=1,scale=-1,dtype=s16"), (Taps{0, -30, -50, 0}));
  EXPECT_EQ(result("sobel:dx=1,ksize=-1,dtype=f32"), (Taps{0, 480, 800, 0}));
  EXPECT_EQ(result("laplacian:dtype=s16"), (Taps{20, 10, 10, -60}));
  EXPECT_EQ(result("laplacian:ksize=3"), (Taps{80, 40, 40, 0}));
  EXPECT_EQ(result("box:ksize=3"), (Taps{7, 13, 33, 40}));
  EXPECT_EQ(result("box:ksize=3x1,normalize=false"), (Taps{20, 40, 100, 120}));
  EXPECT_EQ(result("box:ksize=2x1,anchor_x=0,normalize=0"), (Taps{10, 40, 90, 90}));
}

TEST(Separable, AFlatImageStaysFlatUnderAnyBox) {
  for (const Pair<int> ksize : {Pair(2, 1), Pair(2), Pair(16), Pair(101), Pair(257, 255)}) {
    for (const auto& [type, value] : {std::pair(u8, 254), std::pair(u16, 65533)}) {
      const Frame flat = frame_of({5, 4, 1, type}, Taps(20, value));
      EXPECT_TRUE(same_samples(run_reference({Box{ksize}}, flat), flat)) << ksize.x;
    }
  }
}

TEST(Separable, ALargeKernelIsNeverMultipliedOut) {
  for (const Format& format : formats_with_rules()) {
    const auto stages = parse_stages("box:ksize=101,border=constant laplacian:ksize=31");
    const Graph graph = ops::lower_pipeline(stages, format, false).graph;
    for (const Node& node : graph.nodes()) {
      EXPECT_EQ(node.as<primitives::FixedDense>(), nullptr);
      const auto* dense = node.as<primitives::FloatDense>();
      EXPECT_TRUE(dense == nullptr || dense->weights.size() <= 9);
    }
  }
}

TEST(Separable, BadParametersAreNamed) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"box", "ksize is required"},
           {"box:ksize=3x0", "ksize must be 1 to 65535, not 0"},
           {"box:ksize=3,anchor_y=3", "anchor_y must lie in the kernel"},
           {"box:ksize=3,normalize=maybe", "normalize must be true|false"},
           {"sobel", "give dx or dy"},
           {"sobel:dx=-1", "dx must not be negative"},
           {"sobel:dy=3", "dy is 3; with ksize=3 the limit is 2"},
           {"sobel:dx=1,dy=1,ksize=-1", "Scharr"},
           {"sobel:dx=1,ksize=4", "ksize must be odd"},
           {"laplacian:ksize=33", "1 to 31"},
           {"laplacian:scale=1e39", "scale must fit f32"}}) {
    EXPECT_TRUE(fails_with(message, [&word = text] { parse_stage(word); }));
  }
  const Kernel square{2, 2, Taps(4, 1)};
  EXPECT_TRUE(fails_with("kernel_x must be one row or one column", [&] {
    ops::validate(Separable{square, square});
  }));
}

}  // namespace
}  // namespace pixlane::test
