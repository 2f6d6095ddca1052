// A box of integers, at a cost that does not depend on its size.
#include <algorithm>

#include "backends/cpu/linear/linear.hpp"
#include "backends/cpu/linear/rows.hpp"

namespace pixlane::cpu::linear {
namespace {

/// Whether the exact sum times the taps' one weight gives the bytes of the ordered f32 sums.
bool is_exact_box(const Node& node, const primitives::FloatSeparable& filter) {
  const SampleType type = node.input_shapes[0].type;
  const float weight = filter.x_taps.front();
  if (type == SampleType::f32 ||
      !std::ranges::all_of(filter.x_taps, [&](float tap) { return tap == weight; }) ||
      !std::ranges::all_of(filter.y_taps, [](float tap) { return tap == 1; })) {
    return false;
  }
  const std::int64_t area = std::int64_t{filter.window.width} * filter.window.height;
  if (weight == 1) return area * (type == SampleType::u8 ? 255 : 65535) < (1 << 24);
  // A mean of an odd number of bytes is 1 / (2 area) from a tie, and a tap errs by under 2^-16.
  return type == SampleType::u8 && node.shape.type == SampleType::u8 && area % 2 == 1 &&
         weight == static_cast<float>(1 / static_cast<double>(area)) &&
         area * (filter.window.width + 1) < (1 << 15);
}

/// Keeps a running sum of each column. A window's sum is the difference of two running totals of
/// those along the row.
class BoxKernel final : public LoopKernel<BoxLoops> {
 public:
  BoxKernel(const Node& node, const primitives::FloatSeparable& filter, const BoxLoops& loops)
      : LoopKernel(loops),
        filter_(filter),
        margins_(node, filter.window),
        floats_(*float_loops()) {}

  void run(std::span<const HostPlane> inputs, const HostPlane& output, RowRange rows,
           Scratch& scratch) const override {
    const Shape& shape = inputs[0].shape;
    const primitives::Window& window = filter_.window;
    InputRows entering(inputs[0], window, rows, BoxLoops::rows_at_once, scratch);
    InputRows leaving(inputs[0], window, rows, 1, scratch);
    const auto zeros = [&] {
      auto* row = scratch.take<std::int32_t>(margins_.size());
      std::fill_n(row, margins_.size(), 0);
      return row;
    };
    std::int32_t* columns = zeros();
    const auto* no_row = reinterpret_cast<const std::byte*>(zeros());
    const BoxLoops::ForType typed = loops().for_type(shape.type);
    const auto gain_rows = [&] {
      BoxLoops::Rows gained;
      for (const std::byte*& row : gained) row = entering.next();
      typed.gain(gained, shape.row_samples(), margins_.interior(columns));
    };
    const auto slide = [&](const std::byte* leaves) {
      const std::byte* enters = entering.next();
      typed.slide({enters, leaves}, shape.row_samples(), margins_.interior(columns),
                  {{entering.upcoming().rows[0], leaving.upcoming().rows[0]}});
    };

    std::int32_t* totals = zeros();  // Its first pixel stays 0.
    float* values = take_float_row(output.shape, scratch);
    const NarrowRowGuard writer(output.shape, scratch);
    const bool narrows = output.shape.type != SampleType::f32;
    const bool makes_bytes = output.shape.type == SampleType::u8 && filter_.levels.count() == 256;
    const int count = output.shape.row_samples();
    const int distance = window.width * shape.channels;
    // A strip of a chain may be shorter than the window, so filling that is much of the work.
    int missing = window.height - 1;
    for (; missing >= BoxLoops::rows_at_once; missing -= BoxLoops::rows_at_once) gain_rows();
    for (; missing > 0; --missing) slide(no_row);
    for (int y = rows.begin; y < rows.end; ++y) {
      slide(y == rows.begin ? no_row : leaving.next());
      loops().accumulate[shape.channels - 1](
          margins_.extend(columns, 0), count + distance - shape.channels, totals + shape.channels);
      std::byte* out = writer.writable(output.row(y));
      const float scale = filter_.x_taps.front();
      if (makes_bytes) {
        loops().differ_to_bytes(totals, distance, scale, count,
                                reinterpret_cast<std::uint8_t*>(out),
                                output.row(std::min(y + 1, rows.end - 1)));
      } else {
        loops().differ(totals, distance, scale, count,
                       narrows ? values : reinterpret_cast<float*>(out));
        if (narrows) floats_.store(values, output.shape.type, filter_.levels, count, out);
      }
      writer.commit(output.row(y));
    }
  }

 private:
  const primitives::FloatSeparable& filter_;
  RowMargins margins_;
  const FloatLoops& floats_;
};

}  // namespace

std::unique_ptr<HostKernel> make_box_filter(const Node& node, const BoxLoops& loops) {
  const auto* filter = node.as<primitives::FloatSeparable>();
  if (filter == nullptr || !is_exact_box(node, *filter)) return nullptr;
  return std::make_unique<BoxKernel>(node, *filter, loops);
}

}  // namespace pixlane::cpu::linear
