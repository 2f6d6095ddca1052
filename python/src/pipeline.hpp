#pragma once

#include <utility>
#include <vector>

#include <pixlane/pipeline.hpp>

namespace pixlane::python {

/// What Python knows as _core.Pipeline.
struct NativePipeline {
  NativePipeline(std::vector<Stage> its_stages, Options its_options)
      : stages(std::move(its_stages)), options(std::move(its_options)), pipeline(stages, options) {}

  std::vector<Stage> stages;
  Options options;
  Pipeline pipeline;
};

}  // namespace pixlane::python
