#include "backends/cuda/cuda.hpp"
#include "core/fail.hpp"

namespace pixlane::cuda {
namespace {

class NotBuilt final : public Backend {
 public:
  const std::vector<DeviceInfo>& devices() const override { return devices_; }
  Device& open(int /*index*/) const override {
    fail(ErrorCode::device_unavailable, "{}", devices_[0].detail);
  }

 private:
  std::vector<DeviceInfo> devices_{
      {"cuda", false, "", "this pixlane was built without the CUDA toolkit"}};
};

}  // namespace

const Backend& backend() {
  static const NotBuilt none;
  return none;
}

}  // namespace pixlane::cuda
