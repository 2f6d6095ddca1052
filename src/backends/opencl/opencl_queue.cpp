#include "backends/opencl/opencl_queue.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "core/function_ref.hpp"

namespace pixlane::opencl {
namespace {

class OpenclEvent final : public Event {
 public:
  void wait() override {
    cl_event event = marker.get();
    if (event != nullptr) check(api().clWaitForEvents(1, &event), "finish its work");
  }

  bool is_reached() override {
    cl_int status = CL_COMPLETE;
    if (marker) {
      check(api().clGetEventInfo(marker.get(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status,
                                 &status, nullptr),
            "ask about its work");
    }
    check(std::min<cl_int>(status, CL_SUCCESS), "finish its work");
    return status == CL_COMPLETE;
  }

  double seconds_since(const Event& earlier) const override {
    return 1e-9 * static_cast<double>(nanoseconds() -
                                      static_cast<const OpenclEvent&>(earlier).nanoseconds());
  }

  Owned<cl_event> marker;

 private:
  cl_ulong nanoseconds() const {
    cl_ulong time = 0;
    check(api().clGetEventProfilingInfo(marker.get(), CL_PROFILING_COMMAND_END, sizeof time, &time,
                                        nullptr),
          "read its clock");
    return time;
  }
};

class OpenclQueue final : public Queue {
 public:
  OpenclQueue(cl_context context, cl_device_id device)
      : context_(context),
        queue_(create("create a queue", api().clCreateCommandQueue, context, device,
                      cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE})) {}

  void record(Event& event) override {
    cl_event marker = nullptr;
    check(api().clEnqueueMarkerWithWaitList(queue_.get(), 0, nullptr, &marker), "queue a marker");
    static_cast<OpenclEvent&>(event).marker.reset(marker);
    // Another queue may wait for it, which would never end if this one had not been started.
    check(api().clFlush(queue_.get()), "start its work");
  }

  void wait_for(Event& event) override {
    cl_event marker = static_cast<OpenclEvent&>(event).marker.get();
    if (marker == nullptr) return;
    check(api().clEnqueueBarrierWithWaitList(queue_.get(), 1, &marker, nullptr), "queue a barrier");
  }

  void finish() override { check(api().clFinish(queue_.get()), "finish its work"); }

  void* native_handle() const override { return queue_.get(); }

 private:
  void copy(Direction direction, const HostPlane& host, const DevicePlane& device, RowRange rows,
            Link link) override {
    const bool up = direction == Direction::up;
    if (link == Link::map) {
      copy_by_mapping(up, host, device, rows);
    } else if (link == Link::host_pointer) {
      copy_by_wrapping(up, host, device, rows);
    } else if (up) {
      copy_by_driver(api().clEnqueueWriteBuffer, api().clEnqueueWriteBufferRect, host, device,
                     rows);
    } else {
      copy_by_driver(api().clEnqueueReadBuffer, api().clEnqueueReadBufferRect, host, device, rows);
    }
  }

  /// Waits for the queue, calls `use` on the mapped bytes, and queues their unmapping.
  void with_mapping(cl_mem buffer, cl_map_flags flags, std::size_t offset, std::size_t bytes,
                    FunctionRef<void(std::byte*)> use) {
    cl_int status = CL_SUCCESS;
    void* mapping = api().clEnqueueMapBuffer(queue_.get(), buffer, CL_TRUE, flags, offset, bytes, 0,
                                             nullptr, nullptr, &status);
    check(status, "map a buffer");
    use(static_cast<std::byte*>(mapping));
    check(api().clEnqueueUnmapMemObject(queue_.get(), buffer, mapping, 0, nullptr, nullptr),
          "unmap a buffer");
  }

  void copy_by_mapping(bool up, const HostPlane& host, const DevicePlane& device, RowRange rows) {
    const std::size_t width = host.shape.row_bytes();
    with_mapping(static_cast<cl_mem>(device.handle),
                 up ? CL_MAP_WRITE_INVALIDATE_REGION : CL_MAP_READ,
                 device.offset + rows.begin * device.stride,
                 (rows.size() - 1) * device.stride + width, [&](std::byte* mapped) {
                   for (int y = rows.begin; y < rows.end; ++y, mapped += device.stride) {
                     std::memcpy(up ? mapped : host.row(y), up ? host.row(y) : mapped, width);
                   }
                 });
  }

