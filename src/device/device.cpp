#include "device/device.hpp"

#include "core/integer_math.hpp"

namespace pixlane {
namespace {

OwnedDevicePlane allocate_plane(Device& device, const Shape& shape, std::size_t stride) {
  OwnedDevicePlane owned{device.allocate(stride * shape.height), {}};
  owned.plane = {shape, owned.buffer->handle(), 0, static_cast<std::ptrdiff_t>(stride)};
  return owned;
}

}  // namespace

OwnedDevicePlane allocate_image(Device& device, const Shape& shape) {
  return allocate_plane(device, shape, round_up<std::size_t>(shape.row_bytes(), 16));
}

OwnedDevicePlane allocate_table(Device& device, const Shape& shape) {
  return allocate_plane(device, shape, shape.row_bytes());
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
