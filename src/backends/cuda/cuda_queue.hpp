#pragma once

#include <memory>

#include "device/device.hpp"

namespace pixlane::cuda {

std::unique_ptr<Queue> make_queue(int ordinal);
std::unique_ptr<Queue> adopt_queue(int ordinal, void* stream);
std::unique_ptr<Event> make_event(int ordinal, EventUse use);

}  // namespace pixlane::cuda
