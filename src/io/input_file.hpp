#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <pixlane/frame.hpp>

#include "io/descriptor.hpp"

namespace pixlane::io {

/// Bytes from a file or a pipe, read once from start to end. Failures throw Error.
class InputFile {
 public:
  /// "-" is standard input.
  explicit InputFile(const std::string& path);

  /// For messages: the quoted path, or "standard input".
  const std::string& name() const { return name_; }
  /// The bytes that are left; unknown for a pipe.
  std::optional<std::uint64_t> remaining() const;

  /// The next `bytes` bytes, or all that are left, without taking them.
  std::string_view peek(std::size_t bytes);
  /// Reads from 1 to `bytes` bytes. The end of the file is an error.
  std::size_t read_some(void* buffer, std::size_t bytes);
  void read(void* buffer, std::size_t bytes);
  /// Reads each plane's rows, which follow each other with no padding.
  void read(const MutableFrameView& frame);

  /// Checks what a header claims before memory is spent on it: the size limits, and that at least
  /// `least_bytes` are left.
  void check_claim(const Format& format, std::uint64_t least_bytes) const;
  /// Throws that the file is damaged, with `cause`.
  [[noreturn]] void damaged(std::string_view cause) const;

 private:
  std::size_t read_unbuffered(void* buffer, std::size_t bytes);

  std::string name_;
  Descriptor descriptor_;
  std::optional<std::uint64_t> size_;
  std::uint64_t taken_ = 0;
  std::string peeked_;
};

}  // namespace pixlane::io
