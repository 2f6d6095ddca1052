#include "io/output_file.hpp"

#include <sys/stat.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <filesystem>
#include <random>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "io/publication.hpp"
#include "io/raw_frame.hpp"

namespace pixlane::io {
namespace {

namespace fs = std::filesystem;

/// The temporary files' paths, where a signal handler can reach them without a lock.
std::array<std::atomic<const char*>, 256> unfinished{};

/// Puts `to` in the first slot that holds `from`. With no free slot, a signal leaves a file behind.
void exchange_unfinished(const char* from, const char* to) {
  for (std::atomic<const char*>& slot : unfinished) {
    const char* expected = from;
    if (slot.compare_exchange_strong(expected, to)) return;
  }
}

/// These lead to a file that the shell has opened, which must be written and not replaced.
bool names_descriptor(const std::string& path) {
  return path == "-" || path == "/dev/stdout" || path == "/dev/stderr" ||
         path.starts_with("/dev/fd/") || path.starts_with("/proc/self/fd/");
}

/// Where a chain of symbolic links ends, whether or not a file is there yet.
fs::path follow_links(fs::path path) {
  std::error_code error;
  for (int hops = 0; hops < 40 && fs::is_symlink(path, error); ++hops) {
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  return path;
}

}  // namespace

std::string output_name(const std::string& path) {
  return path == "-" ? "standard output" : quote(path);
}

bool is_standard_output(const std::string& path) {
  struct stat named {};
  struct stat standard {};
  return path == "-" || (is_written_directly(path) && path != "/dev/null" &&
                         stat(path.c_str(), &named) == 0 && fstat(STDOUT_FILENO, &standard) == 0 &&
                         named.st_dev == standard.st_dev && named.st_ino == standard.st_ino);
}

bool is_same_file(const std::string& first, const std::string& second) {
  std::error_code error;
  return fs::equivalent(first, second, error);
}

bool is_written_directly(const std::string& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  return names_descriptor(path) || fs::is_fifo(status) || fs::is_character_file(status);
}

void protect_input(const std::string& input, const std::string& output) {
  const std::string from = input == "-" ? "/dev/stdin" : input;
  std::error_code error;
  if (!fs::is_regular_file(from, error) ||
      !is_same_file(from, output == "-" ? "/dev/stdout" : output))
    return;
  fail(ErrorCode::io, "{} is the input; name another output", output_name(output));
}

void remove_unfinished_outputs() noexcept {
  for (const std::atomic<const char*>& slot : unfinished) {
    if (const char* path = slot.load()) unlink(path);
  }
}

OutputFile::OutputFile(const std::string& path, bool overwrite)
    : name_(output_name(path)), overwrite_(overwrite) {
  if (is_written_directly(path)) {
    open_directly(path);
  } else {
    open_temporary(path);
  }
}

OutputFile::~OutputFile() {
  if (temporary_.empty()) return;
  unlink(temporary_.c_str());
  exchange_unfinished(temporary_.c_str(), nullptr);
}

void OutputFile::open_directly(const std::string& path) {
  descriptor_ = is_standard_output(path)
                    ? Descriptor::duplicate(STDOUT_FILENO)
                    : Descriptor(open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  if (!descriptor_.is_open()) fail_with_errno();
  if (isatty(descriptor_.get()) != 0) {
    fail(ErrorCode::io, "{} is a terminal; name a file, or pipe it to a program", name_);
  }
  descriptor_.widen_pipe();
}

void OutputFile::open_temporary(const std::string& path) {
  struct stat existing {};
  replaces_ = stat(path.c_str(), &existing) == 0;
  if (!replaces_ && errno != ENOENT) fail_with_errno();
  if (replaces_ && !S_ISREG(existing.st_mode)) {
    fail(ErrorCode::io, "cannot write {}: it is {}", name_,
         S_ISDIR(existing.st_mode) ? "a folder" : "not a file");
  }
  if (replaces_ && !overwrite_) errno = EEXIST;
  // A rename would get round a file's write protection.
  if (replaces_ && (!overwrite_ || access(path.c_str(), W_OK) != 0)) fail_with_errno();

  const fs::path destination = follow_links(path);
  destination_ = destination;
  std::random_device random;
  temporary_ =
      destination.parent_path() / fmt::format(".pixlane-{:08x}{:08x}.part", random(), random());
  exchange_unfinished(nullptr, temporary_.c_str());
  const mode_t mode = replaces_ ? existing.st_mode & 0777 : 0666;
  descriptor_ = Descriptor(open(temporary_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  if (!descriptor_.is_open()) {
    exchange_unfinished(temporary_.c_str(), nullptr);
    fail_with_errno();
  }
  if (replaces_) fchmod(descriptor_.get(), mode);  // Undoes the umask.
}

void OutputFile::write(const void* data, std::size_t bytes) {
  for (std::size_t done = 0; done < bytes;) {
    const ssize_t count =
        ::write(descriptor_.get(), static_cast<const std::byte*>(data) + done, bytes - done);
    if (count < 0 && errno != EINTR) fail_with_errno();
    if (count > 0) done += static_cast<std::size_t>(count);
  }
}

void OutputFile::write(const FrameView& frame) {
  for_each_run(frame, [&](const std::byte* run, std::size_t bytes) { write(run, bytes); });
}

void OutputFile::seek(std::int64_t position) {
  if (lseek(descriptor_.get(), position, SEEK_SET) != position) fail_with_errno();
}

void OutputFile::rewrite_start(std::string_view text) {
  seek(0);
  write(text);
}

int OutputFile::for_random_access() {
  return can_rewrite() ? descriptor_.get() : draft_.emplace(name_).descriptor().get();
}

void OutputFile::send_draft() {
  if (!draft_) return;
  std::string buffer(std::size_t{1} << 18, '\0');
  std::uint64_t offset = 0;
  while (const std::size_t count = draft_->read_at(offset, buffer.data(), buffer.size())) {
    write(buffer.data(), count);
    offset += count;
  }
}

void OutputFile::commit() {
  send_draft();
  // The old file may be the only copy, so the new one reaches the disk before it takes its place.
  if (replaces_ && fsync(descriptor_.get()) != 0 && errno != EINVAL) fail_with_errno();
  if (close(descriptor_.release()) != 0) fail_with_errno();
  if (temporary_.empty()) return;
  Publication::schedule([this] {
    if (!move_into_place()) fail_with_errno();
    exchange_unfinished(temporary_.c_str(), nullptr);
    temporary_.clear();
  });
}

bool OutputFile::move_into_place() const {
  const char* from = temporary_.c_str();
  const char* to = destination_.c_str();
  if (overwrite_) return std::rename(from, to) == 0;
#ifdef RENAME_NOREPLACE
  if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0) return true;
#endif
  // Not every file system has that flag. A hard link also fails if the name is taken.
  if (link(from, to) == 0) {
    unlink(from);
    return true;
  }
  // With neither, claim the name first.
  return Descriptor(open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)).is_open() &&
         std::rename(from, to) == 0;
}

void OutputFile::fail_with_errno() const {
  if (errno == EEXIST) fail(ErrorCode::io, "{} exists; give -y to overwrite it", name_);
  fail(ErrorCode::io, "cannot write {}: {}", name_,
       errno == EPIPE ? "the program that reads it has closed the pipe" : system_cause());
}

}  // namespace pixlane::io
