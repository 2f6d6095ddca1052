#include "child_process.hpp"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace pixlane::bench {

ChildProcess::ChildProcess(std::vector<std::string> command) : name_(quote(command.at(0))) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);

  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    fail(ErrorCode::io, "cannot make a socket for {}: {}", name_, std::strerror(errno));
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  const int error = posix_spawnp(&id_, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (error != 0) {
    close(ends[0]);
    fail(ErrorCode::io, "cannot start {}: {}", name_, std::strerror(error));
  }
  socket_ = ends[0];
}

ChildProcess::~ChildProcess() {
  close(socket_);
  waitpid(id_, nullptr, 0);
}

void ChildProcess::send(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    bytes = bytes.subspan(moved(::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL)));
  }
}

void ChildProcess::receive(std::span<std::byte> bytes) {
  while (!bytes.empty()) bytes = bytes.subspan(moved(recv(socket_, bytes.data(), bytes.size(), 0)));
}

std::string ChildProcess::receive_line() {
  std::string line;
  while (true) {
    char letter = 0;
    receive(std::as_writable_bytes(std::span(&letter, 1)));
    if (letter == '\n') return line;
    line += letter;
  }
}

std::size_t ChildProcess::moved(ssize_t result) const {
  if (result < 0 && errno == EINTR) return 0;
  if (result <= 0) fail(ErrorCode::io, "{} ended early", name_);
  return result;
}

}  // namespace pixlane::bench
