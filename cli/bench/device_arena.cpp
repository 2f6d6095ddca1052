#include "bench/arena.hpp"
#include "exec/device_program.hpp"
#include "ops/lower.hpp"

namespace pixlane::bench {
namespace {

/// More than the host needs to queue one call.
constexpr double queueing_seconds = 40e-6;

class DeviceFrame {
 public:
  DeviceFrame(Device& device, const Format& format) : format_(format) {
    for (int plane = 0; plane < format.plane_count(); ++plane) {
      keep(allocate_image(device, plane_shape(format, plane)));
    }
  }

  explicit DeviceFrame(OwnedDevicePlane table) {
    const Shape& shape = table.plane.shape;
    format_ = {shape.width, shape.height, shape.channels, shape.type};
    keep(std::move(table));
  }

  const Format& format() const { return format_; }
  DevicePlanes planes() const { return planes_; }

  void upload(Queue& queue, const FrameView& from) const {
    for (int index = 0; const DevicePlane& plane : planes_) {
      queue.upload(host_plane(from, index++), plane, {0, plane.shape.height});
    }
    queue.finish();
  }

  void download(Queue& queue, const Frame& to) const {
    for (int index = 0; const DevicePlane& plane : planes_) {
      queue.download(plane, host_plane(to, index++), {0, plane.shape.height});
    }
    queue.finish();
  }

 private:
  void keep(OwnedDevicePlane owned) {
    planes_.push_back(owned.plane);
    buffers_.push_back(std::move(owned.buffer));
  }

  Format format_;
  std::vector<DevicePlane> planes_;
  std::vector<std::unique_ptr<Buffer>> buffers_;
};

class DeviceArena final : public Arena {
 public:
  DeviceArena(engine::DeviceName name, const Peers& peers)
      : device_(engine::open_device(name)),
        queue_(device_.make_queue()),
        start_(device_.make_event(EventUse::timing)),
        stop_(device_.make_event(EventUse::timing)),
        place_{device_, *queue_, name.index},
        peers_(name.kind == engine::DeviceName::Kind::cuda ? peers : Peers{}) {
    if (name.kind == engine::DeviceName::Kind::opencl && peers.start_opencl_peer != nullptr)
      process_peer_.start([&] { return peers.start_opencl_peer(device_.info()); });
    if (peers_.start_cuda_peer != nullptr)
      process_peer_.start([&] { return peers.start_cuda_peer(name.index); });
  }

  void describe(Table& table) const override {
    table.facts.emplace_back("timed", peers_.cuda_delay != nullptr
                                          ? "kernels queued ahead, on frames that have left L2"
                                          : "kernels and launches, on frames that have left L2");
    table.facts.emplace_back("checked", "against the cpu device");
    std::vector<std::string> names;
    names.reserve(peers_.cuda.size());
    for (const CudaPeer& peer : peers_.cuda) names.push_back(peer.name);
    process_peer_.describe(table, names);
    if (!device_.info().is_gpu) table.notes.emplace_back("This device is no GPU.");
  }

  Schedule schedule() const override {
    return {.rounds = 11, .batch_seconds = 0.002, .max_calls = 48, .budget_seconds = 0.5};
  }

  void load(const Frame& input) override {
    input_ = input;
    allocate(inputs_, input.format());
    for (const DeviceFrame& slot : inputs_) slot.upload(*queue_, input);
  }

  Field enter(const FilterCase& filter) override {
    allocate(outputs_, filter.output_format());
    Field field = filter.is_histogram() ? enter_histogram(filter) : enter_pipeline(filter);
    process_peer_.enter(filter, input_, field);
    for (const CudaPeer& peer : peers_.cuda) {
      try {
        for (const DeviceCall& call : peer.calls(filter, place_)) {
          const bool counts = filter.is_histogram() && !call.entry.is_floor;
          field.entrants.push_back(counts ? peer_histogram(call) : image_entrant(call));
        }
      } catch (const Error& error) {
        field.absences.push_back(peer.name + ": " + error.what());
      }
    }
    return field;
  }

  Difference cross_check(const FilterCase& filter, const Output& output) const override {
    return difference(output, compute(filter, input_, {.device = "cpu"}));
  }

 private:
  void allocate(std::vector<DeviceFrame>& slots, const Format& format) {
    if (!slots.empty() && slots.front().format() == format) return;
    slots.clear();
    const int count = rotation_slots(format.bytes(), device_cache_bytes);
    // An OpenCL driver allocates on first use, which must not be timed.
    const Frame zeros = zero_frame(format);
    for (int slot = 0; slot < count; ++slot)
      slots.emplace_back(device_, format).upload(*queue_, zeros);
  }