  void copy_by_wrapping(bool up, const HostPlane& host, const DevicePlane& device, RowRange rows) {
    const std::size_t width = host.shape.row_bytes();
    if (rows.size() > 1 && host.stride != static_cast<std::ptrdiff_t>(width)) {
      // A driver may move the whole of a wrapper, and the gaps between the rows are not ours.
      for (int y = rows.begin; y < rows.end; ++y) copy_by_wrapping(up, host, device, {y, y + 1});
      return;
    }
    const std::size_t bytes = rows.size() * width;
    const cl_mem_flags access = up ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY;
    const auto wrapper = create("wrap a frame", api().clCreateBuffer, context_,
                                CL_MEM_USE_HOST_PTR | access, bytes, host.row(rows.begin));
    struct Side {
      cl_mem buffer;
      std::array<std::size_t, 3> origin;
      std::size_t pitch;
    };
    const Side near{wrapper.get(), {}, width};
    const Side far{static_cast<cl_mem>(device.handle), origin_of(device, rows.begin),
                   static_cast<std::size_t>(device.stride)};
    const auto& [from, to] = up ? std::pair(near, far) : std::pair(far, near);
    const std::array<std::size_t, 3> region{width, static_cast<std::size_t>(rows.size()), 1};
    check(api().clEnqueueCopyBufferRect(queue_.get(), from.buffer, to.buffer, from.origin.data(),
                                        to.origin.data(), region.data(), from.pitch, 0, to.pitch, 0,
                                        0, nullptr, nullptr),
          "copy a frame");
    // Only mapping the wrapper makes the driver bring the host's memory up to date.
    if (!up) with_mapping(wrapper.get(), CL_MAP_READ, 0, bytes, [](std::byte* /*mapped*/) {});
  }

  static std::array<std::size_t, 3> origin_of(const DevicePlane& plane, int y) {
    const auto offset = static_cast<std::size_t>(plane.offset + y * plane.stride);
    const auto pitch = static_cast<std::size_t>(plane.stride);
    return {offset % pitch, offset / pitch, 0};
  }

  template <class Linear, class Rectangular>
  void copy_by_driver(Linear linear, Rectangular rectangular, const HostPlane& host,
                      const DevicePlane& device, RowRange rows) {
    auto* buffer = static_cast<cl_mem>(device.handle);
    const std::size_t width = host.shape.row_bytes();
    const auto offset = [&](int y) {
      return static_cast<std::size_t>(device.offset + y * device.stride);
    };
    const auto copy_run = [&](int y, std::size_t bytes) {
      check(linear(queue_.get(), buffer, CL_FALSE, offset(y), bytes, host.row(y), 0, nullptr,
                   nullptr),
            "copy a frame");
    };
    const auto least_stride = static_cast<std::ptrdiff_t>(width);
    if (host.stride == least_stride && device.stride == least_stride) {
      copy_run(rows.begin, width * rows.size());
    } else if (host.stride < least_stride || device.stride < least_stride) {
      for (int y = rows.begin; y < rows.end; ++y) copy_run(y, width);
    } else {
      const auto pitch = static_cast<std::size_t>(device.stride);
      const std::array<std::size_t, 3> origin = origin_of(device, rows.begin);
      const std::array<std::size_t, 3> host_origin{};
      const std::array<std::size_t, 3> region{width, static_cast<std::size_t>(rows.size()), 1};
      check(rectangular(queue_.get(), buffer, CL_FALSE, origin.data(), host_origin.data(),
                        region.data(), pitch, 0, host.stride, 0, host.row(rows.begin), 0, nullptr,
                        nullptr),
            "copy a frame");
    }
  }

  cl_context context_;
  Owned<cl_command_queue> queue_;
};

}  // namespace

std::unique_ptr<Queue> make_queue(cl_context context, cl_device_id device) {
  return std::make_unique<OpenclQueue>(context, device);
}

std::unique_ptr<Event> make_event() { return std::make_unique<OpenclEvent>(); }

}  // namespace pixlane::opencl
