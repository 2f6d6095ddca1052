#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>

namespace pixlane {

inline constexpr std::size_t cache_line_bytes = 64;

struct FreeHostBytes {
  void operator()(std::byte* bytes) const { std::free(bytes); }
};
using HostBytes = std::unique_ptr<std::byte, FreeHostBytes>;

/// Uninitialised memory that starts on a cache line. Throws Error when there is none.
HostBytes allocate_host(std::size_t bytes);

/// The same in whole pages, which can be locked without locking anything else.
HostBytes allocate_pages(std::size_t bytes);

std::size_t page_bytes();

}  // namespace pixlane
