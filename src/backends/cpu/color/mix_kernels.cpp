#include <algorithm>
#include <cmath>

#include "backends/cpu/color/mix_loops.hpp"
#include "backends/cpu/linear/linear.hpp"
#include "backends/cpu/linear/rows.hpp"

namespace pixlane::cpu {
namespace color {
namespace {

using primitives::Mix;

/// Row `j` of those that output row `y` takes from an input.
const std::byte* mixed_row(const Mix& mix, std::span<const HostPlane> inputs, int input, int y,
                           int j) {
  const HostPlane& plane = inputs[input];
  if (!mix.gathers) return plane.row(input > 0 ? y / mix.step_y : y);
  return plane.row(std::min(y * mix.step_y + j, plane.shape.height - 1));
}

/// The usual layouts of 8-bit video, in one loop that keeps its floats in registers.
class ByteMixKernel final : public linear::LoopKernel<MixLoops> {
 public:
  ByteMixKernel(const Mix& mix, MixLoops::ByteMix loop, const MixLoops& loops)
      : LoopKernel(loops), mix_(mix), loop_(loop) {
    if (!mix.gathers || mix.step_y == 2) return;
    // The loop sums two rows. The same row twice at half the weight gives the same bits.
    for (auto& weights : mix_.weights) {
      for (float& weight : weights) weight /= 2;
    }
  }

  /// Null unless one suits the node.
  static MixLoops::ByteMix loop_for(const Node& node, const Mix& mix, const MixLoops& loops) {
    const Shape& input = node.input_shapes[0];
    if (input.type != SampleType::u8 || node.shape.type != SampleType::u8 ||
        mix.levels.count() != 256 || node.shape.width < linear::max_vector_bytes ||
        input.width % mix.step_x != 0 || !fits_integers(mix)) {
      return nullptr;
    }
    if (takes(mix, {0, 0, 0}, {0, 1, 2}) || takes(mix, {0, 0, 0}, {2, 1, 0})) {
      return loops.encode(input.channels, node.shape.channels, mix.gathers);
    }
    if (mix.gathers || mix.step_x != 2 || input.channels != 1 || node.shape.channels != 3) {
      return nullptr;
    }
    const int chroma_channels = node.input_shapes.back().channels;
    if (chroma_channels == 2 && takes(mix, {0, 1, 1}, {0, 0, 1})) return loops.decode_semiplanar;
    const bool is_planar = takes(mix, {0, 1, 2}, {0, 0, 0}) && chroma_channels == 1 &&
                           node.input_shapes[1].channels == 1;
    return is_planar ? loops.decode_planar : nullptr;
  }

  void run(std::span<const HostPlane> inputs, const HostPlane& output, RowRange rows,
           Scratch& /*scratch*/) const override {
    for (int y = rows.begin; y < rows.end; ++y) {
      const auto row = [&](int k, int j) {
        return mixed_row(mix_, inputs, mix_.sources[k].input, y, j);
      };
      loop_({row(0, 0), row(1, mix_.step_y - 1), row(2, 0)}, mix_, output.shape.width,
            output.row(y));
    }
  }

 private:
  static bool takes(const Mix& mix, std::array<int, 3> inputs, std::array<int, 3> channels) {
    for (int k = 0; k < 3; ++k) {
      if (mix.sources[k].input != inputs[k] || mix.sources[k].channel != channels[k]) return false;
    }
    return true;
  }

  /// The loops round to int32 before they clamp.
  static bool fits_integers(const Mix& mix) {
    const auto are_small = [](const std::array<float, 3>& values) {
      return std::ranges::all_of(values, [](float value) { return std::abs(value) < 65536; });
    };
    return are_small(mix.offsets) && std::ranges::all_of(mix.weights, are_small);
  }

  Mix mix_;
  MixLoops::ByteMix loop_;
};

/// Any Mix, by way of a row of floats for each source.
class FloatMixKernel final : public linear::LoopKernel<MixLoops> {
 public:
  FloatMixKernel(const Mix& mix, const MixLoops& loops)
      : LoopKernel(loops),
        mix_(mix),
        floats_(*linear::float_loops()),
        channels_(*linear::channel_loops()) {}

