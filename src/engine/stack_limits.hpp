#pragma once

#include <pixlane/pipeline.hpp>

namespace pixlane::engine {

/// The percentiles of `stretch` in what `before` makes of a stack's frames, as the stage would find
/// them in one frame that held them all. It goes through the stack once, and twice for f32.
Pair<double> stack_limits(const Stretch& stretch, const Pipeline& before, const FrameSource& stack);

}  // namespace pixlane::engine
