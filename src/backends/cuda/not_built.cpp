#include "backends/cuda/cuda.hpp"
#include "core/fail.hpp"

namespace pixlane::cuda {

Backend& backend() {
  static Backend none("cuda", []() -> std::vector<FoundDevice> {
    fail(ErrorCode::device_unavailable, "this pixlane was built without the CUDA toolkit");
  });
  return none;
}

}  // namespace pixlane::cuda
