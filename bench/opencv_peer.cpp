// The other end of opencv_peer.py, which describes the protocol.
#include "opencv_peer.hpp"

#include <unistd.h>

#include <cstdlib>

#include "child_process.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"

namespace pixlane::bench {
namespace {

constexpr const char* script =
#include "opencv_peer_script.inc"
    ;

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
  fail(ErrorCode::unsupported, "the OpenCV peer has no such stage");
}

Difference tolerance(const FilterCase& filter) {
  if (filter.is_histogram() || filter.only<Copy>() != nullptr) return at_most(0);
  // A contrast stage magnifies any rounding before it: a filter's, or that of the luma.
  const bool is_contrast = filter.only<Equalize>() != nullptr || filter.only<Clahe>() != nullptr;
  if (filter.stages.size() > 1 || (is_contrast && filter.format.channels > 1)) return similar;
  return at_most(1);
}

class OpenCvPeer final : public HostPeer {
 public:
  explicit OpenCvPeer(int threads)
      : python_({interpreter(), "-c", script, std::to_string(threads)}),
        version_(reply()),
        has_ipp_(ask(R"({"do": "has_ipp"})") == "True") {}

  std::string name() const override { return "OpenCV " + version_; }

  std::vector<Entrant> enter(const FilterCase& filter, const Frame& input, int slots) override {
    if (input.row(0) != loaded_.row(0)) load(input, slots);
    std::vector<std::string> stages;
    stages.reserve(filter.stages.size());
    for (const Stage& stage : filter.stages) {
      stages.push_back(std::visit([](const auto& typed) { return to_json(typed); }, stage));
    }
    ask(fmt::format(R"({{"do": "prepare", "stages": [{}]}})", join(stages, ", ")));

    std::vector<Entrant> entrants{entrant(filter, false)};
    if (has_ipp_) entrants.push_back(entrant(filter, true));
    return entrants;
  }

 private:
  std::string reply() {
    const std::string line = python_.receive_line();
    if (!line.starts_with("ok ")) fail(ErrorCode::unsupported, "{}", line);
    return line.substr(3);
  }

  std::string ask(const std::string& request, std::span<const std::byte> payload = {}) {
    const std::string line = request + "\n";
    python_.send(std::as_bytes(std::span(line)));
    python_.send(payload);
    return reply();
  }

  void load(const Frame& input, int slots) {
    const Format& format = input.format();
    ask(fmt::format(R"({{"do": "load", "shape": [{}, {}, {}], "type": "{}", "slots": {}}})",
                    format.height, format.width, format.channels, to_string(format.type), slots),
        {input.row(0), format.bytes()});
    loaded_ = input;
  }

  Entrant entrant(const FilterCase& filter, bool ipp) {
    const auto time = [this, ipp](int calls) {
      return std::stod(ask(fmt::format(R"({{"do": "time", "ipp": {}, "calls": {}}})", ipp, calls)));
    };
    return {{ipp ? "OpenCV, IPP on" : "OpenCV, IPP off", tolerance(filter)},
            time,
            [this, &filter, ipp] { return fetch(filter, ipp); }};
  }

  Output fetch(const FilterCase& filter, bool ipp) {
    const std::size_t bytes =
        std::stoull(ask(fmt::format(R"({{"do": "output", "ipp": {}}})", ipp)));
    Output output;
    if (filter.is_histogram()) {
      output.counts.resize(bytes / sizeof(std::uint64_t));
      python_.receive(std::as_writable_bytes(std::span(output.counts)));
    } else {
      output.image = Frame(filter.format);
      python_.receive({output.image.row(0), filter.format.bytes()});
    }
    return output;
  }

  ChildProcess python_;
  std::string version_;
  bool has_ipp_;
  Frame loaded_;  ///< Held, so that no other frame can take its address.
};

}  // namespace

std::unique_ptr<HostPeer> start_opencv_peer(int threads) {
  try {
    return std::make_unique<OpenCvPeer>(threads);
  } catch (const Error& error) {
    fail(error.code(), "OpenCV did not run: {}. Use ./dev bench, or set PIXLANE_BENCH_PYTHON.",
         error.what());
  }
}

}  // namespace pixlane::bench
