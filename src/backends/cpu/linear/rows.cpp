#include "backends/cpu/linear/rows.hpp"

#include <algorithm>
#include <cstring>

#include "backends/cpu/extended_row.hpp"
#include "core/border.hpp"
#include "core/integer_math.hpp"

namespace pixlane::cpu::linear {
namespace {

bool is_narrow(const Shape& shape) { return shape.width < max_block; }

/// An odd number of cache lines spreads a column over all of the cache's sets.
std::size_t ring_pitch(std::size_t bytes) {
  return (divide_up(bytes, cache_line_bytes) | 1) * cache_line_bytes;
}

}  // namespace

NarrowRowGuard::NarrowRowGuard(const Shape& shape, Scratch& scratch)
    : row_bytes_(shape.row_bytes()) {
  if (is_narrow(shape)) spare_ = scratch.take<std::byte>(padded_row_bytes(shape));
}

const std::byte* NarrowRowGuard::readable(const std::byte* row) const {
  if (spare_ == nullptr) return row;
  std::memcpy(spare_, row, row_bytes_);
  return spare_;
}

void NarrowRowGuard::commit(std::byte* row) const {
  if (spare_ != nullptr) std::memcpy(row, spare_, row_bytes_);
}

RowPairWriter::RowPairWriter(const HostPlane& output, RowRange rows, Scratch& scratch)
    : output_(output),
      end_(rows.end),
      guards_{{{output.shape, scratch}, {output.shape, scratch}}},
      discarded_(scratch.take<std::byte>(output.shape.row_bytes())) {}

void RowPairWriter::commit(int y) const {
  guards_[0].commit(row(y));
  guards_[1].commit(row(y + 1));
}

Upcoming RowPairWriter::upcoming(int y) const {
  return {{row(y), row(y + 1)}, sample_bytes(output_.shape.type)};
}

InputRows::InputRows(const HostPlane& input, const primitives::Window& window, RowRange rows,
                     int held, Scratch& scratch)
    : input_(input),
      window_(window),
      y_(rows.begin - window.anchor_y),
      last_y_(y_ + rows.size() + window.height - 2),
      held_(held) {
  const Shape& shape = input.shape;
  if (is_narrow(shape)) copies_ = scratch.take<std::byte>(held * padded_row_bytes(shape));
  if (window.border != Border::constant) return;
  fill_row_ = scratch.take<std::byte>(padded_row_bytes(shape));
  with_sample_type(shape.type, [&]<class T>(T) {
    std::fill_n(reinterpret_cast<T*>(fill_row_), shape.row_samples(), static_cast<T>(window.fill));
  });
}

const std::byte* InputRows::row_or_fill(int y) const {
  const auto* row = bordered_row<std::byte>(input_, window_, std::min(y, last_y_));
  return row != nullptr ? row : fill_row_;
}

Upcoming InputRows::upcoming() const {
  return {{row_or_fill(y_), row_or_fill(y_ + 1)}, sample_bytes(input_.shape.type)};
}

const std::byte* InputRows::next() {
  const std::byte* row = row_or_fill(y_++);
  if (copies_ == nullptr) return row;
  std::byte* copy = copies_ + next_copy_ * padded_row_bytes(input_.shape);
  next_copy_ = (next_copy_ + 1) % held_;
  std::memcpy(copy, row, input_.shape.row_bytes());
  return copy;
}

RowRing::RowRing(int size, std::size_t slot_bytes, Scratch& scratch)
    : size_(size),
      pitch_(ring_pitch(slot_bytes)),
      slots_(scratch.take<std::byte>(size * pitch_)),
      rows_(scratch.take<const std::byte*>(std::size_t{2} * size)) {}

RowMargins::RowMargins(const Node& node, const primitives::Window& window)
    : first_tap_(-window.anchor_x * node.shape.channels),
      interior_(round_up(std::max(-first_tap_, 0), static_cast<int>(cache_line_bytes))) {
  const int channels = node.shape.channels;
  const int input_width = node.input_shapes[0].width;
  const int end = node.shape.width + window.width - 1 - window.anchor_x;
  size_ = interior_ + static_cast<std::size_t>(std::max(input_width, end) + max_block) * channels;
  const auto add_margin = [&](int first, int last) {
    for (int x = first; x < last; ++x) {
      const int source = border_index(x, input_width, window.border);
      for (int c = 0; c < channels; ++c) {
        copies_.push_back({source * channels + c, x * channels + c});
      }
    }
  };
  add_margin(-window.anchor_x, 0);
  add_margin(input_width, end);
}

}  // namespace pixlane::cpu::linear
