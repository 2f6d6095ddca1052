#include "ops/point.hpp"

#include <cmath>
#include <limits>

#include "core/fail.hpp"
#include "primitives/arithmetic.hpp"
#include "primitives/reference_rows.hpp"

namespace pixlane::ops {

float as_float(std::string_view name, double value) {
  require(std::abs(value) <= std::numeric_limits<float>::max(), "{} must fit f32, but is {}", name,
          value);
  return static_cast<float>(value);
}

std::array<float, 4> for_channels(std::string_view name, const PerChannel& list, int channels) {
  const auto count = static_cast<int>(list.values.size());
  require(count == 1 || count == channels,
          "{} needs one number, or one for each of {} channel(s), not {}", name, channels, count);
  std::array<float, 4> values{};
  for (int c = 0; c < 4; ++c) values[c] = as_float(name, list.values[std::min(c, count - 1)]);
  return values;
}

Step scale_step(double gain, double offset) {
  Step step;
  step.a.fill(as_float("the factor", gain));
  step.b.fill(as_float("the offset", offset));
  return step;
}

Step mix_step(double own, double other, double offset) {
  return {
      primitives::Formula::Op::mix,
      1,
      {as_float("the weight", own), as_float("the weight", other), as_float("the offset", offset)}};
}

ValueId add_formula(Graph& graph, ValueId input, std::vector<Step> steps, SampleType type,
                    primitives::Levels levels, const SecondInput& second) {
  Shape shape = graph.shape(input);
  shape.type = type;
  std::vector<ValueId> inputs{input};
  std::vector<Constant> constants;
  if (const auto* value = std::get_if<ValueId>(&second)) inputs.push_back(*value);
  if (const auto* constant = std::get_if<Constant>(&second)) constants.push_back(*constant);
  return graph.add_image(primitives::Formula{std::move(steps), levels}, inputs, shape, constants);
}

ValueId add_formula(Graph& graph, ValueId input, std::vector<Step> steps, const Part& to,
                    const SecondInput& second) {
  return add_formula(graph, input, std::move(steps), to.shape.type, to.levels, second);
}

LookupTable make_lookup(std::span<const float> entries, int columns, SampleType type) {
  bool are_equal = true;
  for (std::size_t i = 0; i < entries.size(); ++i)
    are_equal = are_equal && entries[i] == entries[i - i % columns];
  reference::Row kept;
  for (std::size_t i = 0; i < entries.size(); i += are_equal ? columns : 1)
    kept.push_back(entries[i]);
  const Constant table = make_table(kept.size() * sample_bytes(type));
  reference::store_row(kept, {{static_cast<int>(kept.size()), 1, 1, type}, table.plane.data}, 0);
  return {{are_equal ? 1 : columns}, table};
}

ValueId add_lookup(Graph& graph, ValueId input, int channels, SampleType type,
                   FunctionRef<double(int, int)> entry) {
  const Shape from = graph.shape(input);
  std::vector<float> entries;
  for (int value = 0; value < primitives::levels_of(from.type).count(); ++value) {
    for (int c = 0; c < channels; ++c) {
      const double exact = entry(value, c);
      entries.push_back(
          static_cast<float>(type == SampleType::f32 ? exact : std::nearbyint(exact)));
    }
  }
  const LookupTable table = make_lookup(entries, channels, type);
  return graph.add_image(table.lookup, {input}, {from.width, from.height, channels, type},
                         {table.entries});
}

Format retyped(Format format, SampleType type, int bits) {
  const bool is_unsigned = type == SampleType::u8 || type == SampleType::u16;
  if (format.is_yuv() && !is_unsigned) {
    fail(ErrorCode::unsupported,
         "a YUV frame cannot be {}; put color:to=rgb or color:to=gray first", to_string(type));
  }
  format.type = type;
  format.bits = is_unsigned && bits == 8 * static_cast<int>(sample_bytes(type)) ? 0 : bits;
  format.high_bits = format.layout == Layout::nv12 && type == SampleType::u16 && format.bits != 0;
  if (!format.is_yuv()) format.range = ColorRange::full;
  Format one_pixel = format;
  one_pixel.width = one_pixel.height = 1;
  one_pixel.validate();
  return format;
}

ValueId keep_alpha(Lowering& lowering, ValueId value, const Format& result) {
  const Part source = lowering.part(0);
  if (!source.alpha) return value;
  Channel alpha{source.value, source.shape.channels - 1};
  if (result.type != source.shape.type || full_scale(result) != lowering.full_scale()) {
    const Step rescale = scale_step(full_scale(result) / lowering.full_scale());
    alpha = {add_formula(lowering.graph(), lowering.join_channels({alpha}), {rescale},
                         part_of(result, 0))};
  }
  std::vector<Channel> channels;
  for (int c = 0; c < result.channels - 1; ++c) channels.push_back({value, c});
  channels.push_back(alpha);
  return lowering.join_channels(channels);
}

void map_tones(Lowering& lowering, const Format& result,
               FunctionRef<ValueId(const Part&, const Part&)> map) {
  Picture picture{result, lowering.picture().planes};
  picture.planes[0] = keep_alpha(lowering, map(lowering.part(0), part_of(result, 0)), result);
  const int deeper = result.depth() - lowering.format().depth();
  for (int plane = 1; plane < std::ssize(picture.planes); ++plane) {
    if (deeper == 0 && result.type == lowering.format().type) break;
    picture.planes[plane] =
        add_formula(lowering.graph(), picture.planes[plane], {scale_step(std::ldexp(1.0, deeper))},
                    part_of(result, plane));
  }
  lowering.set_picture(picture);
}

ValueId smooth_over_time(Lowering& lowering, ValueId table, SampleType type, double keep) {
  if (keep == 0) return table;
  Graph& graph = lowering.graph();
  // Kept as f32, because rounded entries would stall short of their goal.
  const ValueId exact = lowering.remember([&](std::optional<ValueId> past) {
    const primitives::SmoothTable smooth{type, SampleType::f32, static_cast<float>(keep)};
    return graph.add_table(smooth, past ? std::vector{table, *past} : std::vector{table});
  });
  return graph.add_table(primitives::SmoothTable{SampleType::f32, type}, {exact});
}

}  // namespace pixlane::ops
