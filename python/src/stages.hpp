#pragma once

#include <nanobind/nanobind.h>

#include <pixlane/stages.hpp>

namespace pixlane::python {

/// From (name, ((key, value), ...)), where a value is text, or a matrix as (shape, float64 bytes).
Stage stage_from(nanobind::handle description);

}  // namespace pixlane::python
