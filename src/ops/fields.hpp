// Parameter values as text.
#pragma once

#include <string>
#include <string_view>

#include "ops/definition.hpp"
#include "ops/settings.hpp"

namespace pixlane::ops {

/// Reads `text` into the parameter's field. Throws Error, naming the parameter, if it cannot.
void assign(const Parameter& parameter, std::string_view text);

/// Throws Error, naming the parameter, if it holds NaN, an infinity or a malformed kernel.
void check_value(const Parameter& parameter);

/// As assign, but it also takes matrices and images, and reads the files of images.
void assign_value(const Parameter& parameter, const SettingValue& value,
                  const ImageReader& read_image);

/// What assign_value would take to give the field its present value; nothing if it is unset.
std::optional<SettingValue> value_of(const Parameter& parameter);

/// With the field's present value as the default.
ParameterInfo describe(const Parameter& parameter);

}  // namespace pixlane::ops
