#include "io/tiff/handle.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <memory>

#include "core/fail.hpp"
#include "io/descriptor.hpp"

namespace pixlane::io {

TiffHandle::TiffHandle(int descriptor, const std::string& mode, std::string name)
    : descriptor_(descriptor),
      name_(std::move(name)),
      writes_(mode.starts_with('w')),
      size_(std::max<off_t>(lseek(descriptor, 0, SEEK_END), 0)) {
  const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(TIFFOpenOptionsAlloc(),
                                                                             TIFFOpenOptionsFree);
  if (!options) fail(ErrorCode::out_of_memory, "cannot start libtiff");
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), on_error, this);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), on_warning, this);
  // No mapping, which would count a whole stack as resident, and no chopping into tiny strips.
  tiff_ = TIFFClientOpenExt(
      "TIFF", (mode + "mc").c_str(), this, on_read, on_write, on_seek, [](thandle_t) { return 0; },
      [](thandle_t self) -> toff_t { return static_cast<TiffHandle*>(self)->size_; }, nullptr,
      nullptr, options.get());
  if (tiff_ == nullptr) check(false);
  complaint_.clear();
}

TiffHandle::~TiffHandle() {
  descriptor_ = -1;  // A finished file has nothing left to flush, and an abandoned one needs none.
  TIFFClose(tiff_);
}

void TiffHandle::check(bool succeeded) {
  const std::string complaint = std::exchange(complaint_, {});
  const char* verb = writes_ ? "write" : "read";
  if (system_error_ != 0) {
    errno = system_error_;
    fail(ErrorCode::io, "cannot {} {}: {}", verb, name_, system_cause());
  }
  if (met_end_) fail(ErrorCode::io, "{} is truncated: it ends after {} bytes", name_, size_);
  if (succeeded) return;
  if (writes_) fail(ErrorCode::io, "cannot write {}: {}", name_, complaint);
  fail(ErrorCode::io, "{} is damaged: {}", name_,
       complaint.empty() ? "its directories or its data make no sense" : complaint);
}

std::uint64_t TiffHandle::reserve(std::uint64_t bytes) {
  return std::exchange(size_, size_ + bytes);
}

template <class Transfer>
tmsize_t TiffHandle::transfer(tmsize_t bytes, const Transfer& move_some) {
  tmsize_t done = 0;
  while (done < bytes) {
    const std::uint64_t offset = position_ + shift_;
    const bool is_past_end = !writes_ && offset >= size_;
    const ssize_t count = is_past_end ? 0 : move_some(done, static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) system_error_ = errno;
    if (count == 0 && !writes_) met_end_ = true;
    if (count <= 0) break;
    done += count;
    position_ += count;
  }
  return done;
}

tmsize_t TiffHandle::on_read(thandle_t self, void* buffer, tmsize_t bytes) {
  auto& handle = *static_cast<TiffHandle*>(self);
  return handle.transfer(bytes, [&](tmsize_t done, off_t offset) {
    return pread(handle.descriptor_, static_cast<char*>(buffer) + done, bytes - done, offset);
  });
}

tmsize_t TiffHandle::on_write(thandle_t self, void* buffer, tmsize_t bytes) {
  auto& handle = *static_cast<TiffHandle*>(self);
  const tmsize_t written = handle.transfer(bytes, [&](tmsize_t done, off_t offset) {
    return pwrite(handle.descriptor_, static_cast<char*>(buffer) + done, bytes - done, offset);
  });
  handle.size_ = std::max(handle.size_, handle.position_);
  if (handle.gap_cursor_) handle.gap_cursor_ = handle.position_;
  return written;
}

toff_t TiffHandle::on_seek(thandle_t self, toff_t offset, int whence) {
  auto& handle = *static_cast<TiffHandle*>(self);
  if (whence == SEEK_CUR) offset += handle.position_;
  if (whence == SEEK_END) offset += handle.gap_cursor_.value_or(handle.size_);
  return handle.position_ = offset;
}

int TiffHandle::on_error(TIFF* /*tiff*/, void* self, const char* /*module*/, const char* text,
                         va_list values) {
  std::string& complaint = static_cast<TiffHandle*>(self)->complaint_;
  if (!complaint.empty()) return 1;
  std::array<char, 256> message{};
  std::vsnprintf(message.data(), message.size(), text, values);
  complaint = message.data();
  std::ranges::replace_if(
      complaint, [](unsigned char letter) { return letter < ' '; }, ' ');
  return 1;
}

int TiffHandle::on_warning(TIFF* tiff, void* self, const char* module, const char* text,
                           va_list values) {
  // Most warnings are about unknown tags, but these decoders only warn of corrupt or missing data.
  const std::string_view source = module != nullptr ? module : "";
  if (source == "JPEGLib" || source.starts_with("Fax") ||
      std::string_view(text).starts_with("Improper JPEG strip/tile size")) {
    on_error(tiff, self, module, text, values);
  }
  return 1;
}

}  // namespace pixlane::io
