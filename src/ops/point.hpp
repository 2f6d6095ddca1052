// What the stages that work sample by sample share.
#pragma once

#include <array>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include "ops/lowering.hpp"

namespace pixlane::ops {

using Step = primitives::Formula::Step;

/// Throws Error, naming the parameter, unless the value fits f32.
float as_float(std::string_view name, double value);

/// A list's value for each channel. Throws Error unless it has one number, or `channels` of them.
std::array<float, 4> for_channels(std::string_view name, const PerChannel& list, int channels);

inline int color_channels(const Format& format) { return format.channels - (format.alpha ? 1 : 0); }

Step scale_step(double gain, double offset = 0);
/// v * own + operand * other + offset
Step mix_step(double own, double other, double offset = 0);

/// What steps whose operand is 1 read.
using SecondInput = std::variant<std::monostate, ValueId, Constant>;

ValueId add_formula(Graph& graph, ValueId input, std::vector<Step> steps, SampleType type,
                    primitives::Levels levels, const SecondInput& second = {});
/// To the type and levels of `to`.
ValueId add_formula(Graph& graph, ValueId input, std::vector<Step> steps, const Part& to,
                    const SecondInput& second = {});

struct LookupTable {
  primitives::Lookup lookup;
  Constant entries;
};

/// From [value][column]. Equal columns become one.
LookupTable make_lookup(std::span<const float> entries, int columns, SampleType type);

/// Maps u8 or u16 to `channels` channels of `type`, with `entry(value, channel)`.
ValueId add_lookup(Graph& graph, ValueId input, int channels, SampleType type,
                   FunctionRef<double(int value, int channel)> entry);

/// `format` with another type, of which `bits` bits count, or all. Throws Error if YUV cannot be.
Format retyped(Format format, SampleType type, int bits = 0);
inline Format retyped(const Format& format, std::optional<SampleType> type) {
  return type ? retyped(format, *type) : format;
}

/// `value` with its last channel replaced by the opacity of the current picture, if that has any.
/// It is as opaque in a frame of format `result` as it was.
ValueId keep_alpha(Lowering& lowering, ValueId value, const Format& result);

/// Gives `map` the plane that holds brightness, and that plane's part in `result`, which becomes
/// the frame's format. Alpha and chroma keep their meaning.
void map_tones(Lowering& lowering, const Format& result,
               FunctionRef<ValueId(const Part& from, const Part& to)> map);

/// `table`, whose entries are of `type`, mixed with what that has been in earlier frames.
ValueId smooth_over_time(Lowering& lowering, ValueId table, SampleType type, double keep);

}  // namespace pixlane::ops
