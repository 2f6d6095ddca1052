#include "run.hpp"

#include <algorithm>
#include <cstdio>
#include <filesystem>

#include "console.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "io/files.hpp"
#include "io/footage.hpp"
#include "io/output_file.hpp"
#include "json.hpp"
#include "run_folder.hpp"
#include "run_frames.hpp"
#include "signals.hpp"

namespace pixlane::cli {
namespace {

namespace fs = std::filesystem;

io::WriteOptions write_options(const RunCommand& command, const Common& common,
                               const std::string& input_type) {
  io::WriteOptions options = command.write;
  options.overwrite = common.overwrite;
  options.video.threads = common.options.threads;
  // /dev/null or a FIFO has no extension to go by.
  if (options.type.empty() && command.output != "-" && io::is_written_directly(command.output) &&
      !fs::path(command.output).has_extension()) {
    options.type = input_type;
  }
  return options;
}

/// The trace is written last, so with -y it would replace any other file of its name.
void check_trace_path(const RunCommand& command) {
  const auto resolved = [](const std::string& path) {
    std::error_code error;
    const fs::path real = fs::weakly_canonical(fs::absolute(path, error), error);
    return error ? fs::path(path) : real;
  };
  const fs::path trace = resolved(command.trace);
  require(!io::is_standard_output(command.trace) && trace != resolved(command.input) &&
              (trace != resolved(command.output) || trace == "/dev/null"),
          "--trace needs a file of its own, not {}", io::output_name(command.trace));
}

std::string describe_flow(const RunSummary& summary) {
  const StreamStats& stats = summary.stats;
  return fmt::format("delivered {:.1f} fps with {} in flight; latency p50 {}, p99 {}; {} dropped{}",
                     stats.frames_per_second, summary.in_flight,
                     format_duration(stats.latency_p50_seconds),
                     format_duration(stats.latency_p99_seconds), stats.dropped,
                     stats.failed == 0 ? "" : fmt::format(", {} failed", stats.failed));
}

}  // namespace

Pipeline build_pipeline(const std::vector<std::string>& words, const Options& options) {
  std::vector<Stage> stages;
  stages.reserve(words.size());
  for (const std::string& word : words) stages.push_back(parse_stage(word));
  return Pipeline(std::move(stages), options);
}

RunSummary filter_file(const RunCommand& command, const Common& common, const Pipeline* shared) {
  io::protect_input(command.input, command.output, common.overwrite);
  const Stopwatch total;
  Options options = common.options;
  if (!command.trace.empty()) {
    check_trace_path(command);
    options.trace = std::make_shared<Trace>();
  }
  const Pipeline pipeline = shared != nullptr ? *shared : build_pipeline(command.stages, options);
  std::optional<io::OutputFile> trace_file;
  if (options.trace) trace_file.emplace(command.trace, common.overwrite);
  const auto [reader, input_type] = io::open_input(command.input, command.read);
  io::Metadata metadata = reader->metadata();
  if (command.live && metadata.frame_count != 1) metadata.frame_count.reset();
  const std::unique_ptr<io::FrameWriter> writer =
      io::open_output(command.output, pipeline.output_format(reader->format()), metadata,
                      write_options(command, common, input_type));

  if (io::is_video_output(command.output, command.write)) stop_gently_on_signal();
  RunSummary summary = run_frames(*reader, pipeline, *writer, command, options);
  if (trace_file) trace_file->write(options.trace->to_json());
  writer->finish();
  if (trace_file) trace_file->commit();
  summary.total_seconds = total.seconds();
  for (const std::string& note : reader->metadata().notes) print_message(note);
  for (const std::string& note : writer->notes()) print_message(note);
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
  const bool is_one = summary.frames() == 1;
  return fmt::format(
      "filtered {}{} in {} ({}{:.1f} Mpixel/s); {} with start-up, reading and writing",
      is_one ? "" : fmt::format("{} frames of ", summary.frames()), to_string(summary.input),
      format_duration(summary.stats.busy_seconds),
      is_one ? "" : fmt::format("{:.1f} frames/s, ", summary.frames_per_second()),
      summary.megapixels_per_second(), format_duration(summary.total_seconds));
}

void execute(const RunCommand& command, const Common& common) {
  if (is_folder_run(command)) return run_folder(command, common);
  const RunSummary summary = filter_file(command, common);
  if (common.json && io::is_standard_output(command.output)) {
    std::fputs(to_json(summary).c_str(), stderr);
    return;
  }
  if (common.json) print_result(to_json(summary));
  if (command.quiet) return;
  print_message("ran on " + describe_placement(summary.report));
  const std::string transfer = to_string(summary.report.transfer);
  if (!transfer.empty()) print_message("transfer: " + transfer);
  print_message(describe_speed(summary));
  if (summary.stats.submitted > 1) print_message(describe_flow(summary));
}

}  // namespace pixlane::cli
