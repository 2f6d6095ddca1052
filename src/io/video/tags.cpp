#include "io/video/tags.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "io/y4m_tags.hpp"

namespace pixlane::io::video {
namespace {

/// Side data that stays true of filtered frames. A container may hold it, or else the frames do.
struct KeptSideData {
  AVPacketSideDataType in_stream;
  AVFrameSideDataType in_frame;
};

constexpr KeptSideData display_matrix{AV_PKT_DATA_DISPLAYMATRIX, AV_FRAME_DATA_DISPLAYMATRIX};

constexpr std::array<KeptSideData, 6> kept_side_data{{
    display_matrix,
    {AV_PKT_DATA_MASTERING_DISPLAY_METADATA, AV_FRAME_DATA_MASTERING_DISPLAY_METADATA},
    {AV_PKT_DATA_CONTENT_LIGHT_LEVEL, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL},
    {AV_PKT_DATA_ICC_PROFILE, AV_FRAME_DATA_ICC_PROFILE},
    {AV_PKT_DATA_SPHERICAL, AV_FRAME_DATA_SPHERICAL},
    {AV_PKT_DATA_STEREO3D, AV_FRAME_DATA_STEREO3D},
}};

struct Siting {
  std::string_view tag;
  AVChromaLocation location;
};

constexpr std::array<Siting, 3> sitings{{{"420jpeg", AVCHROMA_LOC_CENTER},
                                         {"420mpeg2", AVCHROMA_LOC_LEFT},
                                         {"420paldv", AVCHROMA_LOC_TOPLEFT}}};

std::span<const std::uint8_t> find_side_data(const Demuxer& source, KeptSideData kind) {
  for (const AVPacketSideData& data : side_data_of(source.video())) {
    if (data.type == kind.in_stream) return {data.data, data.size};
  }
  const AVFrameSideData* data =
      av().av_frame_get_side_data(source.first_frame.properties.get(), kind.in_frame);
  if (data == nullptr) return {};
  return {data->data, data->size};
}

/// The matrix takes a stored (x, y) to (m0 x + m3 y, m1 x + m4 y). Other angles than quarter turns
/// go to the nearest one.
Orientation orientation_of(std::span<const std::uint8_t> bytes) {
  std::array<std::int32_t, 9> matrix{};
  if (bytes.size() < sizeof matrix) return {};
  std::memcpy(matrix.data(), bytes.data(), sizeof matrix);
  if (std::llabs(matrix[1]) > std::llabs(matrix[0])) return {true, matrix[3] < 0, matrix[1] < 0};
  return {false, matrix[0] < 0, matrix[4] < 0};
}

std::string_view interlacing_tag(AVFieldOrder order) {
  if (order == AV_FIELD_TT || order == AV_FIELD_TB) return "t";
  return order == AV_FIELD_BB || order == AV_FIELD_BT ? "b" : "p";
}

std::int64_t estimate_frames(const Demuxer& source, AVRational rate) {
  if (source.video().nb_frames > 0) return source.video().nb_frames;
  const std::int64_t duration = source.container().duration;
  return duration > 0 ? av().av_rescale_q(duration, {1, AV_TIME_BASE}, av_inv_q(rate)) : 0;
}

AVRational as_rational(Ratio ratio) { return {ratio.numerator, ratio.denominator}; }

void tag_color(AVCodecContext& codec, const Format& format, const Metadata& metadata) {
  const ColorCodes codes = color_codes(metadata.y4m_tags).fitted_to(format);
  const bool is_rgb = !format.is_yuv() && format.channels >= 3;
  codec.color_primaries = AVColorPrimaries(codes.primaries);
  codec.color_trc = AVColorTransferCharacteristic(codes.transfer);
  codec.colorspace = is_rgb ? AVCOL_SPC_RGB : AVColorSpace(codes.matrix);
  codec.color_range = format.range == ColorRange::full ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
  if (!format.is_yuv()) return;

  const Demuxer* source = metadata.video.source.get();
  if (source == nullptr) {
    const auto* const siting =
        std::ranges::find(sitings, tag_value(metadata.y4m_tags, "C"), &Siting::tag);
    if (siting != sitings.end()) codec.chroma_sample_location = siting->location;
    return;
  }
  // What the input left open stays open.
  const FirstFrame& first = source->first_frame;
  if (first.format.is_yuv() && first.format.range == format.range &&
      first.properties->color_range == AVCOL_RANGE_UNSPECIFIED &&
      format.range == ColorRange::limited) {
    codec.color_range = AVCOL_RANGE_UNSPECIFIED;
  }
  codec.chroma_sample_location = first.properties->chroma_location;
}

/// These describe the old encoding. Matroska's tools add a language to the name, as in BPS-eng.
bool is_about_encoding(std::string_view key) {
  constexpr std::array<std::string_view, 7> starts{"encoder",  "ENCODER",    "vendor_id",   "BPS",
                                                   "DURATION", "NUMBER_OF_", "_STATISTICS_"};
  return std::ranges::any_of(starts, [&](auto start) { return key.starts_with(start); });
}

}  // namespace

Metadata read_tags(const std::shared_ptr<Demuxer>& source, AVFrame& first, AVRational rate) {
  Metadata metadata;
  Y4mTags& tags = metadata.y4m_tags;
  set_ratio_tag(tags, rate_key, {rate.num, rate.den});
  set_tag(tags, "I", interlacing_tag(source->video().codecpar->field_order));
  const AVRational aspect =
      av().av_guess_sample_aspect_ratio(&source->container(), &source->video(), &first);
  set_ratio_tag(tags, aspect_key, {aspect.num, aspect.num != 0 ? aspect.den : 0});
  const auto* const siting = std::ranges::find(sitings, first.chroma_location, &Siting::location);
  set_tag(tags, "C", siting != sitings.end() ? siting->tag : sitings[0].tag);
  set_color_codes(tags, {first.color_primaries, first.color_trc, first.colorspace});

  metadata.video.source = source;
  metadata.video.orientation = orientation_of(find_side_data(*source, display_matrix));
  metadata.video.expected_frames = estimate_frames(*source, rate);
  for (const AVStream* stream : source->other_streams()) {
    metadata.video.other_streams.push_back(describe_stream(*stream));
  }
  return metadata;
}

void tag_encoder(AVCodecContext& codec, const Format& format, const Metadata& metadata) {
  const Y4mTags tags = tags_to_write(metadata);
  codec.framerate = as_rational(ratio_tag(tags, rate_key).value_or(Ratio{25, 1}));
  codec.time_base =
      metadata.video.source ? metadata.video.source->video().time_base : av_inv_q(codec.framerate);
  codec.sample_aspect_ratio = as_rational(ratio_tag(tags, aspect_key).value_or(Ratio{}));
  const std::string_view interlacing = tag_value(tags, "I");
  codec.field_order = interlacing == "t"   ? AV_FIELD_TB
                      : interlacing == "b" ? AV_FIELD_BT
                                           : AV_FIELD_PROGRESSIVE;
  tag_color(codec, format, metadata);
}

std::vector<std::string> tag_stream(AVStream& stream, const Details& details) {
  if (!details.source) return {};
  const Demuxer& source = *details.source;
  for (const KeptSideData& kind : kept_side_data) {
    if (kind.in_stream == display_matrix.in_stream && details.orientation.is_upright()) continue;
    const std::span<const std::uint8_t> data = find_side_data(source, kind);
    if (!data.empty()) add_side_data(stream, kind.in_stream, data);
  }
  stream.disposition = source.video().disposition & ~AV_DISPOSITION_ATTACHED_PIC;
  const AVDictionaryEntry* entry = nullptr;
  while ((entry = av().av_dict_get(source.video().metadata, "", entry, AV_DICT_IGNORE_SUFFIX))) {
    if (is_about_encoding(entry->key)) continue;
    check_memory(av().av_dict_set(&stream.metadata, entry->key, entry->value, 0));
  }

  const std::span<const AVPacketSideData> given = side_data_of(source.video());
  const bool is_dynamic_hdr =
      std::ranges::count(given, AV_PKT_DATA_DOVI_CONF, &AVPacketSideData::type) != 0 ||
      av().av_frame_get_side_data(source.first_frame.properties.get(),
                                  AV_FRAME_DATA_DYNAMIC_HDR_PLUS) != nullptr;
  if (!is_dynamic_hdr) return {};
  return {fmt::format("left out the Dolby Vision or HDR10+ data of {}", source.name())};
}

}  // namespace pixlane::io::video
