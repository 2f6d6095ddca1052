// The host's side of the kernels that walk down strips (kernels/strips.cuh).
#pragma once

#include "backends/cuda/variants.hpp"

namespace pixlane::cuda {

/// Where a filter keeps the rows of its windows that came with earlier steps.
enum class Keeps { pixels, planes };

/// Counts the stages of the rings whose `step` and pitches are set, and adds their shared memory.
void add_rings(Variant& variant, const primitives::Window& window, Keeps keeps);

/// The strip height with which the blocks finish `rows` rows soonest.
int strip_height(const Tiling& tiling, int window_height, int rows);

}  // namespace pixlane::cuda
