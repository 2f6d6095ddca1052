#include "run.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>

#include "console.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "io/files.hpp"
#include "io/output_file.hpp"
#include "json.hpp"

namespace pixlane::cli {
namespace {

/// A line on a terminal that counts frames, and is wiped at the end.
class Progress {
 public:
  Progress(bool wanted, std::optional<std::int64_t> total)
      : enabled_(wanted && isatty(STDERR_FILENO) != 0),
        of_total_(total ? fmt::format(" of {}", *total) : "") {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() {
    if (shown_) std::fputs("\r\033[K", stderr);
  }

  void update(std::int64_t frames) {
    if (!enabled_ || since_shown_.seconds() < 0.5) return;
    std::fputs(fmt::format("\rframe {}{}", frames, of_total_).c_str(), stderr);
    since_shown_ = {};
    shown_ = true;
  }

 private:
  bool enabled_;
  std::string of_total_;
  bool shown_ = false;
  Stopwatch since_shown_;
};

Pipeline build_pipeline(const std::vector<std::string>& words, const Options& options) {
  std::vector<Stage> stages;
  stages.reserve(words.size());
  for (const std::string& word : words) stages.push_back(parse_stage(word));
  return Pipeline(std::move(stages), options);
}

io::WriteOptions write_options(const RunCommand& command, const Common& common,
                               const std::string& input_type) {
  io::WriteOptions options = command.write;
  options.overwrite = common.overwrite;
  // /dev/null or a FIFO has no extension to go by.
  if (options.type.empty() && command.output != "-" && io::is_written_directly(command.output) &&
      !std::filesystem::path(command.output).has_extension()) {
    options.type = input_type;
  }
  return options;
}

}  // namespace

RunSummary filter_file(const RunCommand& command, const Common& common) {
  const Stopwatch total;
  const Pipeline pipeline = build_pipeline(command.stages, common.options);
  const auto [reader, input_type] = io::open_input(command.input, command.read);
  RunSummary summary;
  summary.input = reader->format();
  summary.output = pipeline.output_format(summary.input);
  const std::unique_ptr<io::FrameWriter> writer =
      io::open_output(command.output, summary.output, reader->metadata(),
                      write_options(command, common, input_type));

  const Frame input(summary.input);
  const Frame output(summary.output);
  {
    Progress progress(!command.quiet, reader->metadata().frame_count);
    while (reader->read(input)) {
      const Stopwatch filtering;
      summary.report = pipeline.run(input, output);
      summary.filter_seconds += filtering.seconds();
      writer->write(output);
      progress.update(++summary.frames);
    }
  }
  writer->finish();
  summary.total_seconds = total.seconds();
  for (const std::string& note : reader->metadata().notes) print_message(note);
  return summary;
}

std::string describe_placement(const RunReport& report) {
  if (!report.kernels || report.kernels->empty()) return report.device;
  std::vector<std::string> distinct;
  for (const std::string& kernel : *report.kernels) {
    if (std::ranges::count(distinct, kernel) == 0) distinct.push_back(kernel);
  }
  return fmt::format("{} with {}", report.device, join(distinct, ", "));
}

std::string describe_speed(const RunSummary& summary) {
  const bool is_one = summary.frames == 1;
  return fmt::format(
      "filtered {}{} in {} ({}{:.1f} Mpixel/s); {} with start-up, reading and writing",
      is_one ? "" : fmt::format("{} frames of ", summary.frames), to_string(summary.input),
      format_duration(summary.filter_seconds),
      is_one ? "" : fmt::format("{:.1f} frames/s, ", summary.frames_per_second()),
      summary.megapixels_per_second(), format_duration(summary.total_seconds));
}

void execute(const RunCommand& command, const Common& common) {
  const RunSummary summary = filter_file(command, common);
  if (common.json && io::is_standard_output(command.output)) {
    std::fputs(to_json(summary).c_str(), stderr);
    return;
  }
  if (common.json) print_result(to_json(summary));
  if (command.quiet) return;
  print_message("ran on " + describe_placement(summary.report));
  print_message(describe_speed(summary));
}

}  // namespace pixlane::cli
