#include "demo.hpp"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <utility>

#include "commands.hpp"
#include "console.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "io/files.hpp"
#include "io/footage.hpp"
#include "json.hpp"
#include "run.hpp"

namespace pixlane::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view denoise = "bilateral:d=9,sigma_color=12%,sigma_space=3";
constexpr std::string_view add_contrast = "clahe:clip=2";
/// About ten seconds: encoding a whole film is no demonstration.
constexpr int most_video_frames = 300;

/// The picture to time: the built-in scene, or a file's first frame.
struct Subject {
  io::Image image;
  std::string stream_type;  ///< Empty for a still picture, which is saved as PNG.
};

Subject load_subject(const std::string& path, int threads) {
  if (path.empty()) return {{make_demo_scene(threads), {}}, ""};
  std::error_code error;
  require(path != "-" && !fs::is_fifo(path, error) && !io::is_camera(path),
          "demo reads its input twice, so it takes no pipe or camera");
  const auto [reader, type] = io::open_input(path);
  Subject subject{{Frame(reader->format()), reader->metadata()}, ""};
  reader->read(subject.image.frame);
  if (type == "y4m" || reader->metadata().frame_count != 1) subject.stream_type = type;
  // A video keeps its own container if that can be written, since its audio is known to suit it.
  if (reader->metadata().video.source && io::is_video_output(path, {})) {
    subject.stream_type = io::output_extension(path, {});
  }
  return subject;
}

/// Numbers the results, so that those of an earlier demo are kept unless -y is given.
void choose_paths(const DemoCommand& command, const Subject& subject, bool overwrite,
                  DemoResult& result) {
  const fs::path folder = command.output_dir;
  std::error_code error;
  fs::create_directories(folder, error);
  if (error)
    fail(ErrorCode::io, "cannot create {}: {}", quote(command.output_dir), error.message());
  const bool is_still = subject.stream_type.empty();
  for (int number = 1;; ++number) {
    const std::string ending = fmt::format("{}.{}", number == 1 ? "" : fmt::format("-{}", number),
                                           is_still ? "png" : subject.stream_type);
    result.before = is_still ? (folder / ("before" + ending)).string() : command.input;
    result.after = folder / ("after" + ending);
    if (overwrite || !(fs::exists(result.after) || (is_still && fs::exists(result.before)))) return;
  }
}

/// The chosen device; with "auto", also the CPU and each GPU if there are any.
std::vector<std::string> devices_to_try(const std::string& chosen) {
  std::vector<std::string> ids{chosen};
  if (chosen != "auto") return ids;
  for (const DeviceInfo& device : devices()) {
    if (device.available && device.is_gpu) ids.push_back(device.id);
  }
  if (ids.size() > 1) ids.emplace_back("cpu");
  return ids;
}

DemoRun time_device(const Options& options, const Frame& input, const Frame& output) {
  const Pipeline pipeline({parse_stage(denoise), parse_stage(add_contrast)}, options);
  DemoRun run{options.device, {}, 0};
  // The first run also plans and touches new memory, so repeat unless that takes too long.
  const Stopwatch all_runs;
  for (int repeat = 0; repeat < 5 && (repeat == 0 || all_runs.seconds() < 3); ++repeat) {
    const Stopwatch one_run;
    run.report = pipeline.run(input, output);
    run.seconds = repeat == 0 ? one_run.seconds() : std::min(run.seconds, one_run.seconds());
  }
  return run;
}

std::string describe(const DemoRun& run) {
  return fmt::format("{}: {} a frame, {:.1f} frames/s, from host memory and back\n  ran on {}\n",
                     run.requested, format_duration(run.seconds), 1 / run.seconds,
                     describe_placement(run.report));
}

}  // namespace

void execute(const DemoCommand& command, const Common& common) {
  const auto say = [&](const std::string& text) {
    if (!common.json) print_result(text);
  };
  const Subject subject = load_subject(command.input, common.options.threads);
  const Frame& before = subject.image.frame;
  DemoResult result;
  result.format = before.format();
  say(fmt::format("Filtering {} ({}) with {} {}\n",
                  command.input.empty() ? "the built-in noisy scene" : quote(command.input),
                  to_string(result.format), denoise, add_contrast));

  const Frame after(result.format);
  const Frame other(result.format);
  Options options = common.options;
  for (const std::string& device : devices_to_try(common.options.device)) {
    options.device = device;
    const bool is_first = result.runs.empty();
    result.runs.push_back(time_device(options, before, is_first ? after : other));
    say(describe(result.runs.back()));
    if (!is_first && std::memcmp(after.row(0), other.row(0), result.format.bytes()) != 0) {
      fail(ErrorCode::device_failure, "{} and {} gave different bytes", device,
           result.runs[0].report.device);
    }
  }
  if (result.runs.size() > 1) say("Every device gave the same bytes.\n");

  choose_paths(command, subject, common.overwrite, result);
  if (subject.stream_type.empty()) {
    io::write_image(result.before, before, subject.image.metadata, {.overwrite = common.overwrite});
    io::write_image(result.after, after, subject.image.metadata, {.overwrite = common.overwrite});
  } else {
    RunCommand whole{
        command.input, result.after, {std::string(denoise), std::string(add_contrast)}, {}, {}};
    if (subject.image.metadata.video.source) whole.frames = most_video_frames;
    const RunSummary summary = filter_file(whole, common);
    say((std::cmp_equal(summary.frames(), whole.frames) ? "The start: " : "All frames: ") +
        describe_speed(summary) + '\n');
  }
  say(fmt::format("Before: {}\nAfter:  {}\n", result.before, result.after));
  if (common.json) print_result(to_json(result));
}

}  // namespace pixlane::cli
