// Programs that hold one portable body, compiled for the types at hand.
#pragma once

#include <string>

#include "backends/portable/launch.hpp"

namespace pixlane::opencl {

inline constexpr int specialised_rows = 8;

/// The program that runs the body of `launch` on planes of its types, with work-groups that take
/// `specialised_rows`. The body makes an image.
std::string specialised_text(const portable::Launch& launch);

/// The program for one pass of portable::make_long_passes.
std::string long_pass_text(portable::PassKind kind);

}  // namespace pixlane::opencl
