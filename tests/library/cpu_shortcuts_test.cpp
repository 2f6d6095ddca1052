// The CPU kernels that take a shorter way to the same bytes, on the frames that they suit.
#include <fmt/core.h>

#include "library/random_cases.hpp"
#include "support/devices.hpp"

namespace pixlane::test {
namespace {

std::vector<Implementation> simd_implementations() {
  std::vector<Implementation> found = fast_implementations();
  std::erase_if(found, [](const Implementation& each) { return each.device != "cpu"; });
  return found;
}

class CpuShortcuts : public DeviceTest {
 protected:
  /// Returns the first kernel's name.
  std::string check(const Stage& stage, const Frame& frame, int threads) {
    const Frame expected = run_reference({stage}, frame);
    const GuardedFrame input(frame, random_);
    GuardedFrame output(expected.format(), random_);
    const RunReport report = Pipeline({stage}, {"cpu", threads}).run(input.view(), output.view());
    EXPECT_TRUE(same_samples(output.view(), expected));
    EXPECT_TRUE(output.guards_intact());
    return report.kernels->front();
  }

  Border any_border() { return static_cast<Border>(random_.between(0, 4)); }

  Kernel signed_kernel(int width, int height) {
    Kernel kernel{width, height, {}};
    for (int tap = 0; tap < width * height; ++tap)
      kernel.weights.push_back(random_.real(-3, 5) / (width * height));
    return kernel;
  }

