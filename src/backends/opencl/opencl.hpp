#pragma once

#include "device/backend.hpp"

namespace pixlane::opencl {

Backend& backend();

}  // namespace pixlane::opencl
