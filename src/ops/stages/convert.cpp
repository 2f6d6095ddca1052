#include "ops/definition.hpp"
#include "ops/point.hpp"
#include "primitives/arithmetic.hpp"

namespace pixlane::ops {
namespace {

Format format_after(const Convert& stage, Format format) {
  if (stage.dtype || stage.bits != 0)
    format = retyped(format, stage.dtype.value_or(format.type), stage.bits);
  if (!stage.layout) return format;
  if (format.is_yuv()) {
    fail(ErrorCode::unsupported,
         "layout is for RGB and plain channels; color:to= changes that of YUV");
  }
  format.layout = *stage.layout == ChannelLayout::planar ? Layout::planar : Layout::interleaved;
  return format;
}

/// Chroma is scaled about its neutral value, and takes no offset.
Step step_for(const Convert& stage, const Format& from, const Format& to, int plane) {
  const int channels = from.is_yuv() ? 1 : color_channels(from);
  const Step step{.a = for_channels("scale", stage.scale, channels),
                  .b = for_channels("offset", stage.offset, channels)};
  if (plane == 0) return step;
  return scale_step(step.a[0], part_of(to, plane).zero -
                                   step.a[0] * static_cast<double>(part_of(from, plane).zero));
}

void convert(const Convert& stage, Lowering& lowering) {
  const Format& from = lowering.format();
  Picture picture{format_after(stage, from), lowering.picture().planes};
  const Format& to = picture.format;
  primitives::Levels levels = primitives::levels_of(to.type);
  if (to.bits != 0) levels.highest = static_cast<int>(full_scale(to));
  for (int plane = 0; plane < std::ssize(picture.planes); ++plane) {
    const Step step = step_for(stage, from, to, plane);
    const bool scales = step.a != scale_step(1).a || step.b != scale_step(1).b;
    if (!scales && to.type == from.type && to.depth() == from.depth()) continue;
    const ValueId converted =
        add_formula(lowering.graph(), picture.planes[plane],
                    scales ? std::vector{step} : std::vector<Step>{}, to.type, levels);
    picture.planes[plane] = keep_alpha(lowering, converted, to);
  }
  lowering.set_picture(picture);
}

}  // namespace

Definition define(Convert& stage) {
  return {
      .name = "convert",
      .summary = "Gives sample * scale + offset, in another type or layout, as cv::Mat::convertTo.",
      .types = all_sample_types(),
      .parameters =
          {dtype_parameter(stage.dtype),
           {"scale", &stage.scale,
            "The factor, for all channels or for each; it may be a fraction such as 1/255."},
           {"offset", &stage.offset, "Added after that."},
           {"bits", &stage.bits,
            "How many bits the result uses; 0 is all of dtype, or else the input's depth."},
           {"layout", &stage.layout, "Interleaved is HWC, and planar CHW."}},
      .check = [&stage] { check_bits(stage.bits); },
      .lower = [&stage](Lowering& lowering) { convert(stage, lowering); },
  };
}

}  // namespace pixlane::ops
