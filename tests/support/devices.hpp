// Runs a test on every device and instruction set that the machine has.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include <pixlane/pixlane.hpp>

namespace pixlane::test {

struct Implementation {
  std::string name;
  std::string device;
  std::string simd_target = {};
};

/// Each SIMD target, then each CUDA and OpenCL device, or one entry for a back end that has none.
std::vector<Implementation> fast_implementations();
std::vector<Implementation> gpu_implementations();
std::vector<Implementation> cuda_implementations();
/// The reference too.
std::vector<Implementation> all_implementations();

/// Skips where the device is missing, or fails if PIXLANE_REQUIRE_DEVICES (such as "cuda,opencl")
/// names its kind.
class DeviceTest : public testing::TestWithParam<Implementation> {
 protected:
  void SetUp() override;
  void TearDown() override;

  /// Three threads, so that bands are uneven whatever the machine.
  static Options options() { return {GetParam().device, 3, true}; }
  static Frame run(std::string_view stages, const FrameView& input) {
    return Pipeline(stages, options())(input);
  }
  static Frame run(const Stage& stage, const FrameView& input) {
    return Pipeline({stage}, options())(input);
  }
};

inline Frame run_reference(const std::vector<Stage>& stages, const FrameView& input) {
  return Pipeline(stages, {.device = "reference"})(input);
}

inline std::ostream& operator<<(std::ostream& out, const Implementation& implementation) {
  return out << implementation.name;
}

}  // namespace pixlane::test

#define RUN_ON(implementations, suite)                                    \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::ValuesIn(implementations()), \
                           testing::PrintToStringParamName())
