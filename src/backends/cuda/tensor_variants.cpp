// Lays a filter's weights out as banded matrices, in the order in which a warp's lanes hold them.
#include <algorithm>
#include <limits>

#include "backends/cuda/variants.hpp"
#include "core/integer_math.hpp"

namespace pixlane::cuda {
namespace {

using namespace primitives;

constexpr int lanes = 32;

/// How 16 neighbouring output bytes meet the taps of a row.
class Band {
 public:
  /// The bytes start `lead()` before the first output's: a multiple of `alignment`.
  Band(const Window& window, int channels, int alignment)
      : taps_(window.width),
        channels_(channels),
        before_(window.anchor_x * channels),
        lead_(round_up(before_, alignment)) {}

  /// For rows as they are loaded: 16 bytes at a time where that costs no product, and else 8.
  static Band on_loaded_rows(const Window& window, int channels, int span_unit) {
    const Band wide(window, channels, 16);
    const Band narrow(window, channels, 8);
    return divide_up(wide.span(), span_unit) > divide_up(narrow.span(), span_unit) ? narrow : wide;
  }

  int lead() const { return lead_; }
  int span() const { return round_up(lead() - before_ + 16 + (taps_ - 1) * channels_, 16); }
  int steps() const { return divide_up(span(), 32); }
  /// An odd multiple of 16, which also keeps the rows of a matrix in different banks.
  int pitch(int tile_width) const { return tile_width - 16 + 32 * steps(); }

  /// Appends one register for `lane`: four bytes of the window from `first`, for its output in
  /// `half` (0 for outputs 0 and 1 of every four, 1 for outputs 2 and 3).
  template <class Weight>
  void append(std::vector<std::uint8_t>& bytes, int lane, int half, int first,
              Weight weight) const {
    const int group = lane / 4;
    const int output = group / 2 * 4 + 2 * half + group % 2;
    for (int byte = 0; byte < 4; ++byte) {
      const int offset = first + lane % 4 * 4 + byte - lead() + before_ - output;
      const bool on_tap = offset >= 0 && offset % channels_ == 0 && offset / channels_ < taps_;
      bytes.push_back(on_tap ? static_cast<std::uint8_t>(weight(offset / channels_)) : 0);
    }
  }

