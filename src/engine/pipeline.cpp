#include <pixlane/pipeline.hpp>

#include <chrono>
#include <optional>
#include <tuple>

#include <pixlane/frame_pool.hpp>

#include "core/fail.hpp"
#include "core/per_process.hpp"
#include "core/recent.hpp"
#include "engine/operands.hpp"
#include "engine/plan.hpp"
#include "ops/lower.hpp"
#include "primitives/footprint.hpp"

namespace pixlane {
namespace {

/// Each remembered format keeps its working memory, which on a GPU is a few frames.
constexpr std::size_t remembered_formats = 8;

/// Enough for `auto` and the online selector to settle, unless the frames take too long.
constexpr int warm_up_frames = 64;
constexpr std::chrono::seconds warm_up_time{2};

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

  /// The plan for frames of `format`, whose result leaves out `margins` and perhaps has `layout`.
  std::shared_ptr<FormatPlan> plan_for(const Format& format, const Margins& margins = {},
                                       std::optional<Layout> layout = std::nullopt) {
    return plans_.get(remembered_formats).get({format, margins, layout}, [&] {
      std::optional<Rect> crop;
      if (margins != Margins{}) {
        crop = {margins.left, margins.top, format.width - margins.left - margins.right,
                format.height - margins.top - margins.bottom};
      }
      return std::make_shared<FormatPlan>(
          ops::lower_pipeline(stages_, format, reproducible_, crop, layout), placement_);
    });
  }

  /// Checks that the frames suit each other, and widens `source` by the margins that are read.
  std::shared_ptr<FormatPlan> plan_for(FrameView& source, const FrameView& output) {
    const Format format = source.format();
    std::shared_ptr<FormatPlan> planned = plan_for(format);
    std::optional<Layout> layout;
    if (const Format& given = output.format();
        given.layout != planned->output.layout && !given.is_yuv() && !planned->output.is_yuv()) {
      layout = given.layout;
      planned = plan_for(format, {}, layout);
    }
    engine::check_output(output, planned->output);
    if (source.margins() == Margins{}) return planned;

    require(planned->output.width == format.width && planned->output.height == format.height,
            "a region that reads its parent cannot change its size");
    const Margins read = margins_read(planned->plan.graph(), format, source.margins());
    source = source.region({-read.left, -read.top, read.left + format.width + read.right,
                            read.top + format.height + read.bottom});
    return plan_for(source.format(), read, layout);
  }

 private:
  std::vector<Stage> stages_;
  bool reproducible_;
  engine::Placement placement_;
  PerProcess<Recent<std::tuple<Format, Margins, std::optional<Layout>>, FormatPlan>> plans_;
};

struct Completion::State {
  std::shared_ptr<FormatPlan> planned;
  std::shared_ptr<Event> done;
};

bool Completion::is_done() const { return state_->done->is_reached(); }

void Completion::wait() const { state_->done->wait(); }

Pipeline::Pipeline(std::vector<Stage> stages, const Options& options)
    : state_(std::make_shared<State>(std::move(stages), options)) {}

Format Pipeline::output_format(const Format& input) const {
  return state_->plan_for(input)->output;
}

RunReport Pipeline::run(const FrameView& input, const MutableFrameView& output) const {
  const Trace::Span span(state_->trace(), "filter");
  FrameView source = input;
  const std::shared_ptr<FormatPlan> planned = state_->plan_for(source, output);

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

Completion Pipeline::enqueue(const FrameView& input, const MutableFrameView& output,
                             CudaStream stream) const {
  FrameView source = input;
  auto queued = std::make_shared<Completion::State>();
  queued->planned = state_->plan_for(source, output);
  engine::is_aligned(source);  // For device memory, these throw or return true.
  engine::is_aligned(output);
  queued->done = queued->planned->plan.enqueue(stream.handle, engine::Operands(source).span(),
                                               engine::Operands(output).span());
  return Completion(std::move(queued));
}

RunReport Pipeline::warm_up(const FrameView& input) const {
  const Frame output = pooled_frame(output_format(input.format()));
  run(input, output);
  FrameView source = input;
  state_->plan_for(source, output)->plan.expect_long_job();
  RunReport report = run(input, output);
  const auto deadline = std::chrono::steady_clock::now() + warm_up_time;
  for (int frame = 0; frame < warm_up_frames && report.downloads != 0 &&
                      std::chrono::steady_clock::now() < deadline;
       ++frame) {
    report = run(input, output);
  }
  return report;
}

Frame Pipeline::operator()(const FrameView& input) const {
  Frame output(output_format(input.format()));
  run(input, output);
  return output;
}

}  // namespace pixlane
