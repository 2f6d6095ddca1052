// The point stages where random cases seldom go: on special floats, on every pair of bytes, with
// tables for 16 bits, and over several frames.
#include <cfloat>
#include <cmath>

#include "library/random_cases.hpp"
#include "support/devices.hpp"

namespace pixlane::test {
namespace {

class PointKernels : public DeviceTest {
 protected:
  static void check(const std::vector<Stage>& stages, const Frame& input) {
    EXPECT_TRUE(same_samples(Pipeline(stages, options())(input), run_reference(stages, input)));
  }

  static void check(const std::string& text, const Frame& input, const Frame& operand = {}) {
    SCOPED_TRACE(text + " on " + to_string(input.format()));
    check(parse_stages(text, [&](const std::string& /*path*/) { return operand; }), input);
  }

  Random random_;
};
RUN_ON(fast_implementations, PointKernels);

TEST_P(PointKernels, SpecialFloats) {
  const auto special_frame = [&] {
    std::vector<double> samples(std::size_t{150} * 9);
    for (double& sample : samples) {
      sample = random_.pick({1, -1}) *
               random_.pick<double>({NAN, INFINITY, FLT_MAX, FLT_MIN, 1e-40, 0, 0.5, 1.5, 255.5,
                                     32767.5, 3e9, random_.real(0, 300)});
    }
    return frame_of({150, 9, 1, SampleType::f32}, samples);
  };
  const Frame input = special_frame();
  const Frame operand = special_frame();
  for (const std::string stage :
       {"convert:scale=1", "subtract:with=operand", "multiply:with=operand", "divide:with=operand",
        "stretch:low=30,high=70", "stretch:low=0,high=100"}) {
    for (const char* type : {",dtype=u8", ",dtype=u16", ",dtype=s16", ",dtype=f32"}) {
      check(stage + type, input, operand);
    }
  }
  for (const char* text : {"gamma:gamma=2.2", "threshold:thresh=1,type=trunc",
                           "threshold:thresh=0,maxval=2", "convert:dtype=s16 convert:dtype=f32"}) {
    check(text, input);
  }
  check("stretch", frame_of({2, 1, 1, SampleType::f32}, {NAN, INFINITY}));
}

TEST_P(PointKernels, EveryPairOfBytes) {
  std::vector<double> ramp(65536);
  for (std::size_t i = 0; i < ramp.size(); ++i) ramp[i] = static_cast<double>(i % 256);
  for (const SampleType type : {SampleType::u8, SampleType::u16}) {
    // Scaled so that u16 saturates too.
    const Frame bytes = frame_of({256, 256, 1, type}, ramp);
    const Frame input = type == SampleType::u8 ? bytes : Pipeline("multiply:with=257")(bytes);
    const Frame operand = Pipeline("rotate:angle=90")(bytes);
    for (const char* text :
         {"add:with=operand", "subtract:with=operand", "multiply:with=operand",
          "divide:with=operand", "divide:with=operand,scale=255", "divide:with=operand,scale=0.7",
          "divide:with=operand,scale=1e38", "add:with=100", "subtract:with=1000",
          "threshold:thresh=255,type=tozero_inv", "threshold:thresh=0,maxval=7.5"}) {
      check(text, input, operand);
    }
  }
}

TEST_P(PointKernels, TablesOfEveryForm) {
  using enum SampleType;
  for (const auto& [channels, columns] :
       {std::pair{1, 1}, {1, 2}, {1, 3}, {1, 4}, {3, 1}, {3, 3}}) {
    for (const Format format : {Format{531, 19, channels, u8}, Format{531, 19, channels, u16}}) {
      Lut lut{{columns, 1 << format.depth(), {}}};
      for (int entry = 0; entry < columns << format.depth(); ++entry)
        lut.table.weights.push_back(random_.between(0, 255));
      const Frame input = random_frame(format, random_);
      for (const SampleType type : {u8, u16, f32}) {
        lut.dtype = type;
        check({lut}, input);
      }
    }
  }
}

TEST_P(PointKernels, StretchOfALargeFrame) {
  using enum SampleType;
  for (const Format format : {Format{1001, 301, 1, u16}, {333, 201, 3, s16}, {640, 360, 1, f32}}) {
    check("stretch:low=0.5,high=99.5", random_frame(format, random_));
  }
}

TEST_P(PointKernels, TablesSmoothedOverFrames) {
  for (const char* text : {"equalize:smooth=0.7", "clahe:tiles=3,smooth=0.9"}) {
    for (const int bits : {5, 8, 10}) {
      Format format{97, 61, 1, bits > 8 ? SampleType::u16 : SampleType::u8};
      format.bits = bits == 8 ? 0 : bits;
      const Pipeline pipeline(text, options());
      const Pipeline reference(text, {.device = "reference"});
      for (const Pixels pixels : {Pixels::smooth, Pixels::noise, Pixels::flat}) {
        const Frame input = random_frame(format, random_, pixels);
        EXPECT_TRUE(same_samples(pipeline(input), reference(input))) << text;
      }
    }
  }
}

}  // namespace
}  // namespace pixlane::test
