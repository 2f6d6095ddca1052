// Gather and Resample spelled out for each byte or sample of an output row, so that a kernel need
// not know about channels.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "primitives/graph.hpp"

namespace pixlane::primitives {

/// The node's Gather, or the one that equals a Shuffle that crops the first input's whole pixels.
std::optional<Gather> as_gather(const Node& node);

/// An output row that is all `fill`.
std::vector<std::uint8_t> fill_bytes(const Gather& gather, const Shape& output);

/// For each byte of an output row, its place in the input row, or else ~(its byte of the fill).
/// Not for a Gather that transposes.
std::vector<int> byte_sources(const Gather& gather, const Shape& output);

/// Whether it transposes, fills nothing, and takes neighbouring columns in one direction.
bool is_turn(const Gather& gather);

/// Whether it weighs blocks of 2x2 u8 samples, and clamps nothing.
bool has_two_byte_taps(const Resample& resample, SampleType type);

/// Whether each output is the mean of two inputs.
bool averages_pairs(const Resample::Axis& axis);

/// A horizontal axis with an entry for each output sample. Taps lie `channels` samples apart.
struct SampleTaps {
  int taps = 1;
  int channels = 1;
  std::vector<int> first;      ///< Of the input's samples.
  std::vector<float> weights;  ///< [tap][output sample]
};

/// Entries that weigh nothing make the length a multiple of `multiple`.
SampleTaps sample_taps(const Resample::Axis& axis, int channels, int multiple = 1);

}  // namespace pixlane::primitives
