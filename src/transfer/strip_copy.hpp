#pragma once

#include "core/plane.hpp"

namespace pixlane::transfer {

enum class CopyStyle {
  cached,         ///< memcpy. For frames small enough to stay in the cache.
  streaming,      ///< Writes past the cache, which saves reading each line before it is replaced.
  from_uncached,  ///< Streaming, with the loads that write-combined memory needs.
};

/// The rows are visible to other threads and to devices when this returns.
void copy_strip(const HostPlane& from, const HostPlane& to, RowRange rows, CopyStyle style);

}  // namespace pixlane::transfer
