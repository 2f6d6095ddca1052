// The stages that look at a pixel's neighbours, or at the histogram.
#pragma once

#include <optional>

#include <pixlane/format.hpp>
#include <pixlane/stages/parameters.hpp>

namespace pixlane {

/// Changes nothing. On a forced GPU it really makes the round trip.
struct Copy {};

/// cv::GaussianBlur. Give `sigma`, `ksize` or both.
struct Gaussian {
  Pair<double> sigma = 0;
  Pair<int> ksize = 0;
  Border border = Border::reflect101;
  On on = On::channels;
};

/// cv::filter2D: correlation with a kernel that is neither flipped nor normalised.
struct Filter2d {
  Kernel kernel;
  int anchor_x = -1;  ///< -1 is the centre.
  int anchor_y = -1;
  double delta = 0;
  std::optional<SampleType> dtype = std::nullopt;  ///< The input's type if unset.
  Border border = Border::reflect101;
  On on = On::channels;
};

/// Matrix convolution, as scipy.signal.convolve2d.
struct Convolve {
  Kernel kernel;
  ConvolveMode mode = ConvolveMode::same;
  std::optional<SampleType> dtype = std::nullopt;  ///< The input's type if unset.
  Border border = Border::constant;
  On on = On::channels;
};

/// cv::bilateralFilter. A sigma of 0 copies the input.
struct Bilateral {
  int d = 0;  ///< The window's diameter; 0 takes it from `sigma_space`.
  Amount sigma_color = 0;
  double sigma_space = 0;
  Border border = Border::reflect101;
  On on = On::channels;
};

/// cv::equalizeHist.
struct Equalize {
  int bits = 0;  ///< 0 is the frame's depth.
  On on = On::luma;
  double smooth = 0;  ///< The share that earlier frames' tables keep, from 0 up to but not 1.
};

/// cv::CLAHE.
struct Clahe {
  double clip = 40;     ///< 0 turns clipping off.
  Pair<int> tiles = 8;  ///< How many tiles across (x) and down (y).
  int bits = 0;         ///< 0 is the frame's depth.
  On on = On::luma;
  double smooth = 0;  ///< The share that earlier frames' tables keep, from 0 up to but not 1.
};

/// cv::boxFilter and cv::blur: the mean of a window, or its sum.
struct Box {
  Pair<int> ksize = 0;
  bool normalize = true;
  int anchor_x = -1;  ///< -1 is the centre.
  int anchor_y = -1;
  std::optional<SampleType> dtype = std::nullopt;  ///< The input's type if unset.
  Border border = Border::reflect101;
  On on = On::channels;
};

/// cv::Sobel and cv::Scharr: a derivative of order `dx` across and `dy` down.
struct Sobel {
  static constexpr int scharr = -1;  ///< As `ksize`.

  int dx = 0;
  int dy = 0;
  int ksize = 3;  ///< Odd, up to 31. With 1, nothing is smoothed.
  double scale = 1;
  double delta = 0;
  std::optional<SampleType> dtype = std::nullopt;  ///< The input's type if unset.
  Border border = Border::reflect101;
  On on = On::channels;
};

/// cv::Laplacian: the sum of the second derivatives across and down.
struct Laplacian {
  int ksize = 1;  ///< Odd, up to 31. With 1, only the four nearest neighbours count.
  double scale = 1;
  double delta = 0;
  std::optional<SampleType> dtype = std::nullopt;  ///< The input's type if unset.
  Border border = Border::reflect101;
  On on = On::channels;
};

/// cv::sepFilter2D: correlation with one list of weights across and another down.
struct Separable {
  Kernel kernel_x;  ///< One row or one column.
  Kernel kernel_y;
  int anchor_x = -1;  ///< -1 is the centre.
  int anchor_y = -1;
  double delta = 0;
  std::optional<SampleType> dtype = std::nullopt;  ///< The input's type if unset.
  Border border = Border::reflect101;
  On on = On::channels;
};

/// Adds `amount` times the difference between the image and its Gaussian blur.
struct Unsharp {
  Pair<double> sigma = 1;
  double amount = 1;
  Pair<int> ksize = 0;
  Border border = Border::reflect101;
  On on = On::channels;
};

/// cv::medianBlur.
struct Median {
  int ksize = 3;  ///< 3 or 5.
  Border border = Border::replicate;
  On on = On::channels;
};

}  // namespace pixlane
