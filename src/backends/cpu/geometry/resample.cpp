#include <algorithm>
#include <cstring>

#include "backends/cpu/geometry/geometry.hpp"
#include "backends/cpu/linear/rows.hpp"
#include "core/integer_math.hpp"

namespace pixlane::cpu::geometry {
namespace {

using primitives::Resample;
using primitives::SampleTaps;

/// u8 with two taps each way. It first picks the samples under the taps from each row that it
/// needs, so that all arithmetic is at the output's size.
class TwoTapKernel final : public GeometryKernel {
 public:
  TwoTapKernel(const Node& node, const Resample& resample, const GeometryLoops& loops)
      : LoopKernel(loops),
        y_(resample.y),
        x_(primitives::sample_taps(resample.x, node.shape.channels)),
        averages_(primitives::averages_pairs(resample.x) &&
                  primitives::averages_pairs(resample.y)) {
    std::vector<int> sources;
    for (const int first : x_.first) {
      rows_are_pairs_ = rows_are_pairs_ && first == std::ssize(sources) && x_.channels == 1;
      sources.insert(sources.end(), {first, first + x_.channels});
    }
    picks_ = make_picks(sources, node.input_shapes[0].row_samples(), loops.widest_pick);
    for (const int first : y_.first) {
      for (const int row : {first, first + 1}) {
        if (used_rows_.empty() || used_rows_.back() < row) used_rows_.push_back(row);
      }
      upper_places_.push_back(static_cast<int>(used_rows_.size()) - 2);
    }
  }

  void run(std::span<const HostPlane> inputs, const HostPlane& output, RowRange rows,
           Scratch& scratch) const override {
    const HostPlane& input = inputs[0];
    if (rows_are_pairs_) {
      const auto pairs_of = [&](int y) {
        const int upper = y_.first[std::min(y, rows.end - 1)];
        return GeometryLoops::PairRows{input.row(upper), input.row(upper + 1)};
      };
      for (int y = rows.begin; y < rows.end; ++y) finish(pairs_of(y), pairs_of(y + 2), output, y);
      return;
    }
    const std::size_t pitch = round_up(2 * output.shape.row_bytes(), cache_line_bytes);
    auto* ring = scratch.take<std::byte>(ring_rows * pitch);
    const auto slot = [&](int place) { return ring + place % ring_rows * pitch; };
    const int last_place = upper_places_[rows.end - 1] + 1;
    const auto group_from = [&](int place) {
      MovedRows group;
      for (MovedRow& row : group) {
        row = {input.row(used_rows_[std::min(place, last_place)]), slot(place)};
        ++place;
      }
      return group;
    };
    int picked = upper_places_[rows.begin];
    for (int y = rows.begin; y < rows.end; ++y) {
      const int upper = upper_places_[y];
      if (picked <= upper + 1) {
        loops().pick(picks_, group_from(picked), group_from(picked + group_rows));
        picked += group_rows;
      }
      const GeometryLoops::PairRows pairs{slot(upper), slot(upper + 1)};
      finish(pairs, pairs, output, y);
    }
  }

 private:
  static constexpr int ring_rows = group_rows + 1;

  void finish(GeometryLoops::PairRows pairs, GeometryLoops::PairRows upcoming,
              const HostPlane& output, int y) const {
    const int count = output.shape.row_samples();
    auto* out = output.row<std::uint8_t>(y);
    if (averages_) return loops().average_pairs(pairs, upcoming, count, out);
    loops().weigh_pairs(pairs, &y_.weights[std::size_t{2} * y], x_, count, out);
  }

  const Resample::Axis& y_;
  SampleTaps x_;
  bool averages_;
  bool rows_are_pairs_ = true;
  RowPicks picks_;
  std::vector<int> used_rows_;
  std::vector<int> upper_places_;  ///< Where in `used_rows_` each output row's first tap is.
};

/// Any type and taps. Along a row, each lane of a vector serves one of a group of output rows.
class ManyTapKernel final : public GeometryKernel {
 public:
  ManyTapKernel(const Node& node, const Resample& resample, const GeometryLoops& loops)
      : LoopKernel(loops),
        resample_(resample),
        x_(primitives::sample_taps(resample.x, node.shape.channels, group_rows)),
        floats_(*linear::float_loops()) {}

  void run(std::span<const HostPlane> inputs, const HostPlane& output, RowRange rows,
           Scratch& scratch) const override {
    const HostPlane& input = inputs[0];
    const Resample::Axis& axis = resample_.y;
    const std::size_t taps = axis.taps;
    const auto** sources = scratch.take<const std::byte*>(group_rows * taps);
    const auto** upcoming = scratch.take<const std::byte*>(group_rows * taps);
    auto* weights = scratch.take<float>(group_rows * taps);
    auto* sums = scratch.take<float>(std::size_t{group_rows} * input.shape.row_samples());
    std::array<float*, group_rows> values{};
    for (float*& row : values) row = scratch.take<float>(x_.first.size() + linear::max_block);
    const linear::NarrowRowGuard writer(output.shape, scratch);
    for (int top = rows.begin; top < rows.end; top += group_rows) {
      for (int k = 0; k < group_rows; ++k) {
        const int y = std::min(top + k, rows.end - 1);
        std::copy_n(&axis.weights[y * taps], taps, weights + k * taps);
        for (int tap = 0; tap < axis.taps; ++tap)
          sources[k * taps + tap] = input.row(axis.first[y] + tap);
      }
      loops().sum_columns(sources, weights, axis.taps, input.shape.type, input.shape.row_samples(),
                          sums, new_rows(input, {top + group_rows, rows.end}, upcoming));
      loops().sum_rows(sums, x_, values);
      for (int y = top; y < std::min(top + group_rows, rows.end); ++y)
        store(values[y - top], output, y, writer);
    }
  }

 private:
  /// Lists in `found` the input rows that the first group of `rows` is the first to read.
  std::span<const std::byte* const> new_rows(const HostPlane& input, RowRange rows,
                                             const std::byte** found) const {
    const Resample::Axis& axis = resample_.y;
    std::size_t count = 0;
    for (int y = rows.begin; y < std::min(rows.begin + group_rows, rows.end); ++y) {
      const int unread = std::max(axis.first[y], axis.first[y - 1] + axis.taps);
      for (int row = unread; row < axis.first[y] + axis.taps; ++row)
        found[count++] = input.row(row);
    }
    return {found, count};
  }

  void store(const float* values, const HostPlane& output, int y,
             const linear::NarrowRowGuard& writer) const {
    const Shape& shape = output.shape;
    if (shape.type == SampleType::f32) {
      std::memcpy(output.row(y), values, shape.row_bytes());
      return;
    }
    floats_.store(values, shape.type, resample_.levels, shape.row_samples(),
                  writer.writable(output.row(y)));
    writer.commit(output.row(y));
  }

  const Resample& resample_;
  SampleTaps x_;
  const linear::FloatLoops& floats_;
};

}  // namespace

std::unique_ptr<HostKernel> make_resample(const Node& node, const GeometryLoops& loops) {
  const Resample& resample = *node.as<Resample>();
  if (node.input_shapes[0].row_samples() < block_bytes) return nullptr;
  if (primitives::has_two_byte_taps(resample, node.shape.type) &&
      node.shape.row_samples() >= GeometryLoops::least_samples)
    return std::make_unique<TwoTapKernel>(node, resample, loops);
  return std::make_unique<ManyTapKernel>(node, resample, loops);
}

}  // namespace pixlane::cpu::geometry
