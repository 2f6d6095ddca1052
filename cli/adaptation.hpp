// What `run` adds to the stages and changes in the metadata, so that an output looks as it should.
#pragma once

#include <string>
#include <vector>

#include <pixlane/pipeline.hpp>

#include "io/stream.hpp"

namespace pixlane::cli {

/// Stages as the user would write them, so that a note can say what was added.
using StageWords = std::vector<std::string>;

/// Whether a stage's parameters name a place or a direction in the picture.
bool depends_on_orientation(const std::vector<Stage>& stages);

/// What turns stored frames as a player would.
StageWords turn_upright(io::Orientation orientation, const Format& stored);

/// The conversions to try, best first, if the output cannot hold the `filtered` frames. None drops
/// depth or alpha.
std::vector<StageWords> conversions(const Format& input, const Format& filtered,
                                    const std::string& path, const io::WriteOptions& options);

/// What has become of the grid of pixels at each side output, and last at the output.
std::vector<io::Resampling> resamplings(const Pipeline& pipeline, const Format& input,
                                        io::Resampling so_far);

}  // namespace pixlane::cli
