// The weights of the filters that work in registers alone.
#include "backends/cuda/variants.hpp"
#include "core/integer_math.hpp"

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

std::optional<Variant> dense_3x3_variant(const Node& node) {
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
  variant.kernel = dense_3x3::kernel(static_cast<int>(shape.type), shape.channels);
  return variant;
}

template <class Filter>
std::optional<Variant> short_separable_variant(const Node& node, const Filter& filter) {
  using namespace short_separable;
  const Shape& shape = node.shape;
  const int side = filter.window.width;
  if ((side != 3 && side != 5 && side != 7) || filter.window.height != side ||
      filter.window.anchor_x != side / 2 || shape.width != node.input_shapes[0].width)
    return std::nullopt;
  const int lead = round_up(side / 2 * static_cast<int>(shape.pixel_bytes()), vector_bytes);
  auto taps = filter.y_taps;
  taps.insert(taps.end(), filter.x_taps.begin(), filter.x_taps.end());
  return Variant{.name = "registers",
                 .kernel = kernel(static_cast<int>(shape.type), shape.channels, side),
                 .threads = threads,
                 .tiling = {.width = 32 * vector_bytes - 2 * lead, .height = tile_height},
                 .row_units = static_cast<int>(shape.row_bytes()),
                 .weights = bytes_of(taps)};
}

}  // namespace

std::optional<Variant> register_variant(const Node& node) {
  const Shape& shape = node.shape;
  if (node.input_shapes[0].type != shape.type || shape.row_bytes() % dense_3x3::vector_bytes != 0)
    return std::nullopt;
  if (const auto* filter = node.as<FixedSeparable>();
      filter != nullptr && shape.type == SampleType::u16)
    return short_separable_variant(node, *filter);
  if (const auto* filter = node.as<FloatSeparable>();
      filter != nullptr && shape.type == SampleType::f32)
    return short_separable_variant(node, *filter);
  return dense_3x3_variant(node);
}

}  // namespace pixlane::cuda
