#include "ops/lowering.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "primitives/arithmetic.hpp"

namespace pixlane::ops {

using primitives::Shuffle;

namespace {

Shape with_channels(Shape shape, int channels) {
  shape.channels = channels;
  return shape;
}

}  // namespace

Lowering::Lowering(const Format& input, bool reproducible, Held held)
    : format_(input), reproducible_(reproducible), held_(held) {
  check_format();
  for (int plane = 0; plane < input.plane_count(); ++plane) {
    planes_.push_back(graph_.add_input(plane_shape(input, plane)));
  }
  if (input.layout == Layout::planar) planes_ = {interleave(planes_)};
}

double Lowering::full_scale() const {
  if (format_.type == SampleType::f32) return 1;
  return format_.type == SampleType::s16 ? 32767 : (1 << format_.depth()) - 1;
}

Part Lowering::part(int plane, int depth) const {
  Part part{planes_[plane], graph_.shape(planes_[plane]), primitives::levels_of(format_.type), 0,
            format_.alpha};
  if (format_.type != SampleType::u8 && format_.type != SampleType::u16) return part;
  const bool is_chroma = plane > 0;
  part.levels = {0, (1 << depth) - 1};
  if (format_.range == ColorRange::limited) {
    part.levels = {16 << (depth - 8), (is_chroma ? 240 : 235) << (depth - 8)};
  }
  part.zero = is_chroma ? 1 << (depth - 1) : part.levels.lowest;
  return part;
}

ValueId Lowering::channel_of(ValueId value, int channel) {
  const Shape shape = graph_.shape(value);
  if (shape.channels == 1) return value;
  Shuffle shuffle;
  shuffle.sources[0] = {0, channel};
  return graph_.add_image(shuffle, {value}, with_channels(shape, 1));
}

ValueId Lowering::with_channel(ValueId base, int channel, ValueId source, int source_channel) {
  const Shape shape = graph_.shape(base);
  if (shape.channels == 1) return channel_of(source, source_channel);
  Shuffle shuffle;
  shuffle.sources[channel] = {1, source_channel};
  return graph_.add_image(shuffle, {base, source}, shape);
}

ValueId Lowering::interleave(const std::vector<ValueId>& channels) {
  const int count = static_cast<int>(channels.size());
  if (count == 1) return channels[0];
  Shuffle shuffle;
  for (int channel = 0; channel < count; ++channel) shuffle.sources[channel] = {channel, 0};
  return graph_.add_image(shuffle, channels, with_channels(graph_.shape(channels[0]), count));
}

ValueId Lowering::filter_luma(const Part& color, PartFilter filter) {
  const bool is_rgb = color.shape.channels >= 3;
  Part luma{color.value, with_channels(color.shape, 1), color.levels, color.zero, false};
  primitives::Luma weights;
  if (format_.order == ChannelOrder::bgr) std::swap(weights.weights[0], weights.weights[2]);
  luma.value =
      is_rgb ? graph_.add_image(weights, {color.value}, luma.shape) : channel_of(color.value, 0);
  const ValueId filtered = filter(luma);
  require(format_.channels == 1 || graph_.shape(filtered) == luma.shape,
          "on=luma cannot change the size or type of a colour frame");
  if (!is_rgb) return with_channel(color.value, 0, filtered);
  return graph_.add_image(primitives::AddLuma{color.levels}, {color.value, luma.value, filtered},
                          color.shape);
}

void Lowering::filter_planes(On on, PartFilter filter) {
  if (on == On::channels) {
    for (int plane = 0; plane < std::ssize(planes_); ++plane) {
      planes_[plane] = filter(part(plane, format_.depth()));
    }
  } else {
    const Part color = part(0, format_.depth());
    planes_[0] = filter_luma(color, [&](const Part& luma) {
      if (!color.alpha) return filter(luma);
      const ValueId pair =
          interleave({luma.value, channel_of(color.value, color.shape.channels - 1)});
      return channel_of(filter({pair, graph_.shape(pair), luma.levels, luma.zero, true}), 0);
    });
  }
  adopt_shape_of(planes_[0]);
}

void Lowering::filter_channels(On on, int bits, PartFilter filter) {
  const int depth = bits != 0 ? bits : format_.depth();
  require(depth <= format_.depth(), "bits={} is more than the frame's {}", bits, format_.depth());
  require(depth >= 8 || format_.range == ColorRange::full, "limited range needs bits=8 or more");
  if (on == On::luma) {
    planes_[0] = filter_luma(part(0, depth), filter);
    return;
  }
  for (int plane = 0; plane < std::ssize(planes_); ++plane) {
    const Part whole = part(plane, depth);
    std::vector<ValueId> channels;
    for (int channel = 0; channel < whole.shape.channels; ++channel) {
      const ValueId value = channel_of(whole.value, channel);
      const bool is_alpha = whole.alpha && channel == whole.shape.channels - 1;
      channels.push_back(
          is_alpha ? value : filter({value, graph_.shape(value), whole.levels, whole.zero, false}));
    }
    planes_[plane] = interleave(channels);
  }
}

void Lowering::adopt_shape_of(ValueId value) {
  const Shape shape = graph_.shape(value);
  if (format_.is_yuv()) {
    const bool resized = shape.width != format_.width || shape.height != format_.height;
    if (shape.type != format_.type || (resized && format_.layout != Layout::yuv444)) {
      fail(ErrorCode::unsupported, "cannot change the {} of a {} frame", resized ? "size" : "type",
           to_string(format_));
    }
  }
  if (shape.type != format_.type) {
    format_.type = shape.type;
    format_.bits = 0;
    format_.range = ColorRange::full;
  }
  format_.width = shape.width;
  format_.height = shape.height;
  check_format();
}

void Lowering::check_format() const {
  Format in_memory = format_;
  const auto is_side = [](std::int64_t pixels) { return pixels > 0 && pixels <= max_frame_side; };
  if (held_ == Held::in_bands && is_side(format_.width) && is_side(format_.height)) {
    in_memory.height = 1;
  }
  in_memory.validate();
}

LoweredPipeline Lowering::finish(const std::optional<Rect>& crop) && {
  if (crop) {
    format_.width = crop->width;
    format_.height = crop->height;
    Format corner = format_;  // Its planes are as large as what the crop leaves out of each.
    corner.width = crop->x;
    corner.height = crop->y;
    for (int plane = 0; plane < std::ssize(planes_); ++plane) {
      Shuffle shuffle;
      shuffle.left = plane_shape(corner, plane).width;
      shuffle.top = plane_shape(corner, plane).height;
      const int channels = graph_.shape(planes_[plane]).channels;
      planes_[plane] = graph_.add_image(shuffle, {planes_[plane]},
                                        with_channels(plane_shape(format_, plane), channels));
    }
  }
  for (int plane = 0; plane < format_.plane_count(); ++plane) {
    graph_.add_output(format_.layout == Layout::planar ? channel_of(planes_[0], plane)
                                                       : planes_[plane]);
  }
  return {std::move(graph_), format_};
}

}  // namespace pixlane::ops
