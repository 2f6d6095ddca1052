#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <pixlane/format.hpp>

namespace pixlane {

/// What lies beyond the edge, shown to the left of a row `abcd`.
enum class Border {
  reflect101,  ///< dcb|abcd
  reflect,     ///< cba|abcd
  replicate,   ///< aaa|abcd
  wrap,        ///< bcd|abcd
  constant,    ///< 000|abcd, or black in YUV
};

/// Which part of a colour frame a stage works on.
enum class On { channels, luma };

enum class ConvolveMode { same, full, valid };

/// A value for each axis. One number sets both.
template <class T>
struct Pair {
  T x{};
  T y{};

  constexpr Pair() = default;
  constexpr Pair(T both) : x(both), y(both) {}
  constexpr Pair(T along_x, T along_y) : x(along_x), y(along_y) {}
  friend bool operator==(const Pair&, const Pair&) = default;
};

/// A difference between samples: in sample units, or as a percentage of the frame's full scale.
struct Amount {
  double value = 0;
  bool is_percent = false;

  constexpr Amount() = default;
  constexpr Amount(double sample_units) : value(sample_units) {}
  static constexpr Amount percent(double of_full_scale) {
    Amount amount(of_full_scale);
    amount.is_percent = true;
    return amount;
  }
};

/// A matrix of weights, row by row.
struct Kernel {
  int width = 0;
  int height = 0;
  std::vector<double> weights;

  /// Reads a .npy, .csv or .txt file.
  static Kernel load(const std::string& path);
};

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
};

/// cv::CLAHE.
struct Clahe {
  double clip = 40;     ///< 0 turns clipping off.
  Pair<int> tiles = 8;  ///< How many tiles across (x) and down (y).
  int bits = 0;         ///< 0 is the frame's depth.
  On on = On::luma;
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

using Stage = std::variant<Copy, Gaussian, Filter2d, Convolve, Bilateral, Equalize, Clahe, Box,
                           Sobel, Laplacian, Separable>;

/// Reads one `name` or `name:key=value,key=value`, with any kernel file that it names.
Stage parse_stage(std::string_view word);
/// Reads stages that white space separates. Single quotes protect a comma or a space.
std::vector<Stage> parse_stages(std::string_view text);

struct ParameterInfo {
  std::string name;
  std::string values;         ///< What it takes, such as "number" or "luma|channels".
  std::string default_value;  ///< Empty where it is required or depends on the frame.
  bool required = false;
  std::string help;
};

struct StageInfo {
  std::string name;
  std::string summary;
  std::vector<SampleType> types;  ///< What it accepts, on every device and with 1 to 4 channels.
  std::vector<ParameterInfo> parameters;
};

std::vector<StageInfo> describe_stages();
/// Throws Error, suggesting the nearest name, if there is no such stage.
StageInfo describe_stage(std::string_view name);

}  // namespace pixlane
