// Between YUV, in each of its layouts, and RGB.
#pragma once

#include <array>

#include "ops/lowering.hpp"

namespace pixlane::ops {

using Triple = std::array<Channel, 3>;

/// How much red, green and blue count towards luma.
std::array<double, 3> luma_shares(ColorMatrix matrix);

/// What the samples of a YUV picture mean. One of interleaved channels cannot say so itself.
struct YuvCoding {
  ColorMatrix matrix = ColorMatrix::bt601;
  ColorRange range = ColorRange::limited;
};

/// The RGB or BGR plane of a frame of format `to`. f32 is not clamped.
ValueId decode_yuv(Graph& graph, const Picture& yuv, YuvCoding coding, const Format& to);

/// From the red, green and blue of one plane of a frame of format `from`.
Picture encode_yuv(Lowering& lowering, const Triple& rgb, const Format& from, const Format& to,
                   YuvCoding coding);

/// The same colours in the layout of `to`, and in `new_range`.
Picture repack_yuv(Lowering& lowering, const Picture& yuv, ColorRange range, const Format& to,
                   ColorRange new_range);

/// A plane of luma or chroma of a frame of `format`, from one range to another.
ValueId change_range(Graph& graph, ValueId plane, bool is_chroma, const Format& format,
                     ColorRange from, ColorRange to);

}  // namespace pixlane::ops
