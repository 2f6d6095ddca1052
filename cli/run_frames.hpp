#pragma once

#include "run.hpp"

namespace pixlane::cli {

/// Reads, filters and writes every frame, but leaves `writer` unfinished. `options` are those of
/// `pipeline`. The summary lacks only the total time.
RunSummary run_frames(io::FrameReader& reader, const Pipeline& pipeline, io::FrameWriter& writer,
                      const RunCommand& command, const Options& options);

}  // namespace pixlane::cli
