#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <pixlane/frame.hpp>

#include "io/descriptor.hpp"
#include "io/scratch_file.hpp"

namespace pixlane::io {

/// For messages: the quoted path, or "standard output".
std::string output_name(const std::string& path);

/// Whether `path` is "-" or another name for where standard output goes, such as /dev/stdout.
bool is_standard_output(const std::string& path);

/// Whether two paths lead to one existing file or folder.
bool is_same_file(const std::string& first, const std::string& second);

/// Throws if `output` is the file `input`: filtering cannot be undone.
void protect_input(const std::string& input, const std::string& output);

/// Whether `path` is written in place, as pipes and devices are.
bool is_written_directly(const std::string& path);

/// Deletes the temporary files of all unfinished outputs. For a handler of a fatal signal.
void remove_unfinished_outputs() noexcept;

/// A file that appears whole or not at all: bytes go to a temporary file beside it, which commit()
/// renames. So the path may be that of a file still being read. Failures throw Error.
class OutputFile {
 public:
  /// Without `overwrite` an existing file is an error, both now and at commit().
  OutputFile(const std::string& path, bool overwrite);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  const std::string& name() const { return name_; }
  bool can_rewrite() const { return !temporary_.empty(); }

  void write(const void* data, std::size_t bytes);
  void write(std::string_view text) { write(text.data(), text.size()); }
  /// Writes each plane's rows with no padding.
  void write(const FrameView& frame);
  /// Only where can_rewrite().
  void seek(std::int64_t position);
  /// Replaces the first bytes. Only commit() may follow.
  void rewrite_start(std::string_view text);
  /// In place of write(): a descriptor to read, write and seek. A pipe gets the bytes at commit().
  int for_random_access();
  /// The file appears now, or at the end of a Publication.
  void commit();

 private:
  void open_directly(const std::string& path);
  void open_temporary(const std::string& path);
  void send_draft();
  bool move_into_place() const;
  [[noreturn]] void fail_with_errno() const;

  std::string name_;
  bool overwrite_;
  bool replaces_ = false;
  std::string destination_;
  std::string temporary_;  ///< Empty for a pipe or device, and after commit().
  Descriptor descriptor_;
  std::optional<ScratchFile> draft_;
};

}  // namespace pixlane::io
