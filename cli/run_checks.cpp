#include "run_checks.hpp"

#include <algorithm>
#include <filesystem>

#include "core/fail.hpp"
#include "io/files.hpp"
#include "io/footage.hpp"
#include "io/numbered.hpp"
#include "io/output_file.hpp"
#include "run_outputs.hpp"

namespace pixlane::cli {
namespace {

/// As io::is_same_file, also for files that are yet to be written and for patterns of names.
bool lead_to_one_file(const std::string& one, const std::string& other) {
  const auto resolved = [](const std::string& path) {
    std::error_code error;
    const std::filesystem::path real =
        std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
    return error ? path : real.string();
  };
  if (resolved(one) == "/dev/null") return false;
  return io::is_same_file(one, other) || resolved(one) == resolved(other) ||
         io::is_one_of(resolved(one), resolved(other)) ||
         io::is_one_of(resolved(other), resolved(one));
}

std::string input_path(const RunCommand& command) {
  return command.input == "-" ? "/dev/stdin" : command.input;
}

bool writes_video(const RunCommand& command, const Pipeline& pipeline) {
  return io::is_video_output(command.output, command.write) ||
         std::ranges::any_of(side_paths(pipeline),
                             [](const std::string& path) { return io::is_video_output(path, {}); });
}

bool can_read_again(const std::string& input) {
  return input != "-" && !io::is_written_directly(input);
}

}  // namespace

bool writes_footage(const RunCommand& command, const Pipeline& pipeline) {
  return writes_video(command, pipeline) ||
         (!command.write.is_literal_name && io::is_numbered(command.output)) ||
         std::ranges::any_of(side_paths(pipeline), io::is_numbered);
}

void check_files(const RunCommand& command, const Pipeline& pipeline) {
  // io::protect_input knows only single files, and footage may be a pattern of names.
  require(!writes_footage(command, pipeline) || io::is_written_directly(command.output) ||
              !lead_to_one_file(command.output, input_path(command)),
          "the output {} is the input; name another", io::output_name(command.output));

  std::vector<std::string> taken{input_path(command), command.output};
  const auto claim = [&](const std::string& path, std::string_view claimant) {
    const auto is_this = [&](const std::string& other) { return lead_to_one_file(path, other); };
    require(!io::is_standard_output(path) && std::ranges::none_of(taken, is_this),
            "{} needs a file of its own, not {}", claimant, io::output_name(path));
    taken.push_back(path);
  };
  for (const std::string& path : side_paths(pipeline)) claim(path, "write");
  if (!command.trace.empty()) claim(command.trace, "--trace");
}

void check_options(const RunCommand& command, const Pipeline& pipeline) {
  const io::video::DecodeOptions& decode = command.read.video;
  require((decode.capture_size + decode.capture_format).empty() || io::is_camera(command.input),
          "--capture-size and --capture-format are for a camera");
  const io::video::EncodeOptions& encode = command.write.video;
  require(
      (encode.codec + encode.crf + encode.preset).empty() || writes_video(command, pipeline) ||
          (io::output_extension(command.output, command.write).empty() && !encode.codec.empty()),
      "--codec, --crf and --preset are for .mp4, .mov, .mkv and .webm, unlike {}",
      io::output_name(command.output));
  require(!pipeline.needs_fitting() || (can_read_again(command.input) && !command.live),
          "stretch:over=stack reads the input more than once, so it takes no pipe, camera or "
          "--live; save the frames to a file first");
}

}  // namespace pixlane::cli
