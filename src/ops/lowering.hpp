#pragma once

#include <optional>
#include <vector>

#include <pixlane/frame.hpp>
#include <pixlane/stages.hpp>

#include "core/function_ref.hpp"
#include "ops/lower.hpp"
#include "primitives/graph.hpp"

namespace pixlane::ops {

/// A plane, or a part of one, as a stage sees it.
struct Part {
  ValueId value = 0;
  Shape shape;
  primitives::Levels levels;  ///< What the frame's depth and range allow.
  int zero = 0;               ///< Black, or no colour in a chroma plane.
  bool alpha = false;         ///< The last channel is opacity.
};

using PartFilter = FunctionRef<ValueId(const Part&)>;

/// How much of a frame is in memory at once.
enum class Held { whole, in_bands };

/// A graph under construction, and the frame that the stages so far produce. It knows about planes,
/// luma and alpha, so that a stage only has to say what it does to one Part.
class Lowering {
 public:
  Lowering(const Format& input, bool reproducible, Held held);

  Graph& graph() { return graph_; }
  const Format& format() const { return format_; }
  bool reproducible() const { return reproducible_; }
  /// The value of white and of opaque.
  double full_scale() const;

  /// Filters each plane, or luma (with alpha beside it). A new size or type becomes the frame's.
  void filter_planes(On on, PartFilter filter);
  /// Filters each colour channel, or luma, as one channel of `bits` bits. Alpha is left alone.
  void filter_channels(On on, int bits, PartFilter filter);

  /// Planar or interleaved, for a frame that is one of the two.
  void set_layout(Layout layout) { format_.layout = layout; }

  LoweredPipeline finish(const std::optional<Rect>& crop) &&;

  /// `base` with one of its channels taken from a channel of `source`.
  ValueId with_channel(ValueId base, int channel, ValueId source, int source_channel = 0);

 private:
  Part part(int plane, int depth) const;
  ValueId channel_of(ValueId value, int channel);
  ValueId interleave(const std::vector<ValueId>& channels);
  /// `filter` gets the part's luma alone.
  ValueId filter_luma(const Part& color, PartFilter filter);
  void adopt_shape_of(ValueId value);
  void check_format() const;

  Graph graph_;
  Format format_;
  std::vector<ValueId> planes_;  ///< Planar RGB is one interleaved plane between the stages.
  bool reproducible_;
  Held held_;
};

}  // namespace pixlane::ops
