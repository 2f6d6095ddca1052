// A GPU and frames of one size, from which the contestants of `bench transfers` are made.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <pixlane/stream.hpp>

#include "bench/contest.hpp"
#include "bench/peers.hpp"
#include "bench/rotation.hpp"
#include "engine/engine.hpp"

namespace pixlane::bench {

/// So that no frame is submitted again while a stream still holds it.
inline constexpr int frames_for_a_stream = StreamOptions{}.in_flight + StreamOptions{}.queue + 1;

/// Up and down have a frame in CUDA memory on the other side.
enum class Direction { round_trip, up, down };
enum class HostMemory { ordinary, pooled };

const char* name_of(Direction direction);
const char* name_of(HostMemory memory);

/// Its contestants are valid while it lives. Their outputs are checked against `expected`, a
/// pipeline on the CPU, or without one against their inputs.
class Course {
 public:
  using Expected = std::optional<Pipeline>;

  /// Only stream() takes a `format` of several planes.
  Course(engine::DeviceName device, const Peers& peers, OrdinaryFrames& ordinary,
         const Format& format);

  const Format& format() const { return format_; }

  /// The driver's plain copies, from and to ordinary memory.
  Contestant baseline(Direction direction);
  /// Each peer's way to do `filter`, between the baseline's two copies.
  std::vector<Contestant> peers_between_copies(const FilterCase& filter, const Pipeline& expected);
  /// Each way to keep the link busy in both directions.
  std::vector<Contestant> duplex_probes();

  /// `transfer` is the option that `pipeline` was made with.
  Contestant runs(const std::string& transfer, const Pipeline& pipeline, Direction direction,
                  HostMemory memory, const Expected& expected = std::nullopt);
  Contestant stream(const std::string& transfer, const Pipeline& pipeline, const Pipeline& expected,
                    HostMemory memory = HostMemory::pooled);

 private:
  using Step = std::function<TransferReport(const FramePair&)>;
  using Judge = std::function<bool(const FramePair&)>;

  Contestant frame_by_frame(const std::string& name, Direction direction, HostMemory memory,
                            const Step& step, const Judge& is_right);
  bool verify(const FramePair& pair, Direction direction, const Step& step, const Judge& is_right);
  FramePair next(HostMemory memory);
  void prepare_pooled_frames();
  OwnedDevicePlane unpadded_plane();

  engine::DeviceName name_;
  Peers peers_;
  OrdinaryFrames& ordinary_;
  Format format_;
  Device& device_;
  std::unique_ptr<Queue> queue_;
  CudaPlace place_;
  std::unique_ptr<PlainCopier> copier_;
  OwnedDevicePlane device_input_;
  OwnedDevicePlane device_output_;
  std::vector<FramePair> pooled_;
  std::size_t pooled_turn_ = 0;
};

}  // namespace pixlane::bench
