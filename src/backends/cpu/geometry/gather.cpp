#include <algorithm>
#include <cstring>

#include "backends/cpu/geometry/geometry.hpp"
#include "core/integer_math.hpp"

namespace pixlane::cpu::geometry {
namespace {

using primitives::Gather;

/// Output bytes that are neighbours in the input too.
struct Run {
  int source = 0;
  int target = 0;
  int bytes = 0;
};

/// Empty if none is long enough to be worth copying.
Run longest_run(const std::vector<int>& sources) {
  Run longest;
  Run run;
  for (int index = 0; index < std::ssize(sources); ++index) {
    if (sources[index] < 0) continue;
    const bool continues =
        run.target + run.bytes == index && run.source + run.bytes == sources[index];
    if (!continues) run = {sources[index], index, 0};
    if (++run.bytes > longest.bytes) longest = run;
  }
  return longest.bytes >= 8 * block_bytes ? longest : Run{};
}

/// It has no steps unless the gather reverses whole rows.
RowMirror mirror_for(const Node& node, const Gather& gather, const GeometryLoops& loops) {
  if (loops.mirror == nullptr) return {};
  const int piece_bytes = loops.widest_pick;
  const int width = node.shape.width;
  const auto row_bytes = static_cast<int>(node.shape.row_bytes());
  if (node.input_shapes[0].width != width || row_bytes < piece_bytes) return {};
  for (int x = 0; x < width; ++x) {
    if (gather.x_sources[x] != width - 1 - x) return {};
  }
  const int pixel = row_bytes / width;
  RowMirror mirror{.row_bytes = row_bytes, .step_bytes = piece_bytes / pixel * pixel};
  mirror.steps = (row_bytes - piece_bytes) / mirror.step_bytes + 1;
  for (int i = 0; i < mirror.step_bytes; ++i) {
    mirror.places[i] = static_cast<std::uint8_t>(piece_bytes - (i / pixel + 1) * pixel + i % pixel);
  }
  return mirror;
}

/// Makes each output row from one input row.
class RowGatherKernel final : public GeometryKernel {
 public:
  RowGatherKernel(const Node& node, const Gather& gather, const GeometryLoops& loops)
      : LoopKernel(loops),
        y_sources_(gather.y_sources),
        fill_row_(primitives::fill_bytes(gather, node.shape)),
        mirror_(mirror_for(node, gather, loops)) {
    const std::vector<int> sources = primitives::byte_sources(gather, node.shape);
    const auto input_bytes = static_cast<int>(node.input_shapes[0].row_bytes());
    run_ = longest_run(sources);
    const int made = run_.bytes + mirror_.steps * mirror_.step_bytes;  // One of them is empty.
    // Memory bounds a gather, and wider pieces only make its prefetches come in bursts.
    picks_ = make_picks(sources, input_bytes, block_bytes, run_.target, run_.target + made);
  }

  void run(std::span<const HostPlane> inputs, const HostPlane& output, RowRange rows,
           Scratch& /*scratch*/) const override {
    for (int top = rows.begin; top < rows.end; top += batch_rows) {
      const int bottom = std::min(top + batch_rows, rows.end);
      Batch gathered;
      std::size_t count = 0;
      for (int y = top; y < bottom; ++y) {
        if (is_gathered(y, rows)) gathered[count++] = {inputs[0].row(y_sources_[y]), output.row(y)};
      }
      gather({gathered.data(), count});
      for (int y = top; y < bottom; ++y) {
        if (is_gathered(y, rows)) continue;
        const void* ready = fill_row_.data();
        if (y_sources_[y] >= 0) ready = output.row(y - 1);
        std::memcpy(output.row(y), ready, fill_row_.size());
      }
    }
  }

 private:
  /// Enough to take rows far apart, and few enough that a row is still cached when it is repeated.
  static constexpr int batch_rows = 128;
  using Batch = std::array<MovedRow, batch_rows>;

  /// The other rows are filled, or repeat the row above.
  bool is_gathered(int y, RowRange work) const {
    return y_sources_[y] >= 0 && (y == work.begin || y_sources_[y] != y_sources_[y - 1]);
  }

