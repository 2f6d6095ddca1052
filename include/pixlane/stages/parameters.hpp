#pragma once

#include <initializer_list>
#include <string>
#include <vector>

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

/// One number for all channels, or one for each.
struct PerChannel {
  std::vector<double> values;

  PerChannel(double for_all) : values{for_all} {}
  PerChannel(std::initializer_list<double> for_each) : values(for_each) {}
};

}  // namespace pixlane
