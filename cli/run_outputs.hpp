#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include <pixlane/pipeline.hpp>

#include "adaptation.hpp"
#include "commands.hpp"
#include "io/side_files.hpp"

namespace pixlane::cli {

/// The output and the side outputs of one run, with the pipeline that fills them.
class RunOutputs {
 public:
  /// `options` are those of `given`. `writing` applies to the command's output.
  RunOutputs(const io::FrameReader& reader, const Pipeline& given, const RunCommand& command,
             const Options& options, io::WriteOptions writing);

  /// The given one, with any stages that the outputs need before and after it.
  const Pipeline& pipeline() const { return pipeline_; }

  /// A frame for each side output.
  std::vector<Frame> allocate_sides() const { return sides_->allocate(); }
  void write(const FrameView& frame, std::span<const Frame> sides, const io::video::Stamp& stamp);
  void finish();

  /// What was added, and what the outputs could not keep.
  std::vector<std::string> notes() const;

 private:
  void turn_if_needed();
  void open_main(const io::Resampling& resampling);
  Pipeline extended(const StageWords& first, const StageWords& last) const;
  void note_lost_streams();

  const RunCommand& command_;
  const Options& options_;
  io::WriteOptions writing_;
  Format input_;
  io::Metadata metadata_;
  Pipeline pipeline_;
  std::unique_ptr<io::FrameWriter> main_;
  std::unique_ptr<io::SideFiles> sides_;
  std::vector<std::string> notes_;
};

/// The paths of a pipeline's `write` stages.
std::vector<std::string> side_paths(const Pipeline& pipeline);

}  // namespace pixlane::cli
