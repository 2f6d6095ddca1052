#pragma once

#include "run.hpp"

namespace pixlane::cli {

/// For a progress bar: an estimate, or 0 if there is none.
std::int64_t expected_frames(const io::Metadata& input, const RunCommand& command);

/// Reads, filters and writes every frame, but leaves `writer` unfinished. `options` are those of
/// `pipeline`. The summary lacks only the total time.
RunSummary run_frames(io::FrameReader& reader, const Pipeline& pipeline, io::FrameWriter& writer,
                      const RunCommand& command, const Options& options);

}  // namespace pixlane::cli
