#include "python_process.hpp"

#include <unistd.h>

#include <cstdlib>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace pixlane::bench {
namespace {

std::string interpreter() {
  if (const char* chosen = std::getenv("PIXLANE_BENCH_PYTHON")) return chosen;
  return access(PIXLANE_VENV_PYTHON, X_OK) == 0 ? PIXLANE_VENV_PYTHON : "python3";
}

std::string to_json(const Copy& /*stage*/) { return R"({"name": "copy"})"; }

std::string to_json(const Equalize& /*stage*/) { return R"({"name": "equalize"})"; }

std::string to_json(const Gaussian& stage) {
  return fmt::format(R"({{"name": "gaussian", "taps": {}, "sigma": {}}})", stage.ksize.x,
                     stage.sigma.x);
}

std::string to_json(const Filter2d& stage) {
  std::vector<std::string> weights;
  weights.reserve(stage.kernel.weights.size());
  for (const double weight : stage.kernel.weights) weights.push_back(fmt::format("{}", weight));
  return fmt::format(R"({{"name": "filter2d", "width": {}, "weights": [{}]}})", stage.kernel.width,
                     join(weights, ", "));
}

std::string to_json(const Bilateral& stage) {
  return fmt::format(R"({{"name": "bilateral", "d": {}, "sigma_color": {}, "sigma_space": {}}})",
                     stage.d, stage.sigma_color.value, stage.sigma_space);
}

std::string to_json(const Clahe& stage) {
  return fmt::format(R"({{"name": "clahe", "clip": {}, "tiles": [{}, {}]}})", stage.clip,
                     stage.tiles.x, stage.tiles.y);
}

template <class Other>
std::string to_json(const Other& /*stage*/) {
  fail(ErrorCode::unsupported, "the peer has no such stage");
}

/// The arguments of the scripts' `allocate`.
std::string frames_json(const Format& format, std::size_t cache_bytes) {
  const bool is_planar = format.layout == Layout::planar;
  std::string shape = is_planar
                          ? fmt::format("{}, {}, {}", format.channels, format.height, format.width)
                          : fmt::format("{}, {}, {}", format.height, format.width, format.channels);
  if (format.is_yuv()) shape = fmt::format("{}, {}", format.height * 3 / 2, format.width);
  return fmt::format(R"({{"shape": [{}], "type": "{}", "slots": {}}})", shape,
                     to_string(format.type), rotation_slots(format.bytes(), cache_bytes));
}

std::vector<std::string> command_for(const char* script, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {interpreter(), "-c", script});
  return arguments;
}

}  // namespace

std::string stages_json(const FilterCase& filter) {
  std::vector<std::string> stages;
  for (const Stage& stage : filter.stages) {
    stages.push_back(std::visit([](const auto& typed) { return to_json(typed); }, stage));
  }
  return "[" + join(stages, ", ") + "]";
}

PythonProcess::PythonProcess(const char* script, const std::vector<std::string>& arguments)
    : ChildProcess(command_for(script, arguments)) {}

void PythonProcess::request(const std::string& json, std::span<const std::byte> payload) {
  const std::string line = json + "\n";
  send(std::as_bytes(std::span(line)));
  send(payload);
}

std::string PythonProcess::reply() {
  const std::string line = receive_line();
  if (!line.starts_with("ok ")) fail(ErrorCode::unsupported, "{}", line);
  return line.substr(3);
}

std::string PythonProcess::ask(const std::string& json, std::span<const std::byte> payload) {
  request(json, payload);
  return reply();
}

void PythonProcess::load(const char* method, const Frame& frame, std::size_t cache_bytes) {
  ask(fmt::format(R"({{"do": "{}", "frames": {}}})", method,
                  frames_json(frame.format(), cache_bytes)),
      {frame.row(0), frame.format().bytes()});
}

void PythonProcess::load_case(const FilterCase& filter, const Frame& input,
                              std::size_t cache_bytes) {
  if (input.row(0) != loaded_.row(0)) load("load", input, cache_bytes);
  loaded_ = input;
  ask(fmt::format(R"({{"do": "load_targets", "frames": {}}})",
                  frames_json(filter.output_format(), cache_bytes)));
}

Entrant PythonProcess::entrant(const FilterCase& filter, const Entry& entry,
                               const std::string& choice) {
  const auto time = [this, choice](int calls) {
    return std::stod(ask(fmt::format(R"({{{}"do": "time", "calls": {}}})", choice, calls)));
  };
  return {entry, time, [this, &filter, choice] { return fetch(filter, choice); }};
}

Output PythonProcess::fetch(const FilterCase& filter, const std::string& choice) {
  const std::size_t bytes = std::stoull(ask(fmt::format(R"({{{}"do": "output"}})", choice)));
  Output output;
  if (filter.is_histogram()) {
    output.counts.resize(bytes / sizeof(std::uint64_t));
    receive(std::as_writable_bytes(std::span(output.counts)));
  } else {
    output.image = Frame(filter.output_format());
    receive({output.image.row(0), output.image.format().bytes()});
  }
  return output;
}

}  // namespace pixlane::bench
