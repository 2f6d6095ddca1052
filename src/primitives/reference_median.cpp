#include <algorithm>
#include <cmath>

#include "primitives/reference.hpp"
#include "primitives/reference_rows.hpp"

namespace pixlane::reference {

void apply(const primitives::WindowMedian& median, const Call& call) {
  const Shape& shape = call.output.shape;
  const primitives::Window& window = median.window;
  Row row(shape.row_samples());
  Row samples;
  for (int y = call.rows.begin; y < call.rows.end; ++y) {
    std::vector<Row> rows;
    for (int j = 0; j < window.height; ++j)
      rows.push_back(window_row(call.inputs[0], window, shape.width, y, j));
    for (int index = 0; index < shape.row_samples(); ++index) {
      samples.clear();
      for (const Row& source : rows) {
        for (int i = 0; i < window.width; ++i) {
          const float sample = source[index + i * shape.channels];
          samples.push_back(std::isnan(sample) ? INFINITY : sample);
        }
      }
      const auto middle = samples.begin() + std::ssize(samples) / 2;
      std::nth_element(samples.begin(), middle, samples.end());
      row[index] = *middle;
    }
    store_row(row, call.output, y);
  }
}

}  // namespace pixlane::reference
