#pragma once

#include <string_view>

#include <pixlane/stages.hpp>

namespace pixlane {

/// Reads a table of weights as people and spreadsheets write it, one row a line. Throws Error,
/// with a message that starts with `name`, rather than guess where the table has two readings.
Kernel parse_kernel_text(std::string_view bytes, std::string_view name);

}  // namespace pixlane