  Random random_;
};
RUN_ON(simd_implementations, CpuShortcuts);

TEST_P(CpuShortcuts, LargeDenseWindowsByTransforms) {
  if (GetParam().simd_target.empty()) GTEST_SKIP() << "this processor has no SIMD kernels";
  const auto check_transformed = [&](const Stage& stage, const Format& format) {
    SCOPED_TRACE(to_string(format));
    EXPECT_TRUE(check(stage, random_frame(format, random_), 1).ends_with("fourier"));
  };
  check_transformed(
      Filter2d{.kernel = signed_kernel(41, 38), .anchor_x = 3, .border = any_border()}, {331, 93});
  check_transformed(Convolve{signed_kernel(40, 43), ConvolveMode::full}, {41, 39, 3});
  check_transformed(Filter2d{.kernel = signed_kernel(95, 65), .border = any_border()}, {90, 61, 2});
  // Several runs of tiles across, and two bands down.
  check_transformed(Filter2d{.kernel = signed_kernel(27, 25), .border = any_border()},
                    {421, 190, 4});
  // Every other sum is a tie, which only the exact one rounds the right way.
  const Kernel halves{64, 32, std::vector<double>(2048, 1.0 / 2048)};
  std::vector<double> stripes;
  for (int sample = 0; sample < 192 * 150; ++sample) {
    const int band = sample / 192 / 50;
    stripes.push_back(sample % 2 + band);
  }
  EXPECT_TRUE(check(Filter2d{halves}, frame_of({192, 150}, stripes), 1).ends_with("fourier"));
}

TEST_P(CpuShortcuts, OneWeightAsAFormula) {
  using enum SampleType;
  for (const SampleType from : {u8, u16, s16, f32}) {
    for (const SampleType to : {u8, u16, s16, f32}) {
      for (const double weight : {0.0, -0.37, 300.1}) {
        SCOPED_TRACE(fmt::format("{} from {} to {}", weight, to_string(from), to_string(to)));
        check(Filter2d{.kernel = {1, 1, {weight}}, .delta = 100.5, .dtype = to},
              random_frame({random_.between(1, 200), 3, 3, from}, random_), 1);
      }
    }
  }
}

TEST_P(CpuShortcuts, ChannelsToPlanesAndBack) {
  using enum SampleType;
  const Stage to_planar = parse_stages("convert:layout=planar").front();
  for (const SampleType type : {u8, u16, f32}) {
    for (const int channels : {2, 3, 4}) {
      for (const int width : {255, 256, 333}) {
        const Format format{width, 70, channels, type};
        SCOPED_TRACE(to_string(format));
        check(to_planar, random_frame(format, random_), 2);
      }
    }
  }
  // A large Frame's rows are whole cache lines, which are written past the cache.
  for (const Format& format : {Format{1088, 1300, 3}, {1056, 1000, 2, u16}, {528, 500, 4, f32}}) {
    SCOPED_TRACE(to_string(format));
    const Frame frame = random_frame(format, random_);
    const Frame expected = run_reference({to_planar}, frame);
    Frame aligned(expected.format());
    Pipeline({to_planar}, {"cpu", 2}).run(frame, aligned);
    EXPECT_TRUE(same_samples(aligned, expected));
    GuardedFrame unaligned(expected.format(), random_);
    Pipeline({to_planar}, {"cpu", 2}).run(frame, unaligned.view());
    EXPECT_TRUE(same_samples(unaligned.view(), expected));
    EXPECT_TRUE(unaligned.guards_intact());
    EXPECT_TRUE(same_samples(Pipeline("convert:layout=interleaved", {"cpu", 2})(aligned), frame));
  }
}

TEST_P(CpuShortcuts, LargeBoxesByRunningSums) {
  using enum SampleType;
  for (int index = 0; index < 24 && !HasFailure(); ++index) {
    const Format format = random_format(random_, {u8, u8, u16, s16});
    const int most = format.type == u8 ? 70 : 15;
    const Box box{.ksize = {random_.between(1, most), random_.between(most / 2, most)},
                  .normalize = index % 3 != 0,
                  .dtype = index % 3 != 0 ? format.type : f32,
                  .border = any_border()};
    SCOPED_TRACE(fmt::format("{}x{} on {}", box.ksize.x, box.ksize.y, to_string(format)));
    check(box, random_frame(format, random_, index % 2 == 0 ? Pixels::noise : Pixels::extremes), 3);
  }
}

TEST_P(CpuShortcuts, OddMeansNearestToATie) {
  // On a chequerboard of samples one level apart, an odd mean is as near to a half as it can come.
  for (const int level : {0, 127, 254}) {
    std::vector<double> squares;
    for (int sample = 0; sample < 301 * 40; ++sample) squares.push_back(level + sample % 2);
    for (const Pair<int> size : {Pair(7, 7), Pair(31, 31), Pair(179, 1), Pair(3, 2729)}) {
      SCOPED_TRACE(fmt::format("{}x{} at {}", size.x, size.y, level));
      check(Box{size}, frame_of({301, 40}, squares), 2);
    }
  }
}

TEST_P(CpuShortcuts, ChannelsRearrangedUpToTheEndOfARow) {
  using enum SampleType;
  for (const char* text : {"color:to=bgr", "color:to=rgba", "color:to=bgra"}) {
    const Stage stage = parse_stages(text).front();
    for (const SampleType type : {u8, u16, f32}) {
      for (int width = 1; width < 42 && !HasFailure(); ++width) {
        Format format{width, 2, random_.between(3, 4), type};
        format.alpha = format.channels == 4;
        SCOPED_TRACE(fmt::format("{} on {}", text, to_string(format)));
        check(stage, random_frame(format, random_), 1);
      }
    }
  }
}

TEST_P(CpuShortcuts, RowsMirroredUpToTheirEnds) {
  using enum SampleType;
  const Stage flip = parse_stages("flip:direction=horizontal").front();
  for (const SampleType type : {u8, u16, f32}) {
    for (int channels = 1; channels <= 4; ++channels) {
      for (int width = 1; width < 135 && !HasFailure(); width += type == u8 ? 1 : 3) {
        const Format format{width, 5, channels, type};
        SCOPED_TRACE(to_string(format));
        check(flip, random_frame(format, random_), 1);
      }
    }
  }
}

TEST_P(CpuShortcuts, DistantRowsTogether) {
  for (const char* text :
       {"flip:direction=vertical", "rotate:angle=180", "rotate:angle=90", "color:to=bgr",
        "pad:top=130,bottom=3,left=5,right=7,border=constant", "pad:top=3,left=2,border=replicate",
        "resize:scale=3,interpolation=nearest", "threshold:thresh=99", "convert:dtype=f32"}) {
    const Stage stage = parse_stages(text).front();
    for (const int height : {1, 2, 3, 127, 128, 129, 261}) {
      // The wider rows pass a page.
      for (const int width : {131, 1367}) {
        const Format format{width, height, 3};
        SCOPED_TRACE(fmt::format("{} on {}", text, to_string(format)));
        check(stage, random_frame(format, random_), width > 1000 ? 1 : 2);
      }
    }
  }
}

TEST_P(CpuShortcuts, ByteTablesByShuffles) {
  if (GetParam().simd_target.empty()) GTEST_SKIP() << "this processor has no SIMD kernels";
  for (const int channels : {1, 3}) {
    const Frame frame = random_frame({300, 4, channels}, random_);
    const std::string kernel = check(parse_stages("gamma:gamma=2.2").front(), frame, 1);
    EXPECT_TRUE(kernel.ends_with(GetParam().simd_target)) << kernel;
  }
}

TEST_P(CpuShortcuts, BilateralInSeveralBlocksOfColumns) {
  for (const Format& format : {Format{2061, 19}, Format{1030, 12, 3}}) {
    // At 70, three channels' weights are too many for a table.
    for (const double sigma_color : {30.0, 70.0}) {
      SCOPED_TRACE(fmt::format("{} on {}", sigma_color, to_string(format)));
      check(Bilateral{9, sigma_color, 3, any_border()}, random_frame(format, random_), 2);
    }
  }
}

TEST_P(CpuShortcuts, FloatBilateralInSeveralBlocksOfColumns) {
  // Blocks narrow as the window and the pixel grow, and a reach over 16 widens their margins.
  const std::pair<Format, int> cases[] = {{{2061, 9, 1, SampleType::f32}, 3},
                                          {{1030, 9, 3, SampleType::f32}, 5},
                                          {{1030, 9, 2, SampleType::u16}, 9},
                                          {{700, 3}, 35}};
  for (const auto& [format, d] : cases) {
    SCOPED_TRACE(fmt::format("d={} on {}", d, to_string(format)));
    check(parse_stages(fmt::format("bilateral:d={},sigma_color=20%,sigma_space=6", d))[0],
          random_frame(format, random_), 2);
  }
}

TEST_P(CpuShortcuts, ClaheOfTilesLargeEnoughToReadTheirTablesAhead) {
  // At 13 bits, most samples lie beyond the tables.
  for (const int bits : {13, 16}) {
    SCOPED_TRACE(bits);
    check(parse_stages(fmt::format("clahe:clip=2,tiles=2,bits={}", bits))[0],
          random_frame({701, 301, 1, SampleType::u16}, random_), 1);
  }
}

TEST_P(CpuShortcuts, HistogramsOfLongStreamsThatAreNearlyFlat) {
  // No block is flat, and nearly every sample goes to one counter, which then carries the most.
  for (const int common : {0, 63, 64, 191, 255}) {
    for (const int height : {2, 3, 8, 130}) {
      const Format format{1023, height};
      std::vector<double> samples(format.bytes(), common);
      for (std::size_t i = 0; i < samples.size(); i += 500) samples[i] = random_.between(0, 255);
      const Frame frame = frame_of(format, samples);
      EXPECT_TRUE(histogram(frame, {}, {"cpu", 1}) == histogram(frame, {}, {"reference"}))
          << common << " in " << height << " rows";
    }
  }
}

TEST_P(CpuShortcuts, DerivativesIn16Bits) {
  for (const char* text : {"sobel:dx=1,dtype=s16", "sobel:dy=2,ksize=5,dtype=s16,border=constant",
                           "sobel:dx=1,dy=1,ksize=7,dtype=s16,border=wrap"}) {
    SCOPED_TRACE(text);
    for (const Format& format : {Format{3, 2}, Format{300, 21, 3}})
      check(parse_stages(text).front(), random_frame(format, random_, Pixels::extremes), 3);
  }
}

}  // namespace
}  // namespace pixlane::test
