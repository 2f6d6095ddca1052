#pragma once

#include <sys/types.h>

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace pixlane::bench {

/// A program whose standard input is a two-way socket to this one, and whose other output goes to
/// stderr. Everything here throws Error if the program cannot start or has ended.
class ChildProcess {
 public:
  /// The first word is looked up on PATH.
  explicit ChildProcess(std::vector<std::string> command);
  /// Closes the socket, which tells the program to end, and waits for that.
  ~ChildProcess();
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  void send(std::span<const std::byte> bytes);
  void receive(std::span<std::byte> bytes);
  /// Without its newline.
  std::string receive_line();

 private:
  /// How many bytes a call of send or recv moved.
  std::size_t moved(ssize_t result) const;

  std::string name_;
  pid_t id_ = 0;
  int socket_ = -1;
};

}  // namespace pixlane::bench
