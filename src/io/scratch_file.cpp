#include "io/scratch_file.hpp"

#include <cstdlib>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace pixlane::io {

ScratchFile::ScratchFile(std::string purpose) : purpose_(std::move(purpose)) {
  const char* chosen = std::getenv("TMPDIR");
  folder_ = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
  std::string path = folder_ + "/pixlane-XXXXXX";
  descriptor_ = Descriptor(mkostemp(path.data(), O_CLOEXEC));
  if (!descriptor_.is_open()) fail_with_errno();
  unlink(path.c_str());
}

void ScratchFile::write_at(std::uint64_t offset, const void* data, std::size_t bytes) const {
  for (std::size_t done = 0; done < bytes;) {
    const ssize_t count = pwrite(descriptor_.get(), static_cast<const std::byte*>(data) + done,
                                 bytes - done, static_cast<off_t>(offset + done));
    if (count < 0 && errno != EINTR) fail_with_errno();
    if (count > 0) done += static_cast<std::size_t>(count);
  }
}

std::size_t ScratchFile::read_at(std::uint64_t offset, void* buffer, std::size_t bytes) const {
  std::size_t done = 0;
  while (done < bytes) {
    const ssize_t count = pread(descriptor_.get(), static_cast<std::byte*>(buffer) + done,
                                bytes - done, static_cast<off_t>(offset + done));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) fail_with_errno();
    if (count > 0) done += static_cast<std::size_t>(count);
  }
  return done;
}

void ScratchFile::fail_with_errno() const {
  fail(ErrorCode::io, "{} needs a temporary copy in {} (TMPDIR): {}", purpose_, quote(folder_),
       system_cause());
}

}  // namespace pixlane::io
