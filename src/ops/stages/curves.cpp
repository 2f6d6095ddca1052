// lut, gamma and threshold: the stages that map each sample by a fixed rule.
#include <algorithm>
#include <cmath>

#include "ops/definition.hpp"
#include "ops/point.hpp"
#include "primitives/arithmetic.hpp"

namespace pixlane::ops {
namespace {

/// A table that is one row counts as one column.
Pair<int> columns_and_rows(const Kernel& table) {
  return table.height == 1 ? Pair{1, table.width} : Pair{table.width, table.height};
}

void look_up(const Lut& stage, Lowering& lowering) {
  const Format format = lowering.format();
  const Pair<int> size = columns_and_rows(stage.table);
  const int levels = 1 << format.depth();
  require(size.y == levels || size.y == primitives::levels_of(format.type).count(),
          "the table has {} entries, but {} needs {}", size.y, to_string(format), levels);
  const int colors = format.is_yuv() ? 1 : color_channels(format);
  require(size.x == 1 || size.x == colors || (format.channels == 1 && size.x <= 4),
          "the table has {} columns, but {} needs 1 or {}", size.x, to_string(format), colors);
  Format result = retyped(format, stage.dtype);
  if (format.channels == 1 && size.x > 1) {
    result.channels = size.x;
    result.range = ColorRange::full;
  }
  const auto [least, most] =
      std::minmax_element(stage.table.weights.begin(), stage.table.weights.end());
  require(result.type == SampleType::f32 ||
              (*least >= primitives::levels_of(result.type).lowest && *most <= full_scale(result)),
          "the table's values, from {} to {}, do not fit {}; give a wider dtype", *least, *most,
          to_string(result));
  map_tones(lowering, result, [&](const Part& from, const Part& to) {
    return add_lookup(
        lowering.graph(), from.value, to.shape.channels, result.type, [&](int value, int channel) {
          return stage.table
              .weights[std::min(value, size.y - 1) * size.x + std::min(channel, size.x - 1)];
        });
  });
}

ValueId to_the_power(double gamma, Graph& graph, const Part& part) {
  if (part.shape.type == SampleType::f32) {
    return add_formula(graph, part.value,
                       {{primitives::Formula::Op::power, 0, {static_cast<float>(gamma)}}}, part);
  }
  const double span = part.levels.count() - 1;
  return add_lookup(
      graph, part.value, part.shape.channels, part.shape.type, [&](int value, int /*channel*/) {
        return part.levels.lowest +
               span * std::pow(std::clamp((value - part.levels.lowest) / span, 0.0, 1.0), gamma);
      });
}

Step threshold_step(const Threshold& stage, const Format& format, const Part& part) {
  const bool is_integer = format.type != SampleType::f32;
  const auto in_samples = [&](Amount amount) {
    return amount.is_percent ? amount.value * full_scale(format) / 100 : amount.value;
  };
  const float thresh = as_float(
      "thresh", is_integer ? std::floor(in_samples(stage.thresh)) : in_samples(stage.thresh));
  const float maxval = as_float("maxval", in_samples(stage.maxval));
  using enum ThresholdType;
  const ThresholdType type = stage.type;
  const auto zero = static_cast<float>(part.zero);
  const float above = type == binary ? maxval : type == trunc ? thresh : zero;
  const float below = type == binary_inv ? maxval : zero;
  return {primitives::Formula::Op::threshold,
          0,
          {thresh, above, below},
          {0, type == tozero ? 1.0F : 0.0F, type == trunc || type == tozero_inv ? 1.0F : 0.0F}};
}

}  // namespace

Definition define(Lut& stage) {
  return {
      .name = "lut",
      .summary = "Replaces each sample with its entry in a table, as cv::LUT.",
      .types = {SampleType::u8, SampleType::u16},
      .parameters = {{"table", &stage.table,
                      "An entry for each level: one list, or a column for each channel.",
                      Need::required},
                     dtype_parameter(stage.dtype)},
      .check = [] {},
      .lower = [&stage](Lowering& lowering) { look_up(stage, lowering); },
  };
}

Definition define(Gamma& stage) {
  return {
      .name = "gamma",
      .summary = "Raises each sample, as a share of full scale, to a power.",
      .types = {SampleType::u8, SampleType::u16, SampleType::f32},
      .parameters = {{"gamma", &stage.gamma, "The power. Under 1 brightens, and over 1 darkens.",
                      Need::required}},
      .check =
          [&stage] {
            require(as_float("gamma", stage.gamma) > 0, "gamma must be positive, not {}",
                    stage.gamma);
          },
      .lower =
          [&stage](Lowering& lowering) {
            map_tones(lowering, lowering.format(), [&](const Part& from, const Part& /*to*/) {
              return to_the_power(stage.gamma, lowering.graph(), from);
            });
          },
  };
}

Definition define(Threshold& stage) {
  return {
      .name = "threshold",
      .summary = "Compares each sample with a value, as cv::threshold.",
      .types = all_sample_types(),
      .parameters = {{"thresh", &stage.thresh,
                      "Samples above this pass; in sample units or of full scale.", Need::required},
                     {"maxval", &stage.maxval, "What the binary types give."},
                     {"type", &stage.type, "As OpenCV's THRESH_ constants."}},
      .check = [] {},
      .lower =
          [&stage](Lowering& lowering) {
            map_tones(lowering, lowering.format(), [&](const Part& from, const Part& to) {
              return add_formula(lowering.graph(), from.value,
                                 {threshold_step(stage, lowering.format(), from)}, to);
            });
          },
  };
}

}  // namespace pixlane::ops
