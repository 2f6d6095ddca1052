#include <cmath>
#include <limits>

#include "core/fail.hpp"
#include "ops/lower.hpp"
#include "primitives/arithmetic.hpp"
#include "primitives/tables.hpp"

namespace pixlane::ops {
namespace {

primitives::EqualBins equal_bins(const Bins& bins) {
  return {bins.count, static_cast<float>(bins.range.low), static_cast<float>(bins.range.high)};
}

ValueRange default_range(const Format& format) {
  if (format.type == SampleType::f32) return {0, 1};
  const double lowest = primitives::levels_of(format.type).lowest;
  return {lowest, lowest + std::ldexp(1.0, format.depth())};
}

/// Whether a table's `slots` are the bins already, as they are by default for integers.
bool has_bin_per_slot(const Format& format, const Bins& bins, int slots) {
  return format.type != SampleType::f32 && bins.count == slots && unused_low_bits(format) == 0 &&
         bins.range.low == primitives::levels_of(format.type).lowest &&
         bins.range.high == bins.range.low + slots;
}

}  // namespace

Bins Bins::resolve(const Binning& binning, const Format& format) {
  const ValueRange range = binning.range.value_or(default_range(format));
  constexpr double largest = std::numeric_limits<float>::max();
  require(std::abs(range.low) <= largest && std::abs(range.high) <= largest &&
              static_cast<float>(range.low) < static_cast<float>(range.high),
          "histogram: the range must be two finite numbers that rise, not {} and {}", range.low,
          range.high);
  double count = binning.bins;
  if (count == 0) count = format.type == SampleType::f32 ? 256 : std::ceil(range.high - range.low);
  require(count >= 1 && count <= max_histogram_bins, "histogram: bins must be 1 to {}, not {}",
          max_histogram_bins, count);
  return {static_cast<int>(count), range};
}

Graph lower_histogram(const Format& format, const Bins& bins, bool masked) {
  Graph graph;
  const int planes = format.plane_count();
  for (int plane = 0; plane < planes; ++plane) graph.add_input(plane_shape(format, plane));
  if (masked) graph.add_input({graph.shape(0).width, graph.shape(0).height});
  primitives::Histogram histogram;
  if (format.type == SampleType::f32) histogram.edges = equal_bins(bins).edges();
  for (ValueId plane = 0; plane < planes; ++plane) {
    std::vector<ValueId> inputs{plane};
    if (masked) {
      if (graph.shape(plane).width != format.width || graph.shape(plane).height != format.height) {
        fail(ErrorCode::unsupported,
             "histogram: a mask does not fit subsampled chroma; count the Y plane as a gray frame");
      }
      inputs.push_back(planes);
    }
    graph.add_output(graph.add_table(histogram, inputs));
  }
  return graph;
}

Histogram collect_histogram(const Format& format, const Bins& bins,
                            std::span<const HostPlane> tables) {
  const primitives::EqualBins rule = equal_bins(bins);
  const int lowest = primitives::levels_of(format.type).lowest;
  Histogram result{bins.range, {}};
  for (const HostPlane& table : tables) {
    const int slots = table.shape.width / static_cast<int>(sizeof(std::uint64_t));
    for (int channel = 0; channel < table.shape.height; ++channel) {
      ChannelHistogram& out = result.channels.emplace_back();
      const auto* counts = table.row<std::uint64_t>(channel);
      if (has_bin_per_slot(format, bins, slots)) {
        out.counts.assign(counts, counts + slots);
        continue;
      }
      out.counts.resize(bins.count);
      for (int index = 0; index < slots; ++index) {
        if (counts[index] == 0) continue;
        const int slot =
            format.type == SampleType::f32
                ? index
                : rule.slot(static_cast<float>(lowest + (index >> unused_low_bits(format))));
        if (slot == 0) {
          out.under += counts[index];
        } else if (slot <= bins.count) {
          out.counts[slot - 1] += counts[index];
        } else {
          (slot == bins.count + 1 ? out.over : out.nan) += counts[index];
        }
      }
    }
  }
  return result;
}

}  // namespace pixlane::ops
