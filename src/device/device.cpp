#include "device/device.hpp"

#include "core/fail.hpp"
#include "core/integer_math.hpp"

namespace pixlane {
namespace {

OwnedDevicePlane allocate_plane(Device& device, const Shape& shape, std::size_t stride) {
  OwnedDevicePlane owned{device.allocate(stride * shape.height), {}};
  owned.plane = {shape, owned.buffer->handle(), 0, static_cast<std::ptrdiff_t>(stride)};
  return owned;
}

std::size_t image_stride(const Shape& shape) {
  return round_up<std::size_t>(shape.row_bytes(), 16);
}

}  // namespace

void wait_unless_failed(Event* event) noexcept {
  try {
    if (event != nullptr) event->wait();
  } catch (const Error&) {
    // The next use of the device reports it.
  }
}

void Queue::relay(const HostPlane& /*from*/, const HostPlane& /*to*/, RowRange /*rows*/) {
  fail(ErrorCode::unsupported, "this device's kernels cannot reach host memory");
}

std::unique_ptr<Queue> Device::adopt_queue(void* /*native_handle*/) {
  fail(ErrorCode::unsupported, "{} cannot work on a caller's queue", info().id);
}

OwnedDevicePlane allocate_image(Device& device, const Shape& shape) {
  return allocate_plane(device, shape, image_stride(shape));
}

OwnedDevicePlane allocate_table(Device& device, const Shape& shape) {
  return allocate_plane(device, shape, shape.row_bytes());
}

std::size_t device_stride(const Graph& graph, ValueId value) {
  return graph.is_table(value) ? graph.shape(value).row_bytes() : image_stride(graph.shape(value));
}

OwnedDevicePlane allocate_value(Device& device, const Graph& graph, ValueId value) {
  return allocate_plane(device, graph.shape(value), device_stride(graph, value));
}

std::unique_ptr<Buffer> upload_bytes(Device& device, std::span<const std::byte> bytes) {
  const Shape shape{static_cast<int>(bytes.size()), 1};
  OwnedDevicePlane table = allocate_table(device, shape);
  const auto queue = device.make_queue();
  queue->upload({shape, const_cast<std::byte*>(bytes.data()), shape.width}, table.plane, {0, 1});
  queue->finish();
  return std::move(table.buffer);
}

}  // namespace pixlane
