#include "backends/cuda/cuda_kernel.hpp"

#include <array>

#include "backends/cuda/strips.hpp"
#include "backends/portable/long_passes.hpp"
#include "backends/portable/portable_kernel.hpp"
#include "backends/portable/recipe.hpp"
#include "core/integer_math.hpp"
#include "primitives/footprint.hpp"

namespace pixlane::cuda {
namespace {

void launch_portable(KernelAddress kernel, int ordinal, Queue& queue, portable::Launch launch) {
  std::array<void*, portable::Launch::buffer_count + 1> parameters{};
  for (int index = 0; index < portable::Launch::buffer_count; ++index) {
    parameters[index] = &launch.buffers[index];
  }
  parameters.back() = &launch.args;
  const CurrentDevice current(ordinal);
  check(cudaLaunchKernel(kernel, static_cast<unsigned>(launch.groups), portable::group_size,
                         parameters.data(), 0, stream_of(queue)),
        "launch a kernel");
}

portable::Launcher pass_launcher(portable::PassKind kind, const Gpu& gpu) {
  return [kind, ordinal = gpu.ordinal](Queue& queue, const portable::Launch& launch) {
    launch_portable(long_pass_kernel(kind), ordinal, queue, launch);
  };
}

class TunedKernel final : public DeviceKernel {
 public:
  TunedKernel(const Node& node, Variant variant, Device& device, const Gpu& gpu)
      : node_(node), variant_(std::move(variant)), ordinal_(gpu.ordinal) {
    const CurrentDevice current(ordinal_);
    if (!variant_.weights.empty()) weights_ = upload_bytes(device, variant_.weights);
    // The limit belongs to the function, which other nodes share, so it is always the largest.
    if (variant_.shared_bytes > 0) {
      check(cudaFuncSetAttribute(variant_.kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                 gpu.shared_bytes),
            "load a kernel");
    }
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, variant_.kernel), "load a kernel");
    starts_early_ = attributes.ptxVersion >= 90;
    int blocks = 0;
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, variant_.kernel, variant_.threads,
                                                        variant_.shared_bytes),
          "load a kernel");
    const bool merges_tables = node.as<primitives::Histogram>() != nullptr;
    args_.args = portable::recipe_for(node).args;
    args_.tiling = variant_.tiling;
    args_.tiling.resident = gpu.multiprocessors * (merges_tables ? 1 : std::max(blocks, 1));
    args_.tiling.across = divide_up(variant_.row_units, variant_.tiling.width);
    args_.weights = weights_ ? static_cast<std::uint8_t*>(weights_->handle()) : nullptr;
  }

  std::string variant() const override { return std::string(variant_.name); }

  void launch(Queue& queue, std::span<const DevicePlane> inputs, const DevicePlane& output,
              RowRange rows) override {
    const CurrentDevice current(ordinal_);
    const RowRange fresh = table_rows_begun(node_, rows);
    if (variant_.needs_cleared_table && !fresh.empty()) {
      check(cudaMemsetAsync(row_of(output, fresh.begin), 0, fresh.size() * output.shape.row_bytes(),
                            stream_of(queue)),
            "clear a table");
    }
    for (std::size_t index = 0; index < inputs.size(); ++index) {
      args_.inputs[index] = static_cast<std::uint8_t*>(inputs[index].handle);
      args_.args.inputs[index] = portable::plane_args(inputs[index]);
    }
    args_.output = static_cast<std::uint8_t*>(output.handle);
    args_.args.output = portable::plane_args(output);
    args_.args.first_row = rows.begin;
    args_.args.end_row = rows.end;
    if (args_.tiling.step > 0) {
      args_.tiling.height = strip_height(args_.tiling, args_.args.window.height, rows.size());
    }
    args_.tiling.count = args_.tiling.across * divide_up(rows.size(), args_.tiling.height);
    cudaLaunchAttribute early_start{
        .id = cudaLaunchAttributeProgrammaticStreamSerialization, .pad = {}, .val = {}};
    early_start.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config{
        .gridDim = variant_.blocks_stay ? std::min(args_.tiling.count, args_.tiling.resident)
                                        : args_.tiling.count,
        .blockDim = variant_.threads,
        .dynamicSmemBytes = static_cast<std::size_t>(variant_.shared_bytes),
        .stream = stream_of(queue),
        .attrs = &early_start,
        .numAttrs = starts_early_ ? 1U : 0U};
    void* parameter = &args_;
    check(cudaLaunchKernelExC(&config, variant_.kernel, &parameter), "launch a kernel");
  }

 private:
  const Node& node_;
  Variant variant_;
  int ordinal_;
  bool starts_early_ = false;  ///< See await_earlier_kernels.
  std::unique_ptr<Buffer> weights_;
  TunedArgs args_{};
};

/// Only a launch shows how the rows lie.
class KernelByAlignment final : public DeviceKernel {
 public:
  KernelByAlignment(const Node& node, Variant aligned, Variant general, Device& device,
                    const Gpu& gpu)
      : aligned_(node, std::move(aligned), device, gpu),
        general_(node, std::move(general), device, gpu) {}

  std::string variant() const override { return aligned_.variant(); }

  void launch(Queue& queue, std::span<const DevicePlane> inputs, const DevicePlane& output,
              RowRange rows) override {
    const auto is_aligned = [](const DevicePlane& plane) {
      return (reinterpret_cast<std::uintptr_t>(row_of(plane, 0)) | plane.stride) % 16 == 0;
    };
    (is_aligned(inputs[0]) && is_aligned(output) ? aligned_ : general_)
        .launch(queue, inputs, output, rows);
  }

 private:
  TunedKernel aligned_;
  TunedKernel general_;
};

class CopyKernel final : public DeviceKernel {
 public:
  std::string variant() const override { return "driver-copy"; }

  void launch(Queue& queue, std::span<const DevicePlane> inputs, const DevicePlane& output,
              RowRange rows) override {
    // CUDA's copies tell host from device memory by the address.
    queue.upload({inputs[0].shape, row_of(inputs[0], 0), inputs[0].stride}, output, rows);
  }
};

}  // namespace

std::unique_ptr<DeviceKernel> make_kernel(const Node& node, KernelChoice choice, Device& device,
                                          const Gpu& gpu) {
  if (choice != KernelChoice::portable) {
    if (is_plain_copy(node)) return std::make_unique<CopyKernel>();
    if (auto variant = tuned_variant(node, gpu)) {
      if (auto aligned = aligned_variant(node, *variant)) {
        return std::make_unique<KernelByAlignment>(node, std::move(*aligned), std::move(*variant),
                                                   device, gpu);
      }
      return std::make_unique<TunedKernel>(node, std::move(*variant), device, gpu);
    }
    if (const auto kinds = portable::passes_of(node)) {
      return portable::make_long_passes(
          node, device, {pass_launcher(kinds->front(), gpu), pass_launcher(kinds->back(), gpu)});
    }
  }
  return portable::make_kernel(
      node, device, "portable",
      [ordinal = gpu.ordinal](Queue& queue, const portable::Launch& launch) {
        launch_portable(portable_kernel(launch.body), ordinal, queue, launch);
      });
}

}  // namespace pixlane::cuda
