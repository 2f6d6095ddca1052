// add, subtract, multiply, divide and blend.
#include <algorithm>
#include <cstring>

#include "ops/definition.hpp"
#include "ops/point.hpp"
#include "primitives/arithmetic.hpp"

namespace pixlane::ops {
namespace {

enum class Operation { add, subtract, multiply, divide, blend };

struct Combination {
  Operation operation;
  const With& with;
  double factor = 1;  ///< A product's or quotient's scale, or the operand's share of a blend.
  std::optional<SampleType> dtype = std::nullopt;
};

void check_operand(Operation operation, const Format& image, const Format& operand) {
  const bool suits = image.is_yuv() || operand.is_yuv()
                         ? image.layout == operand.layout
                         : color_channels(operand) == 1 ||
                               color_channels(operand) == color_channels(image) ||
                               (image.alpha && operand.channels == image.channels);
  require(
      suits && image.width == operand.width && image.height == operand.height,
      "the operand is {}, but the image is {}; it needs the image's size, and its channels or one",
      to_string(operand), to_string(image));
  if (image.is_yuv() && (operation == Operation::multiply || operation == Operation::divide)) {
    fail(ErrorCode::unsupported, "YUV frames have no product or quotient; put color:to=rgb first");
  }
}

/// Which of an operand's channels goes with each of the image's.
std::vector<int> channel_sources(const Format& image, const Format& operand, int plane) {
  std::vector<int> sources(part_of(image, plane).shape.channels);
  for (int c = 0; c < std::ssize(sources); ++c) {
    const bool is_alpha = image.alpha && operand.alpha && c == image.channels - 1;
    sources[c] = is_alpha ? operand.channels - 1 : std::min(c, color_channels(operand) - 1);
  }
  return sources;
}

/// The frame's own memory if kernels can read it there, and otherwise a copy.
Constant constant_of(const Frame& frame, int plane, const std::vector<int>& sources) {
  const Format& format = frame.format();
  const bool is_planar = format.layout == Layout::planar;
  const Shape stored = plane_shape(format, plane);
  const std::size_t size = sample_bytes(format.type);
  const MutablePlane rows = frame.plane(plane);
  const bool is_aligned = (reinterpret_cast<std::uintptr_t>(rows.data) | rows.stride) % size == 0;
  require(unused_low_bits(format) == 0, "the operand must keep its data in the low bits");
  if (is_aligned && stored.channels == std::ssize(sources) &&
      sources.back() == stored.channels - 1) {
    return {
        {stored, frame.row(0, plane), rows.stride}, std::make_shared<Frame>(frame), frame.memory()};
  }
  require(frame.memory() == Memory{},
          "an operand on a GPU must have the image's channels, interleaved");
  const auto copy = std::make_shared<OwnedHostPlane>(
      Shape{stored.width, stored.height, static_cast<int>(sources.size()), stored.type});
  for (int y = 0; y < stored.height; ++y) {
    for (std::size_t c = 0; c < sources.size(); ++c) {
      const std::byte* from =
          is_planar ? frame.row(y, sources[c]) : frame.row(y, plane) + sources[c] * size;
      std::byte* to = copy->plane.row(y) + c * size;
      for (int x = 0; x < stored.width; ++x)
        std::memcpy(to + x * sources.size() * size, from + x * stored.pixel_bytes(), size);
    }
  }
  return {copy->plane, copy};
}

/// Only luma takes a sum. A product or a blend also moves chroma towards its neutral value.
Step step_with_number(const Combination& how, double number, const Part& from, const Part& to,
                      bool is_chroma) {
  const double target = is_chroma ? to.zero : number;
  if (how.operation == Operation::blend) return scale_step(1 - how.factor, how.factor * target);
  if (how.operation == Operation::add || how.operation == Operation::subtract) {
    return scale_step(1, is_chroma                         ? to.zero - from.zero
                         : how.operation == Operation::add ? number
                                                           : -number);
  }
  const double gain =
      how.operation == Operation::multiply ? how.factor * number : how.factor / number;
  return scale_step(gain, to.zero - gain * from.zero);
}

/// `black` is the operand's value that adds nothing.
Step step_with_image(const Combination& how, int black, const Part& to) {
  const auto factor = static_cast<float>(how.factor);
  switch (how.operation) {
    case Operation::add:
      return mix_step(1, 1, -black);
    case Operation::subtract:
      return mix_step(1, -1, black);
    case Operation::multiply:
      return {primitives::Formula::Op::multiply, 1, {factor}};
    case Operation::divide:
      return {primitives::Formula::Op::divide,
              1,
              {factor, to.shape.type == SampleType::f32 ? 0.0F : 1.0F}};
    case Operation::blend:
      break;
  }
  return mix_step(1 - how.factor, how.factor);
}

ValueId combine_plane(const Combination& how, Lowering& lowering, int plane, const Part& to) {
  const Part from = lowering.part(plane);
  if (const auto* number = std::get_if<double>(&how.with)) {
    return add_formula(lowering.graph(), from.value,
                       {step_with_number(how, *number, from, to, plane > 0)}, to);
  }
  const auto* frame = std::get_if<Frame>(&how.with);
  const Picture operand = frame != nullptr ? Picture{frame->format(), {}}
                                           : lowering.named(std::get<std::string>(how.with));
  check_operand(how.operation, lowering.format(), operand.format);
  const std::vector<int> sources = channel_sources(lowering.format(), operand.format, plane);
  SecondInput second;
  if (frame != nullptr) {
    second = constant_of(*frame, plane, sources);
  } else {
    std::vector<Channel> channels;
    for (const int source : sources) channels.push_back({operand.planes[plane], source});
    second = lowering.join_channels(channels);
  }
  return add_formula(lowering.graph(), from.value,
                     {step_with_image(how, part_of(operand.format, plane).zero, to)}, to, second);
}

void combine(const Combination& how, Lowering& lowering) {
  Picture picture{retyped(lowering.format(), how.dtype), {}};
  for (int plane = 0; plane < std::ssize(lowering.picture().planes); ++plane) {
    const ValueId combined = combine_plane(how, lowering, plane, part_of(picture.format, plane));
    picture.planes.push_back(keep_alpha(lowering, combined, picture.format));
  }
  lowering.set_picture(picture);
}

void blend_with_past(double share, Lowering& lowering) {
  lowering.filter_planes(On::channels, [&](const Part& part) {
    return lowering.remember([&](std::optional<ValueId> past) {
      if (!past) return part.value;
      const SampleType type = part.shape.type;
      return add_formula(lowering.graph(), part.value, {mix_step(1 - share, share)}, type,
                         primitives::levels_of(type), *past);
    });
  });
}

bool is_given(const With& with) { return !std::holds_alternative<std::monostate>(with); }

Definition define_combination(std::string_view name, std::string_view summary, Operation operation,
                              With& with, double* scale, std::optional<SampleType>& dtype) {
  std::vector<Parameter> parameters{
      {"with", &with, "The second operand. An image has this one's size, and its channels or one.",
       Need::required},
      dtype_parameter(dtype)};
  if (scale != nullptr)
    parameters.insert(parameters.begin() + 1, {"scale", scale, "Multiplies the result."});
  return {
      .name = name,
      .summary = summary,
      .types = all_sample_types(),
      .parameters = parameters,
      .check =
          [=, &with] {
            require(is_given(with), "with is required");
            const auto* number = std::get_if<double>(&with);
            require(operation != Operation::divide || number == nullptr || *number != 0,
                    "cannot divide by 0");
            if (scale != nullptr) as_float("scale", *scale);
          },
      .lower =
          [=, &with, &dtype](Lowering& lowering) {
            combine({operation, with, scale != nullptr ? *scale : 1, dtype}, lowering);
          },
  };
}

}  // namespace

Definition define(Add& stage) {
  return define_combination("add", "Adds an image or a number, saturating, as cv::add.",
                            Operation::add, stage.with, nullptr, stage.dtype);
}

Definition define(Subtract& stage) {
  return define_combination("subtract",
                            "Subtracts an image or a number, saturating, as cv::subtract.",
                            Operation::subtract, stage.with, nullptr, stage.dtype);
}

Definition define(Multiply& stage) {
  return define_combination("multiply",
                            "Multiplies by an image or a number, saturating, as cv::multiply.",
                            Operation::multiply, stage.with, &stage.scale, stage.dtype);
}

Definition define(Divide& stage) {
  return define_combination("divide",
                            "Divides by an image or a number, as cv::divide. An integer result is "
                            "0 where the divisor is.",
                            Operation::divide, stage.with, &stage.scale, stage.dtype);
}

Definition define(Blend& stage) {
  return {
      .name = "blend",
      .summary =
          "A weighted mean with this stage's last result, or with another image. Give previous or "
          "with.",
      .types = all_sample_types(),
      .parameters = {{"previous", &stage.previous,
                      "The last result's share, under 1. The first frame passes unchanged."},
                     {"with", &stage.with, "An image to mix in instead."},
                     {"weight", &stage.weight, "That image's share."}},
      .check =
          [&stage] {
            check_share("previous", stage.previous);
            require(stage.previous == 0 || !is_given(stage.with),
                    "give previous or with, not both");
            require(stage.weight == Blend{}.weight || is_given(stage.with), "weight needs with");
            as_float("weight", stage.weight);
          },
      .lower =
          [&stage](Lowering& lowering) {
            if (is_given(stage.with))
              combine({Operation::blend, stage.with, stage.weight}, lowering);
            if (stage.previous != 0) blend_with_past(stage.previous, lowering);
          },
  };
}

}  // namespace pixlane::ops
