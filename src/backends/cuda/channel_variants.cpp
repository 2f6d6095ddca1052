#include <cstdlib>

#include "backends/cuda/variants.hpp"
#include "backends/portable/recipe.hpp"

namespace pixlane::cuda {
namespace {

/// A warp's piece of a row has this many bytes of each channel, counted before any subsampling.
constexpr int piece_channel_bytes = 768;

/// An output pixel comes from `block_width` by `block_height` input pixels.
Variant staged_variant(const Node& node, KernelAddress kernel, int block_width, int block_height) {
  const int width =
      piece_channel_bytes / static_cast<int>(sample_bytes(node.shape.type)) / block_width;
  const auto room = [](const Shape& shape, int pixels) {
    return pixels * static_cast<int>(shape.pixel_bytes()) + channels::slack;
  };
  int pitch = room(node.shape, width);
  for (const Shape& input : node.input_shapes) {
    pitch += block_height * room(input, block_width * width);
  }
  return {.name = "staged",
          .kernel = kernel,
          .threads = channels::threads,
          .tiling = {.width = width,
                     .height = channels::tile_height,
                     .pitch = pitch,
                     .entries = static_cast<int>(node.input_shapes.size())},
          .row_units = node.shape.width,
          .shared_bytes = std::int64_t{pitch} * channels::tile_height,
          .weights = portable::recipe_for(node).weights};
}

bool has_mix_kernel(const Node& node, const primitives::Mix& mix) {
  const Shape& shape = node.shape;
  if (shape.type != node.input_shapes[0].type || shape.type == SampleType::s16) return false;
  if (!mix.gathers) return shape.channels != 2;
  return shape.channels < 3 && mix.step_x == 2 && node.input_shapes.size() == 1;
}

bool encodes_bytes(const Node& node, const primitives::Mix& mix) {
  const Shape& input = node.input_shapes[0];
  if (node.input_shapes.size() != 1 || input.type != SampleType::u8 || input.channels != 3 ||
      mix.sources[1].channel != 1 ||
      std::abs(mix.sources[0].channel - mix.sources[2].channel) != 2) {
    return false;
  }
  return mix.gathers ? mix.step_y == 2 && input.width % 2 == 0 : node.shape.channels == 1;
}

Variant encode_variant(const Node& node, bool gathers) {
  constexpr int input_width = encode::threads / encode::tile_height * encode::run_pixels;
  return {.name = "words",
          .kernel = encode::kernel(node.shape.channels, gathers),
          .threads = encode::threads,
          .tiling = {.width = input_width / (gathers ? 2 : 1), .height = encode::tile_height},
          .row_units = node.shape.width,
          .weights = portable::recipe_for(node).weights};
}

}  // namespace

std::optional<Variant> channel_variant(const Node& node) {
  const int bytes = static_cast<int>(sample_bytes(node.shape.type));
  if (node.as<primitives::Shuffle>() != nullptr) {
    return staged_variant(node, channels::shuffle_kernel(bytes, node.shape.channels), 1, 1);
  }
  const auto* mix = node.as<primitives::Mix>();
  if (mix == nullptr || !has_mix_kernel(node, *mix)) return std::nullopt;
  if (encodes_bytes(node, *mix)) return encode_variant(node, mix->gathers);
  const KernelAddress kernel = channels::mix_kernel(bytes, node.shape.channels, mix->gathers);
  return mix->gathers ? staged_variant(node, kernel, mix->step_x, mix->step_y)
                      : staged_variant(node, kernel, 1, 1);
}

}  // namespace pixlane::cuda
