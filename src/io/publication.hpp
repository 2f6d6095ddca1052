#pragma once

#include <functional>
#include <utility>
#include <vector>

namespace pixlane::io {

/// Makes several outputs appear together. While one of these exists, the writers that its thread
/// finishes write their last bytes, which may fail, but leave their files hidden until publish().
/// They must live until then.
class Publication {
 public:
  Publication() : outer_(std::exchange(current, this)) {}
  Publication(const Publication&) = delete;
  Publication& operator=(const Publication&) = delete;
  ~Publication() { current = outer_; }

  /// Runs `reveal` at publish(), or at once if there is no publication.
  static void schedule(std::function<void()> reveal) {
    if (current != nullptr) {
      current->steps_.push_back(std::move(reveal));
    } else {
      reveal();
    }
  }

  void publish() {
    for (const std::function<void()>& reveal : std::exchange(steps_, {})) reveal();
  }

 private:
  static inline thread_local Publication* current = nullptr;

  Publication* outer_;
  std::vector<std::function<void()>> steps_;
};

}  // namespace pixlane::io
