#pragma once

#include <memory>

#include "io/codecs.hpp"

namespace pixlane::io {

/// A writer of planar frames, made from one that takes only interleaved ones.
std::unique_ptr<FrameWriter> make_interleaving_writer(const OutputRequest& request,
                                                      decltype(&make_png_writer) make_writer);

}  // namespace pixlane::io