  void gather(std::span<const MovedRow> rows) const {
    const std::size_t last = rows.size() - 1;
    if (run_.bytes > 0) {
      Batch runs;
      std::ranges::transform(rows, runs.begin(), [&](MovedRow row) {
        return MovedRow{row.in + run_.source, row.out + run_.target};
      });
      loops().copy({runs.data(), rows.size()}, run_.bytes);
    }
    for (std::size_t k = 0; k < rows.size() && mirror_.steps > 0; ++k) {
      loops().mirror(mirror_, rows[k], rows[std::min(k + 1, last)]);
    }
    // A group's rows lie far apart, for the reason that `Distant` gives.
    const std::size_t groups = divide_up(rows.size(), std::size_t{group_rows});
    const auto group = [&](std::size_t first) {
      MovedRows chosen;
      for (int k = 0; k < group_rows; ++k) chosen[k] = rows[std::min(first + k * groups, last)];
      return chosen;
    };
    for (std::size_t g = 0; g < groups; ++g) loops().pick(picks_, group(g), group(g + 1));
  }

  std::vector<int> y_sources_;
  std::vector<std::uint8_t> fill_row_;
  RowMirror mirror_;
  Run run_;
  RowPicks picks_;
};

/// A quarter turn, in strips of output rows that use whole cache lines of the input.
class TurnKernel final : public GeometryKernel {
 public:
  TurnKernel(const Node& node, Gather gather, const GeometryLoops& loops)
      : LoopKernel(loops),
        gather_(std::move(gather)),
        transposer_(loops.transposer(node.shape.pixel_bytes())) {}

  void run(std::span<const HostPlane> inputs, const HostPlane& output, RowRange rows,
           Scratch& scratch) const override {
    const int width = output.shape.width;
    const auto** in = scratch.take<const std::byte*>(width);
    for (int x = 0; x < width; ++x) in[x] = inputs[0].row(gather_.x_sources[x]);
    if (std::min(width, rows.size()) < transposer_.side) return move_pixels(in, output, rows);
    for (int top = rows.begin; top < rows.end; top += strip_rows) {
      const int first = std::min(top, rows.end - transposer_.side);
      move_strip(in, output, {first, std::min(top + strip_rows, rows.end)});
    }
  }

 private:
  /// Two cache lines of u8, which processors fetch together.
  static constexpr int strip_rows = 128;

  void move_pixels(const std::byte* const* in, const HostPlane& output, RowRange rows) const {
    const std::size_t size = output.shape.pixel_bytes();
    for (int y = rows.begin; y < rows.end; ++y) {
      for (int x = 0; x < output.shape.width; ++x)
        std::memcpy(output.row(y) + x * size, in[x] + gather_.y_sources[y] * size, size);
    }
  }

  void move_strip(const std::byte* const* in, const HostPlane& output, RowRange rows) const {
    const int side = transposer_.side;
    std::array<int, strip_rows> columns{};
    std::array<std::byte*, strip_rows> out{};
    std::size_t squares = 0;
    for (int next = 0; next < rows.size(); next += side, ++squares) {
      const int top = rows.begin + linear::block_start(next, side, rows.size());
      columns[squares] = std::min(gather_.y_sources[top], gather_.y_sources[top + side - 1]);
      for (int y = top; y < top + side; ++y)
        out[next + gather_.y_sources[y] - columns[squares]] = output.row(y);
    }
    transposer_.move(in, output.shape.width, {columns.data(), squares}, out.data());
  }

  Gather gather_;
  GeometryLoops::Transposer transposer_;
};

}  // namespace

std::unique_ptr<HostKernel> make_gather(const Node& node, const Gather& gather,
                                        const GeometryLoops& loops) {
  if (primitives::is_turn(gather)) return std::make_unique<TurnKernel>(node, gather, loops);
  const std::size_t narrowest = std::min(node.shape.row_bytes(), node.input_shapes[0].row_bytes());
  if (gather.transposes || narrowest < block_bytes) return nullptr;
  return std::make_unique<RowGatherKernel>(node, gather, loops);
}

}  // namespace pixlane::cpu::geometry
