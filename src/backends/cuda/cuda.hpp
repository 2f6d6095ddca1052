#pragma once

#include <array>

#include "device/backend.hpp"

namespace pixlane::cuda {

Backend& backend();

inline constexpr std::array<TransferMethod, 7> methods{{
    {.name = "standard", .summary = "cudaMemcpy, from and to any memory."},
    {.name = "pinned",
     .summary = "The copy engines, from and to pinned memory; one thread stages other memory.",
     .staging = Staging::pinned,
     .uses_pinned_frames = true},
    {.name = "write-combined",
     .summary =
         "The copy engines, through a write-combined buffer that one thread fills or empties.",
     .staging = Staging::write_combined},
    {.name = "registered",
     .summary = "Pins the frame where it is, for the length of the call.",
     .uses_pinned_frames = true,
     .registers = true},
    {.name = "mapped",
     .summary = "A kernel reads or writes pinned memory in place; one thread stages other memory.",
     .link = Link::kernel,
     .staging = Staging::pinned,
     .uses_pinned_frames = true},
    {.name = "chunked",
     .summary =
         "Threads stage strips, and the copy engines move each slice of them when it is ready.",
     .staging = Staging::pinned,
     .threaded = true},
    {.name = "staged",
     .summary = "Threads stage strips, and a kernel moves each slice of them in place.",
     .link = Link::kernel,
     .staging = Staging::pinned,
     .threaded = true},
}};

}  // namespace pixlane::cuda
