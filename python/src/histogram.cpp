#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>

#include <algorithm>

#include <pixlane/histogram.hpp>

#include "arrays.hpp"
#include "bindings.hpp"
#include "core/fail.hpp"
#include "ops/lower.hpp"
#include "released_gil.hpp"

namespace pixlane::python {
namespace {

Histogram count_stack(const Stack& stack, const Binning& binning, const Options& options) {
  Histogram total;
  for (std::int64_t index = 0; index < stack.count(); ++index) {
    Histogram counted = histogram(stack.at(index).readable(0), binning, options);
    if (stack.count() == 1) return counted;
    total += counted;
  }
  if (stack.count() > 0) return total;
  const ops::Bins bins = ops::Bins::resolve(binning, stack.format());
  return {bins.range, std::vector<ChannelHistogram>(stack.format().channels,
                                                    {std::vector<std::uint64_t>(bins.count)})};
}

/// One row a channel: its bins, and then under, over and NaN.
nb::object table_of(const Histogram& counted) {
  auto cells = std::make_unique<std::vector<std::int64_t>>();
  for (const ChannelHistogram& channel : counted.channels) {
    cells->insert(cells->end(), channel.counts.begin(), channel.counts.end());
    for (const std::uint64_t outside : {channel.under, channel.over, channel.nan})
      cells->push_back(static_cast<std::int64_t>(outside));
  }
  std::int64_t* const data = cells->data();
  const std::size_t rows = counted.channels.size();
  const std::size_t columns = cells->size() / rows;
  const nb::capsule owner(cells.release(), [](void* held) noexcept {
    delete static_cast<std::vector<std::int64_t>*>(held);
  });
  return nb::ndarray<nb::numpy, std::int64_t>(data, {rows, columns}, owner).cast();
}

nb::tuple count(nb::handle image, int bins, std::optional<std::pair<double, double>> range,
                nb::handle mask, nb::handle axes, const std::string& device, int threads) {
  const AnyArray input(image, "the image");
  const Stack stack = stack_of(input.array, axes);
  std::optional<AnyArray> masking;
  Binning binning{bins};
  if (range) binning.range = {range->first, range->second};
  Frame mask_frame;
  if (!mask.is_none()) {
    const Array& array = masking.emplace(mask, "the mask").array;
    require(array.rank == 2, "histogram: the mask must have 2 axes (HW), not {}", array.rank);
    binning.mask = mask_frame = Stack(array, {}, false).at(0).readable(0);
  }
  Histogram counted;
  {
    const ReleasedGil released;
    counted = count_stack(stack, binning, {.device = device, .threads = threads});
  }
  return nb::make_tuple(table_of(counted), nb::make_tuple(counted.range.low, counted.range.high));
}

}  // namespace

void bind_histogram(nb::module_& module) {
  using namespace nb::literals;
  module.def("histogram", count, "image"_a, "bins"_a, "range"_a.none(), "mask"_a.none(),
             "axes"_a.none(), "device"_a, "threads"_a = 0);
}

}  // namespace pixlane::python
