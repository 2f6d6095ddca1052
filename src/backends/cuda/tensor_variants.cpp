// Lays a filter's weights out as banded matrices, in the order in which a warp's lanes hold them.
#include <algorithm>

#include "backends/cuda/variants.hpp"
#include "core/integer_math.hpp"

namespace pixlane::cuda {
namespace {

using namespace primitives;

constexpr int lanes = 32;

/// How 16 neighbouring output bytes meet the taps of a row.
class Band {
 public:
  Band(const Window& window, int channels)
      : taps_(window.width), channels_(channels), before_(window.anchor_x * channels) {}

  /// Tiles load 8 bytes at a time, so a window starts on a multiple of 8.
  int lead() const { return round_up(before_, 8); }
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

std::optional<Variant> dense_variant(const Node& node, const FixedDense& filter, const Gpu& gpu) {
  const Window& window = filter.window;
  const Band band(window, node.shape.channels);
  constexpr int tile_height = 32;
  Variant variant = banded_variant(node, band, dense_tensor::tile_width, tile_height,
                                   tile_height + window.height - 1);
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
  variant.kernel = dense_tensor::kernel();
  variant.threads = dense_tensor::threads;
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

std::optional<Variant> separable_variant(const Node& node, const FixedSeparable& filter,
                                         const Gpu& gpu) {
  const Window& window = filter.window;
  const auto& counts = separable_tensor::group_counts;
  const int* groups =
      std::lower_bound(std::begin(counts), std::end(counts), divide_up(15 + window.height, 16));
  // A lone tap is 256, which does not fit a byte.
  if (groups == std::end(counts) || window.width == 1 || window.height == 1) return std::nullopt;
  const Band band(window, node.shape.channels);
  const int tile_height = *groups <= 3 ? 64 : 128;
  Variant variant = banded_variant(node, band, separable_tensor::tile_width, tile_height,
                                   tile_height + 16 * (*groups - 1));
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
  variant.kernel = separable_tensor::kernel(*groups);
  variant.threads = separable_tensor::threads;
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
