#include "transfer/strip_copy.hpp"

#include <cstdlib>
#include <cstring>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace pixlane::transfer {
namespace {

#ifdef __x86_64__

constexpr std::size_t line = cache_line_bytes;
static const int MODE = getenv("COPY_MODE") ? atoi(getenv("COPY_MODE")) : 0;

[[gnu::target("avx2")]] inline void stream_line(std::byte* to, const std::byte* from) {
  const auto* source = reinterpret_cast<const __m256i*>(from);
  auto* target = reinterpret_cast<__m256i*>(to);
  const __m256i first = _mm256_loadu_si256(source);
  const __m256i second = _mm256_loadu_si256(source + 1);
  _mm256_stream_si256(target, first);
  _mm256_stream_si256(target + 1, second);
}

[[gnu::target("avx512f")]] void stream512(std::byte* to, const std::byte* from, std::size_t lines) {
  const std::size_t part = MODE == 3 ? lines / 4 * line : 0;
  for (std::size_t offset = 0; offset < part; offset += line) {
    for (std::size_t at = offset; at < 4 * part; at += part) {
      _mm_prefetch(from + at + 512, _MM_HINT_T1);
      _mm512_stream_si512((__m512i*)(to + at), _mm512_loadu_si512(from + at));
    }
  }
  for (std::size_t at = 4 * part; at < lines * line; at += line) {
    if (MODE == 4) _mm_prefetch(from + at + 4096, _MM_HINT_T1);
    _mm512_stream_si512((__m512i*)(to + at), _mm512_loadu_si512(from + at));
  }
}

/// `to` is on a line. Hardware prefetchers follow one run a page, so four runs at once keep more
/// lines on their way from memory.
[[gnu::target("avx2")]] void stream_lines(std::byte* to, const std::byte* from, std::size_t lines) {
  if (MODE >= 2) return stream512(to, from, lines);
  constexpr std::size_t runs = 4;
  const std::size_t run_bytes = MODE == 1 ? 0 : lines / runs * line;
  for (std::size_t offset = 0; offset < run_bytes; offset += line) {
    for (std::size_t run = 0; run < runs; ++run)
      stream_line(to + run * run_bytes + offset, from + run * run_bytes + offset);
  }
  for (std::size_t at = runs * run_bytes; at < lines * line; at += line)
    stream_line(to + at, from + at);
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