  void run(std::span<const HostPlane> inputs, const HostPlane& output, RowRange rows,
           Scratch& scratch) const override {
    const int count = static_cast<int>(inputs.size());
    const Rows work(inputs, output, scratch);
    for (int y = rows.begin; y < rows.end; ++y) {
      if (mix_.gathers) {
        for (float* sums : work.sources) std::fill_n(sums, work.length, 0.0F);
      }
      for (int input = 0; input < count; ++input) {
        const bool is_as_before =
            !mix_.gathers && input > 0 && y > rows.begin && y % mix_.step_y != 0;
        if (is_as_before) continue;
        for (int j = 0; j < (mix_.gathers ? mix_.step_y : 1); ++j) {
          read(work.readers[input].readable(mixed_row(mix_, inputs, input, y, j)),
               inputs[input].shape, input, work);
        }
      }
      write(work, output.shape, work.writer.writable(output.row(y)));
      work.writer.commit(output.row(y));
    }
  }

 private:
  /// One thread's working rows.
  struct Rows {
    Rows(std::span<const HostPlane> inputs, const HostPlane& output, Scratch& scratch)
        : length(inputs[0].shape.width + linear::max_block),
          writer(output.shape, scratch),
          spare(scratch.take<float>(length)) {
      for (std::size_t k = 0; k < inputs.size(); ++k) readers[k] = {inputs[k].shape, scratch};
      for (std::byte*& plane : planes) plane = scratch.take<std::byte>(length * sizeof(float));
      for (float*& source : sources) source = scratch.take<float>(length);
    }

    int length;
    std::array<linear::NarrowRowGuard, 3> readers;
    linear::NarrowRowGuard writer;
    float* spare;
    std::array<std::byte*, 4> planes{};  ///< The channels of an input, or of the output.
    std::array<float*, 3> sources{};
  };

  /// Updates the sources that lie in a row of `input`.
  void read(const std::byte* row, const Shape& shape, int input, const Rows& work) const {
    const auto split = channels_.for_pixel(shape.type, shape.channels).split;
    if (split != nullptr) split(row, shape.width, work.planes);
    const bool repeats = !mix_.gathers && input > 0 && mix_.step_x == 2;
    for (int k = 0; k < 3; ++k) {
      if (mix_.sources[k].input != input) continue;
      floats_.widen(split != nullptr ? work.planes[mix_.sources[k].channel] : row, shape.type,
                    shape.width, repeats || mix_.gathers ? work.spare : work.sources[k]);
      if (repeats) loops().repeat(work.spare, shape.width, work.sources[k]);
      if (!mix_.gathers) continue;
      work.spare[shape.width] = work.spare[shape.width - 1];
      loops().add_pairs(work.spare, (shape.width + 1) / 2, work.sources[k]);
    }
  }

  void write(const Rows& work, const Shape& shape, std::byte* out) const {
    const auto merge = channels_.for_pixel(shape.type, shape.channels).merge;
    const bool narrows = shape.type != SampleType::f32;
    for (int c = 0; c < shape.channels; ++c) {
      std::byte* plane = merge != nullptr ? work.planes[c] : out;
      loops().weigh(work.sources, mix_, c, shape.width,
                    narrows ? work.spare : reinterpret_cast<float*>(plane));
      if (narrows) floats_.store(work.spare, shape.type, mix_.levels, shape.width, plane);
    }
    if (merge != nullptr) merge({work.planes[0], work.planes[1], work.planes[2]}, shape.width, out);
  }

  Mix mix_;
  const linear::FloatLoops& floats_;
  const linear::ChannelLoops& channels_;
};

}  // namespace
}  // namespace color

std::unique_ptr<HostKernel> make_mix_kernel(const Node& node) {
  using namespace color;
  const MixLoops* loops = mix_loops();
  const auto* mix = node.as<Mix>();
  if (loops == nullptr || mix == nullptr || (mix->gathers && mix->step_x != 2)) return nullptr;
  if (const auto loop = ByteMixKernel::loop_for(node, *mix, *loops)) {
    return std::make_unique<ByteMixKernel>(*mix, loop, *loops);
  }
  return std::make_unique<FloatMixKernel>(*mix, *loops);
}

}  // namespace pixlane::cpu
