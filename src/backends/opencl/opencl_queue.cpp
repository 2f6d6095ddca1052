#include "backends/opencl/opencl_queue.hpp"

#include <array>

namespace pixlane::opencl {
namespace {

class OpenclEvent final : public Event {
 public:
  void wait() override {
    cl_event event = marker.get();
    if (event != nullptr) check(api().clWaitForEvents(1, &event), "finish its work");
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
      : queue_(create("create a queue", api().clCreateCommandQueue, context, device,
                      cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE})) {}

  void upload(const HostPlane& from, const DevicePlane& to, RowRange rows) override {
    copy(api().clEnqueueWriteBuffer, api().clEnqueueWriteBufferRect, from, to, rows);
  }

  void download(const DevicePlane& from, const HostPlane& to, RowRange rows) override {
    copy(api().clEnqueueReadBuffer, api().clEnqueueReadBufferRect, to, from, rows);
  }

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
  template <class Linear, class Rectangular>
  void copy(Linear linear, Rectangular rectangular, const HostPlane& host,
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
      const std::array<std::size_t, 3> origin{offset(rows.begin) % pitch,
                                              offset(rows.begin) / pitch};
      const std::array<std::size_t, 3> host_origin{};
      const std::array<std::size_t, 3> region{width, static_cast<std::size_t>(rows.size()), 1};
      check(rectangular(queue_.get(), buffer, CL_FALSE, origin.data(), host_origin.data(),
                        region.data(), pitch, 0, host.stride, 0, host.row(rows.begin), 0, nullptr,
                        nullptr),
            "copy a frame");
    }
  }

  Owned<cl_command_queue> queue_;
};

}  // namespace

std::unique_ptr<Queue> make_queue(cl_context context, cl_device_id device) {
  return std::make_unique<OpenclQueue>(context, device);
}

std::unique_ptr<Event> make_event() { return std::make_unique<OpenclEvent>(); }

}  // namespace pixlane::opencl
