#pragma once

#include <pixlane/stages.hpp>

namespace pixlane::ops {

/// The red, green or blue of a colour map, from 0 to 255, at an `index` from 0 to 255.
int palette_entry(ColormapName name, int index, int channel);

}  // namespace pixlane::ops
