#include "exec/row_cache.hpp"

#include <algorithm>

#include "core/integer_math.hpp"

namespace pixlane {

std::byte* RowCache::add(int y) {
  rows_.resize(shape_.height);
  if (spare_.empty()) {
    // An odd number of cache lines keeps the rows of a window in different cache sets.
    const std::size_t pitch =
        (divide_up(shape_.row_bytes(), cache_line_bytes) | 1) * cache_line_bytes;
    const int count = std::min(shape_.height, 8);
    std::byte* block = blocks_.emplace_back(allocate_host(count * pitch)).get();
    for (int row = count - 1; row >= 0; --row) spare_.push_back(block + row * pitch);
  }
  held_.push_back(y);
  rows_[y] = spare_.back();
  spare_.pop_back();
  return rows_[y];
}

}  // namespace pixlane
