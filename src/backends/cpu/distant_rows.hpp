#pragma once

#include <array>

#include "core/plane.hpp"

namespace pixlane::cpu {

/// A processor fetches only so far ahead of each stream. A loop that waits for memory therefore
/// gains from taking two rows that lie far apart, about a cache line of each in turn.
template <class Row>
using Distant = std::array<Row, 2>;

/// Pairs each row of a range's first half with one of its second. The middle one of an odd count is
/// paired with itself.
class DistantRows {
 public:
  explicit DistantRows(RowRange rows) : rows_(rows) {}

  int pairs() const { return rows_.size() - rows_.size() / 2; }

  Distant<int> operator[](int pair) const {
    const int upper = rows_.begin + pair;
    return {upper, pairs() < rows_.end - upper ? upper + pairs() : upper};
  }

 private:
  RowRange rows_;
};

}  // namespace pixlane::cpu
