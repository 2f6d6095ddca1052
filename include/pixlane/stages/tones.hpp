// The stages that change a pixel's type, colour or brightness.
#pragma once

#include <optional>

#include <pixlane/format.hpp>
#include <pixlane/stages/parameters.hpp>

namespace pixlane {

enum class ChannelLayout { interleaved, planar };

/// sample * scale + offset, in another type or layout. Nothing is rescaled unless `scale` says so.
struct Convert {
  std::optional<SampleType> dtype = std::nullopt;  ///< The input's type if unset.
  PerChannel scale = 1;
  PerChannel offset = 0;
  int bits = 0;  ///< The result's depth. 0 is all of `dtype`, or without that the input's depth.
  std::optional<ChannelLayout> layout = std::nullopt;
};

/// `yuv` is three channels side by side; the forms after it are the frame layouts of those names.
enum class ColorForm { gray, rgb, bgr, rgba, bgra, yuv, yuv444, yuv422, yuv420, nv12 };

/// cv::cvtColor. `matrix` and `range` describe the YUV side: the result if that is YUV, and
/// otherwise the input. Unset, they are the frame's, or BT.601 and limited.
struct Color {
  ColorForm to = ColorForm::rgb;
  std::optional<ColorForm> from = std::nullopt;  ///< What plain channels hold: rgb, bgr or yuv.
  std::optional<ColorMatrix> matrix = std::nullopt;
  std::optional<ColorRange> range = std::nullopt;
};

/// cv::LUT.
struct Lut {
  /// An entry for each level of the frame's depth: one list, or a column for each channel. Several
  /// columns make a gray frame a colour one.
  Kernel table;
  std::optional<SampleType> dtype = std::nullopt;  ///< The input's type if unset.
};

/// Raises each sample, as a share of full scale, to a power. Under 1 brightens.
struct Gamma {
  double gamma = 1;
};

enum class ThresholdType { binary, binary_inv, trunc, tozero, tozero_inv };

/// cv::threshold.
struct Threshold {
  Amount thresh = 0;
  Amount maxval = Amount::percent(100);
  ThresholdType type = ThresholdType::binary;
};

enum class Over { frame, stack };

/// Maps two percentiles to black and white, with one mapping for all colour channels.
struct Stretch {
  double low = 0.5;
  double high = 99.5;
  Over over = Over::frame;                            ///< For a stack, see Pipeline::fit.
  std::optional<SampleType> dtype = std::nullopt;     ///< The input's type if unset.
  std::optional<Pair<double>> limits = std::nullopt;  ///< Two values in place of the percentiles.
};

enum class ColormapName { viridis, magma, inferno, plasma, cividis, turbo, jet, hot, gray };

/// From brightness to RGB u8.
struct Colormap {
  ColormapName name = ColormapName::viridis;
};

}  // namespace pixlane
