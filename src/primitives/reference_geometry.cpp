#include <cmath>

#include "primitives/reference.hpp"
#include "primitives/reference_rows.hpp"

namespace pixlane::reference {

void apply(const primitives::Gather& gather, const Call& call) {
  const Shape& shape = call.output.shape;
  with_sample_type(shape.type, [&](auto sample) {
    using T = decltype(sample);
    for (int y = call.rows.begin; y < call.rows.end; ++y) {
      T* out = call.output.row<T>(y);
      for (int x = 0; x < shape.width; ++x) {
        int column = gather.x_sources[x];
        int row = gather.y_sources[y];
        if (gather.transposes) std::swap(column, row);
        for (int c = 0; c < shape.channels; ++c) {
          *out++ = column < 0 || row < 0 ? static_cast<T>(gather.fill[c])
                                         : call.inputs[0].row<T>(row)[column * shape.channels + c];
        }
      }
    }
  });
}

void apply(const primitives::Resample& resample, const Call& call) {
  const Shape& shape = call.output.shape;
  for (int y = call.rows.begin; y < call.rows.end; ++y) {
    Row columns(call.inputs[0].shape.row_samples());
    for (int tap = 0; tap < resample.y.taps; ++tap) {
      const Row source = load_row(call.inputs[0], resample.y.first[y] + tap);
      const float weight = resample.y.weights[y * resample.y.taps + tap];
      for (std::size_t i = 0; i < source.size(); ++i)
        columns[i] = std::fma(weight, source[i], columns[i]);
    }
    Row row(shape.row_samples());
    for (int i = 0; i < shape.row_samples(); ++i) {
      const int x = i / shape.channels;
      for (int tap = 0; tap < resample.x.taps; ++tap) {
        const float sum =
            columns[(resample.x.first[x] + tap) * shape.channels + i % shape.channels];
        row[i] = std::fma(resample.x.weights[x * resample.x.taps + tap], sum, row[i]);
      }
    }
    store_row(row, call.output, y, resample.levels);
  }
}

}  // namespace pixlane::reference
