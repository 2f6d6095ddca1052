// OpenCL C has no templates, so the shared network runs here, on values that write its steps down.
#include "backends/opencl/median_text.hpp"

#include <fmt/core.h>

namespace pixlane::opencl {
namespace {

struct Script {
  std::string text;
  int names = 0;
};

struct Named {
  Script* script = nullptr;
  int name = 0;
};

Named declare(Script& script, const std::string& expression) {
  script.text += fmt::format("const Sorted t{} = {}; ", script.names, expression);
  return {&script, script.names++};
}

Named lesser(Named a, Named b) {
  return declare(*a.script, fmt::format("lesser(t{}, t{})", a.name, b.name));
}

Named greater(Named a, Named b) {
  return declare(*a.script, fmt::format("greater(t{}, t{})", a.name, b.name));
}

#define PIXLANE_NETWORK_FUNCTION
#define PIXLANE_NETWORK_UNROLL
#include "backends/portable/median_network.inc"

struct ScriptedColumn {
  Named load(int row, int tap) const {
    return declare(script, fmt::format("TAP({}, {})", row, tap));
  }
  void store(int row, Named median) const {
    script.text += fmt::format("MEDIAN({}, t{}); ", row, median.name);
  }

  Script& script;
};

}  // namespace

std::string median_text(int side, int rows) {
  Script script;
  if (side == 3) {
    find_medians<3, Named>(ScriptedColumn{script}, rows);
  } else {
    find_medians<5, Named>(ScriptedColumn{script}, rows);
  }
  return script.text;
}

}  // namespace pixlane::opencl
