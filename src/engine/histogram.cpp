#include <pixlane/histogram.hpp>

#include <tuple>

#include "core/fail.hpp"
#include "core/per_process.hpp"
#include "core/recent.hpp"
#include "engine/operands.hpp"
#include "engine/plan.hpp"
#include "ops/lower.hpp"

namespace pixlane {
namespace {

std::shared_ptr<engine::Plan> plan_for(const Format& format, const ops::Bins& bins, bool masked,
                                       const engine::Placement& placement) {
  using Key = std::tuple<Format, ops::Bins, bool, engine::Placement>;
  auto& plans = process_wide<Recent<Key, engine::Plan>>(4);
  return plans.get({format, bins, masked, placement}, [&] {
    return std::make_shared<engine::Plan>(ops::lower_histogram(format, bins, masked), placement);
  });
}

void check_mask(const Format& mask, const Format& frame) {
  if (mask.width != frame.width || mask.height != frame.height || mask.channels != 1 ||
      mask.type != SampleType::u8) {
    fail(ErrorCode::invalid_argument, "histogram: the mask must be {}x{} gray u8, not {}",
         frame.width, frame.height, to_string(mask));
  }
}

}  // namespace

Histogram histogram(const FrameView& frame, const Binning& binning, const Options& options) {
  const Format& format = frame.format();
  format.validate();
  if (binning.mask) check_mask(binning.mask->format(), format);
  const ops::Bins bins = ops::Bins::resolve(binning, format);
  const auto plan =
      plan_for(format, bins, binning.mask.has_value(), engine::Placement::from(options));

  std::optional<Frame> aligned_copy;
  if (!engine::is_aligned(frame)) aligned_copy = Frame::copy_of(frame);
  engine::Operands inputs(aligned_copy ? *aligned_copy : frame);
  if (binning.mask) inputs.add(*binning.mask);
  std::vector<OwnedHostPlane> owned;
  std::vector<HostPlane> tables;
  engine::Operands outputs;
  for (const ValueId table : plan->graph().outputs()) {
    tables.push_back(owned.emplace_back(plan->graph().shape(table)).plane);
    outputs.add({tables.back(), Memory{}});
  }
  plan->run(inputs.span(), outputs.span());
  return ops::collect_histogram(format, bins, tables);
}

Histogram& Histogram::operator+=(const Histogram& other) {
  if (channels.empty()) return *this = other;
  bool alike = range == other.range && channels.size() == other.channels.size();
  for (std::size_t c = 0; alike && c < channels.size(); ++c) {
    alike = channels[c].counts.size() == other.channels[c].counts.size();
  }
  require(alike, "histogram: cannot add histograms whose channels, bins or ranges differ");
  for (std::size_t c = 0; c < channels.size(); ++c) {
    ChannelHistogram& total = channels[c];
    const ChannelHistogram& more = other.channels[c];
    for (std::size_t bin = 0; bin < total.counts.size(); ++bin)
      total.counts[bin] += more.counts[bin];
    total.under += more.under;
    total.over += more.over;
    total.nan += more.nan;
  }
  return *this;
}

}  // namespace pixlane
