#include "ops/yuv.hpp"

#include <algorithm>
#include <cmath>

#include "ops/point.hpp"
#include "primitives/arithmetic.hpp"

namespace pixlane::ops {
namespace {

using Matrix = std::array<std::array<double, 3>, 3>;

/// A sample is `offset + gain * value`, where luma runs from 0 to 1 and chroma from -0.5 to 0.5.
struct SampleScale {
  double offset;
  double gain;
};

SampleScale scale_of(const Format& format, ColorRange range, bool is_chroma) {
  const double full = full_scale(format);
  const bool is_float = format.type == SampleType::f32;
  const double unit = is_float ? 1.0 / 255 : (full + 1) / 256;
  if (range == ColorRange::limited)
    return {(is_chroma ? 128 : 16) * unit, (is_chroma ? 224 : 219) * unit};
  return {!is_chroma ? 0 : is_float ? 0.5 : 128 * unit, full};
}

/// Every value of a format's depth.
primitives::Levels depth_levels(Format format) {
  format.range = ColorRange::full;
  return part_of(format, 0).levels;
}

Matrix rgb_to_yuv(ColorMatrix matrix) {
  const auto [r, g, b] = luma_shares(matrix);
  return {{{r, g, b},
           {-0.5 * r / (1 - b), -0.5 * g / (1 - b), 0.5},
           {0.5, -0.5 * g / (1 - r), -0.5 * b / (1 - r)}}};
}

Matrix yuv_to_rgb(ColorMatrix matrix) {
  const auto [r, g, b] = luma_shares(matrix);
  return {
      {{1, 0, 2 * (1 - r)}, {1, -2 * (1 - b) * b / g, -2 * (1 - r) * r / g}, {1, 2 * (1 - b), 0}}};
}

/// A Mix whose inputs are the values of `sources`.
ValueId add_mix(Graph& graph, primitives::Mix mix, const Triple& sources, const Shape& shape) {
  std::vector<ValueId> inputs;
  for (int k = 0; k < 3; ++k) {
    if (k == 0 || sources[k].value != sources[k - 1].value) inputs.push_back(sources[k].value);
    mix.sources[k] = {static_cast<int>(inputs.size()) - 1, sources[k].index};
  }
  return graph.add_image(mix, inputs, shape);
}

Pair<int> chroma_step(const Format& format) {
  const bool halves_rows = format.layout == Layout::yuv420 || format.layout == Layout::nv12;
  return {halves_rows || format.layout == Layout::yuv422 ? 2 : 1, halves_rows ? 2 : 1};
}

/// From chroma with a sample every `from` pixels to one every `to`: the mean of two, or a repeat.
primitives::Resample::Axis chroma_axis(int samples, int from, int to, int count) {
  primitives::Resample::Axis axis{to > from && samples > 1 ? 2 : 1, {}, {}};
  for (int index = 0; index < count; ++index) {
    const int source = index * to / from;
    const int first = axis.first.emplace_back(std::min(source, samples - axis.taps));
    if (axis.taps == 2) axis.weights.push_back(first == source ? 0.5F : 0.0F);
    axis.weights.push_back(axis.taps == 2 && first == source ? 0.5F : 1.0F);
  }
  return axis;
}

/// The Y, U and V of a picture whose format is YUV, or has them side by side in its one plane.
Triple yuv_channels(const Picture& picture) {
  const std::vector<ValueId>& planes = picture.planes;
  if (planes.size() == 1) return {{{planes[0], 0}, {planes[0], 1}, {planes[0], 2}}};
  return {{{planes[0], 0}, {planes[1], 0}, {planes.back(), planes.size() == 2 ? 1 : 0}}};
}

Picture pack_yuv(Lowering& lowering, const Triple& yuv, const Format& format) {
  const auto join = [&](const std::vector<Channel>& channels) {
    return lowering.join_channels(channels);
  };
  if (!format.is_yuv()) return {format, {join({yuv.begin(), yuv.end()})}};
  if (format.layout == Layout::nv12) return {format, {join({yuv[0]}), join({yuv[1], yuv[2]})}};
  return {format, {join({yuv[0]}), join({yuv[1]}), join({yuv[2]})}};
}

}  // namespace

std::array<double, 3> luma_shares(ColorMatrix matrix) {
  if (matrix == ColorMatrix::bt709) return {0.2126, 0.7152, 0.0722};
  if (matrix == ColorMatrix::bt2020) return {0.2627, 0.6780, 0.0593};
  return {0.299, 0.587, 0.114};
}

ValueId decode_yuv(Graph& graph, const Picture& yuv, YuvCoding coding, const Format& to) {
  const Matrix matrix = yuv_to_rgb(coding.matrix);
  const Pair<int> step = chroma_step(yuv.format);
  primitives::Mix mix{.step_x = step.x, .step_y = step.y, .levels = depth_levels(to)};
  for (int c = 0; c < 3; ++c) {
    double offset = 0;
    for (int k = 0; k < 3; ++k) {
      const SampleScale scale = scale_of(yuv.format, coding.range, k > 0);
      const double weight =
          full_scale(to) * matrix[to.order == ChannelOrder::rgb ? c : 2 - c][k] / scale.gain;
      mix.weights[c][k] = static_cast<float>(weight);
      offset -= weight * scale.offset;
    }
    mix.offsets[c] = static_cast<float>(offset);
  }
  const Shape luma = part_of(yuv.format, 0).shape;
  return add_mix(graph, mix, yuv_channels(yuv), {luma.width, luma.height, 3, to.type});
}

Picture encode_yuv(Lowering& lowering, const Triple& rgb, const Format& from, const Format& to,
                   YuvCoding coding) {
  const Matrix matrix = rgb_to_yuv(coding.matrix);
  Picture picture{to, {}};
  for (int plane = 0; plane < (to.is_yuv() ? to.plane_count() : 1); ++plane) {
    const Shape shape = part_of(to, plane).shape;
    const Pair<int> step = plane > 0 ? chroma_step(to) : 1;
    primitives::Mix mix{
        .step_x = step.x, .step_y = step.y, .gathers = step != 1, .levels = depth_levels(to)};
    for (int c = 0; c < shape.channels; ++c) {
      const SampleScale scale = scale_of(to, coding.range, plane + c > 0);
      mix.offsets[c] = static_cast<float>(scale.offset);
      for (int k = 0; k < 3; ++k) {
        mix.weights[c][k] = static_cast<float>(scale.gain * matrix[plane + c][k] /
                                               full_scale(from) / (step.x * step.y));
      }
    }
    picture.planes.push_back(add_mix(lowering.graph(), mix, rgb, shape));
  }
  return picture;
}

ValueId change_range(Graph& graph, ValueId plane, bool is_chroma, const Format& format,
                     ColorRange from, ColorRange to) {
  if (from == to) return plane;
  const SampleScale before = scale_of(format, from, is_chroma);
  const SampleScale after = scale_of(format, to, is_chroma);
  const double gain = after.gain / before.gain;
  return add_formula(graph, plane, {scale_step(gain, after.offset - gain * before.offset)},
                     format.type, depth_levels(format));
}

Picture repack_yuv(Lowering& lowering, const Picture& yuv, ColorRange range, const Format& to,
                   ColorRange new_range) {
  Graph& graph = lowering.graph();
  Picture planes = yuv;
  if (!yuv.format.is_yuv()) {
    planes.format.layout = Layout::yuv444;
    planes = pack_yuv(lowering, yuv_channels(yuv), planes.format);
  }
  const Pair<int> before = chroma_step(yuv.format);
  const Pair<int> after = chroma_step(to);
  for (int plane = 0; plane < std::ssize(planes.planes); ++plane) {
    ValueId& value = planes.planes[plane];
    if (plane > 0 && before != after) {
      const Shape from = graph.shape(value);
      const Shape size = plane_shape(to, to.is_yuv() ? 1 : 0);
      const primitives::Resample resample{chroma_axis(from.width, before.x, after.x, size.width),
                                          chroma_axis(from.height, before.y, after.y, size.height),
                                          primitives::levels_of(from.type)};
      value =
          graph.add_image(resample, {value}, {size.width, size.height, from.channels, from.type});
    }
    value = change_range(graph, value, plane > 0, to, range, new_range);
  }
  return pack_yuv(lowering, yuv_channels(planes), to);
}

}  // namespace pixlane::ops
