#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "io/descriptor.hpp"

namespace pixlane::io {

/// A file with no name in TMPDIR, for data that is not needed in the order in which it comes.
/// Failures throw Error.
class ScratchFile {
 public:
  /// `purpose` names the file that it stands in for.
  explicit ScratchFile(std::string purpose);

  Descriptor& descriptor() { return descriptor_; }
  void write_at(std::uint64_t offset, const void* data, std::size_t bytes) const;
  /// Returns fewer bytes only at the end.
  std::size_t read_at(std::uint64_t offset, void* buffer, std::size_t bytes) const;

 private:
  [[noreturn]] void fail_with_errno() const;

  std::string purpose_;
  std::string folder_;
  Descriptor descriptor_;
};

}  // namespace pixlane::io
