#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <string>
#include <system_error>
#include <utility>

namespace pixlane::io {

/// Owns a file descriptor; -1 is none.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  /// A second descriptor for one that the process was given, such as standard input.
  static Descriptor duplicate(int number) { return Descriptor(fcntl(number, F_DUPFD_CLOEXEC, 3)); }

  int get() const { return number_; }
  bool is_open() const { return number_ >= 0; }
  int release() { return std::exchange(number_, -1); }

  /// A pipe's usual 64 KiB costs dozens of context switches a frame. Harmless on other files.
  void widen_pipe() const {
#ifdef F_SETPIPE_SZ
    fcntl(number_, F_SETPIPE_SZ, 1 << 20);
#endif
  }

 private:
  int number_;
};

/// What `errno` means, such as "No space left on device".
inline std::string system_cause() { return std::generic_category().message(errno); }

}  // namespace pixlane::io
