#pragma once

#include <optional>
#include <string>

namespace pixlane {

/// How many threads can really run at once: the CPUs in this process's affinity mask, or fewer if
/// a cgroup's quota says so. At least 1.
int usable_cpus();

/// The tightest CPU quota of this process's cgroups (v1 or v2) and their ancestors, in CPUs,
/// rounded up. `root` is put before /proc and /sys.
std::optional<int> cgroup_cpu_quota(const std::string& root = "");

/// The processor's model name, or "CPU" if the system does not say.
std::string processor_name();

}  // namespace pixlane
