#include "engine/engine.hpp"

#include <algorithm>
#include <charconv>

#include "backends/cpu/cpu.hpp"
#include "backends/cuda/cuda.hpp"
#include "backends/opencl/opencl.hpp"
#include "core/cpu_limits.hpp"
#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "core/text.hpp"
#include "engine/station.hpp"
#include "exec/fitting_runner.hpp"
#include "exec/host_runners.hpp"
#include "exec/tiled_runner.hpp"

namespace pixlane::engine {
namespace {

using Kind = DeviceName::Kind;

/// In the order of DeviceName::Kind.
const std::vector<std::string>& kind_names() {
  static const std::vector<std::string> names{"auto", "reference", "cpu", "cuda", "opencl"};
  return names;
}

Backend& backend_of(Kind kind) { return kind == Kind::cuda ? cuda::backend() : opencl::backend(); }

void check_threads(int threads) {
  require(threads >= 0 && threads <= max_threads, "threads must be 1 to {}, or 0 for all, not {}",
          max_threads, threads);
}

DeviceInfo cpu_info() {
  const std::vector<std::string> targets = cpu::simd_targets();
  return {
      .id = "cpu",
      .available = true,
      .name = processor_name(),
      .detail = fmt::format("{} threads, {}", usable_cpus(),
                            targets.empty() ? "no SIMD kernels for this processor" : targets[0])};
}

transfer::Policy policy_of(const Placement& placement, Station& station) {
  const int threads = threads_to_use(placement.threads);
  return {placement.routing, threads, station.tree_for(placement.routing.mode, threads),
          placement.trace};
}

}  // namespace

DeviceName DeviceName::parse(std::string_view text) {
  const std::vector<std::string>& names = kind_names();
  const std::size_t colon = text.find(':');
  const auto found = std::find(names.begin(), names.end(), text.substr(0, colon));
  if (found == names.end()) {
    fail(ErrorCode::invalid_argument, "unknown device {}: {}", quote(text),
         suggest(text.substr(0, colon), names));
  }
  DeviceName name{static_cast<Kind>(found - names.begin())};
  if (colon != std::string_view::npos) {
    const char* end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data() + colon + 1, end, name.index);
    require(name.has_own_memory() && error == std::errc{} && stop == end && name.index >= 0,
            "unknown device {}: only cuda and opencl take a number, as in cuda:0", quote(text));
  }
  return name;
}

std::string DeviceName::text() const {
  const std::string& name = kind_names()[static_cast<std::size_t>(kind)];
  return has_own_memory() ? name + ":" + std::to_string(index) : name;
}

Device& open_device(DeviceName name) {
  Device* stand_in = stand_in_for(name);
  return stand_in != nullptr ? *stand_in : backend_of(name.kind).open(name.index);
}

Placement Placement::from(const Options& options) {
  check_threads(options.threads);
  const DeviceName device = DeviceName::parse(options.device);
  // The only GPU that `auto` moves to is CUDA's.
  const transfer::Methods methods = device.kind == Kind::opencl ? transfer::Methods(opencl::methods)
                                                                : transfer::Methods(cuda::methods);
  const transfer::Routing routing = transfer::Routing::parse(options.transfer, methods);
  if (device.has_own_memory()) open_device(device);
  return {device, options.threads, routing, options.device_memory_limit, options.trace};
}

std::unique_ptr<Runner> make_runner(std::shared_ptr<const Graph> graph, DeviceName name,
                                    const Placement& placement) {
  if (name.kind == Kind::reference) return make_reference_runner(std::move(graph));
  if (name.kind == Kind::cpu) {
    return make_strip_runner(std::move(graph), threads_to_use(placement.threads),
                             [](const Node& node) { return cpu::make_kernel(node); });
  }
  Station& station = station_of(open_device(name));
  return make_fitting_runner(graph, station.port(), policy_of(placement, station),
                             placement.device_memory_limit);
}

std::unique_ptr<PassRunner> make_pass_runner(std::shared_ptr<const Graph> graph, DeviceName name,
                                             const Placement& placement) {
  if (!name.has_own_memory()) {
    const bool is_plain = name.kind == Kind::reference;
    return make_strip_pass_runner(std::move(graph),
                                  is_plain ? 1 : threads_to_use(placement.threads),
                                  is_plain ? &cpu::make_reference_kernel : &cpu::make_kernel);
  }
  Device& device = open_device(name);
  Station& station = station_of(device);
  return make_tiled_pass_runner(std::move(graph), station.port(), policy_of(placement, station),
                                memory_budget(device, placement.device_memory_limit));
}

}  // namespace pixlane::engine

namespace pixlane {

std::vector<DeviceInfo> devices() {
  std::vector<DeviceInfo> all{engine::cpu_info()};
  for (const auto kind : {engine::Kind::cuda, engine::Kind::opencl}) {
    const std::vector<DeviceInfo> found = engine::backend_of(kind).devices();
    all.insert(all.end(), found.begin(), found.end());
  }
  all.push_back({"reference", true, "Plain serial code", "slow; what the others must equal"});
  return all;
}

void set_default_threads(int threads) {
  engine::check_threads(threads);
  default_thread_setting() = threads;
}

int default_threads() { return threads_to_use(0); }

std::string_view version() { return PIXLANE_VERSION; }

}  // namespace pixlane
