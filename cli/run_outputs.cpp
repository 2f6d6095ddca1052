#include "run_outputs.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "io/files.hpp"
#include "io/footage.hpp"
#include "io/output_file.hpp"
#include "io/y4m_tags.hpp"

namespace pixlane::cli {
namespace {

/// The input's, but for what the command's options change.
io::Metadata metadata_to_write(io::Metadata metadata, const RunCommand& command) {
  std::optional<std::int64_t>& count = metadata.frame_count;
  if (command.frames == 1 || (command.frames != 0 && count > command.frames))
    count = command.frames;
  if (command.live && count != 1) count.reset();
  // FFmpeg's readers have dealt with the rate themselves.
  if (command.read.video.rate && !metadata.video.source) {
    io::set_ratio_tag(metadata.y4m_tags, io::rate_key, *command.read.video.rate);
  }
  return metadata;
}

}  // namespace

std::vector<std::string> side_paths(const Pipeline& pipeline) {
  std::vector<std::string> paths;
  for (const Stage& stage : pipeline.stages()) {
    if (const auto* write = std::get_if<Write>(&stage)) paths.push_back(write->path);
  }
  return paths;
}

RunOutputs::RunOutputs(const io::FrameReader& reader, const Pipeline& given,
                       const RunCommand& command, const Options& options, io::WriteOptions writing)
    : command_(command),
      options_(options),
      writing_(std::move(writing)),
      input_(reader.format()),
      metadata_(metadata_to_write(reader.metadata(), command)),
      pipeline_(given.restarted()) {
  turn_if_needed();
  const std::vector<io::Resampling> each = resamplings(pipeline_, input_, metadata_.resampling);
  open_main(each.back());
  sides_ =
      std::make_unique<io::SideFiles>(pipeline_.side_outputs(input_), metadata_, writing_, each);
  note_lost_streams();
}

Pipeline RunOutputs::extended(const StageWords& first, const StageWords& last) const {
  std::vector<Stage> stages = parse_stages(join(first, " "));
  stages.insert(stages.end(), pipeline_.stages().begin(), pipeline_.stages().end());
  for (const std::string& word : last) stages.push_back(parse_stage(word));
  return Pipeline(std::move(stages), options_);
}

void RunOutputs::turn_if_needed() {
  io::Orientation& orientation = metadata_.video.orientation;
  if (orientation.is_upright()) return;
  const auto side_keeps_tag = [](const std::string& path) { return io::keeps_rotation(path, {}); };
  if (io::keeps_rotation(command_.output, writing_) &&
      std::ranges::all_of(side_paths(pipeline_), side_keeps_tag) &&
      !depends_on_orientation(pipeline_.stages())) {
    return;
  }
  const StageWords turn = turn_upright(std::exchange(orientation, {}), input_);
  pipeline_ = extended(turn, {});
  notes_.push_back(
      fmt::format("turned {} upright first, with {}", quote(command_.input), join(turn, " ")));
}

void RunOutputs::open_main(const io::Resampling& resampling) {
  const Format filtered = pipeline_.output_format(input_);
  io::Metadata metadata = metadata_;
  metadata.resampling = resampling;
  std::vector<StageWords> endings = conversions(input_, filtered, command_.output, writing_);
  endings.emplace(endings.begin());
  std::exception_ptr refusal;
  for (const StageWords& ending : endings) {
    const Pipeline whole = ending.empty() ? pipeline_ : extended({}, ending);
    try {
      main_ = io::open_output(command_.output, whole.output_format(input_), metadata, writing_);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::unsupported) throw;
      // With one conversion, what is still wrong after it says more. With several, none stands out.
      if (!refusal || endings.size() == 2) refusal = std::current_exception();
      continue;
    }
    pipeline_ = whole;
    if (ending.empty()) return;
    notes_.push_back(fmt::format("added {}, since {} cannot hold {}", join(ending, " "),
                                 io::output_name(command_.output), to_string(filtered)));
    return;
  }
  std::rethrow_exception(refusal);
}

/// A video's writer names what it leaves out by itself.
void RunOutputs::note_lost_streams() {
  if (io::is_video_output(command_.output, writing_)) return;
  std::vector<std::string> lost = metadata_.video.other_streams;
  if (!writing_.video.keep_audio) {
    std::erase_if(lost, [](const std::string& stream) { return stream.starts_with("audio"); });
  }
  if (lost.empty()) return;
  notes_.push_back(fmt::format("left out the {} of {}, which {} cannot hold", join(lost, " and "),
                               quote(command_.input), io::output_name(command_.output)));
}

void RunOutputs::write(const FrameView& frame, std::span<const Frame> sides,
                       const io::video::Stamp& stamp) {
  main_->write(frame, stamp);
  sides_->write(sides, stamp);
}

void RunOutputs::finish() {
  main_->finish();
  sides_->finish();
}

std::vector<std::string> RunOutputs::notes() const {
  std::vector<std::string> all = notes_;
  for (const std::vector<std::string>& more : {main_->notes(), sides_->notes()}) {
    all.insert(all.end(), more.begin(), more.end());
  }
  return all;
}

}  // namespace pixlane::cli
