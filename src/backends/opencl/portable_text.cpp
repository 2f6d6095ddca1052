#include "backends/opencl/portable_text.hpp"

#include <fmt/core.h>

#include <array>

#include "backends/opencl/sources.hpp"
#include "primitives/graph.hpp"

namespace pixlane::opencl {

std::string specialised_text(const portable::Launch& launch) {
  using portable::Body;
  constexpr std::array names{
#define PIXLANE_BODY(name) #name,
      PIXLANE_PORTABLE_BODIES(PIXLANE_BODY)
#undef PIXLANE_BODY
  };
  const portable::LaunchArgs& args = launch.args;
  std::string known;
  const auto know = [&](const std::string& field, int value) {
    known += fmt::format("step.args.{} = {}; ", field, value);
  };
  for (int index = 0; index <= max_node_inputs; ++index) {
    const bool is_input = index < max_node_inputs;
    const portable::PlaneArgs& plane = is_input ? args.inputs[index] : args.output;
    const std::string name = is_input ? fmt::format("inputs[{}]", index) : "output";
    know(name + ".type", plane.type);
    know(name + ".channels", plane.channels);
    if (!is_input) break;
    know(fmt::format("source_input[{}]", index), args.source_input[index]);
    know(fmt::format("source_channel[{}]", index), args.source_channel[index]);
  }
  know("flag", args.flag);
  if (launch.body == Body::lookup) know("count", args.count);
  if (launch.body == Body::mix) {
    know("step_x", args.step_x);
    know("step_y", args.step_y);
  }
  // A body with a window keeps the device busy with one row.
  const bool unrolls = args.window.width == 0;
  return fmt::format(
      "#define BODY solo_{}\n#define GROUP_ITEMS {}\n#define ROWS {}\n#define UNROLLS {}\n"
      "#define KNOWN_ARGS {}\n{}{}",
      names.at(static_cast<std::size_t>(launch.body)), int{portable::group_size}, specialised_rows,
      unrolls ? 1 : 0, known, sources::common, sources::specialised);
}

std::string long_pass_text(portable::PassKind kind) {
  using enum portable::PassKind;
  constexpr std::array samples{"u8", "u16", "i16", "float", "u16", "u32"};
  const bool has_floats = kind != u16_to_u32 && kind != u32_to_u64;
  const char* const cell = has_floats ? "float" : "u32";
  return fmt::format(
      "#define SAMPLE {}\n#define CELL {}\n#define SUM {}\n"
      "#define multiply_add(tap, cell, sum) {}\n{}{}",
      samples.at(static_cast<std::size_t>(kind)), cell, kind == u32_to_u64 ? "u64" : cell,
      has_floats ? "fma(tap, cell, sum)" : "((SUM)(tap) * (cell) + (sum))", sources::common,
      sources::long_pass);
}

}  // namespace pixlane::opencl
