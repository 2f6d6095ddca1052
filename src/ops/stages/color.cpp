#include <cmath>

#include "ops/definition.hpp"
#include "ops/point.hpp"
#include "ops/yuv.hpp"
#include "primitives/reference_rows.hpp"

namespace pixlane::ops {
namespace {

bool is_yuv(ColorForm form) { return form >= ColorForm::yuv; }

ChannelOrder order_of(ColorForm form) {
  return form == ColorForm::bgr || form == ColorForm::bgra ? ChannelOrder::bgr : ChannelOrder::rgb;
}

bool describes(ColorForm form, const Format& format) {
  if (format.is_yuv()) return is_yuv(form);
  if (is_yuv(form)) return form == ColorForm::yuv && format.channels == 3;
  return (form == ColorForm::gray) == (format.channels < 3);
}

/// One frame on its way to another form of colour.
class ColorChange {
 public:
  ColorChange(const Color& stage, Lowering& lowering)
      : stage_(stage), lowering_(lowering), source_(lowering.picture()), from_(source_.format) {
    require(from_.channels != 2 || from_.alpha, "two plain channels are not a colour");
    if (stage.from) {
      require(describes(*stage.from, from_), "from does not describe a {} frame", to_string(from_));
      from_.order = order_of(*stage.from);
    }
    const ColorMatrix asked = stage.matrix.value_or(ColorMatrix::unspecified);
    const ColorMatrix own = from_.is_yuv() ? from_.matrix : ColorMatrix::unspecified;
    coding_ = {asked != ColorMatrix::unspecified ? asked : own,
               stage.range.value_or(from_.is_yuv() ? from_.range : ColorRange::limited)};
  }

  Picture result() {
    if (is_yuv(stage_.to)) return to_yuv();
    return stage_.to == ColorForm::gray ? to_gray() : to_rgb();
  }

 private:
  bool starts_as_yuv() const { return from_.is_yuv() || stage_.from == ColorForm::yuv; }

  Format plain_format(int channels) const {
    Format format{
        .width = from_.width, .height = from_.height, .channels = channels, .type = from_.type};
    format.layout = lowering_.plain_layout();
    format.bits = from_.bits;
    return format;
  }

  /// The brightness of a gray or YUV frame, from 0 to full scale.
  ValueId full_luma() {
    const ValueId luma = lowering_.join_channels({{source_.planes[0], 0}});
    return change_range(lowering_.graph(), luma, false, from_,
                        starts_as_yuv() ? coding_.range : from_.range, ColorRange::full);
  }

  /// Of a frame that is not YUV.
  Triple red_green_blue() {
    if (from_.channels < 3) {
      const ValueId gray = full_luma();
      return {{{gray}, {gray}, {gray}}};
    }
    const ValueId plane = source_.planes[0];
    const int red = from_.order == ChannelOrder::rgb ? 0 : 2;
    return {{{plane, red}, {plane, 1}, {plane, 2 - red}}};
  }

  Picture to_gray() {
    if (starts_as_yuv() || from_.channels < 3) return {plain_format(1), {full_luma()}};
    primitives::Luma luma;
    if (coding_.matrix > ColorMatrix::bt601) {
      const auto shares = luma_shares(coding_.matrix);
      for (const int c : {0, 2}) luma.weights[c] = static_cast<int>(std::lround(32768 * shares[c]));
      luma.weights[1] = 32768 - luma.weights[0] - luma.weights[2];
    }
    if (from_.order == ChannelOrder::bgr) std::swap(luma.weights[0], luma.weights[2]);
    const Format gray = plain_format(1);
    return {gray, {lowering_.graph().add_image(luma, source_.planes, part_of(gray, 0).shape)}};
  }

