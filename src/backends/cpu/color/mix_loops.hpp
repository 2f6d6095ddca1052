// The SIMD loops of Mix. They keep to the rules in linear/loops.hpp.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "backends/cpu/linear/loops.hpp"

namespace pixlane::cpu::color {

struct MixLoops {
  /// Makes `count` pixels of a Mix from u8 to all of u8. `count` is at least `max_vector_bytes`.
  using ByteMix = void (*)(std::array<const std::byte*, 3> rows, const primitives::Mix& mix,
                           int count, std::byte* out);

  std::int64_t target;

  /// To three channels, from an even number of pixels whose chroma is in one row or in two.
  ByteMix decode_semiplanar;
  ByteMix decode_planar;
  /// From the first three of 3 or 4 channels, in order or reversed. One that `gathers` takes blocks
  /// of 2 by 2 from two rows. Null for an output that has no loop.
  ByteMix (*encode)(int input_channels, int output_channels, bool gathers);

  /// Writes each of `count` values twice.
  void (*repeat)(const float* row, int count, float* out);
  /// Adds two neighbours in `row`, one after the other, to each of `count` sums, which it rounds up
  /// to whole vectors.
  void (*add_pairs)(const float* row, int count, float* sums);
  /// One channel of a Mix.
  void (*weigh)(std::array<float*, 3> sources, const primitives::Mix& mix, int channel, int count,
                float* out);
};

/// The loops of the current SIMD target, or null where there is none.
const MixLoops* mix_loops();

}  // namespace pixlane::cpu::color
