// The kernels of Shuffle, which move samples and compute nothing.
#include <algorithm>
#include <cstring>

#include <hwy/cache_control.h>

#include "backends/cpu/linear/linear.hpp"
#include "backends/cpu/linear/rows.hpp"
#include "core/integer_math.hpp"

namespace pixlane::cpu::linear {
namespace {

using primitives::Shuffle;

/// A Shuffle that keeps whole pixels of one input: a copy or a crop.
class CopyKernel final : public LoopKernel<ChannelLoops> {
 public:
  CopyKernel(const Shuffle& shuffle, const ChannelLoops& loops)
      : LoopKernel(loops), shuffle_(shuffle) {}

  static bool suits(const Node& node, const Shuffle& shuffle) {
    const int input = shuffle.sources[0].input;
    for (int c = 0; c < node.shape.channels; ++c) {
      if (shuffle.sources[c].input != input || shuffle.sources[c].channel != c) return false;
    }
    return node.input_shapes[input].channels == node.shape.channels;
  }

  void run(std::span<const HostPlane> inputs, const HostPlane& output, RowRange rows,
           Scratch& /*scratch*/) const override {
    const HostPlane& input = inputs[shuffle_.sources[0].input];
    const std::size_t left = shuffle_.left * input.shape.pixel_bytes();
    const auto source = [&](int y) { return input.row(y + shuffle_.top) + left; };
    // Short rows that adjoin are copied as one: memcpy is at its fastest on a few KB.
    constexpr std::size_t long_enough = 4096;
    for (int y = rows.begin; y < rows.end;) {
      const std::byte* from = source(y);
      std::byte* to = output.row(y);
      std::size_t bytes = 0;
      do {
        bytes += output.shape.row_bytes();
        ++y;
      } while (y < rows.end && bytes < long_enough && source(y) == from + bytes &&
               output.row(y) == to + bytes);
      std::memcpy(to, from, bytes);
    }
  }

 private:
  Shuffle shuffle_;
};

/// Rearranges the channels of interleaved pixels in one pass, such as from RGB to BGR or RGBA.
class PickKernel final : public LoopKernel<ChannelLoops> {
 public:
  PickKernel(const Node& node, const Shuffle& shuffle, const ChannelLoops& loops)
      : LoopKernel(loops), shuffle_(shuffle), pixel_bytes_(bytes_of(node.shape)) {
    int widest = pixel_bytes_;
    int narrowest = pixel_bytes_;
    for (const Shape& input : node.input_shapes) {
      widest = std::max(widest, bytes_of(input));
      narrowest = std::min(narrowest, bytes_of(input));
    }
    step_pixels_ = BytePicks::size / widest;
    const int spare_pixels = node.shape.width - divide_up(BytePicks::size, narrowest);
    steps_ = spare_pixels < 0 ? 0 : spare_pixels / step_pixels_ + 1;

    picks_.output_step = std::ptrdiff_t{step_pixels_} * pixel_bytes_;
    for (std::size_t k = 0; k < node.input_shapes.size(); ++k) {
      picks_.inputs.at(k).step = std::ptrdiff_t{step_pixels_} * bytes_of(node.input_shapes[k]);
    }
    for (BytePicks::Input& input : picks_.inputs) input.places.fill(BytePicks::none);
    const int sample = pixel_bytes_ / node.shape.channels;
    for (int i = 0; i < picks_.output_step; ++i) {
      const auto [k, channel] = shuffle.sources[i % pixel_bytes_ / sample];
      picks_.inputs[k].places[i] = static_cast<std::uint8_t>(
          i / pixel_bytes_ * bytes_of(node.input_shapes[k]) + channel * sample + i % sample);
    }
  }

  static bool suits(const Node& node) {
    return node.shape.channels > 1 && node.input_shapes.size() <= 2 &&
           node.input_shapes[0].channels > 1;
  }

