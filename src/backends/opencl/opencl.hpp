#pragma once

#include <array>

#include "device/backend.hpp"

namespace pixlane::opencl {

Backend& backend();

inline constexpr std::array<TransferMethod, 5> methods{{
    {.name = "standard", .summary = "clEnqueueWriteBuffer and clEnqueueReadBuffer."},
    {.name = "map",
     .summary = "Maps the device's buffer, copies, and unmaps it.",
     .link = Link::map},
    {.name = "host-allocated",
     .summary = "Through a CL_MEM_ALLOC_HOST_PTR buffer that one thread fills or empties.",
     .staging = Staging::pinned},
    {.name = "host-pointer",
     .summary = "Wraps the frame in a CL_MEM_USE_HOST_PTR buffer, for the length of the call.",
     .link = Link::host_pointer},
    {.name = "chunked",
     .summary =
         "Threads stage strips in a host-allocated buffer, and each slice moves when it is ready.",
     .staging = Staging::pinned,
     .threaded = true},
}};

}  // namespace pixlane::opencl
