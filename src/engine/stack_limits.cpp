#include "engine/stack_limits.hpp"

#include <array>
#include <numeric>
#include <optional>

#include <pixlane/frame_pool.hpp>

#include "core/fail.hpp"
#include "core/plane.hpp"
#include "primitives/formula.hpp"

namespace pixlane::engine {
namespace {

using KeyCounts = std::vector<std::uint64_t>;
constexpr std::size_t half_keys = 1 << 16;

/// Calls `visit` with a key for each colour sample, or for each of luma. Keys rise as the samples
/// do. An integer's has only a high half, and a sample that is not finite has none.
template <class Visitor>
void for_each_key(const FrameView& frame, Visitor visit) {
  const Format& format = frame.format();
  const Shape shape = plane_shape(format, 0);
  const int colors = shape.channels - (format.alpha ? 1 : 0);
  const int lowest = primitives::levels_of(format.type).lowest;
  const int shift = unused_low_bits(format);
  with_sample_type(format.type, [&]<class T>(T /*sample*/) {
    for (int y = 0; y < shape.height; ++y) {
      const T* pixel = frame.row<T>(y);
      for (int x = 0; x < shape.width; ++x, pixel += shape.channels) {
        for (int c = 0; c < colors; ++c) {
          if constexpr (std::is_integral_v<T>) {
            visit(static_cast<std::uint32_t>((pixel[c] - lowest) >> shift) << 16);
          } else if (std::isfinite(pixel[c])) {
            visit(primitives::float_key(pixel[c]));
          }
        }
      }
    }
  });
}

/// The slot that holds `rank`, which is reduced to a rank within that slot.
std::uint32_t find_rank(const KeyCounts& counts, std::uint64_t& rank) {
  std::uint32_t slot = 0;
  while (slot + 1 < counts.size() && rank >= counts[slot]) rank -= counts[slot++];
  return slot;
}

}  // namespace

Pair<double> stack_limits(const Stretch& stretch, const Pipeline& before,
                          const FrameSource& stack) {
  std::optional<SampleType> type;
  const auto survey = [&](auto visit) {
    const Pipeline pipeline = before.restarted();
    stack([&](const FrameView& frame) {
      Format format = pipeline.output_format(frame.format());
      require(type.value_or(format.type) == format.type,
              "stretch: the frames of a stack must be of one type");
      type = format.type;
      if (!format.is_yuv()) format.layout = Layout::interleaved;
      const Frame result = pooled_frame(format);
      pipeline.run(frame, result);
      for_each_key(result, visit);
    });
  };

  KeyCounts coarse(half_keys);
  survey([&](std::uint32_t key) { ++coarse[key >> 16]; });
  const std::uint64_t total = std::accumulate(coarse.begin(), coarse.end(), std::uint64_t{0});
  if (total == 0 || !type) return 0;
  std::array ranks{primitives::percentile_rank(total, primitives::in_millionths(stretch.low)),
                   primitives::percentile_rank(total, primitives::in_millionths(stretch.high))};
  const std::array slots{find_rank(coarse, ranks[0]), find_rank(coarse, ranks[1])};
  if (*type != SampleType::f32) {
    const double lowest = primitives::levels_of(*type).lowest;
    return {lowest + slots[0], lowest + slots[1]};
  }

  std::array fine{KeyCounts(half_keys), KeyCounts(half_keys)};
  std::uint64_t seen_again = 0;
  survey([&](std::uint32_t key) {
    ++seen_again;
    if (key >> 16 == slots[0]) ++fine[0][key % half_keys];
    if (key >> 16 == slots[1]) ++fine[1][key % half_keys];
  });
  require(seen_again == total, "stretch: the stack was different when it was read again");
  const auto limit = [&](int index) {
    return primitives::float_of_key(slots[index] << 16 | find_rank(fine[index], ranks[index]));
  };
  return {limit(0), limit(1)};
}

}  // namespace pixlane::engine
