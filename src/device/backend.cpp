#include "device/backend.hpp"

#include <algorithm>

#include "core/fail.hpp"

namespace pixlane {

Backend::Backend(std::string kind, const std::function<std::vector<FoundDevice>()>& discover)
    : kind_(std::move(kind)) {
  try {
    found_ = discover();
  } catch (const Error& error) {
    found_ = {{DeviceInfo{kind_, false, "", error.what()}, nullptr}};
  }
  started_.resize(found_.size());
}

std::vector<DeviceInfo> Backend::devices() const {
  std::vector<DeviceInfo> infos;
  for (const FoundDevice& device : found_) infos.push_back(device.info);
  return infos;
}

Device& Backend::open(int index) {
  const FoundDevice& nearest = found_[std::min<std::size_t>(index, found_.size() - 1)];
  if (!nearest.info.available || index >= std::ssize(found_)) {
    fail(ErrorCode::device_unavailable, "{}:{} is not available: {}", kind_, index,
         nearest.info.available ? "the last device is " + nearest.info.id : nearest.info.detail);
  }
  const std::lock_guard lock(mutex_);
  if (!started_[index]) started_[index] = nearest.start();
  return *started_[index];
}

}  // namespace pixlane
