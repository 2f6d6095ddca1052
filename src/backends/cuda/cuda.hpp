#pragma once

#include "device/device.hpp"

namespace pixlane::cuda {

const Backend& backend();

}  // namespace pixlane::cuda
