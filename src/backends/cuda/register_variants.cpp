// The weights of the filters that work in registers alone.
#include "backends/cuda/variants.hpp"

namespace pixlane::cuda {
namespace {

using namespace primitives;

bool is_centred_3x3(const Window& window) {
  return window.width == 3 && window.height == 3 && window.anchor_x == 1;
}

/// For each column of the kernel, its weights over four rows: for an upper output and a lower one.
std::vector<std::byte> column_weights(const FixedDense& filter) {
  const std::vector<std::int16_t>& taps = filter.weights;
  std::vector<std::int16_t> weights;
  for (int i = 0; i < 3; ++i) {
    weights.insert(weights.end(), {taps[i], taps[3 + i], taps[6 + i], 0});
    weights.insert(weights.end(), {0, taps[i], taps[3 + i], taps[6 + i]});
  }
  return bytes_of(weights);
}

}  // namespace

std::optional<Variant> aligned_variant(const Node& node) {
  const Shape& shape = node.shape;
  const auto* fixed = node.as<FixedDense>();
  const auto* floats = node.as<FloatDense>();
  Variant variant{.name = "registers",
                  .threads = dense_3x3::threads,
                  .tiling = {.width = dense_3x3::tile_width, .height = dense_3x3::tile_height},
                  .row_units = static_cast<int>(shape.row_bytes())};
  if (fixed != nullptr && is_centred_3x3(fixed->window) && shape.type == SampleType::u8 &&
      fixed->levels.lowest == 0 && fixed->levels.highest == 255) {
    variant.weights = column_weights(*fixed);
  } else if (floats != nullptr && is_centred_3x3(floats->window) &&
             (shape.type == SampleType::u16 || shape.type == SampleType::f32)) {
    variant.weights = bytes_of(floats->weights);
  } else {
    return std::nullopt;
  }
  if (node.input_shapes[0].type != shape.type || shape.row_bytes() % dense_3x3::vector_bytes != 0)
    return std::nullopt;
  variant.kernel = dense_3x3::kernel(static_cast<int>(shape.type), shape.channels);
  return variant;
}

}  // namespace pixlane::cuda
