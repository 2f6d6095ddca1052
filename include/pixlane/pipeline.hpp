#pragma once

#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <pixlane/device.hpp>
#include <pixlane/frame.hpp>
#include <pixlane/stages.hpp>
#include <pixlane/transfer.hpp>

namespace pixlane {

/// What one run did.
struct RunReport {
  std::string device;  ///< Such as "cpu" or "cuda:0".
  /// The kernel variants in order, such as "bilateral_u8/avx2". Shared, so a run allocates nothing.
  std::shared_ptr<const std::vector<std::string>> kernels;
  int uploads = 0;  ///< Frames moved to the device.
  int downloads = 0;
  TransferReport transfer = {};
};

/// A chain of stages. It plans once for each format that it meets and keeps its working memory.
/// Any number of threads may use one pipeline, or copies of it, at once.
class Pipeline {
 public:
  /// Throws Error on a bad parameter or option, and if a forced device is missing.
  explicit Pipeline(std::vector<Stage> stages, const Options& options = {});
  explicit Pipeline(std::initializer_list<Stage> stages, const Options& options = {})
      : Pipeline(std::vector<Stage>(stages), options) {}
  explicit Pipeline(std::string_view text, const Options& options = {})
      : Pipeline(parse_stages(text), options) {}

  /// Throws Error if a stage cannot take such frames.
  Format output_format(const Format& input) const;

  /// Filters `input` into `output`, which has the size, type and layout of output_format(), and
  /// returns when it is written. The two may overlap. Frames in CUDA memory must be ready: finish
  /// the work that writes them first.
  RunReport run(const FrameView& input, const MutableFrameView& output) const;

  /// Filters into a new host frame.
  Frame operator()(const FrameView& input) const;

 private:
  class State;
  std::shared_ptr<State> state_;
};

}  // namespace pixlane
