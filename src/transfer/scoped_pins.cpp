#include "transfer/scoped_pins.hpp"

#include <algorithm>

namespace pixlane::transfer {

void ScopedPins::add(std::span<std::byte> bytes) {
  wanted_.push_back({bytes.data(), bytes.data() + bytes.size()});
}

void ScopedPins::lock(Device& device) {
  if (wanted_.empty()) return;
  static std::mutex turns;
  turn_ = std::unique_lock(turns);
  std::sort(wanted_.begin(), wanted_.end(),
            [](Bytes a, Bytes b) { return std::less{}(a.begin, b.begin); });
  const auto page_of = [](const std::byte* address) {
    return reinterpret_cast<std::uintptr_t>(address) / page_bytes();
  };
  // Planes that share a page are pinned as one.
  for (auto next = wanted_.begin(); next != wanted_.end();) {
    Bytes run = *next;
    for (++next; next != wanted_.end() && page_of(next->begin) <= page_of(run.end - 1); ++next) {
      run.end = std::max(run.end, next->end, std::less{});
    }
    pins_.push_back(device.pin(run.begin, run.end - run.begin));
  }
}

void ScopedPins::release() noexcept {
  pins_.clear();
  wanted_.clear();
  turn_ = {};
}

}  // namespace pixlane::transfer
