#pragma once

#include <vector>

#include "device/device.hpp"
#include "exec/schedule.hpp"

namespace pixlane {

/// Where the rows that one band of a pass needs lie in a single device buffer.
class TileLayout {
 public:
  TileLayout(const Graph& graph, const Pass& pass, RowRange band);

  /// With what its kernels may allocate for themselves.
  std::size_t bytes() const { return buffer_bytes_ + kernel_bytes_; }
  std::size_t buffer_bytes() const { return buffer_bytes_; }

  /// The rows of `value` that the band holds, rising. A wrapping border makes more than one run.
  const std::vector<RowRange>& runs(ValueId value) const { return values_[value].runs; }

  /// Whether `other` keeps the same rows of `value` at the same place.
  bool keeps_in_place(ValueId value, const TileLayout& other) const {
    return runs(value) == other.runs(value) && values_[value].offset == other.values_[value].offset;
  }

  /// A plane of `value`'s own shape in which the run that holds row `y` has its real row numbers.
  DevicePlane plane_at(ValueId value, int y, void* buffer) const;

  /// The runs one after another, as a lower image whose first and last rows are the real ones. A
  /// border wraps round it just as round the whole.
  DevicePlane packed_plane(ValueId value, void* buffer) const;
  /// How many rows above `y` the packed plane leaves out.
  int rows_left_out(ValueId value, int y) const;

 private:
  struct Value {
    std::vector<RowRange> runs;
    std::size_t offset = 0;
    int rows = 0;
  };

  void request_inputs(const Node& node, RowRange work);
  void merge_runs(ValueId value);

  const Graph& graph_;
  std::vector<Value> values_;
  std::size_t buffer_bytes_ = 0;
  std::size_t kernel_bytes_ = 0;
};

/// The device memory that a graph takes with whole frames.
std::size_t whole_frame_bytes(const Graph& graph);

}  // namespace pixlane
