#include <array>
#include <cmath>

#include "primitives/arithmetic.hpp"
#include "primitives/reference.hpp"
#include "primitives/reference_rows.hpp"

namespace pixlane::reference {
namespace {

/// The square window around one pixel.
struct Neighbourhood {
  const std::vector<Row>& rows;
  int x;
  int channels;

  int side() const { return static_cast<int>(rows.size()); }
  const float* at(int i, int j) const {
    return &rows[j][static_cast<std::size_t>(x + i) * channels];
  }
  const float* centre() const { return at(side() / 2, side() / 2); }
};

void filter_pixel(const primitives::FixedBilateral& filter, const Neighbourhood& around,
                  float* result) {
  const float* centre = around.centre();
  std::array<int, 4> sums{};
  int total = 0;
  for (int j = 0; j < around.side(); ++j) {
    for (int i = 0; i < around.side(); ++i) {
      const float* pixel = around.at(i, j);
      int distance = 0;
      for (int c = 0; c < around.channels; ++c) {
        distance += static_cast<int>(std::abs(pixel[c] - centre[c]));
      }
      const int weight =
          (filter.range[distance] * filter.space[j * around.side() + i] + 16384) >> 15;
      for (int c = 0; c < around.channels; ++c) sums[c] += weight * static_cast<int>(pixel[c]);
      total += weight;
    }
  }
  for (int c = 0; c < around.channels; ++c) {
    const int rounded = (sums[c] + total / 2) / total;
    result[c] = static_cast<float>(rounded);
  }
}

void filter_pixel(const primitives::FloatBilateral& filter, const Neighbourhood& around,
                  float* result) {
  const float* centre = around.centre();
  const int colors = around.channels - (filter.alpha ? 1 : 0);
  std::array<float, 4> sums{};
  float total = 0;
  for (int j = 0; j < around.side(); ++j) {
    for (int i = 0; i < around.side(); ++i) {
      const float* pixel = around.at(i, j);
      float distance = 0;
      for (int c = 0; c < colors; ++c) distance += std::abs(pixel[c] - centre[c]);
      const float scaled = distance * filter.color_scale;
      const float exponent = std::fma(-scaled, scaled, filter.space[j * around.side() + i]);
      if (!(exponent > primitives::FloatBilateral::min_exponent)) continue;
      float weight = primitives::exp2_polynomial(exponent);
      if (filter.alpha) weight *= pixel[colors];
      for (int c = 0; c < colors; ++c) sums[c] = std::fma(weight, pixel[c] - centre[c], sums[c]);
      total += weight;
    }
  }
  for (int c = 0; c < around.channels; ++c) {
    result[c] = c < colors && total != 0 ? centre[c] + sums[c] / total : centre[c];
  }
}

template <class Filter>
void filter_rows(const Filter& filter, const Call& call) {
  const Shape& shape = call.output.shape;
  std::vector<Row> rows(filter.window.height);
  Row result(shape.row_samples());
  for (int y = call.rows.begin; y < call.rows.end; ++y) {
    for (int j = 0; j < filter.window.height; ++j) {
      rows[j] = window_row(call.inputs[0], filter.window, shape.width, y, j);
    }
    for (int x = 0; x < shape.width; ++x) {
      filter_pixel(filter, {rows, x, shape.channels},
                   &result[static_cast<std::size_t>(x) * shape.channels]);
    }
    store_row(result, call.output, y);
  }
}

}  // namespace

void apply(const primitives::FixedBilateral& filter, const Call& call) {
  filter_rows(filter, call);
}

void apply(const primitives::FloatBilateral& filter, const Call& call) {
  filter_rows(filter, call);
}

}  // namespace pixlane::reference
