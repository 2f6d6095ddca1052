#pragma once

#include <string>

namespace pixlane::opencl {

/// The sorting network for a column of `rows` windows, an even number, as one line of OpenCL C. It
/// reads values of the type Sorted with TAP(row, tap), compares them with `lesser` and `greater`,
/// and writes with MEDIAN(row, value).
std::string median_text(int side, int rows);

}  // namespace pixlane::opencl
