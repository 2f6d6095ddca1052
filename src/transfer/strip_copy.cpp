#include "transfer/strip_copy.hpp"

#include <cstring>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace pixlane::transfer {
namespace {

#ifdef __x86_64__

constexpr std::size_t line = cache_line_bytes;

/// `to` is on a line.
[[gnu::target("avx2")]] void stream_lines(std::byte* to, const std::byte* from, std::size_t lines) {
  const auto* source = reinterpret_cast<const __m256i*>(from);
  for (std::size_t half = 0; half < 2 * lines; ++half) {
    _mm256_stream_si256(reinterpret_cast<__m256i*>(to) + half, _mm256_loadu_si256(source + half));
  }
}

/// `from` is on a line.
[[gnu::target("avx2")]] void load_uncached_lines(std::byte* to, const std::byte* from,
                                                 std::size_t lines) {
  const auto* source = reinterpret_cast<const __m256i*>(from);
  for (std::size_t half = 0; half < 2 * lines; ++half) {
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(to) + half,
                        _mm256_stream_load_si256(source + half));
  }
}

void copy_bytes(std::byte* to, const std::byte* from, std::size_t bytes, CopyStyle style) {
  static const bool has_avx2 = __builtin_cpu_supports("avx2") != 0;
  if (style == CopyStyle::cached || !has_avx2 || bytes < 4 * line) {
    std::memcpy(to, from, bytes);
    return;
  }
  const bool uncached = style == CopyStyle::from_uncached;
  const std::size_t head = -reinterpret_cast<std::uintptr_t>(uncached ? from : to) % line;
  const std::size_t lines = (bytes - head) / line;
  const std::size_t tail = head + lines * line;
  std::memcpy(to, from, head);
  (uncached ? load_uncached_lines : stream_lines)(to + head, from + head, lines);
  std::memcpy(to + tail, from + tail, bytes - tail);
}

/// Streaming loads and stores are not ordered like others.
void fence() { _mm_mfence(); }

#else

void copy_bytes(std::byte* to, const std::byte* from, std::size_t bytes, CopyStyle /*style*/) {
  std::memcpy(to, from, bytes);
}

void fence() {}

#endif

}  // namespace

void copy_strip(const HostPlane& from, const HostPlane& to, RowRange rows, CopyStyle style) {
  const std::size_t width = from.shape.row_bytes();
  if (style == CopyStyle::from_uncached) fence();
  if (from.stride == to.stride && from.stride == static_cast<std::ptrdiff_t>(width)) {
    copy_bytes(to.row(rows.begin), from.row(rows.begin), width * rows.size(), style);
  } else {
    for (int y = rows.begin; y < rows.end; ++y) copy_bytes(to.row(y), from.row(y), width, style);
  }
  fence();
}

}  // namespace pixlane::transfer
