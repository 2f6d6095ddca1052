// Frames to test with, and comparisons between them.
#pragma once

#include <gtest/gtest.h>

#include <random>
#include <vector>

#include <pixlane/frame.hpp>

namespace pixlane::test {

/// Seeded by PIXLANE_TEST_SEED, or 1. While one exists, every failure prints the seed.
class Random {
 public:
  Random();

  /// Both ends included.
  int between(int low, int high) { return std::uniform_int_distribution(low, high)(engine_); }
  double real(double low, double high) {
    return std::uniform_real_distribution(low, high)(engine_);
  }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[between(0, static_cast<int>(choices.size()) - 1)];
  }

 private:
  std::mt19937 engine_;
  testing::ScopedTrace trace_;
};

enum class Pixels {
  noise,     ///< Every value of the frame's depth; [0, 1) for f32.
  extremes,  ///< Only the lowest and the highest.
  smooth,    ///< A gradient with a little noise, as in a photo.
  flat,
};

Frame random_frame(const Format& format, Random& random, Pixels pixels = Pixels::noise);

/// From samples listed plane by plane and row by row, and back.
Frame frame_of(const Format& format, const std::vector<double>& samples);
std::vector<double> samples_of(const FrameView& frame);

/// With no tolerance, the samples must be equal; NaN equals NaN.
testing::AssertionResult same_samples(const FrameView& actual, const FrameView& expected,
                                      double tolerance = 0);

/// A frame at an odd address, with an odd or negative stride and guard bytes round every row.
class GuardedFrame {
 public:
  GuardedFrame(const Format& format, Random& random);
  GuardedFrame(const FrameView& contents, Random& random);

  const MutableFrameView& view() const { return view_; }
  /// Overwrites the samples.
  bool guards_intact();

 private:
  std::vector<std::vector<std::byte>> planes_;
  MutableFrameView view_;
};

}  // namespace pixlane::test
