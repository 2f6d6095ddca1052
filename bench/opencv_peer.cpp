// The other end of opencv_peer.py.
#include "opencv_peer.hpp"

#include <deque>

#include "core/cpu_limits.hpp"
#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "core/text.hpp"
#include "python_process.hpp"

namespace pixlane::bench {
namespace {

constexpr const char* opencv_script =
#include "opencv_peer_script.inc"
    ;

constexpr const char* stages_script =
#include "opencv_stages_script.inc"
    ;

constexpr const char* vips_script =
#include "vips_ways_script.inc"
    ;

Difference tolerance(const FilterCase& filter) {
  if (filter.is_histogram() || filter.only<Copy>() != nullptr) return at_most(0);
  // A contrast stage magnifies any rounding before it: a filter's, or that of the luma.
  const bool is_contrast = filter.only<Equalize>() != nullptr || filter.only<Clahe>() != nullptr;
  if (filter.stages.size() > 1 || (is_contrast && filter.format.channels > 1)) return similar;
  return at_most(1);
}

/// Its first reply is OpenCV's version.
class OpenCvProcess : public PythonProcess {
 public:
  /// `opencl` names a device as OPENCV_OPENCL_DEVICE does.
  explicit OpenCvProcess(int threads, const std::string& opencl = "", const std::string& simd = "")
      : PythonProcess(opencv_script,
                      {std::to_string(threads), stages_script, opencl, vips_script, simd}) {}
};

class OpenCvPeer final : public HostPeer {
 public:
  OpenCvPeer(int threads, const std::string& opencl, const std::string& simd = "")
      : python_(threads, opencl, simd),
        on_opencl_(!opencl.empty()),
        version_(python_.reply()),
        has_ipp_(!on_opencl_ && python_.ask(R"({"do": "has_ipp"})") == "True") {}

  std::string name() const override { return "OpenCV " + version_; }

  std::vector<Entrant> enter(const FilterCase& filter, const Frame& input) override {
    python_.load_case(filter, input, host_cache_bytes());
    std::vector<Entrant> entrants;
    const std::vector<Entry> ways =
        filter.word.text.empty() ? prepare(filter) : prepare_word(filter);
    for (std::size_t way = 0; way < ways.size(); ++way) {
      entrants.push_back(entrant(filter, ways[way], way, false));
      if (has_ipp_ && ways[way].name != vips)
        entrants.push_back(entrant(filter, ways[way], way, true));
    }
    return entrants;
  }

 private:
  static constexpr const char* vips = "libvips";

  std::vector<Entry> prepare(const FilterCase& filter) {
    const std::size_t vips_ways = std::stoul(
        python_.ask(fmt::format(R"({{"do": "prepare", "stages": {}}})", stages_json(filter))));
    const bool rounds_twice = on_opencl_ && filter.only<Gaussian>() != nullptr;
    std::vector<Entry> ways{{"OpenCV", rounds_twice ? at_most(3) : tolerance(filter)}};
    ways.resize(1 + vips_ways,
                {vips, similar, "libvips repeats the edge, and rounds its weights to 8 bits."});
    return ways;
  }

  std::vector<Entry> prepare_word(const FilterCase& filter) {
    if (filter.operand.format().width > 0) python_.load("load_operand", filter.operand, 0);
    std::vector<Entry> ways(std::stoul(
        python_.ask(fmt::format(R"({{"do": "prepare_word", "word": "{}", "frame": "{}"}})",
                                filter.word.text, filter.frame_name()))));
    for (Entry& way : ways) {
      way.name = python_.receive_line();
      way.tolerance = {std::stod(python_.receive_line()), std::stod(python_.receive_line())};
      way.caveat = python_.receive_line();
    }
    return ways;
  }

  Entrant entrant(const FilterCase& filter, Entry entry, std::size_t way, bool ipp) {
    if (entry.name != vips) entry.name += on_opencl_ ? ", OpenCL" : ipp ? ", IPP on" : ", IPP off";
    return python_.entrant(filter, entry, fmt::format(R"("way": {}, "ipp": {}, )", way, ipp));
  }

