// crop, pad, flip and rotate: the stages that move pixels and change none.
#include <algorithm>
#include <cmath>

#include "core/border.hpp"
#include "ops/definition.hpp"
#include "ops/point.hpp"
#include "primitives/arithmetic.hpp"

namespace pixlane::ops {
namespace {

using primitives::Gather;

/// How many pixels a plane's sample spans.
Pair<int> sample_span(Format format, int plane) {
  format.width = format.height = 2;
  const Shape shape = plane_shape(format, plane);
  return {2 / shape.width, 2 / shape.height};
}

void require_chroma_corner(const Format& format, int x, int y, std::string_view names) {
  const Pair<int> span = sample_span(format, format.plane_count() - 1);
  require(x % span.x == 0 && y % span.y == 0,
          "in a {} frame, {} must be even, so as not to split a chroma sample", to_string(format),
          names);
}

std::vector<int> in_order(int count, bool is_reversed) {
  std::vector<int> sources(count);
  for (int index = 0; index < count; ++index)
    sources[index] = is_reversed ? count - 1 - index : index;
  return sources;
}

void reorient(Lowering& lowering, bool reverses_x, bool reverses_y, bool transposes) {
  const Format format = lowering.format();
  if (transposes && format.layout == Layout::yuv422) {
    fail(ErrorCode::unsupported,
         "4:2:2 chroma cannot take a quarter turn; put color:to=yuv444 or color:to=yuv420 first");
  }
  lowering.reshape(
      transposes ? format.height : format.width, transposes ? format.width : format.height,
      [&](int /*plane*/, const Part& from, const Shape& to) {
        return lowering.graph().add_image(
            Gather{in_order(to.width, reverses_x), in_order(to.height, reverses_y), transposes},
            {from.value}, to);
      });
}

void crop(const Crop& stage, Lowering& lowering) {
  const Format& format = lowering.format();
  const auto or_the_rest = [](int size, std::int64_t rest) {
    return size != 0 ? size : std::max<std::int64_t>(rest, 1);
  };
  const Rect rect{stage.x, stage.y, or_the_rest(stage.width, format.width - stage.x),
                  or_the_rest(stage.height, format.height - stage.y)};
  require(rect.x + rect.width <= format.width && rect.y + rect.height <= format.height,
          "{}x{} at {},{} does not lie in the {}x{} frame", rect.width, rect.height, rect.x, rect.y,
          format.width, format.height);
  require_chroma_corner(format, stage.x, stage.y, "x and y");
  lowering.crop_to(rect);
}

std::vector<int> extended(int size, int before, int count, Border border) {
  std::vector<int> sources(count);
  for (int index = 0; index < count; ++index)
    sources[index] = border_index(index - before, size, border);
  return sources;
}

std::array<float, 4> fill_of(const Pad& stage, const Format& format, int plane, const Part& part) {
  std::array<float, 4> fill{};
  fill.fill(static_cast<float>(part.zero));
  if (stage.value.values.empty()) return fill;
  const std::array<float, 4> given = for_channels("value", stage.value, format.channels);
  const bool is_one = stage.value.values.size() == 1;
  if (is_one && plane > 0) return fill;  // One number is a gray.
  for (int c = 0; c < part.shape.channels; ++c) {
    const bool is_alpha = part.alpha && c == part.shape.channels - 1;
    fill[c] = is_one && is_alpha ? static_cast<float>(full_scale(format)) : given[plane + c];
    const double lowest = primitives::levels_of(format.type).lowest;
    require(format.type == SampleType::f32 || (fill[c] == std::trunc(fill[c]) &&
                                               fill[c] >= lowest && fill[c] <= full_scale(format)),
            "value must be a whole number from {} to {} in this frame, not {}", lowest,
            full_scale(format), fill[c]);
  }
  return fill;
}

void pad(const Pad& stage, Lowering& lowering) {
  const Format format = lowering.format();
  require_chroma_corner(format, stage.left, stage.top, "left and top");
  lowering.reshape(format.width + stage.left + stage.right,
                   format.height + stage.top + stage.bottom,
                   [&](int plane, const Part& from, const Shape& to) {
                     const Pair<int> span = sample_span(format, plane);
                     const Gather gather{
                         extended(from.shape.width, stage.left / span.x, to.width, stage.border),
                         extended(from.shape.height, stage.top / span.y, to.height, stage.border),
                         false, fill_of(stage, format, plane, from)};
                     return lowering.graph().add_image(gather, {from.value}, to);
                   });
}

void require_not_negative(std::string_view names, std::initializer_list<int> values) {
  require(std::min(values) >= 0, "{} must not be negative", names);
}

}  // namespace

Definition define(Crop& stage) {
  return {
      .name = "crop",
      .summary = "Keeps a rectangle.",
      .types = all_sample_types(),
      .parameters = {{"x", &stage.x, "Its first column."},
                     {"y", &stage.y, "Its first row."},
                     {"width", &stage.width, "Its width; 0 reaches the right edge."},
                     {"height", &stage.height, "Its height; 0 reaches the bottom."}},
      .check =
          [&stage] {
            require_not_negative("x, y, width and height",
                                 {stage.x, stage.y, stage.width, stage.height});
          },
      .lower = [&stage](Lowering& lowering) { crop(stage, lowering); },
  };
}

Definition define(Pad& stage) {
  return {
      .name = "pad",
      .summary = "Adds a border, as cv::copyMakeBorder.",
      .types = all_sample_types(),
      .parameters =
          {{"top", &stage.top, "Rows to add above."},
           {"bottom", &stage.bottom, "Rows to add below."},
           {"left", &stage.left, "Columns to add on the left."},
           {"right", &stage.right, "Columns to add on the right."},
           border_parameter(stage.border),
           {"value", &stage.value,
            "A constant border's gray, or its value in each channel; by default black, or clear."}},
      .check =
          [&stage] {
            require_not_negative("top, bottom, left and right",
                                 {stage.top, stage.bottom, stage.left, stage.right});
          },
      .lower = [&stage](Lowering& lowering) { pad(stage, lowering); },
  };
}

Definition define(Flip& stage) {
  return {
      .name = "flip",
      .summary = "Mirrors the image, as cv::flip.",
      .types = all_sample_types(),
      .parameters = {{"direction", &stage.direction, "Horizontal swaps left and right."}},
      .check = [] {},
      .lower =
          [&stage](Lowering& lowering) {
            reorient(lowering, stage.direction != FlipDirection::vertical,
                     stage.direction != FlipDirection::horizontal, false);
          },
  };
}

Definition define(Rotate& stage) {
  return {
      .name = "rotate",
      .summary = "Turns the image by quarter turns, as cv::rotate.",
      .types = all_sample_types(),
      .parameters = {{"angle", &stage.angle, "Clockwise, in degrees; a multiple of 90."}},
      .check =
          [&stage] {
            require(stage.angle % 90 == 0, "angle must be a multiple of 90, not {}", stage.angle);
          },
      .lower =
          [&stage](Lowering& lowering) {
            const int turns = (stage.angle / 90 % 4 + 4) % 4;
            if (turns != 0) reorient(lowering, turns<3, turns> 1, turns % 2 == 1);
          },
  };
}

}  // namespace pixlane::ops
