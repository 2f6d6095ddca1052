#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include <pixlane/trace.hpp>

#include "core/function_ref.hpp"
#include "transfer/crew.hpp"
#include "transfer/port.hpp"
#include "transfer/queue_trace.hpp"
#include "transfer/scoped_pins.hpp"

namespace pixlane::transfer {

/// A plane to move.
struct Cargo {
  HostPlane host;

  DevicePlane device;
  MemoryKind memory = MemoryKind::ordinary;
  /// How many of its rows have moved by the end of each step. Empty moves all in the first.
  std::span<const int> ends = {};
  /// For a download that only repeats an upload, that upload; a route that relays joins the two.
  int repeats = -1;
  /// The bytes between the device's rows are ours, so they may move with the rows.
  bool owns_padding = true;
};

/// Takes frames to a device and back. A trip is a row of steps, each of which uploads some rows,
/// runs some kernels and downloads some rows. The three run on queues of their own, so one step's
/// upload overlaps the kernels of the step before and the download of the one before that. Nothing
/// on the device ever waits for the host. One thread uses a Trip at a time; once it has seen a size
/// of frame, it allocates nothing.
class Trip {
 public:
  Trip(Port& port, Trace* trace);
  ~Trip() { release(); }
  Trip(const Trip&) = delete;
  Trip& operator=(const Trip&) = delete;

  /// Gets the memory that `route` needs. If that throws, nothing has moved and another route may be
  /// tried.
  void prepare(const Route& route, std::span<const Cargo> uploads, std::span<const Cargo> downloads,
               int steps);

  /// Queues one step's kernels, and says whether there were any.
  using Kernels = FunctionRef<bool(Queue& queue, int step)>;

  /// Makes the prepared trip. When it returns or throws, the host's planes are out of use.
  void run(Kernels kernels);

 private:
  /// A cargo, and the host rows that the link reads or writes: its own, or a staging buffer's.
  struct Load {
    Cargo cargo;
    HostPlane near;
    bool is_staged = false;
    bool is_relayed = false;

    RowRange rows(int step) const;
  };
  struct Side {
    const TransferMethod* method = nullptr;
    std::vector<Load> loads;
    Port::StagingBuffer staging;
  };
  enum Lane { upward, computing, downward, lane_count };

  void prepare_side(Side& side, const TransferMethod* method, std::span<const Cargo> cargoes);
  void cut_strips(const Side& side, int step, std::size_t strip_bytes);
  void lead(Kernels kernels);
  void submit(int step, Kernels kernels);
  /// Queues the rows of one step, and says whether there were any.
  bool move(const Side& side, Queue& queue, int step);
  Queue& queue(Lane lane);
  void finish_queues();
  void release() noexcept;

  Port& port_;
  Trace* trace_;
  QueueTrace queue_trace_;
  std::array<std::unique_ptr<Queue>, lane_count> queues_;
  std::array<bool, lane_count> in_use_{};
  std::unique_ptr<Event> handover_;
  std::vector<std::unique_ptr<Event>> arrivals_;  ///< By step.
  Side up_;
  Side down_;
  ScopedPins pins_;
  Crew crew_;
  int steps_ = 0;
  int threads_ = 1;
  bool only_relays_ = false;
};

}  // namespace pixlane::transfer