  OpenCvProcess python_;
  bool on_opencl_;
  std::string version_;
  bool has_ipp_;
};

class OpenCvCrew {
 public:
  OpenCvCrew(TaskLoad& load, int processes) : load_(load) {
    for (int index = 0; index < processes; ++index) workers_.emplace_back(1);
    for (OpenCvProcess& worker : workers_) version_ = worker.reply();
    for_each_share([&](OpenCvProcess& worker, TaskRange share) {
      worker.ask(load_request(share), load_.inputs(share));
    });
  }

  std::string name() const {
    return fmt::format("OpenCV {}, processes={}", version_, workers_.size());
  }

  void ask_all(const std::string& method) {
    const std::string json = fmt::format(R"({{"do": "{}"}})", method);
    for (OpenCvProcess& worker : workers_) worker.request(json);
    for (OpenCvProcess& worker : workers_) worker.reply();
  }

  void fetch_outputs() {
    for_each_share([&](OpenCvProcess& worker, TaskRange share) {
      worker.ask(R"({"do": "task_outputs"})");
      worker.receive(load_.outputs(share));
    });
  }

 private:
  void for_each_share(FunctionRef<void(OpenCvProcess&, TaskRange)> visit) {
    const int count = static_cast<int>(workers_.size());
    parallel_for(count, count, [&](int index, int /*worker*/) {
      const std::size_t first = load_.size() * index / count;
      visit(workers_[index], {first, load_.size() * (index + 1) / count - first});
    });
  }

  std::string load_request(TaskRange share) const {
    std::vector<std::string> kinds;
    for (const FilterCase& kind : load_.kinds()) {
      std::vector<std::string> places;
      for (std::size_t task = share.first; task < share.end(); ++task) {
        if (load_.items()[task].kind != kinds.size()) continue;
        const TaskRange before{share.first, task - share.first};
        places.push_back(
            fmt::format("[{}, {}]", load_.inputs(before).size(), load_.outputs(before).size()));
      }
      kinds.push_back(fmt::format(R"({{"stages": {}, "shape": [{}, {}], "places": [{}]}})",
                                  stages_json(kind), kind.format.height, kind.format.width,
                                  join(places, ", ")));
    }
    return fmt::format(
        R"({{"do": "load_tasks", "input_bytes": {}, "output_bytes": {}, "kinds": [{}]}})",
        load_.inputs(share).size(), load_.outputs(share).size(), join(kinds, ", "));
  }

  TaskLoad& load_;
  std::deque<OpenCvProcess> workers_;
  std::string version_;
};

template <class Peer, class... Arguments>
std::unique_ptr<Peer> start_or_explain(Arguments&... arguments) {
  try {
    return std::make_unique<Peer>(arguments...);
  } catch (const Error& error) {
    fail(error.code(), "OpenCV did not run: {}. Use ./dev bench, or set PIXLANE_BENCH_PYTHON.",
         error.what());
  }
}

}  // namespace

std::unique_ptr<HostPeer> start_opencv_peer(int threads, const std::string& simd) {
  const std::string no_opencl;
  return start_or_explain<OpenCvPeer>(threads, no_opencl, simd);
}

std::unique_ptr<HostPeer> start_opencv_on_opencl(const DeviceInfo& device) {
  const int threads = usable_cpus();
  const std::string name = fmt::format(":{}:{}", device.is_gpu ? "GPU" : "CPU", device.name);
  return start_or_explain<OpenCvPeer>(threads, name);
}

TaskRunner start_opencv_tasks(TaskLoad& load, int threads) {
  const std::shared_ptr<OpenCvCrew> crew = start_or_explain<OpenCvCrew>(load, threads);
  TaskRunner runner{.name = crew->name(),
                    .load = &load,
                    .run = [crew](TaskRange) { crew->ask_all("run_tasks"); },
                    .clear_outputs = [crew](std::size_t) { crew->ask_all("clear_tasks"); },
                    .fetch_outputs = [crew](std::size_t) { crew->fetch_outputs(); },
                    .is_pixlane = false};
  for (const FilterCase& kind : load.kinds()) runner.leeway.by_kind.push_back(tolerance(kind));
  return runner;
}

}  // namespace pixlane::bench
