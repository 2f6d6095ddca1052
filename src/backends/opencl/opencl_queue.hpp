#pragma once

#include <memory>

#include "backends/opencl/api.hpp"
#include "device/device.hpp"

namespace pixlane::opencl {

std::unique_ptr<Queue> make_queue(cl_context context, cl_device_id device);
std::unique_ptr<Event> make_event();

inline cl_command_queue handle_of(const Queue& queue) {
  return static_cast<cl_command_queue>(queue.native_handle());
}

}  // namespace pixlane::opencl
