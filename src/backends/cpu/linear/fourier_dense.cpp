// A FixedDense with a large window, by Fourier transforms of overlapping tiles. In doubles their
// error is under 0.01 for any weights, so the nearest integer is the exact sum.
#include <cmath>
#include <numbers>
#include <vector>

#include "backends/cpu/extended_row.hpp"
#include "backends/cpu/linear/linear.hpp"
#include "core/integer_math.hpp"

namespace pixlane::cpu::linear {
namespace {

using primitives::FixedDense;

/// How a window divides a frame into tiles.
struct FourierTiling {
  explicit FourierTiling(const primitives::Window& window)
      : side(std::max(window.width, window.height) <= 63 ? 128 : 256),
        across((side - window.width + 1) & -FourierLoops::most_lanes),
        down(side - window.height + 1),
        taps(1.0 * window.width * window.height) {}

  bool pays(const Shape& output, int rows, const FourierLoops& loops) const {
    if (std::min(across, down) < side / 8) return false;
    const double tiles = round_up(divide_up(output.width, across) * output.channels, 2) * 1.0 *
                         divide_up(rows, down);
    return tiles * side * side * loops.taps_a_sample < taps * output.row_samples() * rows;
  }

  int side;
  int across;  ///< Outputs.
  int down;
  double taps;
};

class FourierDenseKernel final : public HostKernel {
 public:
  FourierDenseKernel(const FixedDense& filter, const FourierLoops& loops,
                     std::unique_ptr<HostKernel> direct)
      : filter_(filter),
        loops_(loops),
        direct_(std::move(direct)),
        tiling_(filter.window),
        tile_{tiling_.side, {}},
        spectrum_(allocate_host(tile_.plane_size() * sizeof(double))) {
    for (int k = 0; k < tile_.side; ++k) {
      const double angle = -2 * std::numbers::pi * k / tile_.side;
      tile_.roots.push_back({std::cos(angle), std::sin(angle)});
    }
    const std::ptrdiff_t side = tile_.side;
    std::vector<std::int16_t> weights(2 * side * side);
    for (int j = 0; j < filter.window.height; ++j) {
      std::copy_n(&filter.weights[j * filter.window.width], filter.window.width,
                  &weights[j * side]);
    }
    Scratch scratch;
    loops.make_spectrum(tile_, {{&weights[0], &weights[side * side]}, side},
                        scratch.take<double>(tile_.line_size()), spectrum());
  }

  std::string variant() const override { return direct_->variant() + "-fourier"; }

  void run(std::span<const HostPlane> inputs, const HostPlane& output, RowRange rows,
           Scratch& scratch) const override {
    // A few rows, such as those that are left over, are quicker directly.
    const int rest = rows.size() % tiling_.down;
    if (rest > 0 && !tiling_.pays(output.shape, rest, loops_)) {
      direct_->run(inputs, output, {rows.end - rest, rows.end}, scratch);
      rows.end -= rest;
    }
    if (rows.empty()) return;
    const Shape& shape = output.shape;
    const int most_columns = run_tiles * tiling_.across;
    const Workspace work(*this, shape.channels, scratch);
    for (int top = rows.begin; top < rows.end; top += tiling_.down) {
      const RowRange band{top, std::min(top + tiling_.down, rows.end)};
      for (int left = 0; left < shape.width; left += most_columns) {
        const int width = std::min(most_columns, shape.width - left);
        const int tiles = divide_up(width, tiling_.across);
        read_run(inputs[0], left, tiles, band, work);
        correlate_run(tiles, shape.channels, work);
        write_run(work, left, width, band, output);
      }
    }
  }

 private:
  /// Tiles side by side that are split into channels at once. Even, so that each has a partner.
  static constexpr int run_tiles = 4;

  /// A run of tiles, with a plane for each channel.
  struct Workspace {
    Workspace(const FourierDenseKernel& kernel, int channels, Scratch& scratch)
        // The padding spreads a column over the cache's sets.
        : pitch(run_tiles * kernel.tile_.side + cache_line_bytes),
          plane_bytes(pitch * kernel.tile_.side),
          pixels(scratch.take<std::uint8_t>(pitch * channels)),
          in(scratch.take<std::uint8_t>(plane_bytes * channels)),
          out(scratch.take<std::uint8_t>(plane_bytes * channels)),
          line(scratch.take<double>(kernel.tile_.line_size())),
          plane(scratch.take<double>(kernel.tile_.plane_size())) {}

