// What the harness needs from another library in order to time it. bench/ provides these.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "bench/cases.hpp"
#include "bench/pixels.hpp"
#include "bench/timing.hpp"
#include "device/device.hpp"

namespace pixlane::bench {

class TaskLoad;
struct TaskRunner;

/// Who an entrant is, and how its output is judged.
struct Entry {
  std::string name;
  Difference tolerance = {};  ///< From pixlane's output.
  std::string caveat = {};    ///< How its job differs from pixlane's, to print beside the ratio.
  bool is_floor = false;      ///< No rival: it shows what merely moving the frame costs.
};

/// One way to do a case. Its functions throw when it fails.
struct Entrant {
  Entry entry;
  Timer time;
  std::function<Output()> output;  ///< Of one more call, into a cleared buffer.
};

/// A library that takes host frames, and times its own calls.
class HostPeer {
 public:
  virtual ~HostPeer() = default;

  /// With its version.
  virtual std::string name() const = 0;
  /// Its ways to do `filter`, each rotating through copies of `input` and through outputs, as many
  /// as rotation_slots() says. They are valid until the next call.
  virtual std::vector<Entrant> enter(const FilterCase& filter, const Frame& input) = 0;
};

/// Where a CUDA peer works.
struct CudaPlace {
  Device& device;
  Queue& queue;
  int ordinal;
};

inline constexpr int peer_histogram_bins = 256;

/// More than the L2 cache of an H100 or H200.
inline constexpr std::size_t device_cache_bytes = 64 << 20;

using DevicePlanes = std::span<const DevicePlane>;

/// One way to do a case on frames in device memory.
struct DeviceCall {
  Entry entry;
  /// A histogram's output holds peer_histogram_bins 32-bit counts for each channel in turn.
  std::function<void(DevicePlanes input, DevicePlanes output)> enqueue;
};

struct CudaPeer {
  std::string name;  ///< With its version.
  std::vector<DeviceCall> (*calls)(const FilterCase& filter, const CudaPlace& place);
};

/// A driver's plain copies, between planes whose rows have no padding. They run in order.
class PlainCopier {
 public:
  virtual ~PlainCopier() = default;

  /// May return before the bytes have arrived.
  virtual void upload(const HostPlane& from, const DevicePlane& to) = 0;
  /// Returns when they have.
  virtual void download(const DevicePlane& from, const HostPlane& to) = 0;
  virtual void finish() = 0;
};

/// One way to keep the link busy in both directions. A call moves a frame's bytes each way.
struct DuplexProbe {
  std::string name;
  Timer time;
  std::function<bool()> verify;
};

/// All empty in the pixlane tool.
struct Peers {
  /// Throws Error, saying why, if the library is missing. `simd` is Settings::simd.
  std::unique_ptr<HostPeer> (*start_host_peer)(int threads, const std::string& simd) = nullptr;
  /// The same, on frames that stay in the memory of that OpenCL device.
  std::unique_ptr<HostPeer> (*start_opencl_peer)(const DeviceInfo& device) = nullptr;
  /// The same, on that CUDA device.
  std::unique_ptr<HostPeer> (*start_cuda_peer)(int ordinal) = nullptr;
  std::vector<CudaPeer> cuda;
  /// Keeps a CUDA queue busy for a time, so that the host can get ahead of it.
  void (*cuda_delay)(const CudaPlace& place, double seconds) = nullptr;
  std::unique_ptr<PlainCopier> (*cuda_copier)(const CudaPlace& place) = nullptr;
  std::vector<DuplexProbe> (*cuda_duplex)(const CudaPlace& place, std::size_t bytes) = nullptr;
  /// Runs whole loads on `threads` cores. Throws Error, saying why, if the library is missing.
  TaskRunner (*host_tasks)(TaskLoad& load, int threads) = nullptr;
  /// Lets the calling thread make CUDA peers' calls at `place`.
  void (*cuda_enter)(const CudaPlace& place) = nullptr;
  /// Records what `enqueue` adds to the place's queue, and returns what queues it all again.
  std::function<void()> (*cuda_graph)(const CudaPlace& place,
                                      FunctionRef<void()> enqueue) = nullptr;
  std::size_t (*cuda_free_bytes)(int ordinal) = nullptr;
};

}  // namespace pixlane::bench
