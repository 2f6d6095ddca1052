#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "device/device.hpp"

namespace pixlane::transfer {

/// Pins the caller's memory for one trip and no longer: a freed address may come back with other
/// pages.
class ScopedPins {
 public:
  void add(std::span<std::byte> bytes);
  /// Pins what was added. A page can be pinned only once, so such trips take turns across the
  /// process.
  void lock(Device& device);
  void release() noexcept;

 private:
  struct Bytes {
    std::byte* begin;
    std::byte* end;
  };

  std::vector<Bytes> wanted_;
  std::unique_lock<std::mutex> turn_;
  std::vector<std::unique_ptr<PinnedMemory>> pins_;
};

}  // namespace pixlane::transfer
