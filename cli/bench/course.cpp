#include "bench/course.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <pixlane/error.hpp>
#include <pixlane/stream.hpp>

namespace pixlane::bench {
namespace {

using engine::DeviceName;

class QueueCopier final : public PlainCopier {
 public:
  explicit QueueCopier(Queue& queue) : queue_(queue) {}

  void upload(const HostPlane& from, const DevicePlane& to) override {
    queue_.upload(from, to, {0, from.shape.height});
  }
  void download(const DevicePlane& from, const HostPlane& to) override {
    queue_.download(from, to, {0, to.shape.height});
    queue_.finish();
  }
  void finish() override { queue_.finish(); }

 private:
  Queue& queue_;
};

bool learns(const std::string& transfer) { return transfer == "auto" || transfer == "online"; }

bool matches(const FramePair& pair, const Course::Expected& expected) {
  return same_bytes(pair.output, expected ? (*expected)(pair.input) : pair.input);
}

/// A stream, and what its sink has seen.
class WatchedStream {
 public:
  explicit WatchedStream(const Pipeline& pipeline)
      : stream_(pipeline, [this](const StreamResult& result) {
          route_ = result.report.transfer;
          if (result.error) error_ = result.error;
        }) {}

  void submit(const FramePair& pair) { stream_.submit(pair.input, pair.output); }

  /// Returns the last frame's route, or throws what a frame failed with.
  TransferReport flush() {
    stream_.flush();
    if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
    return route_;
  }

