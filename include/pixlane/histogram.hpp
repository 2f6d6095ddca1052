#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <pixlane/device.hpp>
#include <pixlane/frame.hpp>

namespace pixlane {

inline constexpr int max_histogram_bins = 1 << 24;

/// The values from `low` up to, but not including, `high`.
struct ValueRange {
  double low = 0;
  double high = 0;

  friend bool operator==(const ValueRange&, const ValueRange&) = default;
};

struct Binning {
  int bins = 0;  ///< 0 is one bin a value for integers, and 256 for f32.
  /// If unset, every value of the frame's depth, or [0, 1) for f32.
  std::optional<ValueRange> range = std::nullopt;
  /// One u8 channel of the frame's size. Only pixels where it is not 0 are counted.
  std::optional<FrameView> mask = std::nullopt;
};

struct ChannelHistogram {
  std::vector<std::uint64_t> counts;
  std::uint64_t under = 0;
  std::uint64_t over = 0;
  std::uint64_t nan = 0;

  friend bool operator==(const ChannelHistogram&, const ChannelHistogram&) = default;
};

struct Histogram {
  ValueRange range;
  std::vector<ChannelHistogram> channels;

  /// Adds another frame's counts. Throws Error if the bins differ, unless this one is empty.
  Histogram& operator+=(const Histogram& other);
  friend bool operator==(const Histogram&, const Histogram&) = default;
};

/// Counts each channel of `frame` into equal bins. Safe to call from several threads at once.
Histogram histogram(const FrameView& frame, const Binning& binning = {},
                    const Options& options = {});

}  // namespace pixlane