 private:
  int taps_;
  int channels_;
  int before_;
  int lead_;
};

Variant banded_variant(const Node& node, const Band& band, int tile_width, int tile_height,
                       int tile_rows) {
  Variant variant{.name = "tensor",
                  .tiling = {.width = tile_width,
                             .height = tile_height,
                             .lead = band.lead(),
                             .pitch = band.pitch(tile_width),
                             .span = band.span()},
                  .row_units = node.shape.row_samples()};
  variant.shared_bytes = std::int64_t{variant.tiling.pitch} * tile_rows;
  return variant;
}

Variant interleaved_dense_variant(const Node& node, const Window& window, const Band& band) {
  constexpr int height = dense_tensor::tile_height;
  Variant variant =
      banded_variant(node, band, dense_tensor::tile_width, height, height + window.height - 1);
  variant.kernel = dense_tensor::kernel();
  variant.threads = dense_tensor::threads;
  return variant;
}

Variant planar_dense_variant(const Node& node, const Window& window, const Band& band) {
  using dense_tensor::tile_width;
  const int channels = node.shape.channels;
  constexpr int height = dense_tensor::tile_height;
  const int lead = round_up(band.lead() * channels, 16);
  const int after = round_up(window.width - 1 - window.anchor_x, 4);
  const Tiling tiling{.width = tile_width * channels,
                      .height = height,
                      .lead = lead,
                      .pitch = lead + round_up((tile_width + after) * channels, 16),
                      .span = band.span(),
                      .plane_pitch = band.pitch(tile_width),
                      .planes_pitch = channels * band.pitch(tile_width)};
  return {.name = "tensor",
          .kernel = dense_tensor::planar_kernel(),
          .threads = dense_tensor::planar_threads,
          .tiling = tiling,
          .row_units = node.shape.row_samples(),
          .shared_bytes =
              std::int64_t{tiling.pitch + tiling.planes_pitch} * (height + window.height - 1)};
}

std::optional<Variant> dense_variant(const Node& node, const FixedDense& filter, const Gpu& gpu) {
  const Window& window = filter.window;
  Band band(window, 1, 4);
  Variant variant = planar_dense_variant(node, window, band);
  const Band interleaved = Band::on_loaded_rows(window, node.shape.channels, 16);
  // Taking the channels apart costs about as much as products with so many bytes.
  constexpr int split_cost = 100;
  if (node.shape.channels == 1 || variant.shared_bytes > gpu.shared_bytes ||
      (interleaved.span() - band.span()) * window.height < split_cost) {
    band = interleaved;
    variant = interleaved_dense_variant(node, window, band);
  }
  if (variant.shared_bytes > gpu.shared_bytes) return std::nullopt;

  const bool split = std::any_of(filter.weights.begin(), filter.weights.end(),
                                 [](int weight) { return weight < -128 || weight > 127; });
  std::vector<std::uint8_t> bytes;
  const auto append_row = [&](int step, int j, bool high) {
    const auto weight = [&](int i) {
      const int whole = filter.weights[j * window.width + i];
      return high ? (whole + 128) >> 8 : whole;  // The low byte is signed, so it may borrow.
    };
    for (int lane = 0; lane < lanes; ++lane) {
      for (int slot = 0; slot < 4; ++slot) {
        band.append(bytes, lane, slot / 2, 32 * step + slot % 2 * 16, weight);
      }
    }
  };
  variant.tiling.weight_bytes = split ? 2 : 1;
  for (int byte = variant.tiling.weight_bytes; byte > 0; --byte) {
    for (int step = 0; step < band.steps(); ++step) {
      for (int j = 0; j < window.height; ++j) append_row(step, j, byte == 2);
    }
  }
  variant.weights = bytes_of(bytes);
  return variant;
}

/// The column pass's A operands. A lane's four bytes are rows 2t, 2t + 1, 2t + 8 and 2t + 9 of a
/// group, because that is how the row pass leaves them.
void append_column_bands(std::vector<std::uint8_t>& bytes, const std::vector<std::uint32_t>& taps,
                         int groups) {
  for (int group = 0; group < groups; ++group) {
    for (int lane = 0; lane < lanes; ++lane) {
      for (int byte = 0; byte < 8; ++byte) {
        const int input_row = 16 * group + lane % 4 * 2 + byte % 2 + byte / 2 % 2 * 8;
        const int tap = input_row - (lane / 4 + byte / 4 * 8);
        bytes.push_back(tap >= 0 && tap < std::ssize(taps) ? static_cast<std::uint8_t>(taps[tap])
                                                           : 0);
      }
    }
  }
}

/// A frame is only a few waves of tiles, so their height is the one that fills the last wave best.
Variant soonest_separable_variant(const Node& node, const Band& band, int groups, const Gpu& gpu) {
  using namespace separable_tensor;
  const auto variant_of = [&](int height) {
    Variant variant = banded_variant(node, band, tile_width, height, height + step * (groups - 1));
    variant.threads = threads;
    return variant;
  };
  const auto cost = [&](int height) {
    const std::int64_t blocks = std::min<std::int64_t>(
        gpu.shared_bytes / variant_of(height).shared_bytes, most_blocks(groups));
    if (blocks == 0) return std::numeric_limits<std::int64_t>::max();
    const std::int64_t tiles = std::int64_t{divide_up(node.shape.row_samples(), tile_width)} *
                               divide_up(node.shape.height, height);
    return round_up(divide_up<std::int64_t>(tiles, gpu.multiprocessors), blocks) *
           (height + step * (groups - 1));
  };
  return variant_of(std::ranges::min({32, 64, 96, 128}, {}, cost));
}

std::optional<Variant> separable_variant(const Node& node, const FixedSeparable& filter,
                                         const Gpu& gpu) {
  const Window& window = filter.window;
  const auto& counts = separable_tensor::group_counts;
  const int* groups =
      std::lower_bound(std::begin(counts), std::end(counts), divide_up(15 + window.height, 16));
  // A lone tap is 256, which does not fit a byte.
  if (groups == std::end(counts) || window.width == 1 || window.height == 1) return std::nullopt;
  const Band band = Band::on_loaded_rows(window, node.shape.channels, 32);
  Variant variant = soonest_separable_variant(node, band, *groups, gpu);
  if (variant.shared_bytes > gpu.shared_bytes) return std::nullopt;

  std::vector<std::uint8_t> bytes;
  for (int step = 0; step < band.steps(); ++step) {
    for (int lane = 0; lane < lanes; ++lane) {
      for (int slot = 0; slot < 4; ++slot) {
        band.append(bytes, lane, slot % 2, 32 * step + slot / 2 * 16,
                    [&](int i) { return filter.x_taps[i]; });
      }
    }
  }
  append_column_bands(bytes, filter.y_taps, *groups);
  variant.kernel = separable_tensor::kernel(*groups, false);
  if (node.shape.row_bytes() % 8 == 0)
    variant.aligned_kernel = separable_tensor::kernel(*groups, true);
  variant.weights = bytes_of(bytes);
  return variant;
}

}  // namespace

std::optional<Variant> tensor_variant(const Node& node, const Gpu& gpu) {
  if (node.shape.type != SampleType::u8) return std::nullopt;
  if (const auto* dense = node.as<FixedDense>()) return dense_variant(node, *dense, gpu);
  if (const auto* separable = node.as<FixedSeparable>())
    return separable_variant(node, *separable, gpu);
  return std::nullopt;
}

}  // namespace pixlane::cuda
