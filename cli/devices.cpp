#include <fmt/core.h>

#include "commands.hpp"
#include "console.hpp"
#include "json.hpp"

namespace pixlane::cli {

void execute(const DevicesCommand& /*command*/, const Common& common) {
  const std::vector<DeviceInfo> found = devices();
  if (common.json) {
    print_result(to_json(found));
    return;
  }
  Table table{{"DEVICE", "STATUS", "DETAILS"}};
  for (const DeviceInfo& device : found) {
    std::string details = device.name;
    if (device.memory_bytes != 0) {
      details += fmt::format(", {:.1f} GiB", static_cast<double>(device.memory_bytes) / (1 << 30));
    }
    details += (details.empty() || device.detail.empty() ? "" : ": ") + device.detail;
    table.push_back({device.id, device.available ? "available" : "missing", details});
  }
  print_result(format_table(table));
}

}  // namespace pixlane::cli
