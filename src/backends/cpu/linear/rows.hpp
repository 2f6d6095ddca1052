// Brings an image's rows to the SIMD loops, which know nothing of borders or of narrow rows.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "backends/cpu/linear/loops.hpp"
#include "device/host_kernel.hpp"

namespace pixlane::cpu::linear {

/// The bytes that a loop may touch in a row of `shape`.
inline std::size_t padded_row_bytes(const Shape& shape) {
  return std::max(shape.width, max_block) * shape.pixel_bytes();
}

/// Room for a loop to read or write a row of `shape` as floats.
inline float* take_float_row(const Shape& shape, Scratch& scratch) {
  return scratch.take<float>(std::max(shape.row_samples(), max_block));
}

/// Stands in for rows that are narrower than a block, which the loops would overrun.
class NarrowRowGuard {
 public:
  NarrowRowGuard() = default;
  NarrowRowGuard(const Shape& shape, Scratch& scratch);

  /// `row` or a copy of it, which lasts until the next call.
  const std::byte* readable(const std::byte* row) const;

  /// Where a loop should write `row`. Call commit() when it has.
  template <class T = std::byte>
  T* writable(std::byte* row) const {
    return reinterpret_cast<T*>(spare_ != nullptr ? spare_ : row);
  }
  void commit(std::byte* row) const;

 private:
  std::size_t row_bytes_ = 0;
  std::byte* spare_ = nullptr;
};

/// The output of a loop that makes two rows at once. A second row beyond `rows` is discarded.
class RowPairWriter {
 public:
  RowPairWriter(const HostPlane& output, RowRange rows, Scratch& scratch);

  /// Where a loop should write rows `y` and `y + 1`. Call commit() when it has.
  template <class T>
  std::array<T*, 2> writable(int y) const {
    return {guards_[0].writable<T>(row(y)), guards_[1].writable<T>(row(y + 1))};
  }
  void commit(int y) const;

  Upcoming upcoming(int y) const;

 private:
  std::byte* row(int y) const { return y < end_ ? output_.row(y) : discarded_; }

  const HostPlane& output_;
  int end_;
  std::array<NarrowRowGuard, 2> guards_;
  std::byte* discarded_;
};

/// The input rows under the windows of `rows`, from the top down, with the border applied.
class InputRows {
 public:
  /// The caller may use the latest `held` rows at once.
  InputRows(const HostPlane& input, const primitives::Window& window, RowRange rows, int held,
            Scratch& scratch);

  /// The next row, safe for a loop to read. The last one repeats, for loops that take rows in
  /// pairs.
  const std::byte* next();

  /// The rows of the next two calls.
  Upcoming upcoming() const;

 private:
  const std::byte* row_or_fill(int y) const;

  const HostPlane& input_;
  const primitives::Window& window_;
  int y_;
  int last_y_;
  std::byte* fill_row_ = nullptr;
  std::byte* copies_ = nullptr;  ///< Only for narrow rows.
  int held_;
  int next_copy_ = 0;
};

/// The latest `size` rows that were pushed.
class RowRing {
 public:
  /// Each row has `slot_bytes` of memory, for callers that compute their rows.
  RowRing(int size, std::size_t slot_bytes, Scratch& scratch);

  /// The memory of the row that the next push() drops.
  std::byte* free_slot() const { return slots_ + oldest_ * pitch_; }

  void push(const void* row) {
    rows_[oldest_] = rows_[oldest_ + size_] = static_cast<const std::byte*>(row);
    oldest_ = oldest_ + 1 == size_ ? 0 : oldest_ + 1;
  }

  /// Oldest first.
  const std::byte* const* rows() const { return rows_ + oldest_; }

 private:
  int size_;
  int oldest_ = 0;
  std::size_t pitch_;
  std::byte* slots_;
  const std::byte** rows_;  ///< Listed twice, so that they can be read in order from any place.
};

/// The layout of a working row that has a value for each input sample, and margins for the values
/// that a window finds beyond the left and right edges.
class RowMargins {
 public:
  RowMargins(const Node& node, const primitives::Window& window);

  /// The values in the whole row.
  std::size_t size() const { return size_; }

  /// Where the value of the first input sample goes. It is as well aligned as `row`.
  template <class T>
  T* interior(T* row) const {
    return row + interior_;
  }

  /// Fills the margins from the interior. Returns where the first output's first tap is.
  template <class T>
  const T* extend(T* row, T fill) const {
    T* values = interior(row);
    for (const Copy& copy : copies_) values[copy.to] = copy.from < 0 ? fill : values[copy.from];
    return values + first_tap_;
  }

 private:
  struct Copy {
    int from;
    int to;
  };

  int first_tap_;
  int interior_;
  std::size_t size_;
  std::vector<Copy> copies_;
};

}  // namespace pixlane::cpu::linear
