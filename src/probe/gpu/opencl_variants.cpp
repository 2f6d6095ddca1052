// Times each vector width of the tuned OpenCL kernels. The back end takes the fastest.
#include <fmt/core.h>

#include "backends/opencl/opencl_device.hpp"
#include "engine/engine.hpp"
#include "exec/device_program.hpp"
#include "probe/costs/arena.hpp"
#include "probe/costs/samples.hpp"
#include "probe/gpu/section.hpp"
#include "probe/gpu/stopwatch.hpp"

namespace pixlane::probe {
namespace {

/// One node for each opencl::Family.
std::vector<std::pair<const char*, CostSample>> variant_samples() {
  const Format real{.type = SampleType::f32};
  return {{"u8 dense 7x7", {{}, {Filter2d{dense_kernel(7)}}}},
          {"f32 dense 7x7", {real, {Filter2d{dense_kernel(7)}}}},
          {"u8 Gaussian, 15 taps", {{}, parse_stages("gaussian:ksize=15,sigma=3")}},
          {"u8 Gaussian, 7 taps", {{}, parse_stages("gaussian:ksize=7,sigma=1.5")}},
          {"f32 Gaussian, 7 taps", {real, parse_stages("gaussian:ksize=7,sigma=1.5")}},
          {"u8 bilateral d=7", {{}, parse_stages("bilateral:d=7,sigma_color=30,sigma_space=3")}},
          {"RGB bilateral d=5",
           {{.channels = 3}, parse_stages("bilateral:d=5,sigma_color=30,sigma_space=3")}},
          {"u8 histogram", {{}, {}}},
          {"u8 arithmetic", {{}, parse_stages("threshold:thresh=50%")}},
          {"f32 arithmetic", {real, parse_stages("threshold:thresh=50%")}},
          {"u8 mirror", {{}, parse_stages("flip")}}};
}

}  // namespace

void measure_opencl_variants(profile::DeviceSurvey& survey) {
  using enum KernelChoice;
  Device& device = engine::open_device(engine::DeviceName::parse(survey.id));
  const auto [width, height] = device.info().is_gpu ? std::pair(3840, 2160) : std::pair(512, 256);
  const Arena pixels(transfer::MemoryKind::device, std::size_t{4} * width * height, &device);
  const gpu::Section section(survey, "Kernel variants");
  for (const auto& [name, sample] : variant_samples()) {
    const std::shared_ptr<const Graph> graph = sample.graph(width, height);
    const opencl::Family family = opencl::family_of(graph->nodes().front()).value();
    const DevicePlane input{graph->shape(0), pixels.first(), 0,
                            static_cast<std::ptrdiff_t>(device_stride(*graph, 0))};
    const OwnedDevicePlane output = allocate_value(device, *graph, graph->outputs().front());
    const std::unique_ptr<Queue> queue = device.make_queue();
    for (const KernelChoice choice : {KernelChoice::portable, scalar, lanes_4, lanes_16}) {
      if (lanes_of(choice) > opencl::facts_of(family).most_lanes) break;
      DeviceProgram program(graph, device, std::vector(graph->nodes().size(), choice));
      const double rate = gpu::rounds_per_second(*queue, Effort::quick, [&](int rounds) {
        for (int round = 0; round < rounds; ++round)
          program.enqueue(*queue, {&input, 1}, {&output.plane, 1});
      });
      const std::string kernel = program.kernel_names().front();
      section.add(
          opencl::variant_key(family, lanes_of(choice)),
          fmt::format("{} on {}x{}, {}", name, width, height, kernel.substr(kernel.find('/') + 1)),
          1 / rate, "s");
    }
  }
  opencl::prefer_variants(device, opencl::choices_in(survey));
}

}  // namespace pixlane::probe
