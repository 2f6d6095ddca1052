#pragma once

#include <cstddef>

#include <pixlane/frame.hpp>

namespace pixlane {

/// An uninitialised host frame that a CUDA GPU reaches without staging. Its memory returns to a
/// pool when the last copy of the frame is gone, so asking again for a size that was asked for
/// before allocates nothing. The memory is page-locked when a GPU first needs it: this call starts
/// no driver. Beyond the pool's limit it returns an ordinary frame. Safe to call from several
/// threads at once.
Frame pooled_frame(const Format& format);

struct FramePoolUsage {
  std::size_t limit = 0;
  std::size_t bytes_held = 0;  ///< In use, or waiting to be used again.
  std::size_t bytes_in_use = 0;
};

FramePoolUsage frame_pool_usage();

/// The default is a quarter of the machine's memory, and at most 2 GiB. Frames that nobody uses are
/// freed to meet it, so 0 empties the pool as far as it can be.
void set_frame_pool_limit(std::size_t bytes);

}  // namespace pixlane
