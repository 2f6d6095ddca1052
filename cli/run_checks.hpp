#pragma once

#include <pixlane/pipeline.hpp>

#include "commands.hpp"

namespace pixlane::cli {

/// Throws if one of the run's files would replace another.
void check_files(const RunCommand& command, const Pipeline& pipeline);

/// Throws if an option would have no effect, or a stage cannot work with this kind of input.
void check_options(const RunCommand& command, const Pipeline& pipeline);

/// Whether any output is a compressed video or numbered images, which are of use when cut short.
bool writes_footage(const RunCommand& command, const Pipeline& pipeline);

}  // namespace pixlane::cli
