#include <pixlane/pipeline.hpp>

#include <optional>

#include "core/fail.hpp"
#include "core/recent.hpp"
#include "engine/operands.hpp"
#include "engine/plan.hpp"
#include "ops/lower.hpp"
#include "primitives/footprint.hpp"

namespace pixlane {
namespace {

/// Each remembered format keeps its working memory, which on a GPU is a few frames.
constexpr std::size_t remembered_formats = 8;

struct FormatPlan {
  FormatPlan(ops::LoweredPipeline lowered, const engine::Placement& placement)
      : output(lowered.output), plan(std::move(lowered.graph), placement) {}

  Format output;
  engine::Plan plan;
};

/// As much of the `available` margins as `graph` reads.
Margins margins_read(const Graph& graph, const Format& format, const Margins& available) {
  const Reach reach = reach_of(graph);
  if (reach.whole_frame) return available;
  const std::int64_t step = format.is_yuv() ? 2 : 1;  // A chroma sample may span two pixels.
  const std::int64_t x = step * reach.x;
  const std::int64_t y = step * reach.y;
  return {std::min(x, available.left), std::min(y, available.top), std::min(x, available.right),
          std::min(y, available.bottom)};
}

}  // namespace

class Pipeline::State {
 public:
  State(std::vector<Stage> stages, const Options& options)
      : stages_(std::move(stages)), reproducible_(options.reproducible) {
    for (const Stage& stage : stages_) ops::validate(stage);
    placement_ = engine::Placement::from(options);
  }

  Trace* trace() const { return placement_.trace.get(); }

  /// The plan for frames of `format`, whose result leaves out `margins`.
  std::shared_ptr<FormatPlan> plan_for(const Format& format, const Margins& margins = {}) {
    return plans_.get({format, margins}, [&] {
      std::optional<Rect> crop;
      if (margins != Margins{}) {
        crop = {margins.left, margins.top, format.width - margins.left - margins.right,
                format.height - margins.top - margins.bottom};
      }
      return std::make_shared<FormatPlan>(ops::lower_pipeline(stages_, format, reproducible_, crop),
                                          placement_);
    });
  }

 private:
  std::vector<Stage> stages_;
  bool reproducible_;
  engine::Placement placement_;
  Recent<std::pair<Format, Margins>, FormatPlan> plans_{remembered_formats};
};

Pipeline::Pipeline(std::vector<Stage> stages, const Options& options)
    : state_(std::make_shared<State>(std::move(stages), options)) {}

Format Pipeline::output_format(const Format& input) const {
  return state_->plan_for(input)->output;
}

RunReport Pipeline::run(const FrameView& input, const MutableFrameView& output) const {
  const Trace::Span span(state_->trace(), "filter");
  std::shared_ptr<FormatPlan> planned = state_->plan_for(input.format());
  engine::check_output(output, planned->output);

  FrameView source = input;
  if (input.margins() != Margins{}) {
    const Format& format = input.format();
    require(planned->output.width == format.width && planned->output.height == format.height,
            "a region that reads its parent cannot change its size");
    const Margins read = margins_read(planned->plan.graph(), format, input.margins());
    source = input.region({-read.left, -read.top, read.left + format.width + read.right,
                           read.top + format.height + read.bottom});
    planned = state_->plan_for(source.format(), read);
  }

  Frame input_copy;
  if (!engine::is_aligned(source) || engine::overlaps_unsafely(source, output)) {
    input_copy = Frame::copy_of(source);
    source = input_copy;
  }
  const engine::Operands inputs(source);
  if (engine::is_aligned(output)) {
    return planned->plan.run(inputs.span(), engine::Operands(output).span());
  }
  const Frame result(planned->output);
  RunReport report = planned->plan.run(inputs.span(), engine::Operands(result).span());
  copy_samples(result, output);
  return report;
}

Frame Pipeline::operator()(const FrameView& input) const {
  Frame output(output_format(input.format()));
  run(input, output);
  return output;
}

}  // namespace pixlane
