#include <cmath>

#include "primitives/arithmetic.hpp"
#include "primitives/reference.hpp"
#include "primitives/reference_rows.hpp"

namespace pixlane::reference {
namespace {

/// The sums of one output row of a separable filter, columns first.
template <class Sum, class Filter, class MultiplyAdd>
std::vector<Sum> separable_sums(const Filter& filter, const Call& call, int y, MultiplyAdd add) {
  const Shape& shape = call.output.shape;
  std::vector<Sum> columns(shape.row_samples() + (filter.window.width - 1) * shape.channels);
  for (int j = 0; j < filter.window.height; ++j) {
    const Row row = window_row(call.inputs[0], filter.window, shape.width, y, j);
    for (std::size_t s = 0; s < row.size(); ++s) {
      columns[s] = add(filter.y_taps[j], static_cast<Sum>(row[s]), columns[s]);
    }
  }
  std::vector<Sum> sums(shape.row_samples());
  for (int i = 0; i < filter.window.width; ++i) {
    for (int s = 0; s < shape.row_samples(); ++s) {
      sums[s] = add(filter.x_taps[i], columns[s + i * shape.channels], sums[s]);
    }
  }
  return sums;
}

/// The sums of one output row of a dense filter, row by row.
template <class Sum, class Filter, class MultiplyAdd>
std::vector<Sum> dense_sums(const Filter& filter, const Call& call, int y, Sum start,
                            MultiplyAdd add) {
  const Shape& shape = call.output.shape;
  std::vector<Sum> sums(shape.row_samples(), start);
  for (int j = 0; j < filter.window.height; ++j) {
    const Row row = window_row(call.inputs[0], filter.window, shape.width, y, j);
    for (int i = 0; i < filter.window.width; ++i) {
      const auto weight = filter.weights[j * filter.window.width + i];
      if (weight == 0) continue;
      for (int s = 0; s < shape.row_samples(); ++s) {
        sums[s] = add(weight, static_cast<Sum>(row[s + i * shape.channels]), sums[s]);
      }
    }
  }
  return sums;
}

constexpr auto exact = [](auto weight, auto sample, auto sum) { return weight * sample + sum; };
constexpr auto fused = [](float weight, float sample, float sum) {
  return std::fma(weight, sample, sum);
};

}  // namespace

void apply(const primitives::FixedSeparable& filter, const Call& call) {
  const int shift = call.output.shape.type == SampleType::u8 ? 16 : 32;
  for (int y = call.rows.begin; y < call.rows.end; ++y) {
    Row row;
    for (const std::uint64_t sum : separable_sums<std::uint64_t>(filter, call, y, exact)) {
      row.push_back(static_cast<float>((sum + (std::uint64_t{1} << (shift - 1))) >> shift));
    }
    store_row(row, call.output, y);
  }
}

void apply(const primitives::FloatSeparable& filter, const Call& call) {
  for (int y = call.rows.begin; y < call.rows.end; ++y) {
    store_row(separable_sums<float>(filter, call, y, fused), call.output, y, filter.levels);
  }
}

void apply(const primitives::FixedDense& filter, const Call& call) {
  const primitives::EvenRounding round(filter.shift);
  for (int y = call.rows.begin; y < call.rows.end; ++y) {
    Row row;
    for (const std::int32_t sum : dense_sums(filter, call, y, filter.bias, exact)) {
      row.push_back(static_cast<float>(round(sum)));
    }
    store_row(row, call.output, y, filter.levels);
  }
}

void apply(const primitives::FloatDense& filter, const Call& call) {
  for (int y = call.rows.begin; y < call.rows.end; ++y) {
    store_row(dense_sums(filter, call, y, filter.delta, fused), call.output, y, filter.levels);
  }
}

}  // namespace pixlane::reference
