#include "backends/opencl/tuned_kernels.hpp"

#include <bit>

#include <pixlane/error.hpp>

#include "backends/opencl/opencl_queue.hpp"
#include "backends/opencl/portable_text.hpp"
#include "backends/portable/long_passes.hpp"
#include "backends/portable/portable_kernel.hpp"
#include "backends/portable/recipe.hpp"
#include "core/integer_math.hpp"
#include "primitives/footprint.hpp"

namespace pixlane::opencl {
namespace {

int ptx_generation(cl_device_id device) {
  constexpr cl_device_info compute_capability_major = 0x4000;
  const std::string extensions = text_property(device, CL_DEVICE_EXTENSIONS);
  const bool takes_ptx = extensions.find("cl_nv_device_attribute_query") != std::string::npos &&
                         extensions.find("cl_nv_compiler_options") != std::string::npos;
  return takes_ptx ? static_cast<int>(property<cl_uint>(device, compute_capability_major)) : 0;
}

GroupLimits limits_of(cl_device_id device) {
  // Larger groups gain nothing, and leave each work-item fewer registers.
  constexpr std::size_t most_items = 256;
  // With more, too few groups would run at once. Drivers keep a little for themselves.
  constexpr cl_ulong most_bytes = 48 << 10;
  constexpr std::int64_t reserved_bytes = 256;
  const std::size_t items = property<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  const cl_ulong bytes = property<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE);
  return {static_cast<int>(std::bit_floor(std::min(items, most_items))),
          static_cast<std::int64_t>(std::min(bytes, most_bytes)) - reserved_bytes,
          property<cl_device_local_mem_type>(device, CL_DEVICE_LOCAL_MEM_TYPE) == CL_LOCAL,
          ptx_generation(device)};
}

}  // namespace

class KernelMaker::TunedKernel final : public DeviceKernel {
 public:
  TunedKernel(KernelMaker& maker, const Node& node, TunedPlan plan, std::shared_ptr<Kernel> kernel)
      : portable_(maker.portable_),
        node_(node),
        plan_(std::move(plan)),
        kernel_(std::move(kernel)),
        counting_groups_(
            4 * static_cast<int>(property<cl_uint>(maker.id_, CL_DEVICE_MAX_COMPUTE_UNITS))) {
    if (!plan_.weights.empty()) weights_ = upload_bytes(maker.device_, plan_.weights);
    plan_.weights = {};
    plan_.text = {};
  }

  std::string variant() const override { return plan_.name; }

  void launch(Queue& queue, std::span<const DevicePlane> inputs, const DevicePlane& output,
              RowRange rows) override {
    if (const RowRange fresh = table_rows_begun(node_, rows); !fresh.empty()) {
      portable::Launch clear =
          portable::make_launch(portable::Body::clear_table, {}, nullptr, {}, output, fresh);
      portable::cover(clear, portable::Item::table_word);
      portable_.launch(handle_of(queue), clear);
    }
    portable::Launch launch =
        portable::make_launch({}, plan_.args, weights_.get(), inputs, output, rows);
    if (accumulates(node_)) {
      share_counting(launch, rows);
    } else {
      launch.args.groups_per_row = divide_up(plan_.row_length, plan_.tile_width);
      launch.groups =
          std::int64_t{launch.args.groups_per_row} * divide_up(rows.size(), plan_.tile_height);
    }
    launch_on(*kernel_, handle_of(queue), launch, plan_.group_items);
  }

 private:
  /// Each group merges a whole table, so there are only enough of them to fill the device. Their
  /// counts must fit 31 bits.
  void share_counting(portable::Launch& launch, RowRange rows) const {
    const portable::GridArgs& grid = launch.args.grid;
    const int tile_rows = (rows.end - 1) / grid.tile_height - rows.begin / grid.tile_height + 1;
    const std::int64_t tiles = std::int64_t{tile_rows} * grid.tiles_x;
    const int height = std::min(grid.tile_height, rows.size());
    const int width = grid.tile_width * launch.args.inputs[0].channels;
    const int parts = static_cast<int>(std::max<std::int64_t>(counting_groups_ / tiles, 1));
    launch.args.count =
        std::clamp(divide_up(height, parts), divide_up(1 << 13, width), (1 << 30) / width);
    launch.args.groups_per_row = divide_up(height, launch.args.count);
    launch.groups = tiles * launch.args.groups_per_row;
  }

