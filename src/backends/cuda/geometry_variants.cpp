// The variants of Gather, Resample and crops.
#include <algorithm>

#include "backends/cuda/kernels/geometry.hpp"
#include "backends/cuda/variants.hpp"
#include "core/integer_math.hpp"
#include "primitives/geometry_tables.hpp"

namespace pixlane::cuda {
namespace {

using namespace primitives;

template <class... Tables>
std::vector<std::byte> joined_tables(const Tables&... tables) {
  std::vector<std::byte> bytes;
  for (const auto table : {std::as_bytes(std::span(tables))...})
    bytes.insert(bytes.end(), table.begin(), table.end());
  return bytes;
}

Variant gather_variant(const Shape& output, const Gather& gather) {
  const std::vector<int> sources = byte_sources(gather, output);
  const std::vector<std::uint8_t> fill = fill_bytes(gather, output);
  const auto row_bytes = static_cast<int>(sources.size());
  std::vector<geometry::Word> words(divide_up(row_bytes, 4));
  for (int index = 0; index < row_bytes; ++index) {
    geometry::Word& word = words[index / 4];
    const int byte = index % 4;
    word.sources[byte] = std::max(sources[index], 0);
    word.fill |= std::uint32_t{fill[index]} << (8 * byte);
    word.order |= (sources[index] < 0 ? 4 + byte : byte) << (4 * byte);
  }
  return {.name = "words",
          .kernel = geometry::gather_kernel(),
          .threads = geometry::gather_threads,
          .tiling = {.width = 4 * geometry::gather_threads,
                     .height = geometry::gather_rows,
                     .entries = static_cast<int>(words.size())},
          .row_units = row_bytes,
          .weights = joined_tables(words, gather.y_sources)};
}

Variant turn_variant(const Shape& output, const Gather& gather) {
  const auto size = static_cast<int>(output.pixel_bytes());
  const Tiling tiling{.width = size <= 4 ? 128 : 32, .height = size == 1 ? 128 : 64};
  // A part may start anywhere in a word. With an odd pitch and the skew, the lanes of a warp meet
  // different banks even when they read every fourth part.
  const int pitch = 4 * (divide_up(tiling.height * size + 3, 4) | 1);
  const auto part_start = [&](int x) { return x * pitch + x / 32 * 4; };
  std::vector<int> places(static_cast<std::size_t>(tiling.width) * size);
  for (int byte = 0; byte < std::ssize(places); ++byte)
    places[byte] = part_start(byte / size) + byte % size;
  return {.name = "tiled",
          .kernel = geometry::turn_kernel(),
          .threads = geometry::turn_threads,
          .tiling = tiling,
          .row_units = output.width,
          .shared_bytes = part_start(tiling.width),
          .weights = joined_tables(places, gather.x_sources, gather.y_sources)};
}

/// The most input samples that lie under a tile of `pixels`, counted in whole words.
int widest_span(const Resample::Axis& axis, int pixels, int channels) {
  int widest = 0;
  for (std::size_t left = 0; left < axis.first.size(); left += pixels) {
    const int last = axis.first[std::min(left + pixels, axis.first.size()) - 1];
    widest = std::max(widest, (last + axis.taps) * channels - axis.first[left] * channels / 4 * 4);
  }
  return round_up(widest, 4);
}

/// A small output gets short tiles, so that every multiprocessor has several.
int rows_of_tile(int most, int tiles_across, const Shape& output, const Gpu& gpu) {
  const std::int64_t share = std::int64_t{tiles_across} * output.height / 4 / gpu.multiprocessors;
  return static_cast<int>(std::clamp<std::int64_t>(share, 1, std::max(most, 1)));
}

std::vector<std::byte> resample_tables(const Resample& resample, int channels) {
  const SampleTaps across = sample_taps(resample.x, channels);
  return joined_tables(resample.y.first, resample.y.weights, across.first, across.weights);
}

Variant sparse_variant(const Shape& output, const Resample& resample, const Gpu& gpu) {
  constexpr int threads = geometry::sparse_threads;
  const int across = divide_up(output.row_samples(), threads);
  return {.name = "sparse",
          .kernel = geometry::sparse_kernel(output.channels),
          .threads = threads,
          .tiling = {.width = threads,
                     .height = rows_of_tile(geometry::sparse_rows, across, output, gpu)},
          .row_units = output.row_samples(),
          .weights = resample_tables(resample, output.channels)};
}

Variant tiled_resample_variant(const Node& node, const Resample& resample, const Gpu& gpu) {
  constexpr int threads = geometry::resample_threads;
  constexpr int usual_sums = 4608;
  const Shape& output = node.shape;
  const int channels = output.channels;
  // Each thread gets at most one output sample of a row, and about one word of the input.
  const double step = std::max(1.0 * node.input_shapes[0].width / output.width, 4.0);
  const auto fitting = static_cast<int>(4 * threads / step) / channels;
  const int pixels = std::max(fitting >= 4 ? fitting / 4 * 4 : fitting, 1);
  const int pitch = widest_span(resample.x, pixels, channels);
  const int rows = rows_of_tile(usual_sums / pitch, divide_up(output.width, pixels), output, gpu);
  return {.name = "tiled",
          .kernel = geometry::resample_kernel(output.type == SampleType::u8,
                                              has_two_byte_taps(resample, output.type)),
          .threads = threads,
          .tiling = {.width = pixels * channels, .height = rows, .pitch = pitch},
          .row_units = output.row_samples(),
          .shared_bytes = std::int64_t{4} * pitch * rows,
          .weights = resample_tables(resample, channels)};
}

bool halves(const Resample::Axis& axis) {
  for (int index = 0; index < std::ssize(axis.first); ++index) {
    if (axis.first[index] != 2 * index) return false;
  }
  return averages_pairs(axis);
}

Variant resample_variant(const Node& node, const Resample& resample, const Gpu& gpu) {
  const Shape& output = node.shape;
  if (!has_two_byte_taps(resample, output.type)) return tiled_resample_variant(node, resample, gpu);
  if (halves(resample.x) && halves(resample.y)) {
    return {.name = "halves",
            .kernel = geometry::halve_kernel(output.channels),
            .threads = geometry::halve_threads,
            .tiling = {.width = 4 * geometry::halve_threads, .height = geometry::halve_rows},
            .row_units = output.width};
  }
  // Tiles sum every column, whether or not a tap lies on it.
  const bool skips_much = node.input_shapes[0].width >= 3 * output.width;
  return skips_much ? sparse_variant(output, resample, gpu)
                    : tiled_resample_variant(node, resample, gpu);
}

}  // namespace

std::optional<Variant> geometry_variant(const Node& node, const Gpu& gpu) {
  if (const auto* resample = node.as<Resample>()) return resample_variant(node, *resample, gpu);
  const std::optional<Gather> gather = as_gather(node);
  if (gather && is_turn(*gather)) return turn_variant(node.shape, *gather);
  if (gather && !gather->transposes) return gather_variant(node.shape, *gather);
  return std::nullopt;
}

}  // namespace pixlane::cuda
