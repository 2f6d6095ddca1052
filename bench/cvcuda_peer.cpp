// The other end of cvcuda_peer.py.
#include "core/fail.hpp"
#include "cuda_peers.hpp"
#include "python_process.hpp"

namespace pixlane::bench {
namespace {

constexpr const char* cvcuda_script =
#include "cvcuda_peer_script.inc"
    ;

class CvCudaPeer final : public HostPeer {
 public:
  explicit CvCudaPeer(int ordinal)
      : python_(cvcuda_script, {std::to_string(ordinal)}), version_(python_.reply()) {}

  std::string name() const override { return "CV-CUDA " + version_; }

  std::vector<Entrant> enter(const FilterCase& filter, const Frame& input) override {
    if (!filter.word.text.empty()) return {};
    python_.load_case(filter, input, device_cache_bytes);
    if (python_.ask(fmt::format(R"({{"do": "prepare", "stages": {}}})", stages_json(filter))) !=
        "True")
      return {};
    Difference tolerance = at_most(filter.is_histogram() ? 0 : 2);
    if (const auto* stage = filter.only<Gaussian>())
      tolerance = gaussian_tolerance(stage->ksize.x, tolerance);
    return {python_.entrant(filter, {"CV-CUDA", tolerance})};
  }

 private:
  PythonProcess python_;
  std::string version_;
};

}  // namespace

std::unique_ptr<HostPeer> start_cvcuda_peer(int ordinal) {
  try {
    return std::make_unique<CvCudaPeer>(ordinal);
  } catch (const Error& error) {
    fail(error.code(),
         "CV-CUDA did not run: {}. It needs the packages cvcuda-cu13 and cupy-cuda13x.",
         error.what());
  }
}

}  // namespace pixlane::bench