  Program& portable_;
  const Node& node_;
  TunedPlan plan_;
  std::shared_ptr<Kernel> kernel_;
  int counting_groups_;
  std::unique_ptr<Buffer> weights_;
};

KernelMaker::KernelMaker(Device& device, cl_context context, cl_device_id id, bool takes_turns)
    : device_(device),
      context_(context),
      id_(id),
      takes_turns_(takes_turns),
      limits_(limits_of(id)),
      portable_(context, id, takes_turns) {}

std::unique_ptr<DeviceKernel> KernelMaker::make(const Node& node, KernelChoice choice) {
  const int lanes = lanes_for(node, choice);
  if (lanes == 0) {
    return portable::make_kernel(node, device_, "portable",
                                 [this](Queue& queue, const portable::Launch& launch) {
                                   portable_.launch(handle_of(queue), launch);
                                 });
  }
  for (GroupLimits limits = limits_; limits.items >= 64; limits.items /= 2) {
    std::optional<TunedPlan> plan = plan_tuned(node, lanes, limits);
    if (!plan) continue;
    if (std::shared_ptr<Kernel> kernel = compile(plan->text, plan->group_items)) {
      return std::make_unique<TunedKernel>(*this, node, std::move(*plan), std::move(kernel));
    }
  }
  if (auto passes = make_long_passes(node)) return passes;
  return makes_table(node) ? make(node, KernelChoice::portable) : make_specialised(node);
}

void KernelMaker::prefer(VariantChoices choices) {
  const std::lock_guard lock(mutex_);
  choices_ = std::move(choices);
}

int KernelMaker::lanes_for(const Node& node, KernelChoice choice) {
  if (choice != KernelChoice::fastest) return lanes_of(choice);
  const std::optional<Family> family = family_of(node);
  const std::lock_guard lock(mutex_);
  if (family && choices_.contains(*family)) return choices_.at(*family);
  // A CPU's compiler takes a second for each, and the `cpu` device is there for speed.
  if (!device_.info().is_gpu) return 0;
  return family ? facts_of(*family).usual_lanes : 1;
}

std::shared_ptr<Kernel> KernelMaker::compile(const std::string& text, int group_items) {
  return compiled_.get(text, [&]() -> std::shared_ptr<Kernel> {
    try {
      auto kernel = std::make_shared<Kernel>(build_program(context_, id_, text, Keep::always).get(),
                                             "pixlane_tuned", takes_turns_);
      return kernel->most_group_items(id_) >= group_items ? kernel : nullptr;
    } catch (const Error& error) {
      if (error.code() == ErrorCode::out_of_memory) throw;
      return nullptr;
    }
  });
}

std::unique_ptr<DeviceKernel> KernelMaker::make_long_passes(const Node& node) {
  const auto kinds = portable::passes_of(node);
  if (!kinds) return nullptr;
  std::array<portable::Launcher, 2> launchers;
  for (std::size_t pass = 0; pass < launchers.size(); ++pass) {
    const auto kernel = compile(long_pass_text(kinds->at(pass)), portable::group_size);
    if (!kernel) return nullptr;
    launchers.at(pass) = [kernel](Queue& queue, const portable::Launch& launch) {
      launch_on(*kernel, handle_of(queue), launch, portable::group_size);
    };
  }
  return portable::make_long_passes(node, device_, std::move(launchers));
}

std::unique_ptr<DeviceKernel> KernelMaker::make_specialised(const Node& node) {
  std::map<portable::Body, std::shared_ptr<Kernel>> kernels;
  for (const portable::Launch& launch : portable::launches_of(node)) {
    if (!(kernels[launch.body] = compile(specialised_text(launch), portable::group_size)))
      return make(node, KernelChoice::portable);
  }
  return portable::make_kernel(
      node, device_, "specialised", [kernels](Queue& queue, portable::Launch launch) {
        launch.groups = std::int64_t{launch.args.groups_per_row} *
                        divide_up(launch.args.end_row - launch.args.first_row, specialised_rows);
        launch_on(*kernels.at(launch.body), handle_of(queue), launch, portable::group_size);
      });
}

}  // namespace pixlane::opencl
