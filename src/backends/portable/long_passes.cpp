#include "backends/portable/long_passes.hpp"

#include "core/integer_math.hpp"
#include "primitives/footprint.hpp"

namespace pixlane::portable {
namespace {

using namespace primitives;

constexpr int cell_bytes = 4;

bool is_fixed_u8(const Node& node) {
  return node.as<FixedSeparable>() != nullptr && node.shape.type == SampleType::u8;
}

/// The taps of one axis as cells. The sums of u8 stay under 2^24, so floats hold them exactly.
std::vector<std::byte> taps_of(const Node& node, bool along_x) {
  const auto bytes_of = [](const auto& taps) {
    const auto bytes = std::as_bytes(std::span(taps));
    return std::vector(bytes.begin(), bytes.end());
  };
  if (const auto* filter = node.as<FloatSeparable>())
    return bytes_of(along_x ? filter->x_taps : filter->y_taps);
  const auto* filter = node.as<FixedSeparable>();
  const std::vector<std::uint32_t>& taps = along_x ? filter->x_taps : filter->y_taps;
  return is_fixed_u8(node) ? bytes_of(std::vector<float>(taps.begin(), taps.end()))
                           : bytes_of(taps);
}

/// A pass sees its axis as the window's height. A pixel's `count` channels are neighbouring rows of
/// its input, whose height is in pixels, and neighbouring samples of its output. With a `shift`,
/// the sums lose so many bits, and halves go up.
LaunchArgs args_of(const Node& node, bool along_x) {
  LaunchArgs args = recipe_for(node).args;
  args.count = along_x ? node.shape.channels : 1;
  if (!along_x) return args;
  WindowArgs& window = args.window;
  window.height = window.width;
  window.anchor_y = window.anchor_x;
  if (node.as<FixedSeparable>() != nullptr) {
    const int bits = is_fixed_u8(node) ? 8 : 16;
    window.fill <<= bits;
    args.shift = 2 * bits;
  }
  return args;
}

class LongPasses final : public DeviceKernel {
 public:
  LongPasses(const Node& node, Device& device, std::array<Launcher, 2> launchers)
      : device_(device),
        down_{std::move(launchers[0]), args_of(node, false),
              upload_bytes(device, taps_of(node, false))},
        across_{std::move(launchers[1]), args_of(node, true),
                upload_bytes(device, taps_of(node, true))} {}

  std::string variant() const override { return "long-passes"; }

  void launch(Queue& queue, std::span<const DevicePlane> inputs, const DevicePlane& output,
              RowRange rows) override {
    const DevicePlane sums = turned_sums(queue, inputs[0].shape, rows.size());
    DevicePlane from_row_0 = sums;
    from_row_0.offset -= std::ptrdiff_t{rows.begin} * cell_bytes;
    run(queue, down_, inputs[0], from_row_0, rows);
    DevicePlane own_rows = output;
    own_rows.offset += rows.begin * output.stride;
    run(queue, across_, sums, own_rows, {0, output.shape.width});
  }

 private:
  struct Pass {
    Launcher launcher;
    LaunchArgs args;
    std::unique_ptr<Buffer> taps;
  };

  /// A row of cells for each sample of the input's rows.
  DevicePlane turned_sums(Queue& queue, const Shape& input, int rows) {
    // Whole lines of the cache for each work-group, unless that would add much to the memory.
    const int cells = rows > 8 * pass_columns ? round_up<int>(rows, pass_columns) : rows;
    const std::ptrdiff_t stride = std::ptrdiff_t{cells} * cell_bytes;
    if (const std::size_t bytes = stride * input.row_samples(); sum_bytes_ < bytes) {
      if (sums_) queue.finish();
      sums_.reset();
      sum_bytes_ = 0;
      sums_ = device_.allocate(bytes);
      sum_bytes_ = bytes;
    }
    return {{rows, input.width, 1, SampleType::f32}, sums_->handle(), 0, stride};
  }

  static void run(Queue& queue, const Pass& pass, const DevicePlane& input,
                  const DevicePlane& output, RowRange rows) {
    Launch launch = make_launch({}, pass.args, pass.taps.get(), {&input, 1}, output, rows);
    const int runs = pass_runs / pass.args.count;
    launch.args.groups_per_row = divide_up<int>(input.shape.row_samples(), pass_columns);
    launch.groups =
        std::int64_t{launch.args.groups_per_row} * divide_up(rows.size(), runs * pass_run);
    pass.launcher(queue, launch);
  }

  Device& device_;
  Pass down_;
  Pass across_;
  std::unique_ptr<Buffer> sums_;
  std::size_t sum_bytes_ = 0;
};

}  // namespace

bool has_long_window(const Node& node) {
  const Window& window = *window_of(node);
  return window.width + window.height >= 2 * 37;
}

std::optional<std::array<PassKind, 2>> passes_of(const Node& node) {
  if (node.as<FloatSeparable>() != nullptr || is_fixed_u8(node))
    return {{static_cast<PassKind>(node.input_shapes[0].type), PassKind::f32_to_floats}};
  if (node.as<FixedSeparable>() != nullptr) return {{PassKind::u16_to_u32, PassKind::u32_to_u64}};
  return std::nullopt;
}

std::unique_ptr<DeviceKernel> make_long_passes(const Node& node, Device& device,
                                               std::array<Launcher, 2> launchers) {
  return std::make_unique<LongPasses>(node, device, std::move(launchers));
}

}  // namespace pixlane::portable
