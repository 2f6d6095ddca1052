// From a stage's real-valued parameters to a primitive's weights, in the arithmetic that suits the
// sample type. All back ends start from these numbers.
#pragma once

#include <span>
#include <vector>

#include "core/plane.hpp"
#include "primitives/primitives.hpp"

namespace pixlane::primitives {

/// OpenCV's Gaussian weights for an odd `size`. A `sigma` of 0 takes it from the size.
std::vector<double> gaussian_weights(int size, double sigma);

/// Symmetric weights that sum to 1, as integers that sum to 2^bits, rounded as OpenCV does.
std::vector<std::uint32_t> quantize_symmetric(std::span<const double> weights, int bits);

/// FixedDense where u8 goes to u8 and 16-bit weights keep every sum within 0.5; else FloatDense.
Primitive make_dense(const Window& window, std::span<const double> weights, double delta,
                     SampleType from, SampleType to, Levels levels);

struct BilateralSpec {
  int radius = 1;
  double sigma_color = 1;
  double sigma_space = 1;
  Border border = Border::reflect101;
  int fill = 0;
  bool alpha = false;
  bool reproducible = false;
};

/// FixedBilateral for plain u8 channels up to its largest radius, unless `sigma_color` is close to
/// 1 or less; else FloatBilateral.
Primitive make_bilateral(const BilateralSpec& spec, const Shape& shape);

/// OpenCV's rule for equal bins over [low, high).
class EqualBins {
 public:
  EqualBins(int bins, float low, float high);

  /// 0 below the range, 1 + the bin within it, and 1 + `bins` above it.
  int slot(float value) const;
  /// The least value of each slot after the first, for Histogram.
  std::vector<float> edges() const;

 private:
  int bins_;
  float low_;
  float high_;
  double scale_;
};

}  // namespace pixlane::primitives
