// The plain serial implementation of every primitive, which all others must equal.
#pragma once

#include <span>

#include "core/plane.hpp"
#include "primitives/graph.hpp"

namespace pixlane::reference {

/// Does `rows` of a node's work (see work_rows), reading only the rows that rows_read names.
void run(const Node& node, std::span<const HostPlane> inputs, const HostPlane& output,
         RowRange rows);

struct Call {
  std::span<const HostPlane> inputs;
  const HostPlane& output;
  RowRange rows;
};

void apply(const primitives::FixedSeparable& filter, const Call& call);
void apply(const primitives::FloatSeparable& filter, const Call& call);
void apply(const primitives::FixedDense& filter, const Call& call);
void apply(const primitives::FloatDense& filter, const Call& call);
void apply(const primitives::FixedBilateral& filter, const Call& call);
void apply(const primitives::FloatBilateral& filter, const Call& call);

void apply(const primitives::Shuffle& shuffle, const Call& call);
void apply(const primitives::Luma& luma, const Call& call);
void apply(const primitives::AddLuma& add, const Call& call);
void apply(const primitives::Premultiply& premultiply, const Call& call);
void apply(const primitives::Unpremultiply& unpremultiply, const Call& call);

void apply(const primitives::Histogram& histogram, const Call& call);
void apply(const primitives::EqualizeTable& equalize, const Call& call);
void apply(const primitives::Lookup& lookup, const Call& call);
void apply(const primitives::TileCounts& counts, const Call& call);
void apply(const primitives::ClaheTables& tables, const Call& call);
void apply(const primitives::ClaheBlend& blend, const Call& call);

void apply(const primitives::SmoothTable& smooth, const Call& call);
void apply(const primitives::Percentiles& percentiles, const Call& call);

void apply(const primitives::Formula& formula, const Call& call);
void apply(const primitives::Mix& mix, const Call& call);
void apply(const primitives::WindowMedian& median, const Call& call);
void apply(const primitives::Gather& gather, const Call& call);
void apply(const primitives::Resample& resample, const Call& call);

}  // namespace pixlane::reference
