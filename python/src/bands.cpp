#include <nanobind/stl/string_view.h>

#include "arrays.hpp"
#include "bindings.hpp"
#include "engine/band_plan.hpp"
#include "pipeline.hpp"
#include "released_gil.hpp"

namespace pixlane::python {
namespace {

using engine::BandPlan;

/// The H, W and C axes of an array, as Pipeline.run would take them. C is -1 if there is none.
nb::tuple image_axes(nb::handle array, nb::handle letters) {
  const Axes axes = axes_of(BorrowedArray(array, "the image").array(), letters);
  return nb::make_tuple(axes.height, axes.width, axes.channel);
}

/// `frame` is an HWC array, of which only the shape and type count.
void construct_band_plan(BandPlan* self, const NativePipeline& native, nb::handle frame,
                         bool alpha) {
  const BorrowedArray borrowed(frame, "the image");
  const Array& array = borrowed.array();
  const Format format{.width = array.shape[1],
                      .height = array.shape[0],
                      .channels = static_cast<int>(array.shape[2]),
                      .type = array.type,
                      .alpha = alpha};
  new (self) BandPlan(native.pipeline.stages(), format, native.options);
}

/// The shape and dtype of a value as an HWC array. A table is one channel of counters or bytes.
nb::tuple describe_value(const BandPlan& plan, ValueId value) {
  const Shape shape = plan.graph().shape(value);
  if (const std::size_t counter = plan.counter_bytes(value); counter != 0) {
    return nb::make_tuple(nb::make_tuple(shape.height, shape.width / counter, 1),
                          counter == 4 ? "uint32" : "uint64");
  }
  return nb::make_tuple(nb::make_tuple(shape.height, shape.width, shape.channels),
                        dtype_of(shape.type));
}

nb::list describe_values(const BandPlan& plan) {
  nb::list values;
  for (ValueId value = 0; value < plan.graph().value_count(); ++value) {
    values.append(describe_value(plan, value));
  }
  return values;
}

nb::dict runs_by_value(const std::vector<engine::ValueRows>& values) {
  nb::dict all;
  for (const engine::ValueRows& held : values) {
    nb::list runs;
    for (const RowRange run : held.runs) runs.append(nb::make_tuple(run.begin, run.end));
    all[nb::int_(held.value)] = runs;
  }
  return all;
}

/// The bytes of each array, which `arrays` keeps alive.
template <class Byte>
std::vector<std::span<Byte>> bytes_of_each(const nb::list& arrays) {
  using Packed =
      std::conditional_t<std::is_const_v<Byte>, nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>,
                         nb::ndarray<nb::c_contig, nb::device::cpu>>;
  std::vector<std::span<Byte>> spans;
  for (const nb::handle each : arrays) {
    const auto array = nb::cast<Packed>(each, /*convert=*/false);
    spans.emplace_back(static_cast<Byte*>(array.data()), array.nbytes());
  }
  return spans;
}

void run_band(BandPlan& plan, int pass, int begin, int end, const nb::list& sources,
              const nb::list& targets) {
  const auto read = bytes_of_each<const std::byte>(sources);
  const auto written = bytes_of_each<std::byte>(targets);
  const ReleasedGil released;
  plan.run(pass, {begin, end}, read, written);
}

}  // namespace

void bind_bands(nb::module_& module) {
  using namespace nb::literals;
  module.def("image_axes", image_axes, "array"_a, "axes"_a.none());
  module.def("check_device_name", [](std::string_view name) { engine::DeviceName::parse(name); });
  nb::class_<BandPlan>(module, "BandPlan")
      .def("__init__", construct_band_plan)
      .def("values", describe_values)
      .def("pass_count", &BandPlan::pass_count)
      .def("rows", &BandPlan::rows)
      .def("reads",
           [](const BandPlan& plan, int pass, int begin, int end) {
             return runs_by_value(plan.reads(pass, {begin, end}));
           })
      .def("writes",
           [](const BandPlan& plan, int pass, int begin, int end) {
             return runs_by_value(plan.writes(pass, {begin, end}));
           })
      .def("run", run_band);
}

}  // namespace pixlane::python
