// The kernels that move pixels. Each factory returns null for an image too narrow for the loops.
#pragma once

#include "backends/cpu/geometry/loops.hpp"
#include "backends/cpu/linear/linear.hpp"

namespace pixlane::cpu::geometry {

using GeometryKernel = linear::LoopKernel<GeometryLoops>;

std::unique_ptr<HostKernel> make_gather(const Node& node, const primitives::Gather& gather,
                                        const GeometryLoops& loops);
std::unique_ptr<HostKernel> make_resample(const Node& node, const GeometryLoops& loops);

/// Picks that make each byte i of the output the input's byte `sources[i]`, or `~sources[i]` itself
/// if that is negative. They may leave out the bytes from `gap_begin` to `gap_end`.
RowPicks make_picks(std::span<const int> sources, int input_bytes, int widest_piece,
                    int gap_begin = 0, int gap_end = 0);

}  // namespace pixlane::cpu::geometry
