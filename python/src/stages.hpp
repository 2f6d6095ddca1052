#pragma once

#include <nanobind/nanobind.h>

#include <pixlane/stages.hpp>

namespace pixlane::python {

/// From (name, ((key, value), ...)). A value is text, a matrix as (shape, float64 bytes), an image
/// as (shape, bytes, dtype), or an array or DLPack capsule that the stage keeps and reads in place.
Stage stage_from(nanobind::handle description);

nanobind::list descriptions_of(const std::vector<Stage>& stages);

}  // namespace pixlane::python
