#include "stages.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <cstring>

#include "arrays.hpp"
#include "bindings.hpp"
#include "io/files.hpp"
#include "ops/settings.hpp"

namespace pixlane::python {
namespace {

Frame read_operand(const std::string& path) { return io::read_image(path).frame; }

nb::tuple frozen(const Kernel& kernel) {
  return nb::make_tuple(nb::make_tuple(kernel.height, kernel.width),
                        nb::bytes(kernel.weights.data(), kernel.weights.size() * sizeof(double)));
}

ops::SettingValue thawed(nb::handle value) {
  if (nb::isinstance<nb::str>(value)) return nb::cast<std::string>(value);
  const auto weights = nb::cast<nb::bytes>(value[1]);
  Kernel kernel{nb::cast<int>(value[0][1]), nb::cast<int>(value[0][0]),
                std::vector<double>(weights.size() / sizeof(double))};
  if (!kernel.weights.empty())
    std::memcpy(kernel.weights.data(), weights.data(), kernel.weights.size() * sizeof(double));
  return kernel;
}

nb::tuple description_of(const Stage& stage) {
  nb::list settings;
  for (const auto& [key, value] : ops::settings_of(stage)) {
    const auto* text = std::get_if<std::string>(&value);
    settings.append(
        nb::make_tuple(key, text != nullptr ? nb::cast(*text) : frozen(std::get<Kernel>(value))));
  }
  return nb::make_tuple(ops::name_of(stage), nb::tuple(settings));
}

nb::list declarations() {
  nb::list stages;
  for (const StageInfo& stage : describe_stages()) {
    nb::list types;
    for (const SampleType type : stage.types) types.append(dtype_of(type));
    nb::list parameters;
    for (const ParameterInfo& each : stage.parameters) {
      parameters.append(
          nb::make_tuple(each.name, each.values, each.default_value, each.required, each.help));
    }
    stages.append(nb::make_tuple(stage.name, stage.summary, types, parameters));
  }
  return stages;
}

}  // namespace

Stage stage_from(nb::handle description) {
  std::vector<ops::Setting> settings;
  for (const nb::handle setting : nb::object(description[1])) {
    settings.push_back({nb::cast<std::string>(setting[0]), thawed(nb::object(setting[1]))});
  }
  return ops::make_stage(nb::cast<std::string>(description[0]), settings, read_operand);
}

void bind_stages(nb::module_& module) {
  module.def("declarations", declarations);
  module.def("complete_stage",
             [](nb::handle description) { return description_of(stage_from(description)); });
  module.def("parse_stages", [](std::string_view text) {
    nb::list descriptions;
    for (const Stage& stage : parse_stages(text)) descriptions.append(description_of(stage));
    return descriptions;
  });
  module.def("load_kernel", [](const std::string& path) { return frozen(Kernel::load(path)); });
}

}  // namespace pixlane::python
