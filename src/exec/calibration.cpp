#include "exec/calibration.hpp"

#include <array>
#include <chrono>
#include <cstring>

#include <pixlane/error.hpp>

#include "exec/device_runner.hpp"

namespace pixlane {
namespace {

using transfer::MemoryKind;

constexpr int row_bytes = 4096;

/// Memory of each kind for one end of the trips. Frames take turns in it, so that they come from
/// memory and not from a cache, as real ones do.
class Ground {
 public:
  Ground(Device& device, std::size_t largest_frame, bool holds_frames)
      : bytes_(4 * largest_frame),
        ordinary_(allocate_pages(bytes_)),
        lockable_(allocate_pages(bytes_)) {
    std::memset(ordinary_.get(), 1, bytes_);
    try {
      pin_ = device.pin(lockable_.get(), bytes_);
      if (holds_frames) resident_ = device.allocate(largest_frame);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::out_of_memory) throw;
    }
  }

  bool has(MemoryKind kind) const {
    return kind == MemoryKind::ordinary ||
           (kind == MemoryKind::pinned ? pin_ != nullptr : resident_ != nullptr);
  }

  Operand next(MemoryKind kind, const Shape& shape) {
    if (kind == MemoryKind::device)
      return {{shape, static_cast<std::byte*>(resident_->handle()), row_bytes}, Memory::cuda()};
    if (offset_ + shape.bytes() > bytes_) offset_ = 0;
    std::byte* const data = (kind == MemoryKind::pinned ? lockable_ : ordinary_).get() + offset_;
    offset_ += shape.bytes();
    return {{shape, data, row_bytes}, Memory{}};
  }

 private:
  std::size_t bytes_;
  HostBytes ordinary_;
  HostBytes lockable_;
  std::unique_ptr<PinnedMemory> pin_;
  std::unique_ptr<Buffer> resident_;
  std::size_t offset_ = 0;
};

std::shared_ptr<const Graph> copy_graph(const Shape& shape) {
  Graph graph;
  graph.add_output(graph.add_input(shape));
  return std::make_shared<const Graph>(std::move(graph));
}

}  // namespace

transfer::DecisionTree calibrate(transfer::Port& port, int threads, bool holds_frames) {
  Device& device = port.device();
  // Beyond these sizes the winners no longer change. A CPU that poses as a device has no link to
  // learn.
  const std::size_t largest = std::size_t{device.info().is_gpu ? 32U : 1U} << 20;
  Ground from(device, largest, holds_frames);
  Ground to(device, largest, holds_frames);
  std::unique_ptr<DeviceRunner> runner;
  Shape shape{row_bytes, 0};
  const auto time = [&](const transfer::Route& route, const transfer::Situation& situation) {
    if (!runner || shape.bytes() != situation.bytes) {
      runner.reset();
      shape.height = static_cast<int>(situation.bytes / row_bytes);
      runner =
          std::make_unique<DeviceRunner>(copy_graph(shape), port, transfer::Policy{{}, threads});
    }
    const Operand input = from.next(situation.source, shape);
    const Operand output = to.next(situation.destination, shape);
    const auto start = std::chrono::steady_clock::now();
    runner->run({&input, 1}, {&output, 1}, route);
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };

  transfer::DecisionTree tree;
  constexpr std::array kinds{MemoryKind::ordinary, MemoryKind::pinned, MemoryKind::device};
  for (const MemoryKind source : kinds) {
    for (const MemoryKind destination : kinds) {
      const bool moves = source != MemoryKind::device || destination != MemoryKind::device;
      if (!moves || !from.has(source) || !to.has(destination)) continue;
      auto branch =
          transfer::calibrate_branch(port.methods(), {source, destination, largest, threads}, time);
      if (!branch.leaves.empty()) tree.branches.push_back(std::move(branch));
    }
  }
  return tree;
}

}  // namespace pixlane