  /// All entrants share one rotation, so that none finds a frame that the last one left in L2.
  double time_batch(int calls, const DeviceCall& call, std::span<const DeviceFrame> outputs) {
    if (peers_.cuda_delay != nullptr) peers_.cuda_delay(place_, (calls + 2) * queueing_seconds);
    if (peers_.cuda_delay == nullptr) {
      // A GPU takes some 0.2 ms to change over from a peer's process.
      call.enqueue(inputs_[turn_ % inputs_.size()].planes(),
                   outputs[turn_ % outputs.size()].planes());
      queue_->finish();
      ++turn_;
    }
    queue_->record(*start_);
    for (int done = 0; done < calls; ++done, ++turn_) {
      call.enqueue(inputs_[turn_ % inputs_.size()].planes(),
                   outputs[turn_ % outputs.size()].planes());
    }
    queue_->record(*stop_);
    queue_->finish();
    return stop_->seconds_since(*start_);
  }

  /// What one call writes to a cleared `output`.
  Frame fetch(const DeviceCall& call, const DeviceFrame& output) {
    Frame frame = zero_frame(output.format());
    output.upload(*queue_, frame);
    call.enqueue(inputs_.front().planes(), output.planes());
    output.download(*queue_, frame);
    return frame;
  }

  Entrant image_entrant(const DeviceCall& call) {
    return {call.entry, [this, call](int calls) { return time_batch(calls, call, outputs_); },
            [this, call] { return Output{fetch(call, outputs_.front())}; }};
  }

  /// `decode` reads the host's copy of a table of that `shape`.
  Entrant table_entrant(const DeviceCall& call, const Shape& shape,
                        const std::function<Output(const HostPlane&)>& decode) {
    const auto table = std::make_shared<DeviceFrame>(allocate_table(device_, shape));
    return {call.entry,
            [this, call, table](int calls) {
              return time_batch(calls, call, {table.get(), 1});
            },
            [this, call, table, decode] { return decode(host_plane(fetch(call, *table))); }};
  }

  Entrant peer_histogram(const DeviceCall& call) {
    const int bins = peer_histogram_bins * input_.format().channels;
    const Shape shape{bins * static_cast<int>(sizeof(std::uint32_t)), 1};
    return table_entrant(call, shape, [bins](const HostPlane& table) {
      const auto* counts = table.row<std::uint32_t>(0);
      return Output{.counts = {counts, counts + bins}};
    });
  }

  /// Leaves the kernels' names in `field`.
  DeviceCall pixlane_call(Graph graph, Field& field) {
    const auto program =
        std::make_shared<DeviceProgram>(std::make_shared<Graph>(std::move(graph)), device_);
    field.kernels = program->kernel_names();
    return {{"pixlane"}, [this, program](DevicePlanes input, DevicePlanes output) {
              program->enqueue(*queue_, input, output);
            }};
  }

  Field enter_pipeline(const FilterCase& filter) {
    Field field;
    Graph graph = ops::lower_pipeline(filter.stages, filter.format, false).graph;
    field.entrants.push_back(image_entrant(pixlane_call(std::move(graph), field)));
    return field;
  }

  Field enter_histogram(const FilterCase& filter) {
    Field field;
    const ops::Bins bins = ops::Bins::resolve({}, filter.format);
    Graph graph = ops::lower_histogram(filter.format, bins, false);
    const Shape shape = graph.shape(graph.outputs().front());
    const auto decode = [&filter, bins](const HostPlane& table) {
      return Output::of(ops::collect_histogram(filter.format, bins, {&table, 1}));
    };
    field.entrants.push_back(table_entrant(pixlane_call(std::move(graph), field), shape, decode));
    return field;
  }

  Device& device_;
  std::unique_ptr<Queue> queue_;
  std::unique_ptr<Event> start_;
  std::unique_ptr<Event> stop_;
  CudaPlace place_;
  Peers peers_;
  OptionalPeer process_peer_;
  Frame input_;
  std::vector<DeviceFrame> inputs_;
  std::vector<DeviceFrame> outputs_;
  std::size_t turn_ = 0;
};

}  // namespace

std::unique_ptr<Arena> make_device_arena(engine::DeviceName name, const Peers& peers) {
  return std::make_unique<DeviceArena>(name, peers);
}

}  // namespace pixlane::bench
