#include "io/video/ffmpeg.hpp"

#include <dlfcn.h>
extern "C" {
#include <libavdevice/avdevice.h>
}

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <utility>

#include "core/fail.hpp"

namespace pixlane::io::video {
namespace {

using LogLine = std::array<char, 256>;

thread_local LogLine logged_error{};

void keep_first_error(void* /*source*/, int level, const char* message, va_list arguments) {
  // The high bits hold a colour.
  if (level < 0 || (level & 0xFF) > AV_LOG_ERROR || logged_error[0] != 0) return;
  std::vsnprintf(logged_error.data(), logged_error.size(), message, arguments);
}

/// Another major version than the headers' lays its structs out differently.
void* open_library(std::string_view name, int major_version) {
  const std::string file = fmt::format("lib{}.so.{}", name, major_version);
  void* library = dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) {
    fail(ErrorCode::unsupported, "video needs FFmpeg's {} (Debian: lib{}{}): {}", file, name,
         major_version, dlerror());  // NOLINT(concurrency-mt-unsafe): glibc keeps it per thread.
  }
  return library;
}

template <class Function>
void resolve(std::span<void* const> libraries, const char* name, Function*& function) {
  for (void* library : libraries) {
    function = reinterpret_cast<Function*>(dlsym(library, name));
    if (function != nullptr) return;
  }
  fail(ErrorCode::unsupported, "the installed FFmpeg is too old: it lacks {}", name);
}

Api load() {
  // A search of libavformat goes on into libavcodec and libavutil, which it needs.
  const std::array libraries{open_library("avformat", LIBAVFORMAT_VERSION_MAJOR),
                             open_library("swscale", LIBSWSCALE_VERSION_MAJOR)};
  Api calls;
#define PIXLANE_CALL(name) resolve(libraries, #name, calls.name);
  PIXLANE_FFMPEG_CALLS(PIXLANE_CALL)
#undef PIXLANE_CALL
  calls.av_log_set_callback(keep_first_error);
  return calls;
}

}  // namespace

const Api& av() {
  static const Api calls = load();
  return calls;
}

void load_capture_drivers() {
  decltype(avdevice_register_all)* register_all = nullptr;
  resolve(std::array{open_library("avdevice", LIBAVDEVICE_VERSION_MAJOR)}, "avdevice_register_all",
          register_all);
  register_all();
}

std::string take_logged_error() {
  if (logged_error[0] == 0) return {};
  std::string line = std::exchange(logged_error, {}).data();
  std::ranges::replace_if(
      line, [](unsigned char letter) { return letter < ' '; }, ' ');
  return line.erase(line.find_last_not_of(" .!") + 1);
}

std::string cause_of(int status) {
  std::string logged = take_logged_error();
  if (!logged.empty()) return logged;
  LogLine meaning{};
  av().av_strerror(status, meaning.data(), meaning.size());
  return meaning.data();
}

void Release::operator()(AVFormatContext* container) const {
  if (container->iformat != nullptr) {
    av().avformat_close_input(&container);
  } else {
    av().avformat_free_context(container);
  }
}

void Release::operator()(AVIOContext* bytes) const {
  av().av_free(bytes->buffer);
  av().avio_context_free(&bytes);
}

void Dictionary::set(const char* key, const std::string& value) {
  if (!value.empty()) check_memory(av().av_dict_set(&entries_, key, value.c_str(), 0));
}

Owned<AVIOContext> new_byte_stream(void* self, int (*read)(void*, std::uint8_t*, int),
                                   int (*write)(void*, BytesToWrite, int),
                                   std::int64_t (*seek)(void*, std::int64_t, int)) {
  constexpr int buffer_bytes = 1 << 16;
  auto* buffer = static_cast<std::uint8_t*>(allocated(av().av_mallocz(buffer_bytes)));
  AVIOContext* bytes = av().avio_alloc_context(buffer, buffer_bytes, write != nullptr ? 1 : 0, self,
                                               read, write, seek);
  if (bytes == nullptr) av().av_free(buffer);
  return Owned<AVIOContext>(allocated(bytes));
}

std::span<const AVPacketSideData> side_data_of(const AVStream& stream) {
#if PIXLANE_HAS_CODED_SIDE_DATA
  return {stream.codecpar->coded_side_data,
          static_cast<std::size_t>(stream.codecpar->nb_coded_side_data)};
#else
  return {stream.side_data, static_cast<std::size_t>(stream.nb_side_data)};
#endif
}

void add_side_data(AVStream& stream, AVPacketSideDataType type,
                   std::span<const std::uint8_t> data) {
#if PIXLANE_HAS_CODED_SIDE_DATA
  AVCodecParameters& codec = *stream.codecpar;
  std::uint8_t* room =
      allocated(av().av_packet_side_data_new(&codec.coded_side_data, &codec.nb_coded_side_data,
                                             type, data.size(), 0))
          ->data;
#else
  std::uint8_t* room = allocated(av().av_stream_new_side_data(&stream, type, data.size()));
#endif
  std::memcpy(room, data.data(), data.size());
}

std::vector<AVPixelFormat> pixel_formats_of(const AVCodec& encoder) {
#if PIXLANE_HAS_SUPPORTED_CONFIG
  const void* list = nullptr;
  av().avcodec_get_supported_config(nullptr, &encoder, AV_CODEC_CONFIG_PIX_FORMAT, 0, &list,
                                    nullptr);
  const auto* next = static_cast<const AVPixelFormat*>(list);
#else
  const AVPixelFormat* next = encoder.pix_fmts;
#endif
  std::vector<AVPixelFormat> formats;
  for (; next != nullptr && *next != AV_PIX_FMT_NONE; ++next) formats.push_back(*next);
  return formats;
}

}  // namespace pixlane::io::video
