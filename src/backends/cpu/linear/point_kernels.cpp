// The primitives that make each pixel from one pixel of each input.
#include <cstring>

#include "backends/cpu/linear/linear.hpp"
#include "backends/cpu/linear/rows.hpp"

namespace pixlane::cpu::linear {
namespace {

using namespace primitives;

/// Calls `make_row(input rows, output row)` for each of `rows`, all safe for the loops.
template <std::size_t... Input, class MakeRow>
void map_rows(std::span<const HostPlane> inputs, const HostPlane& output, RowRange rows,
              Scratch& scratch, MakeRow make_row) {
  const std::array readers{NarrowRowGuard(inputs[Input].shape, scratch)...};
  const NarrowRowGuard writer(output.shape, scratch);
  for (int y = rows.begin; y < rows.end; ++y) {
    make_row(readers[Input].readable(inputs[Input].row(y))..., writer.writable(output.row(y)));
    writer.commit(output.row(y));
  }
}

const float* as_floats(const std::byte* row) { return reinterpret_cast<const float*>(row); }
float* as_floats(std::byte* row) { return reinterpret_cast<float*>(row); }

class PremultiplyKernel final : public LoopKernel<FloatLoops> {
 public:
  PremultiplyKernel(const Premultiply& rule, const FloatLoops& loops)
      : LoopKernel(loops), opaque_(rule.opaque) {}

  void run(std::span<const HostPlane> inputs, const HostPlane& output, RowRange rows,
           Scratch& scratch) const override {
    const Shape& shape = inputs[0].shape;
    const int count = shape.row_samples();
    float* values = take_float_row(shape, scratch);
    map_rows<0>(inputs, output, rows, scratch, [&](const std::byte* row, std::byte* out) {
      const bool widens = shape.type != SampleType::f32;
      if (widens) loops().widen(row, shape.type, count, values);
      loops().premultiply(widens ? values : as_floats(row), shape.channels, opaque_, count,
                          as_floats(out));
    });
  }

 private:
  float opaque_;
};

class UnpremultiplyKernel final : public LoopKernel<FloatLoops> {
 public:
  UnpremultiplyKernel(const Node& node, const FloatLoops& loops)
      : LoopKernel(loops), rule_(*node.as<Unpremultiply>()) {
    if (node.shape.type == SampleType::f32) rule_.ties_up = false;
  }

  void run(std::span<const HostPlane> inputs, const HostPlane& output, RowRange rows,
           Scratch& scratch) const override {
    const Shape& shape = output.shape;
    const int count = shape.row_samples();
    float* values = take_float_row(shape, scratch);
    map_rows<0>(inputs, output, rows, scratch, [&](const std::byte* row, std::byte* out) {
      const bool narrows = shape.type != SampleType::f32;
      loops().unpremultiply(as_floats(row), shape.channels, rule_, count,
                            narrows ? values : as_floats(out));
      if (narrows) loops().store(values, shape.type, rule_.levels, count, out);
    });
  }

 private:
  Unpremultiply rule_;
};

class LumaKernel final : public LoopKernel<ChannelLoops> {
 public:
  LumaKernel(const Luma& luma, const ChannelLoops& loops) : LoopKernel(loops), luma_(luma) {}

  void run(std::span<const HostPlane> inputs, const HostPlane& output, RowRange rows,
           Scratch& scratch) const override {
    const Shape& shape = inputs[0].shape;
    const auto loop = loops().for_pixel(shape.type, shape.channels).luma;
    map_rows<0>(inputs, output, rows, scratch, [&](const std::byte* row, std::byte* out) {
      loop(row, luma_, shape.type, shape.width, out);
    });
  }

 private:
  Luma luma_;
};

class AddLumaKernel final : public LoopKernel<ChannelLoops> {
 public:
  AddLumaKernel(const AddLuma& add, const ChannelLoops& loops)
      : LoopKernel(loops), levels_(add.levels) {}

  void run(std::span<const HostPlane> inputs, const HostPlane& output, RowRange rows,
           Scratch& scratch) const override {
    const Shape& shape = output.shape;
    const auto loop = loops().for_pixel(shape.type, shape.channels).add_luma;
    map_rows<0, 1, 2>(inputs, output, rows, scratch,
                      [&](const std::byte* color, const std::byte* before, const std::byte* after,
                          std::byte* out) {
                        loop({color, before, after}, levels_, shape.type, shape.width, out);
                      });
  }

 private:
  Levels levels_;
};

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
    for (int y = rows.begin; y < rows.end; ++y) {
      std::memcpy(output.row(y), input.row(y + shuffle_.top) + left, output.shape.row_bytes());
    }
  }

 private:
  Shuffle shuffle_;
};

/// Splits each input into its channels and merges the chosen ones, in pieces of `max_block` pixels
/// that stay in the nearest cache.
class ShuffleKernel final : public LoopKernel<ChannelLoops> {
 public:
  ShuffleKernel(const Node& node, const Shuffle& shuffle, const ChannelLoops& loops)
      : LoopKernel(loops),
        shuffle_(shuffle),
        shape_(node.shape),
        merge_(loops.for_pixel(shape_.type, shape_.channels).merge) {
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
      shuffle_row(inputs, pixels, planes, out);
      writer.commit(output.row(y));
    }
  }

 private:
  using Pixels = std::array<const std::byte*, 4>;

  static constexpr std::size_t plane_bytes = max_block * sizeof(float);

  void shuffle_row(std::span<const HostPlane> inputs, const Pixels& rows, std::byte* planes,
                   std::byte* out) const {
    const auto& sources = shuffle_.sources;
    if (extract_ != nullptr)
      return extract_(rows[sources[0].input], sources[0].channel, shape_.width, out);
    if (splits_ == decltype(splits_){}) {
      Pixels chosen{};
      for (int c = 0; c < shape_.channels; ++c) chosen[c] = rows[sources[c].input];
      return merge_(chosen, shape_.width, out);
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
  ChannelLoops::Extract extract_ = nullptr;      ///< For an output of one channel.
  std::array<ChannelLoops::Split, 4> splits_{};  ///< Null for an input that needs no splitting.
};

}  // namespace

std::unique_ptr<HostKernel> make_alpha_kernel(const Node& node, const FloatLoops& loops) {
  // Alpha is only ever the last of 2 or 4 channels.
  if (node.shape.channels % 2 != 0) return nullptr;
  if (const auto* rule = node.as<Premultiply>()) {
    return std::make_unique<PremultiplyKernel>(*rule, loops);
  }
  if (node.as<Unpremultiply>() == nullptr) return nullptr;
  return std::make_unique<UnpremultiplyKernel>(node, loops);
}

std::unique_ptr<HostKernel> make_channel_kernel(const Node& node, const ChannelLoops& loops) {
  if (const auto* luma = node.as<Luma>()) return std::make_unique<LumaKernel>(*luma, loops);
  if (const auto* add = node.as<AddLuma>()) return std::make_unique<AddLumaKernel>(*add, loops);
  const auto* shuffle = node.as<Shuffle>();
  if (shuffle == nullptr) return nullptr;
  if (CopyKernel::suits(node, *shuffle)) return std::make_unique<CopyKernel>(*shuffle, loops);
  return std::make_unique<ShuffleKernel>(node, *shuffle, loops);
}

}  // namespace pixlane::cpu::linear
