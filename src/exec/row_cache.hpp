#pragma once

#include <vector>

#include "core/host_memory.hpp"
#include "core/plane.hpp"

namespace pixlane {

/// Holds some rows of a plane. The memory of a dropped row serves the next one, so a window that
/// slides down a frame stays in the processor's cache and soon stops allocating.
class RowCache {
 public:
  explicit RowCache(const Shape& shape) : shape_(shape) {}

  bool holds(int y) const { return !rows_.empty() && rows_[y] != nullptr; }
  /// Memory for row `y`, which is not held yet.
  std::byte* add(int y);

  template <class Predicate>
  void drop_if(Predicate unwanted) {
    std::erase_if(held_, [&](int y) {
      if (!unwanted(y)) return false;
      spare_.push_back(rows_[y]);
      rows_[y] = nullptr;
      return true;
    });
  }
  void clear() {
    drop_if([](int /*y*/) { return true; });
  }

  /// The rows that are held. Valid once one has been added.
  HostPlane plane() const { return {shape_, nullptr, 0, rows_.data()}; }

 private:
  Shape shape_;
  std::vector<std::byte*> rows_;  ///< By y; null unless held.
  std::vector<int> held_;
  std::vector<std::byte*> spare_;
  std::vector<HostBytes> blocks_;
};

}  // namespace pixlane
