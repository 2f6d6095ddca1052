#include "engine/engine.hpp"

#include <algorithm>
#include <charconv>

#include "backends/cpu/cpu.hpp"
#include "backends/cuda/cuda.hpp"
#include "backends/opencl/opencl.hpp"
#include "core/cpu_limits.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "exec/device_runner.hpp"
#include "exec/host_runners.hpp"

namespace pixlane::engine {
namespace {

using Kind = DeviceName::Kind;

/// In the order of DeviceName::Kind.
const std::vector<std::string>& kind_names() {
  static const std::vector<std::string> names{"auto", "reference", "cpu", "cuda", "opencl"};
  return names;
}

Backend& backend_of(Kind kind) { return kind == Kind::cuda ? cuda::backend() : opencl::backend(); }

DeviceInfo cpu_info() {
  const std::vector<std::string> targets = cpu::simd_targets();
  return {
      .id = "cpu",
      .available = true,
      .name = processor_name(),
      .detail = fmt::format("{} threads, {}", usable_cpus(),
                            targets.empty() ? "no SIMD kernels for this processor" : targets[0])};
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

Device& open_device(DeviceName name) { return backend_of(name.kind).open(name.index); }

std::unique_ptr<Runner> make_runner(std::shared_ptr<const Graph> graph, DeviceName name,
                                    int threads, KernelChoice choice) {
  if (name.has_own_memory()) return make_device_runner(std::move(graph), open_device(name), choice);
  if (name.kind == Kind::reference) return make_reference_runner(std::move(graph));
  return make_strip_runner(std::move(graph), threads > 0 ? threads : usable_cpus(),
                           [](const Node& node) { return cpu::make_kernel(node); });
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

std::string_view version() { return PIXLANE_VERSION; }

}  // namespace pixlane
