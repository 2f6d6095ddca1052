// `pixlane bench stages`: the stages around the filters beside their peers, and a video chain.
#include "bench/comparison.hpp"
#include "bench/course.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"

namespace pixlane::bench {
namespace {

constexpr const char* video_chain =
    "bilateral:d=9,sigma_color=8%,sigma_space=3,on=luma clahe:clip=2 unsharp:sigma=1,amount=0.5";
constexpr const char* video_case = "stream bilateral d=9 + clahe + unsharp";
/// At 4K on an H100.
constexpr double video_target_fps = 1000;

Table video_table(const std::string& device, const Format& format) {
  return {.name = "video on " + device,
          .facts = {{"stages", video_chain},
                    {"size", fmt::format("{}x{}", format.width, format.height)},
                    {"timed", "host to host through a Stream, on frames that have left the cache"},
                    {"checked", "against the cpu device"}},
          .columns = {{"case", "Case"},
                      {"frame", "Frame"},
                      {"fps", "Frames/s", 0},
                      {"spread_percent", "+-", 0, "%"},
                      {"target", "Target", 0},
                      {"met", "Met"},
                      {"cpu_ms", "CPU ms a frame", 2},
                      {"fault", "Fault"}}};
}

Row video_row(const Placing& placing, bool has_target) {
  Row row{{"case", video_case}, {"frame", placing.name}};
  if (!placing.timing) {
    row["fault"] = placing.fault;
    return row;
  }
  const double fps = 1 / placing.timing->median;
  row["fps"] = fps;
  row["spread_percent"] = placing.timing->spread * 100;
  row["cpu_ms"] = placing.cpu_seconds * 1000;
  if (has_target) {
    row["target"] = video_target_fps;
    row["met"] = fps >= video_target_fps;
  }
  return row;
}

std::vector<Placing> race_streams(engine::DeviceName device, const Format& format,
                                  std::span<const HostMemory> memories, const Settings& settings) {
  OrdinaryFrames ordinary(format.bytes(), frames_for_a_stream);
  Course course(device, {}, ordinary, format);
  const Pipeline expected(video_chain, {.device = "cpu"});
  std::vector<Contestant> streams;
  for (const HostMemory memory : memories) {
    const Pipeline pipeline(video_chain, {device.text(), settings.threads});
    streams.push_back(course.stream("auto", pipeline, expected, memory));
    streams.back().name = fmt::format("u8 nv12 {}", name_of(memory));
  }
  const Schedule schedule{.rounds = 7, .batch_seconds = 0.15, .max_calls = 150};
  return hold_contest(streams, settings.quick ? schedule.quickened() : schedule, 0.5);
}

void run_video(engine::DeviceName device, const Settings& settings, Report& report) {
  std::vector memories{HostMemory::ordinary, HostMemory::pooled};
  std::erase_if(memories, [&](HostMemory memory) {
    return !settings.wants(fmt::format("{} u8 nv12 {}", video_case, name_of(memory)));
  });
  if (memories.empty()) return;
  const bool is_4k = settings.width == 0;
  const Format format{.width = is_4k ? 3840 : settings.width,
                      .height = is_4k ? 2160 : settings.height,
                      .channels = 3,
                      .layout = Layout::nv12,
                      .range = ColorRange::limited};
  Table& table = report.tables.emplace_back(video_table(device.text(), format));
  const auto record_failure = [&](const std::string& cause) {
    report.failures.push_back(fmt::format("{} on {} failed: {}", video_case, device.text(), cause));
  };
  show_progress(fmt::format("{}: {}", device.text(), video_case));
  try {
    for (const Placing& placing : race_streams(device, format, memories, settings)) {
      table.rows.push_back(video_row(placing, is_4k));
      if (!placing.timing) record_failure(placing.fault);
    }
  } catch (const Error& error) {
    record_failure(error.what());
  }
  show_progress("");
}

}  // namespace

Report run_stages(const Settings& settings, const Peers& peers) {
  require(settings.width % 2 == 0 && settings.height % 2 == 0,
          "--size must be even, since the peers have no 4:2:0 frames of odd sizes");
  Report report = compare({"stages", stage_cases, true}, settings, peers);
  for (const engine::DeviceName device : choose_devices(settings)) {
    if (device.has_own_memory()) run_video(device, settings, report);
  }
  require(!report.tables.empty(), "no case has {} in its name", quote(settings.filter));
  return report;
}

}  // namespace pixlane::bench