 private:
  TransferReport route_;
  std::exception_ptr error_;
  Stream stream_;
};

}  // namespace

const char* name_of(Direction direction) {
  if (direction == Direction::round_trip) return "round-trip";
  return direction == Direction::up ? "up" : "down";
}

const char* name_of(HostMemory memory) {
  return memory == HostMemory::ordinary ? "ordinary" : "pooled";
}

Course::Course(DeviceName device, const Peers& peers, OrdinaryFrames& ordinary,
               const Format& format)
    : name_(device),
      peers_(device.kind == DeviceName::Kind::cuda ? peers : Peers{}),
      ordinary_(ordinary),
      format_(format),
      device_(engine::open_device(device)),
      queue_(device_.make_queue()),
      place_{device_, *queue_, device.index},
      copier_(peers_.cuda_copier != nullptr ? peers_.cuda_copier(place_)
                                            : std::make_unique<QueueCopier>(*queue_)),
      device_input_(unpadded_plane()),
      device_output_(unpadded_plane()) {}

Contestant Course::baseline(Direction direction) {
  const auto step = [this, direction](const FramePair& pair) {
    const DevicePlane& plane =
        (direction == Direction::down ? device_input_ : device_output_).plane;
    if (direction != Direction::down) copier_->upload(host_plane(pair.input), plane);
    if (direction == Direction::up) {
      copier_->finish();
    } else {
      copier_->download(plane, host_plane(pair.output));
    }
    return TransferReport{};
  };
  Contestant plain = frame_by_frame("baseline", direction, HostMemory::ordinary, step,
                                    [](const FramePair& pair) { return matches(pair, {}); });
  plain.is_pixlane = false;
  return plain;
}

std::vector<Contestant> Course::peers_between_copies(const FilterCase& filter,
                                                     const Pipeline& expected) {
  std::vector<Contestant> contestants;
  for (const CudaPeer& peer : peers_.cuda) {
    for (const DeviceCall& call : peer.calls(filter, place_)) {
      if (call.entry.is_floor) continue;
      const auto step = [this, call](const FramePair& pair) {
        copier_->upload(host_plane(pair.input), device_input_.plane);
        copier_->finish();
        call.enqueue({&device_input_.plane, 1}, {&device_output_.plane, 1});
        queue_->finish();
        copier_->download(device_output_.plane, host_plane(pair.output));
        return TransferReport{};
      };
      const auto is_right = [expected, tolerance = call.entry.tolerance](const FramePair& pair) {
        return difference(pair.output, expected(pair.input)).within(tolerance) &&
               !same_bytes(pair.output, pair.input);
      };
      contestants.push_back(frame_by_frame("copy + " + call.entry.name + " + copy",
                                           Direction::round_trip, HostMemory::ordinary, step,
                                           is_right));
      contestants.back().is_pixlane = false;
    }
  }
  return contestants;
}

std::vector<Contestant> Course::duplex_probes() {
  if (peers_.cuda_duplex == nullptr) return {};
  std::vector<Contestant> contestants;
  for (const DuplexProbe& probe : peers_.cuda_duplex(place_, format_.bytes())) {
    const auto move = [time = probe.time](int frames) { return Trip{time(frames)}; };
    contestants.push_back({probe.name, false, move, probe.verify, true});
  }
  return contestants;
}

Contestant Course::runs(const std::string& transfer, const Pipeline& pipeline, Direction direction,
                        HostMemory memory, const Expected& expected) {
  if (memory == HostMemory::pooled) prepare_pooled_frames();
  const auto view = [&](const OwnedDevicePlane& owned) {
    if (direction == Direction::round_trip) return MutableFrameView{};
    return MutableFrameView(format_, owned.plane.handle, Memory::cuda(name_.index));
  };
  const auto step = [pipeline, direction, source = view(device_input_),
                     target = view(device_output_)](const FramePair& pair) {
    if (direction == Direction::up) return pipeline.run(pair.input, target).transfer;
    if (direction == Direction::down) return pipeline.run(source, pair.output).transfer;
    return pipeline.run(pair.input, pair.output).transfer;
  };
  Contestant contestant =
      frame_by_frame(transfer, direction, memory, step,
                     [expected](const FramePair& pair) { return matches(pair, expected); });
  contestant.learns = learns(transfer);
  return contestant;
}

Contestant Course::stream(const std::string& transfer, const Pipeline& pipeline,
                          const Pipeline& expected, HostMemory memory) {
  if (memory == HostMemory::pooled) prepare_pooled_frames();
  const auto watched = std::make_shared<WatchedStream>(pipeline);
  const auto move = [this, watched, memory](int frames) {
    Trip trip;
    trip.seconds = seconds_for(1, [&] {
      for (int frame = 0; frame < frames; ++frame) watched->submit(next(memory));
      trip.route = watched->flush();
    });
    return trip;
  };
  const auto verify_all = [this, watched, expected, memory] {
    std::array<FramePair, frames_for_a_stream> pairs;
    for (FramePair& pair : pairs) pair = next(memory);
    for (const FramePair& pair : pairs) poison(pair.output);
    for (const FramePair& pair : pairs) watched->submit(pair);
    watched->flush();
    return std::ranges::all_of(pairs, [&](const auto& pair) { return matches(pair, expected); });
  };
  return {transfer, true, move, verify_all, true, learns(transfer)};
}

Contestant Course::frame_by_frame(const std::string& name, Direction direction, HostMemory memory,
                                  const Step& step, const Judge& is_right) {
  const auto move = [this, memory, step](int frames) {
    Trip trip;
    for (int frame = 0; frame < frames; ++frame) {
      const FramePair pair = next(memory);
      trip.seconds += seconds_for(1, [&] { trip.route = step(pair); });
    }
    return trip;
  };
  return {name, true, move, [=, this] { return verify(next(memory), direction, step, is_right); }};
}

bool Course::verify(const FramePair& pair, Direction direction, const Step& step,
                    const Judge& is_right) {
  poison(pair.output);
  if (direction == Direction::down) copier_->upload(host_plane(pair.input), device_input_.plane);
  if (direction == Direction::up) copier_->upload(host_plane(pair.output), device_output_.plane);
  copier_->finish();
  step(pair);
  if (direction == Direction::up) copier_->download(device_output_.plane, host_plane(pair.output));
  return is_right(pair);
}

FramePair Course::next(HostMemory memory) {
  if (memory == HostMemory::ordinary) return ordinary_.next(format_);
  return pooled_[pooled_turn_++ % pooled_.size()];
}

void Course::prepare_pooled_frames() {
  if (!pooled_.empty()) return;
  pooled_ = pooled_pairs(format_, frames_for_a_stream);
  if (name_.kind != DeviceName::Kind::cuda) return;
  // Each is page-locked on its first use, which a program pays for once and no contestant should.
  try {
    const Pipeline locker("copy", {.device = name_.text(), .transfer = "mapped"});
    for (const FramePair& pair : pooled_) locker.run(pair.input, pair.output);
  } catch (const Error&) {
    // The contestants that need the lock will meet this too, and report it.
  }
}

/// The baseline is one plain copy, so the rows have no padding.
OwnedDevicePlane Course::unpadded_plane() {
  OwnedDevicePlane owned{device_.allocate(format_.bytes()), {}};
  owned.plane = {plane_shape(format_, 0), owned.buffer->handle(), 0,
                 static_cast<std::ptrdiff_t>(format_.row_bytes(0))};
  return owned;
}

}  // namespace pixlane::bench
