#include "core/host_memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "core/fail.hpp"
#include "core/integer_math.hpp"

namespace pixlane {

namespace {

HostBytes allocate_aligned(std::size_t bytes, std::size_t least_alignment) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  const bool large = bytes >= 2 * huge_page;
  const std::size_t alignment = large ? huge_page : least_alignment;
  const std::size_t rounded = round_up(std::max<std::size_t>(bytes, 1), alignment);
  HostBytes memory(static_cast<std::byte*>(std::aligned_alloc(alignment, rounded)));
  if (!memory) fail(ErrorCode::out_of_memory, "cannot allocate {} bytes of host memory", bytes);
#ifdef MADV_HUGEPAGE
  // Faulting in a 4K frame page by page takes longer than filtering it. This is only advice.
  if (large) madvise(memory.get(), rounded, MADV_HUGEPAGE);
#endif
  return memory;
}

}  // namespace

HostBytes allocate_host(std::size_t bytes) { return allocate_aligned(bytes, cache_line_bytes); }

HostBytes allocate_pages(std::size_t bytes) { return allocate_aligned(bytes, page_bytes()); }

std::size_t page_bytes() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

}  // namespace pixlane
