#pragma once

#include <tiffio.h>

#include <cstdint>
#include <optional>
#include <string>

namespace pixlane::io {

/// An open TIFF whose complaints become exceptions, and are never printed.
class TiffHandle {
 public:
  /// Borrows `descriptor`, which must be seekable. `mode` is TIFFOpen's; `name` is for messages.
  TiffHandle(int descriptor, const std::string& mode, std::string name);
  TiffHandle(const TiffHandle&) = delete;
  TiffHandle& operator=(const TiffHandle&) = delete;
  ~TiffHandle();

  TIFF* get() const { return tiff_; }
  const std::string& name() const { return name_; }
  std::uint64_t size() const { return size_; }

  /// Throws unless a call succeeded, and no read or write has fallen short since the opening.
  void check(bool succeeded);
  /// Also throws if a decoder has complained and carried on, painting what was missing.
  void check_decoded(bool succeeded) { check(succeeded && complaint_.empty()); }

  /// A tag of the current directory, or its default.
  template <class T>
  T field(std::uint32_t tag, T missing = {}) const {
    T value{};
    return TIFFGetFieldDefaulted(tiff_, tag, &value) != 0 ? value : missing;
  }

  template <class... Values>
  void set(std::uint32_t tag, Values... values) {
    check(TIFFSetField(tiff_, tag, values...) != 0);
  }

  /// Moves all reads, so that one directory can serve for the pages that follow its own.
  void shift_reads(std::uint64_t bytes) { shift_ = bytes; }

  /// Leaves a gap at the end of the file, and returns where it starts.
  std::uint64_t reserve(std::uint64_t bytes);
  /// Makes what libtiff appends go to `offset` and on, or with none to the real end again.
  void append_at(std::optional<std::uint64_t> offset) { gap_cursor_ = offset; }

 private:
  template <class Transfer>
  tmsize_t transfer(tmsize_t bytes, const Transfer& move_some);
  static tmsize_t on_read(thandle_t self, void* buffer, tmsize_t bytes);
  static tmsize_t on_write(thandle_t self, void* buffer, tmsize_t bytes);
  static toff_t on_seek(thandle_t self, toff_t offset, int whence);
  static int on_error(TIFF* tiff, void* self, const char* module, const char* text, va_list values);
  static int on_warning(TIFF* tiff, void* self, const char* module, const char* text,
                        va_list values);

  int descriptor_;
  std::string name_;
  bool writes_;
  std::uint64_t size_ = 0;
  std::uint64_t position_ = 0;
  std::uint64_t shift_ = 0;
  std::optional<std::uint64_t> gap_cursor_;
  int system_error_ = 0;
  bool met_end_ = false;
  std::string complaint_;  ///< The first since the last check.
  TIFF* tiff_ = nullptr;
};

}  // namespace pixlane::io