    /// Row `y` of each plane of `in` or `out`.
    template <class Byte>
    std::array<Byte*, 4> rows(std::uint8_t* planes, int y, int channels) const {
      std::array<Byte*, 4> found{};
      for (int c = 0; c < channels; ++c)
        found[c] = reinterpret_cast<Byte*>(planes + c * plane_bytes + y * pitch);
      return found;
    }

    std::ptrdiff_t pitch;
    std::ptrdiff_t plane_bytes;
    std::uint8_t* pixels;  ///< One interleaved row.
    std::uint8_t* in;
    std::uint8_t* out;
    double* line;
    double* plane;
  };

  double* spectrum() const { return reinterpret_cast<double*>(spectrum_.get()); }

  /// Leaves the rest of the tiles as they were: any bytes will do where no output's window lies.
  void read_run(const HostPlane& input, int left, int tiles, RowRange band,
                const Workspace& work) const {
    const primitives::Window& window = filter_.window;
    const int channels = input.shape.channels;
    const int first = left - window.anchor_x;
    const int count = (tiles - 1) * tiling_.across + tile_.side;
    const auto split = channels_.for_pixel(SampleType::u8, channels).split;
    for (int y = 0; y < band.size() + window.height - 1; ++y) {
      const auto* row = bordered_row<std::uint8_t>(input, window, band.begin - window.anchor_y + y);
      copy_extended(row, input.shape, window, first, first + count,
                    channels == 1 ? work.in + y * work.pitch : work.pixels);
      if (channels == 1) continue;
      split(reinterpret_cast<const std::byte*>(work.pixels), count,
            work.rows<std::byte>(work.in, y, channels));
    }
  }

  void correlate_run(int tiles, int channels, const Workspace& work) const {
    const int count = tiles * channels;
    const auto corner = [&](int index) {
      return index % channels * work.plane_bytes + index / channels * tiling_.across;
    };
    for (int index = 0; index < count; index += 2) {
      const std::ptrdiff_t first = corner(index);
      const std::ptrdiff_t second = corner(std::min(index + 1, count - 1));
      loops_.correlate(tile_, filter_, spectrum(),
                       {{work.in + first, work.in + second}, work.pitch},
                       {{work.out + first, work.out + second}, work.pitch}, tiling_.across,
                       work.line, work.plane);
    }
  }

  void write_run(const Workspace& work, int left, int width, RowRange band,
                 const HostPlane& output) const {
    const int channels = output.shape.channels;
    const auto merge = channels_.for_pixel(SampleType::u8, channels).merge;
    for (int y = 0; y < band.size(); ++y) {
      if (channels > 1) {
        merge(work.rows<const std::byte>(work.out, y, channels), width,
              reinterpret_cast<std::byte*>(work.pixels));
      }
      std::copy_n(channels == 1 ? work.out + y * work.pitch : work.pixels, width * channels,
                  output.row<std::uint8_t>(band.begin + y) + std::ptrdiff_t{left} * channels);
    }
  }

  const FixedDense& filter_;
  const FourierLoops& loops_;
  const ChannelLoops& channels_ = *channel_loops();
  std::unique_ptr<HostKernel> direct_;
  FourierTiling tiling_;
  FourierTile tile_;
  HostBytes spectrum_;
};

}  // namespace

std::unique_ptr<HostKernel> with_fourier(const Node& node, std::unique_ptr<HostKernel> direct) {
  const FixedDense& filter = *node.as<FixedDense>();
  const FourierLoops& loops = *fourier_loops();
  if (!FourierTiling(filter.window).pays(node.shape, node.shape.height, loops)) return direct;
  return std::make_unique<FourierDenseKernel>(filter, loops, std::move(direct));
}

}  // namespace pixlane::cpu::linear
