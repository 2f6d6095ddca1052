#include "io/input_file.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "io/raw_frame.hpp"

namespace pixlane::io {

InputFile::InputFile(const std::string& path)
    : name_(path == "-" ? "standard input" : quote(path)),
      descriptor_(path == "-" ? Descriptor::duplicate(STDIN_FILENO)
                              : Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC))) {
  struct stat status {};
  if (!descriptor_.is_open() || fstat(descriptor_.get(), &status) != 0) {
    fail(ErrorCode::io, "cannot read {}: {}", name_, system_cause());
  }
  if (S_ISDIR(status.st_mode)) fail(ErrorCode::io, "cannot read {}: it is a folder", name_);
  if (isatty(descriptor_.get()) != 0) {
    fail(ErrorCode::io, "{} is a terminal; name a file, or pipe one in", name_);
  }
  if (S_ISREG(status.st_mode)) size_ = status.st_size - lseek(descriptor_.get(), 0, SEEK_CUR);
  if (S_ISFIFO(status.st_mode)) descriptor_.widen_pipe();
}

std::optional<std::uint64_t> InputFile::remaining() const {
  if (!size_) return std::nullopt;
  return *size_ - std::min(taken_, *size_);
}

std::size_t InputFile::read_unbuffered(void* buffer, std::size_t bytes) {
  while (true) {
    const ssize_t count = ::read(descriptor_.get(), buffer, bytes);
    if (count >= 0) return static_cast<std::size_t>(count);
    if (errno != EINTR) fail(ErrorCode::io, "cannot read {}: {}", name_, system_cause());
  }
}

std::string_view InputFile::peek(std::size_t bytes) {
  while (peeked_.size() < bytes) {
    std::string more(bytes - peeked_.size(), '\0');
    const std::size_t count = read_unbuffered(more.data(), more.size());
    if (count == 0) break;
    peeked_.append(more, 0, count);
  }
  return std::string_view(peeked_).substr(0, bytes);
}

std::size_t InputFile::read_some(void* buffer, std::size_t bytes) {
  std::size_t count = peeked_.copy(static_cast<char*>(buffer), bytes);
  peeked_.erase(0, count);
  if (count == 0) count = read_unbuffered(buffer, bytes);
  if (count == 0) fail(ErrorCode::io, "{} is truncated: it ends after {} bytes", name_, taken_);
  taken_ += count;
  return count;
}

void InputFile::read(void* buffer, std::size_t bytes) {
  for (std::size_t done = 0; done < bytes;) {
    done += read_some(static_cast<std::byte*>(buffer) + done, bytes - done);
  }
}

void InputFile::read(const MutableFrameView& frame) {
  for_each_run(frame, [&](std::byte* run, std::size_t bytes) { read(run, bytes); });
}

void InputFile::check_claim(const Format& format, std::uint64_t least_bytes) const {
  try {
    format.validate();
  } catch (const Error& error) {
    fail(ErrorCode::io, "cannot read {}: {}", name_, error.what());
  }
  const std::optional<std::uint64_t> left = remaining();
  if (left && *left < least_bytes) {
    fail(ErrorCode::io, "{} is truncated, or its header is wrong: {} bytes are too few for {}",
         name_, *left, to_string(format));
  }
}

void InputFile::damaged(std::string_view cause) const {
  fail(ErrorCode::io, "{} is damaged: {}", name_, cause);
}

}  // namespace pixlane::io
