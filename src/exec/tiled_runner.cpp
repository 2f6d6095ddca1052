#include "exec/tiled_runner.hpp"

#include <algorithm>
#include <array>

#include "core/fail.hpp"
#include "exec/device_program.hpp"
#include "exec/storage.hpp"
#include "exec/tile_layout.hpp"
#include "primitives/footprint.hpp"

namespace pixlane {
namespace {

struct Tile {
  RowRange band;
  TileLayout layout;
};

class TiledRunner final : public Runner {
 public:
  TiledRunner(std::shared_ptr<const Graph> graph, transfer::Port& port,
              const transfer::Policy& policy, std::size_t budget)
      : graph_(std::move(graph)),
        device_(port.device()),
        kernels_(make_kernels(*graph_, device_, KernelChoice::fastest)),
        storage_(*graph_),
        saved_(graph_->value_count()),
        navigator_(port, policy, "tiles"),
        budget_(budget) {}

  std::vector<std::string> kernel_names() const override { return names_of(*graph_, kernels_); }

  TransferReport run(std::span<const Operand> inputs, std::span<const Operand> outputs) override {
    const Schedule& schedule = storage_.assign(inputs, outputs);
    if (!buffer_) fit(schedule);
    TransferReport report;
    int count = 0;
    for (std::size_t index = 0; index < schedule.passes.size(); ++index) {
      const Pass& pass = schedule.passes[index];
      planes_.assign(storage_.planes().begin(), storage_.planes().end());
      save_overwritten(pass);
      for (const Tile& tile : tiles_[index]) report = run_tile(pass, tile);
      count += static_cast<int>(tiles_[index].size());
    }
    report.tiles = count;
    return report;
  }

 private:
  /// Cuts every pass into tiles, and takes less memory for as long as the device refuses.
  void fit(const Schedule& schedule) {
    for (;; budget_ -= budget_ / 4 + 1) {
      std::size_t bytes = 0;
      std::size_t working_bytes = 0;
      tiles_.clear();
      // Kernels keep their working memory from pass to pass, so all passes share the room for it.
      for (const Pass& pass : schedule.passes) {
        std::size_t pass_working_bytes = 0;
        for (const Tile& tile : tiles_.emplace_back(cut(pass))) {
          bytes = std::max(bytes, tile.layout.buffer_bytes());
          pass_working_bytes =
              std::max(pass_working_bytes, tile.layout.bytes() - tile.layout.buffer_bytes());
        }
        working_bytes += pass_working_bytes;
      }
      if (bytes + working_bytes > limit_) continue;
      try {
        buffer_ = device_.allocate(bytes);
        return;
      } catch (const Error& error) {
        if (error.code() != ErrorCode::out_of_memory) throw;
      }
    }
  }

  std::vector<Tile> cut(const Pass& pass) const {
    const Node& last = graph_->producer(pass.targets.back());
    const auto* counts = last.as<primitives::TileCounts>();
    const int rows = work_rows(last);
    std::vector<Tile> tiles;
    for (int top = 0; top < rows; top = tiles.back().band.end) {
      // A band of TileCounts stays within one row of its table.
      int fits = top;
      int too_far =
          1 + (counts != nullptr ? (top / counts->grid.tile_height + 1) * counts->grid.tile_height
                                 : rows);
      while (too_far - fits > 1) {
        const int middle = fits + (too_far - fits) / 2;
        (TileLayout(*graph_, pass, {top, middle}).bytes() <= budget_ ? fits : too_far) = middle;
      }
      if (fits == top) {
        fail(ErrorCode::out_of_memory,
             "{} cannot tile this frame: one row needs {} bytes of its memory, and {} can be had",
             device_.info().id, TileLayout(*graph_, pass, {top, top + 1}).bytes(), budget_);
      }
      tiles.push_back({{top, fits}, TileLayout(*graph_, pass, {top, fits})});
    }
    return tiles;
  }

