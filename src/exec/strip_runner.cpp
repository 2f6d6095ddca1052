#include <cstring>
#include <optional>

#include "core/parallel.hpp"
#include "exec/host_runners.hpp"
#include "exec/storage.hpp"
#include "exec/strip_worker.hpp"
#include "primitives/footprint.hpp"

namespace pixlane {
namespace {

void add_counts(const HostPlane& part, const HostPlane& total) {
  const auto* from = part.row<std::uint64_t>(0);
  auto* to = total.row<std::uint64_t>(0);
  const std::size_t count = total.shape.bytes() / sizeof(std::uint64_t);
  for (std::size_t i = 0; i < count; ++i) to[i] += from[i];
}

class StripRunner final : public Runner {
 public:
  StripRunner(std::shared_ptr<const Graph> graph, int threads,
              FunctionRef<std::unique_ptr<HostKernel>(const Node&)> make_kernel)
      : graph_(std::move(graph)), threads_(threads), storage_(*graph_) {
    for (const Node& node : graph_->nodes()) kernels_.push_back(make_kernel(node));
    for (ValueId value = 0; value < graph_->value_count(); ++value) {
      band_edges_.emplace_back(graph_->shape(value));
    }
  }

  std::vector<std::string> kernel_names() const override { return names_of(*graph_, kernels_); }

  TransferReport run(std::span<const Operand> inputs, std::span<const Operand> outputs) override {
    for (const Pass& pass : storage_.assign(inputs, outputs).passes) run_pass(pass);
    return {};
  }

 private:
  struct Thread {
    explicit Thread(const Graph& graph) : worker(graph) {}

    StripWorker worker;
    std::optional<OwnedHostPlane> counts;  ///< This thread's share of a Histogram.
    bool has_counted = false;
  };

  void run_pass(const Pass& pass) {
    const Banding banding = choose_banding(*graph_, pass, threads_);
    while (std::ssize(state_) < banding.threads)
      state_.push_back(std::make_unique<Thread>(*graph_));
    for (const ValueId source : pass.overwritten) save_band_edges(source, banding);
    const Sweep sweep{*graph_, kernels_, pass, banding, storage_.planes(), band_edges_};
    const Node& last = graph_->producer(pass.targets.back());
    const HostPlane& target = storage_.planes()[last.output];
    if (accumulates(last)) std::memset(target.data, 0, target.shape.bytes());
    const bool counts_apart = last.as<primitives::Histogram>() != nullptr;
    for (const auto& thread : state_) thread->has_counted = false;

    parallel_for(banding.band_count(), banding.threads, [&](int band, int worker) {
      Thread& thread = *state_[worker];
      thread.worker.run_band(sweep, banding.band(band),
                             counts_apart && worker > 0 ? &counts_of(thread, target) : nullptr);
    });
    for (const auto& thread : state_) {
      if (thread->has_counted) add_counts(thread->counts->plane, target);
    }
  }

  static const HostPlane& counts_of(Thread& thread, const HostPlane& total) {
    if (!thread.has_counted) {
      if (!thread.counts || thread.counts->plane.shape != total.shape) {
        thread.counts.emplace(total.shape);
      }
      std::memset(thread.counts->plane.data, 0, total.shape.bytes());
      thread.has_counted = true;
    }
    return thread.counts->plane;
  }

  /// A band reads past its ends into rows that its neighbours overwrite, and a border sends it back
  /// to rows at the frame's ends that it may have overwritten itself.
  void save_band_edges(ValueId source, const Banding& banding) {
    RowCache& edges = band_edges_[source];
    const HostPlane& plane = storage_.planes()[source];
    edges.clear();
    if (banding.reach == 0) return;
    for (int index = 0; index < banding.band_count(); ++index) {
      const RowRange band = banding.band(index);
      for (int y = band.begin; y < band.end; ++y) {
        if (std::min(y - band.begin, band.end - 1 - y) > banding.reach) continue;
        std::memcpy(edges.add(y), plane.row(y), plane.shape.row_bytes());
      }
    }
  }

  std::shared_ptr<const Graph> graph_;
  int threads_;
  std::vector<std::unique_ptr<HostKernel>> kernels_;  ///< By node.
  Storage storage_;
  std::vector<RowCache> band_edges_;  ///< By value.
  std::vector<std::unique_ptr<Thread>> state_;
};

}  // namespace

std::unique_ptr<Runner> make_strip_runner(
    std::shared_ptr<const Graph> graph, int threads,
    FunctionRef<std::unique_ptr<HostKernel>(const Node&)> make_kernel) {
  return std::make_unique<StripRunner>(std::move(graph), threads, make_kernel);
}

}  // namespace pixlane
