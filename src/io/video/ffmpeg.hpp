// The FFmpeg calls in use, found at run time: loading its libraries takes longer than filtering a
// photo, and pixlane must start without them.
#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>
}

#include <memory>
#include <new>
#include <span>
#include <string>
#include <vector>

#define PIXLANE_HAS_CODED_SIDE_DATA (LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 30, 100))
#define PIXLANE_HAS_SUPPORTED_CONFIG (LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 13, 100))

namespace pixlane::io::video {

#if PIXLANE_HAS_CODED_SIDE_DATA
#define PIXLANE_SIDE_DATA_CALL(X) X(av_packet_side_data_new)
#else
#define PIXLANE_SIDE_DATA_CALL(X) X(av_stream_new_side_data)
#endif

#if PIXLANE_HAS_SUPPORTED_CONFIG
#define PIXLANE_CONFIG_CALL(X) X(avcodec_get_supported_config)
#else
#define PIXLANE_CONFIG_CALL(X)
#endif

#define PIXLANE_FFMPEG_CALLS(X)       \
  PIXLANE_SIDE_DATA_CALL(X)           \
  PIXLANE_CONFIG_CALL(X)              \
  X(av_buffer_create)                 \
  X(av_dict_copy)                     \
  X(av_dict_free)                     \
  X(av_dict_get)                      \
  X(av_dict_set)                      \
  X(av_dynarray_add_nofree)           \
  X(av_find_best_stream)              \
  X(av_find_input_format)             \
  X(av_frame_alloc)                   \
  X(av_frame_copy_props)              \
  X(av_frame_free)                    \
  X(av_frame_get_buffer)              \
  X(av_frame_get_side_data)           \
  X(av_frame_remove_side_data)        \
  X(av_free)                          \
  X(av_get_media_type_string)         \
  X(av_guess_frame_rate)              \
  X(av_guess_sample_aspect_ratio)     \
  X(av_interleaved_write_frame)       \
  X(av_log_set_callback)              \
  X(av_mallocz)                       \
  X(av_opt_set)                       \
  X(av_packet_alloc)                  \
  X(av_packet_clone)                  \
  X(av_packet_free)                   \
  X(av_packet_rescale_ts)             \
  X(av_pix_fmt_desc_get)              \
  X(av_probe_input_format3)           \
  X(av_read_frame)                    \
  X(av_read_image_line2)              \
  X(av_rescale_q)                     \
  X(av_strerror)                      \
  X(av_write_image_line2)             \
  X(av_write_trailer)                 \
  X(avcodec_alloc_context3)           \
  X(avcodec_descriptor_get_by_name)   \
  X(avcodec_find_decoder)             \
  X(avcodec_find_encoder)             \
  X(avcodec_find_encoder_by_name)     \
  X(avcodec_free_context)             \
  X(avcodec_get_name)                 \
  X(avcodec_open2)                    \
  X(avcodec_parameters_copy)          \
  X(avcodec_parameters_from_context)  \
  X(avcodec_parameters_to_context)    \
  X(avcodec_receive_frame)            \
  X(avcodec_receive_packet)           \
  X(avcodec_send_frame)               \
  X(avcodec_send_packet)              \
  X(avformat_alloc_context)           \
  X(avformat_alloc_output_context2)   \
  X(avformat_close_input)             \
  X(avformat_find_stream_info)        \
  X(avformat_free_context)            \
  X(avformat_index_get_entries_count) \
  X(avformat_index_get_entry)         \
  X(avformat_new_stream)              \
  X(avformat_open_input)              \
  X(avformat_write_header)            \
  X(avio_alloc_context)               \
  X(avio_context_free)                \
  X(sws_freeContext)                  \
  X(sws_getContext)                   \
  X(sws_getCoefficients)              \
  X(sws_scale)                        \
  X(sws_setColorspaceDetails)

struct Api {
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is the name being declared.
#define PIXLANE_CALL(name) decltype(::name)* name = nullptr;
  PIXLANE_FFMPEG_CALLS(PIXLANE_CALL)
#undef PIXLANE_CALL
};

/// Throws Error if a library is missing.
const Api& av();

/// Loads libavdevice, which brings many more libraries with it.
void load_capture_drivers();

/// The first error that FFmpeg has logged on this thread since this was last called, if any.
std::string take_logged_error();

/// Why a call returned `status`: what it logged, or else what the code means.
std::string cause_of(int status);

struct Release {
  void operator()(AVCodecContext* codec) const { av().avcodec_free_context(&codec); }
  void operator()(AVFrame* frame) const { av().av_frame_free(&frame); }
  void operator()(AVPacket* packet) const { av().av_packet_free(&packet); }
  void operator()(SwsContext* scaler) const { av().sws_freeContext(scaler); }
  void operator()(AVFormatContext* container) const;
  void operator()(AVIOContext* bytes) const;
};

template <class Object>
using Owned = std::unique_ptr<Object, Release>;

/// Passes on what an allocating call returned, unless that is null.
template <class Object>
Object* allocated(Object* object) {
  if (object == nullptr) throw std::bad_alloc();
  return object;
}

/// For calls that can only fail for lack of memory.
inline void check_memory(int status) {
  if (status < 0) throw std::bad_alloc();
}

inline Owned<AVFrame> new_frame() { return Owned<AVFrame>(allocated(av().av_frame_alloc())); }
inline Owned<AVPacket> new_packet() { return Owned<AVPacket>(allocated(av().av_packet_alloc())); }

/// Options for a call that takes out those that it knows.
class Dictionary {
 public:
  Dictionary() = default;
  Dictionary(const Dictionary&) = delete;
  Dictionary& operator=(const Dictionary&) = delete;
  ~Dictionary() { av().av_dict_free(&entries_); }

  /// An empty value sets nothing.
  void set(const char* key, const std::string& value);
  bool has(const char* key) const { return av().av_dict_get(entries_, key, nullptr, 0) != nullptr; }
  AVDictionary** address() { return &entries_; }

 private:
  AVDictionary* entries_ = nullptr;
};

#if LIBAVFORMAT_VERSION_MAJOR >= 61
using BytesToWrite = const std::uint8_t*;
#else
using BytesToWrite = std::uint8_t*;
#endif

/// A byte stream over callbacks, which are given `self`. It either reads or writes.
Owned<AVIOContext> new_byte_stream(void* self, int (*read)(void*, std::uint8_t*, int),
                                   int (*write)(void*, BytesToWrite, int),
                                   std::int64_t (*seek)(void*, std::int64_t, int));

// What FFmpeg 5, 6 and 7 spell differently.

template <class SomeFrame>
auto& duration_of(SomeFrame& frame) {
#if LIBAVUTIL_VERSION_MAJOR >= 58
  return frame.duration;
#else
  return frame.pkt_duration;
#endif
}

std::span<const AVPacketSideData> side_data_of(const AVStream& stream);
void add_side_data(AVStream& stream, AVPacketSideDataType type, std::span<const std::uint8_t> data);
/// Empty if the encoder does not say.
std::vector<AVPixelFormat> pixel_formats_of(const AVCodec& encoder);

}  // namespace pixlane::io::video