  /// A tile reads rows beyond its band, which the tile before it has written by then.
  void save_overwritten(const Pass& pass) {
    const bool reads_neighbours = std::any_of(pass.nodes.begin(), pass.nodes.end(), [&](int index) {
      return window_of(graph_->nodes()[index]) != nullptr;
    });
    if (!reads_neighbours) return;
    for (const ValueId source : pass.overwritten) {
      if (!saved_[source]) saved_[source].emplace(graph_->shape(source));
      copy_rows(planes_[source], saved_[source]->plane, {0, graph_->shape(source).height});
      planes_[source] = saved_[source]->plane;
    }
  }

  TransferReport run_tile(const Pass& pass, const Tile& tile) {
    const auto list = [&](std::vector<transfer::Cargo>& cargoes, ValueId value) {
      for (const RowRange run : tile.layout.runs(value)) {
        HostPlane host = planes_[value];
        DevicePlane device = tile.layout.plane_at(value, run.begin, buffer_->handle());
        host.data = host.row(run.begin);
        device.offset += run.begin * device.stride;
        host.shape.height = device.shape.height = run.size();
        cargoes.push_back(navigator_.cargo(host, device));
      }
    };
    uploads_.clear();
    downloads_.clear();
    for (const ValueId source : pass.sources) list(uploads_, source);
    for (const ValueId target : pass.targets) {
      // Counts come down once the next band no longer adds to them.
      const Node& node = graph_->producer(target);
      const bool is_unfinished = accumulates(node) && tile.band.end < work_rows(node) &&
                                 table_rows_begun(node, {tile.band.end, tile.band.end + 1}).empty();
      if (!is_unfinished) list(downloads_, target);
    }
    return navigator_.travel(
        uploads_, downloads_, [](transfer::Route& route) { return route.slices = 1; },
        [&](Queue& queue, int /*step*/) {
          for (const int index : pass.nodes) {
            const Node& node = graph_->nodes()[index];
            for (const RowRange run : tile.layout.runs(node.output)) {
              launch(queue, node, tile.layout, accumulates(node) ? tile.band : run, run.begin);
            }
          }
          return true;
        });
  }

  void launch(Queue& queue, const Node& node, const TileLayout& layout, RowRange work,
              int first_output_row) {
    void* const buffer = buffer_->handle();
    DevicePlane output = layout.plane_at(node.output, first_output_row, buffer);
    std::array<DevicePlane, max_node_inputs> inputs;
    const RowsRead read = rows_read(node, work);
    for (int input = 0; input < std::ssize(node.inputs); ++input) {
      const int first =
          reads_table(node, input) ? table_rows_used(node, work).begin : read.rows.begin;
      inputs[input] = layout.plane_at(node.inputs[input], first, buffer);
    }
    if (read.border == Border::wrap) {
      // A window does not care where it is, so it can work in the packed plane's row numbers.
      const int shift = layout.rows_left_out(node.inputs[0], read.rows.begin);
      inputs[0] = layout.packed_plane(node.inputs[0], buffer);
      output.offset += shift * output.stride;
      work = {work.begin - shift, work.end - shift};
    }
    kernels_[graph_->node_index(node.output)]->launch(queue, {inputs.data(), node.inputs.size()},
                                                      output, work);
  }

  std::shared_ptr<const Graph> graph_;
  Device& device_;
  DeviceKernels kernels_;
  Storage storage_;
  std::vector<HostPlane> planes_;                     ///< By value, for the present pass.
  std::vector<std::optional<OwnedHostPlane>> saved_;  ///< By value.
  std::unique_ptr<Buffer> buffer_;
  transfer::Navigator navigator_;
  std::size_t budget_;  ///< For one tile.
  std::size_t limit_ = budget_;
  std::vector<std::vector<Tile>> tiles_;  ///< By pass.
  std::vector<transfer::Cargo> uploads_;
  std::vector<transfer::Cargo> downloads_;
};

}  // namespace

std::unique_ptr<Runner> make_tiled_runner(std::shared_ptr<const Graph> graph, transfer::Port& port,
                                          const transfer::Policy& policy, std::size_t budget) {
  return std::make_unique<TiledRunner>(std::move(graph), port, policy, budget);
}

}  // namespace pixlane
