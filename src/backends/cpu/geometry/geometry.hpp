// The kernels that move pixels. Each factory returns null for an image too narrow for the loops.
#pragma once

#include "backends/cpu/geometry/loops.hpp"
#include "backends/cpu/linear/linear.hpp"

namespace pixlane::cpu::geometry {

using GeometryKernel = linear::LoopKernel<GeometryLoops>;

std::unique_ptr<HostKernel> make_gather(const Node& node, const primitives::Gather& gather,
                                        const GeometryLoops& loops);
std::unique_ptr<HostKernel> make_resample(const Node& node, const GeometryLoops& loops);

/// Adds blocks that make the output's bytes from `begin` to `end`, and perhaps some beside them.
/// Byte i is the input's byte `sources[i]`, or `~sources[i]` itself if that is negative.
void add_picks(RowPicks& picks, std::span<const int> sources, int begin, int end, int input_bytes);

}  // namespace pixlane::cpu::geometry
