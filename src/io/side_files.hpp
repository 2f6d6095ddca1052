#pragma once

#include <memory>
#include <span>
#include <vector>

#include <pixlane/pipeline.hpp>

#include "io/stream.hpp"

namespace pixlane::io {

/// The files of a pipeline's write stages. Like any writer's, they appear at finish().
class SideFiles {
 public:
  /// Throws Error at once if a file exists, is named twice, or cannot hold its frames.
  /// `resamplings` has one for each output, or none to leave the metadata's.
  SideFiles(std::vector<SideOutput> outputs, const Metadata& metadata, const WriteOptions& options,
            std::span<const Resampling> resamplings = {});

  /// A frame for each, to give to Pipeline::run.
  std::vector<Frame> allocate() const;
  void write(std::span<const Frame> frames, const video::Stamp& stamp = {});
  void finish();
  /// Those of all the writers.
  std::vector<std::string> notes() const;

 private:
  std::vector<SideOutput> outputs_;
  std::vector<std::unique_ptr<FrameWriter>> writers_;
};

}  // namespace pixlane::io