  void run(std::span<const HostPlane> inputs, const HostPlane& output, RowRange rows,
           Scratch& /*scratch*/) const override {
    const auto row_at = [&](int y) {
      const auto start = [&](const HostPlane& input) {
        return input.row(y + shuffle_.top) + shuffle_.left * input.shape.pixel_bytes();
      };
      return BytePicks::Row{{start(inputs.front()), start(inputs.back())}, output.row(y)};
    };
    const DistantRows distant(rows);
    for (int pair = 0; pair < distant.pairs(); ++pair) {
      const Distant<BytePicks::Row> both{row_at(distant[pair][0]), row_at(distant[pair][1])};
      loops().pick_bytes(both, picks_, steps_);
      for (const BytePicks::Row& row : both) finish_row(inputs, output.shape, row);
    }
  }

 private:
  /// Makes the pixels that the steps leave.
  void finish_row(std::span<const HostPlane> inputs, const Shape& shape,
                  const BytePicks::Row& row) const {
    const std::size_t sample = pixel_bytes_ / shape.channels;
    for (int c = 0; c < shape.channels; ++c) {
      const auto [k, channel] = shuffle_.sources[c];
      const std::size_t stride = inputs[k].shape.pixel_bytes();
      const std::byte* from = row.inputs[k] + channel * sample;
      std::byte* to = row.out + c * sample;
      for (std::ptrdiff_t x = std::ptrdiff_t{steps_} * step_pixels_; x < shape.width; ++x) {
        for (std::size_t i = 0; i < sample; ++i) to[x * pixel_bytes_ + i] = from[x * stride + i];
      }
    }
  }

  static int bytes_of(const Shape& shape) { return static_cast<int>(shape.pixel_bytes()); }

  Shuffle shuffle_;
  int pixel_bytes_;
  int step_pixels_ = 0;
  int steps_ = 0;  ///< As many as touch nothing beyond a row.
  BytePicks picks_;
};

/// Splits each input into its channels and merges the chosen ones, in pieces of `max_block` pixels
/// that stay in the nearest cache.
class ShuffleKernel final : public LoopKernel<ChannelLoops> {
 public:
  ShuffleKernel(const Node& node, const Shuffle& shuffle, const ChannelLoops& loops)
      : LoopKernel(loops),
        shuffle_(shuffle),
        shape_(node.shape),
        merge_(loops.for_pixel(shape_.type, shape_.channels).merge),
        merge_past_cache_(loops.for_pixel(shape_.type, shape_.channels).merge_past_cache) {
    for (int c = 0; c < shape_.channels; ++c) {
      const int input = shuffle.sources[c].input;
      splits_[input] = loops.for_pixel(shape_.type, node.input_shapes[input].channels).split;
    }
    if (shape_.channels == 1)
      extract_ = loops.for_pixel(shape_.type, node.input_shapes[shuffle.sources[0].input].channels)
                     .extract;
  }

  void run(std::span<const HostPlane> inputs, const HostPlane& output, RowRange rows,
           Scratch& scratch) const override {
    const bool skips_cache = merges_past_cache(output);
    std::array<NarrowRowGuard, 4> readers;
    for (std::size_t k = 0; k < inputs.size(); ++k) {
      readers[k] = {{shape_.width, 1, inputs[k].shape.channels, shape_.type}, scratch};
    }
    const NarrowRowGuard writer(shape_, scratch);
    auto* planes = scratch.take<std::byte>(inputs.size() * 4 * plane_bytes);
    for (int y = rows.begin; y < rows.end; ++y) {
      Pixels pixels{};
      for (std::size_t k = 0; k < inputs.size(); ++k) {
        pixels[k] = readers[k].readable(inputs[k].row(y + shuffle_.top) +
                                        shuffle_.left * inputs[k].shape.pixel_bytes());
      }
      std::byte* out = writer.writable(output.row(y));
      shuffle_row(inputs, pixels, planes, out, skips_cache);
      writer.commit(output.row(y));
    }
    if (skips_cache) hwy::FlushStream();
  }

  bool split(const HostPlane& input, std::span<const HostPlane> planes,
             RowRange rows) const override {
    if (shape_.width < max_block) return false;  // The loop could overrun such rows.
    const bool skips_cache =
        input.shape.bytes() >= least_uncached_bytes && std::ranges::all_of(planes, is_whole_lines);
    const auto found = loops().for_pixel(shape_.type, input.shape.channels);
    const auto loop = skips_cache ? found.split_past_cache : found.split;
    for (int y = rows.begin; y < rows.end; ++y) {
      std::array<std::byte*, 4> out{};
      for (std::size_t c = 0; c < planes.size(); ++c) out[c] = planes[c].row(y);
      loop(input.row(y), shape_.width, out);
    }
    if (skips_cache) hwy::FlushStream();
    return true;
  }