  Picture to_rgb() {
    const bool has_fourth = stage_.to == ColorForm::rgba || stage_.to == ColorForm::bgra;
    Format to = plain_format(has_fourth ? 4 : 3);
    to.order = order_of(stage_.to);
    std::vector<Channel> channels;
    if (starts_as_yuv()) {
      const ValueId decoded = decode_yuv(lowering_.graph(), source_, coding_, to);
      channels = {{decoded, 0}, {decoded, 1}, {decoded, 2}};
    } else {
      const Triple rgb = red_green_blue();
      channels.assign(rgb.begin(), rgb.end());
      if (to.order == ChannelOrder::bgr) std::swap(channels[0], channels[2]);
    }
    if (has_fourth && from_.channels % 2 != 0) {
      to.alpha = true;
      return {to, {with_opaque_alpha(channels, to)}};
    }
    to.alpha = has_fourth && from_.alpha;
    if (has_fourth) channels.push_back({source_.planes[0], from_.channels - 1});
    return {to, {lowering_.join_channels(channels)}};
  }

  /// `colors` are channels of one value. The alpha plane is one row, which all rows share.
  ValueId with_opaque_alpha(const std::vector<Channel>& colors, const Format& to) {
    const Shape shape = part_of(to, 0).shape;
    Constant alpha = make_table(shape.width * sample_bytes(to.type));
    alpha.plane = {{shape.width, shape.height, 1, to.type}, alpha.plane.data, 0};
    reference::store_row(reference::Row(shape.width, static_cast<float>(full_scale(to))),
                         alpha.plane, 0);
    const primitives::Shuffle shuffle{
        {{{0, colors[0].index}, {0, colors[1].index}, {0, colors[2].index}, {1, 0}}}};
    return lowering_.graph().add_image(shuffle, {colors[0].value}, shape, {alpha});
  }

  Format yuv_format() const {
    Format to = plain_format(3);
    if (stage_.to == ColorForm::yuv) return to;
    constexpr std::array layouts{Layout::yuv444, Layout::yuv422, Layout::yuv420, Layout::nv12};
    to.layout = layouts[static_cast<int>(stage_.to) - static_cast<int>(ColorForm::yuv444)];
    require(to.type != SampleType::f32 && to.type != SampleType::s16 && to.depth() >= 8,
            "YUV planes need u8 or u16 of 8 bits or more, not {}; convert the frame first",
            to_string(from_));
    to.range = coding_.range;
    to.matrix = coding_.matrix == ColorMatrix::unspecified && !starts_as_yuv() ? ColorMatrix::bt601
                                                                               : coding_.matrix;
    return retyped(to, to.type, to.bits);
  }

  Picture to_yuv() {
    const Format to = yuv_format();
    if (!starts_as_yuv()) return encode_yuv(lowering_, red_green_blue(), from_, to, coding_);
    const YuvCoding before{from_.matrix, from_.is_yuv() ? from_.range : coding_.range};
    if (!from_.is_yuv() || before.matrix == ColorMatrix::unspecified ||
        before.matrix == coding_.matrix) {
      return repack_yuv(lowering_, source_, before.range, to, coding_.range);
    }
    const Format exact{from_.width, from_.height, 3, SampleType::f32};
    const ValueId rgb = decode_yuv(lowering_.graph(), source_, before, exact);
    return encode_yuv(lowering_, {{{rgb, 0}, {rgb, 1}, {rgb, 2}}}, exact, to, coding_);
  }

  const Color& stage_;
  Lowering& lowering_;
  Picture source_;
  Format from_;
  YuvCoding coding_;
};

}  // namespace

Definition define(Color& stage) {
  return {
      .name = "color",
      .summary =
          "Converts between gray, RGB, BGR and YUV, as cv::cvtColor. The type and depth stay.",
      .types = all_sample_types(),
      .parameters =
          {{"to", &stage.to,
            "The new form. yuv is three channels side by side; those after it are planes.",
            Need::required},
           {"from", &stage.from, "What plain channels hold, if not gray or RGB: bgr or yuv."},
           {"matrix", &stage.matrix,
            "Of the result if that is YUV, and else of the input; by default the frame's, or "
            "bt601."},
           {"range", &stage.range, "Of the same side; by default the frame's, or limited."}},
      .check = [] {},
      .lower =
          [&stage](Lowering& lowering) {
            lowering.set_picture(ColorChange(stage, lowering).result());
          },
  };
}

}  // namespace pixlane::ops
