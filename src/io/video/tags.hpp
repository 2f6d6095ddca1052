// How a video is to be shown, between FFmpeg's structs and Metadata.
#pragma once

#include "io/stream.hpp"
#include "io/video/demuxer.hpp"

namespace pixlane::io::video {

/// Of the video whose first frame that is.
Metadata read_tags(const std::shared_ptr<Demuxer>& source, AVFrame& first, AVRational rate);

/// Sets an encoder's rate, time base, aspect, field order and colour, before it is opened.
void tag_encoder(AVCodecContext& codec, const Format& format, const Metadata& metadata);

/// Gives the output's video stream the input's rotation, HDR side data and names. Returns a note
/// for each thing that is lost.
std::vector<std::string> tag_stream(AVStream& stream, const Details& details);

}  // namespace pixlane::io::video
