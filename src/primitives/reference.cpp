#include "primitives/reference.hpp"

#include "core/border.hpp"
#include "primitives/arithmetic.hpp"
#include "primitives/reference_rows.hpp"

namespace pixlane::reference {

void run(const Node& node, std::span<const HostPlane> inputs, const HostPlane& output,
         RowRange rows) {
  const Call call{inputs, output, rows};
  std::visit([&](const auto& primitive) { reference::apply(primitive, call); }, node.primitive);
}

Row load_row(const HostPlane& plane, int y) {
  return with_sample_type(plane.shape.type, [&](auto sample) {
    const auto* first = plane.row<decltype(sample)>(y);
    return Row(first, first + plane.shape.row_samples());
  });
}

void store_row(const Row& row, const HostPlane& plane, int y, primitives::Levels levels) {
  with_sample_type(plane.shape.type, [&](auto sample) {
    using T = decltype(sample);
    T* next = plane.row<T>(y);
    for (const float value : row) *next++ = primitives::store_as<T>(value, levels);
  });
}

void store_row(const Row& row, const HostPlane& plane, int y) {
  store_row(row, plane, y, primitives::levels_of(plane.shape.type));
}

Row window_row(const HostPlane& input, const primitives::Window& window, int output_width, int y,
               int j) {
  const int channels = input.shape.channels;
  const int width = output_width + window.width - 1;
  Row extended(static_cast<std::size_t>(width) * channels, static_cast<float>(window.fill));
  const int source_y = border_index(y + j - window.anchor_y, input.shape.height, window.border);
  if (source_y < 0) return extended;
  const Row source = load_row(input, source_y);
  for (int x = 0; x < width; ++x) {
    const int source_x = border_index(x - window.anchor_x, input.shape.width, window.border);
    if (source_x < 0) continue;
    for (int c = 0; c < channels; ++c) extended[x * channels + c] = source[source_x * channels + c];
  }
  return extended;
}

}  // namespace pixlane::reference
