#pragma once

#include <atomic>
#include <memory>
#include <mutex>

namespace pixlane {

/// How many forks lie between this process and the ancestor that first asked.
int fork_depth();

/// A value that each process makes for itself on first use. A forked child neither uses nor
/// destroys its parent's, which may hold locked mutexes, threads that are gone, and a driver's
/// handles. Safe to use from several threads at once.
template <class T>
class PerProcess {
 public:
  PerProcess() = default;
  PerProcess(const PerProcess&) = delete;
  PerProcess& operator=(const PerProcess&) = delete;
  ~PerProcess() {
    if (is_own(slot_)) delete slot_.load();
  }

  /// T is made from the `arguments` of the first call.
  template <class... Arguments>
  T& get(const Arguments&... arguments) {
    Slot* slot = slot_.load();
    while (!is_own(slot)) {
      auto fresh = std::make_unique<Slot>();
      if (slot_.compare_exchange_strong(slot, fresh.get())) slot = fresh.release();
    }
    if (!slot->is_made) {
      const std::lock_guard lock(slot->making);
      if (!slot->value) slot->value = std::make_unique<T>(arguments...);
      slot->is_made = true;
    }
    return *slot->value;
  }

 private:
  struct Slot {
    int depth = fork_depth();
    std::mutex making;
    std::atomic<bool> is_made{false};
    std::unique_ptr<T> value;
  };

  static bool is_own(const Slot* slot) { return slot != nullptr && slot->depth == fork_depth(); }

  std::atomic<Slot*> slot_{nullptr};
};

/// This process's one T. It is never destroyed: at exit, threads may be asleep in it, and the
/// drivers that hold its buffers may be gone already.
template <class T, class... Arguments>
T& process_wide(const Arguments&... arguments) {
  static auto& shared = *new PerProcess<T>;
  return shared.get(arguments...);
}

}  // namespace pixlane
