// What a back end implements to run the portable bodies. CUDA sources include this as C++17.
#pragma once

#include <cstdint>

namespace pixlane::portable {

using i64 = std::int64_t;
using u32 = std::uint32_t;
#include "backends/portable/launch_args.h"
#include "backends/portable/task_step.h"

enum class Body {
#define PIXLANE_BODY(name) name,
  PIXLANE_PORTABLE_BODIES(PIXLANE_BODY)
#undef PIXLANE_BODY
};

/// What long_pass.cl reads, and what it sums in. The first four follow SampleType.
enum class PassKind {
  u8_to_floats,
  u16_to_floats,
  s16_to_floats,
  f32_to_floats,
  u16_to_u32,
  u32_to_u64
};

/// One call of a body, in work-groups of `group_size`.
struct Launch {
  static constexpr int buffer_count = 6;
  static constexpr int output_buffer = 4;
  static constexpr int weights_buffer = 5;

  Body body;
  void* buffers[buffer_count];  ///< The four inputs, the output and the weights; null if unused.
  LaunchArgs args;
  std::int64_t groups;
};

}  // namespace pixlane::portable
