#include <algorithm>
#include <cmath>

#include "primitives/reference.hpp"
#include "primitives/reference_rows.hpp"

namespace pixlane::reference {

void apply(const primitives::Shuffle& shuffle, const Call& call) {
  const Shape& shape = call.output.shape;
  Row row(shape.row_samples());
  for (int y = call.rows.begin; y < call.rows.end; ++y) {
    for (int c = 0; c < shape.channels; ++c) {
      const auto [input, channel] = shuffle.sources[c];
      const Row source = load_row(call.inputs[input], y + shuffle.top);
      const int source_channels = call.inputs[input].shape.channels;
      for (int x = 0; x < shape.width; ++x) {
        row[x * shape.channels + c] = source[(x + shuffle.left) * source_channels + channel];
      }
    }
    store_row(row, call.output, y);
  }
}

void apply(const primitives::Luma& luma, const Call& call) {
  const Shape& shape = call.inputs[0].shape;
  const auto luma_of = [&](const float* pixel) {
    if (shape.type == SampleType::f32) {
      float sum = 0;
      for (int c = 0; c < 3; ++c) {
        sum = std::fma(static_cast<float>(luma.weights[c]) / 32768, pixel[c], sum);
      }
      return sum;
    }
    int sum = 16384;
    for (int c = 0; c < 3; ++c) sum += luma.weights[c] * static_cast<int>(pixel[c]);
    return static_cast<float>(sum >> 15);
  };
  Row row(shape.width);
  for (int y = call.rows.begin; y < call.rows.end; ++y) {
    const Row color = load_row(call.inputs[0], y);
    for (std::size_t x = 0; x < row.size(); ++x) row[x] = luma_of(&color[x * shape.channels]);
    store_row(row, call.output, y);
  }
}

void apply(const primitives::AddLuma& add, const Call& call) {
  const Shape& shape = call.output.shape;
  const auto lowest = static_cast<float>(add.levels.lowest);
  const auto highest = static_cast<float>(add.levels.highest);
  for (int y = call.rows.begin; y < call.rows.end; ++y) {
    Row row = load_row(call.inputs[0], y);
    const Row before = load_row(call.inputs[1], y);
    const Row after = load_row(call.inputs[2], y);
    for (int x = 0; x < shape.width; ++x) {
      for (int c = 0; c < 3; ++c) {
        float& sample = row[x * shape.channels + c];
        sample += after[x] - before[x];
        if (shape.type != SampleType::f32) sample = std::clamp(sample, lowest, highest);
      }
    }
    store_row(row, call.output, y);
  }
}

void apply(const primitives::Premultiply& premultiply, const Call& call) {
  const Shape& shape = call.output.shape;
  for (int y = call.rows.begin; y < call.rows.end; ++y) {
    Row row = load_row(call.inputs[0], y);
    for (int first = 0; first < shape.row_samples(); first += shape.channels) {
      float& alpha = row[first + shape.channels - 1];
      alpha /= premultiply.opaque;
      for (int c = 0; c < shape.channels - 1; ++c) row[first + c] *= alpha;
    }
    store_row(row, call.output, y);
  }
}

void apply(const primitives::Unpremultiply& unpremultiply, const Call& call) {
  const Shape& shape = call.output.shape;
  for (int y = call.rows.begin; y < call.rows.end; ++y) {
    Row row = load_row(call.inputs[0], y);
    for (int first = 0; first < shape.row_samples(); first += shape.channels) {
      float& alpha = row[first + shape.channels - 1];
      for (int c = 0; c < shape.channels - 1; ++c) {
        row[first + c] = (alpha > 0 ? row[first + c] / alpha : 0.0F) + unpremultiply.delta;
      }
      alpha *= unpremultiply.opaque;
    }
    if (unpremultiply.ties_up && shape.type != SampleType::f32) {
      for (float& sample : row) sample = std::floor(sample + 0.5F);
    }
    store_row(row, call.output, y, unpremultiply.levels);
  }
}

}  // namespace pixlane::reference
