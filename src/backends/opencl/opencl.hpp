#pragma once

#include "device/device.hpp"

namespace pixlane::opencl {

const Backend& backend();

}  // namespace pixlane::opencl