 private:
  using Pixels = std::array<const std::byte*, 4>;

  static constexpr std::size_t plane_bytes = max_block * sizeof(float);
  /// Planes this large leave a core's own caches anyway. Writing past them saves reading each line.
  static constexpr std::size_t least_uncached_bytes = 4 << 20;

  /// False for the rows of a strip, which the next node reads at once.
  static bool is_whole_lines(const HostPlane& plane) {
    const auto offsets = reinterpret_cast<std::uintptr_t>(plane.data) |
                         static_cast<std::uintptr_t>(plane.stride) | plane.shape.row_bytes();
    return plane.rows == nullptr && offsets % cache_line_bytes == 0;
  }

  bool inputs_are_planes() const { return splits_ == decltype(splits_){}; }

  /// Narrower rows are made in a guard's memory, and copied from there at once.
  bool merges_past_cache(const HostPlane& output) const {
    return shape_.channels > 1 && inputs_are_planes() && shape_.width >= max_block &&
           shape_.bytes() >= least_uncached_bytes && is_whole_lines(output) &&
           shape_.width * sample_bytes(shape_.type) % cache_line_bytes == 0;
  }

  void shuffle_row(std::span<const HostPlane> inputs, const Pixels& rows, std::byte* planes,
                   std::byte* out, bool skips_cache) const {
    const auto& sources = shuffle_.sources;
    if (extract_ != nullptr)
      return extract_(rows[sources[0].input], sources[0].channel, shape_.width, out);
    if (inputs_are_planes()) {
      Pixels chosen{};
      for (int c = 0; c < shape_.channels; ++c) chosen[c] = rows[sources[c].input];
      return (skips_cache ? merge_past_cache_ : merge_)(chosen, shape_.width, out);
    }
    for (int next = 0; next < shape_.width; next += max_block) {
      shuffle_piece(inputs, rows, block_start(next, max_block, shape_.width), planes, out);
    }
  }

  void shuffle_piece(std::span<const HostPlane> inputs, const Pixels& rows, int x,
                     std::byte* planes, std::byte* out) const {
    const int count = std::min(shape_.width, max_block);
    const auto piece = [&](int k) { return rows[k] + x * inputs[k].shape.pixel_bytes(); };
    const auto plane = [&](int k, int channel) { return planes + (4 * k + channel) * plane_bytes; };
    for (int k = 0; k < 4; ++k) {
      if (splits_[k] == nullptr) continue;
      splits_[k](piece(k), count, {plane(k, 0), plane(k, 1), plane(k, 2), plane(k, 3)});
    }
    Pixels chosen{};
    for (int c = 0; c < shape_.channels; ++c) {
      const auto [k, channel] = shuffle_.sources[c];
      chosen[c] = splits_[k] != nullptr ? plane(k, channel) : piece(k);
    }
    merge_(chosen, count, out + x * shape_.pixel_bytes());
  }

  Shuffle shuffle_;
  Shape shape_;
  ChannelLoops::Merge merge_;
  ChannelLoops::Merge merge_past_cache_;
  ChannelLoops::Extract extract_ = nullptr;      ///< For an output of one channel.
  std::array<ChannelLoops::Split, 4> splits_{};  ///< Null for an input that needs no splitting.
};

}  // namespace

std::unique_ptr<HostKernel> make_shuffle_kernel(const Node& node, const ChannelLoops& loops) {
  const auto* shuffle = node.as<Shuffle>();
  if (shuffle == nullptr) return nullptr;
  if (CopyKernel::suits(node, *shuffle)) return std::make_unique<CopyKernel>(*shuffle, loops);
  if (PickKernel::suits(node)) return std::make_unique<PickKernel>(node, *shuffle, loops);
  return std::make_unique<ShuffleKernel>(node, *shuffle, loops);
}

}  // namespace pixlane::cpu::linear
