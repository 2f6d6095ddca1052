// The stages that involve a second image: a branch, a file, or the frame before.
#pragma once

#include <optional>
#include <string>
#include <variant>

#include <pixlane/frame.hpp>

namespace pixlane {

/// Names the current image.
struct Tee {
  std::string name;
};

/// Returns to an image that Tee has named.
struct From {
  std::string name;
};

/// A second operand: a number, a name from Tee, or a frame. A frame has the current image's size,
/// and its channels or one. Its samples must not change while the pipeline lives.
using With = std::variant<std::monostate, double, std::string, Frame>;

/// These four work on values as they are, whatever the operand's type, and leave alpha alone. An
/// integer result saturates.
struct Add {
  With with;
  std::optional<SampleType> dtype = std::nullopt;  ///< The input's type if unset.
};

struct Subtract {
  With with;
  std::optional<SampleType> dtype = std::nullopt;
};

struct Multiply {
  With with;
  double scale = 1;
  std::optional<SampleType> dtype = std::nullopt;
};

/// An integer result is 0 where the operand is.
struct Divide {
  With with;
  double scale = 1;
  std::optional<SampleType> dtype = std::nullopt;
};

/// A weighted mean with this stage's last result, or with another image.
struct Blend {
  double previous = 0;  ///< The last result's share, from 0 up to but not 1.
  With with = {};
  double weight = 0.5;  ///< The share of `with`.
};

/// Makes the current image a side output: see Pipeline::side_outputs.
struct Write {
  std::string path;
  bool overwrite = false;
};

}  // namespace pixlane
