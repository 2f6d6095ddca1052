#include <algorithm>
#include <cmath>

#include "primitives/formula.hpp"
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

void apply(const primitives::Formula& formula, const Call& call) {
  const int channels = call.output.shape.channels;
  for (int y = call.rows.begin; y < call.rows.end; ++y) {
    Row row = load_row(call.inputs[0], y);
    for (const primitives::Formula::Step& step : formula.steps) {
      const HostPlane& operand = call.inputs[step.operand];
      const Row others = step.reads_image() ? load_row(operand, y) : Row(row.size());
      const float* limits = step.reads_limits() ? operand.row<float>(0) : nullptr;
      for (std::size_t i = 0; i < row.size(); ++i) {
        row[i] =
            primitives::apply_step(step, row[i], others[i], static_cast<int>(i % channels), limits);
      }
    }
    store_row(row, call.output, y, formula.levels);
  }
}

namespace {

/// What a Mix takes from `source` for each pixel of output row `y`.
Row mix_source(const primitives::Mix& mix, primitives::Shuffle::Source source, const Call& call,
               int y) {
  const HostPlane& input = call.inputs[source.input];
  const auto at = [&](const Row& row, int x) {
    return row[std::min(x, input.shape.width - 1) * input.shape.channels + source.channel];
  };
  Row values(call.output.shape.width);
  if (!mix.gathers) {
    const bool is_chroma = source.input > 0;
    const Row row = load_row(input, is_chroma ? y / mix.step_y : y);
    for (int x = 0; x < std::ssize(values); ++x)
      values[x] = at(row, is_chroma ? x / mix.step_x : x);
    return values;
  }
  for (int j = 0; j < mix.step_y; ++j) {
    const Row row = load_row(input, std::min(y * mix.step_y + j, input.shape.height - 1));
    for (int x = 0; x < std::ssize(values); ++x) {
      for (int i = 0; i < mix.step_x; ++i) values[x] += at(row, x * mix.step_x + i);
    }
  }
  return values;
}

}  // namespace

void apply(const primitives::Mix& mix, const Call& call) {
  const Shape& shape = call.output.shape;
  Row row(shape.row_samples());
  for (int y = call.rows.begin; y < call.rows.end; ++y) {
    for (int i = 0; i < shape.row_samples(); ++i) row[i] = mix.offsets[i % shape.channels];
    for (int k = 0; k < 3; ++k) {
      const Row values = mix_source(mix, mix.sources[k], call, y);
      for (int i = 0; i < shape.row_samples(); ++i) {
        row[i] = std::fma(mix.weights[i % shape.channels][k], values[i / shape.channels], row[i]);
      }
    }
    store_row(row, call.output, y, mix.levels);
  }
}

}  // namespace pixlane::reference
