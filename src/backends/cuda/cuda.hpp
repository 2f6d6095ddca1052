#pragma once

#include "device/backend.hpp"

namespace pixlane::cuda {

Backend& backend();

}  // namespace pixlane::cuda
