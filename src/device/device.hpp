// What a GPU back end provides. Everything here throws Error when the driver fails.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>

#include <pixlane/device.hpp>

#include "core/plane.hpp"
#include "primitives/graph.hpp"

namespace pixlane {

/// The rows of a plane in device memory. Row y starts `offset + y * stride` bytes into `handle`,
/// which is a pointer for CUDA and a cl_mem for OpenCL.
struct DevicePlane {
  Shape shape;
  void* handle = nullptr;
  std::ptrdiff_t offset = 0;
  std::ptrdiff_t stride = 0;
};

/// Device memory. No queued work may still use it when it is destroyed.
class Buffer {
 public:
  virtual ~Buffer() = default;
  virtual void* handle() const = 0;
};

/// A point in a queue. It can be recorded again once nothing waits for it.
class Event {
 public:
  virtual ~Event() = default;
  virtual void wait() = 0;
  /// By the device's clock. Both were made with EventUse::timing and have been reached.
  virtual double seconds_since(const Event& earlier) const = 0;
};

enum class EventUse { ordering, timing };

/// Work that runs in order, some time after it is queued. One thread uses a queue at a time.
class Queue {
 public:
  virtual ~Queue() = default;

  /// The driver's plain copies. The host rows stay in use until the queue has passed them.
  virtual void upload(const HostPlane& from, const DevicePlane& to, RowRange rows) = 0;
  virtual void download(const DevicePlane& from, const HostPlane& to, RowRange rows) = 0;

  virtual void record(Event& event) = 0;
  /// Holds back later work until `event`, recorded on any queue of this device, is reached.
  virtual void wait_for(Event& event) = 0;
  virtual void finish() = 0;

  /// The cudaStream_t or cl_command_queue.
  virtual void* native_handle() const = 0;
};

/// A node, made ready to run on one device, with its own copy of the node's tables and any working
/// memory. So its launches go to one queue at a time. The node outlives it.
class DeviceKernel {
 public:
  virtual ~DeviceKernel() = default;

  /// What implements it, such as "tensor" or "portable".
  virtual std::string variant() const = 0;

  /// Queues `rows` of the node's work (see work_rows), reading only the rows that rows_read names.
  /// A node that accumulates clears its table when `rows` begins at 0.
  virtual void launch(Queue& queue, std::span<const DevicePlane> inputs, const DevicePlane& output,
                      RowRange rows) = 0;
};

enum class KernelChoice {
  fastest,
  portable,  ///< The bodies that CUDA and OpenCL share, even where a tuned kernel exists.
};

/// One GPU, or one OpenCL device of any kind. Safe to use from several threads at once.
class Device {
 public:
  virtual ~Device() = default;

  virtual const DeviceInfo& info() const = 0;
  virtual std::unique_ptr<Buffer> allocate(std::size_t bytes) = 0;
  virtual std::unique_ptr<Queue> make_queue() = 0;
  virtual std::unique_ptr<Event> make_event(EventUse use) = 0;
  virtual std::unique_ptr<DeviceKernel> make_kernel(const Node& node, KernelChoice choice) = 0;
};

/// A plane with the buffer that holds it.
struct OwnedDevicePlane {
  std::unique_ptr<Buffer> buffer;
  DevicePlane plane;
};

/// Image rows start on 16-byte boundaries, which the tuned kernels are fastest on.
OwnedDevicePlane allocate_image(Device& device, const Shape& shape);
OwnedDevicePlane allocate_table(Device& device, const Shape& shape);

/// A buffer that holds a copy of `bytes` when this returns.
std::unique_ptr<Buffer> upload_bytes(Device& device, std::span<const std::byte> bytes);

}  // namespace pixlane
