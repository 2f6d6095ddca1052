#include "io/footage.hpp"

#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "core/fail.hpp"
#include "io/numbered.hpp"
#include "io/video/open.hpp"

namespace pixlane::io {
namespace {

struct VideoType {
  std::string_view extension;
  std::string_view container;  ///< FFmpeg's name for it.
};

constexpr std::array<VideoType, 5> video_types{
    {{"mp4", "mp4"}, {"m4v", "mp4"}, {"mov", "mov"}, {"mkv", "matroska"}, {"webm", "webm"}}};

/// The one that can hold whatever another had.
constexpr const char* most_general_type = "mkv";

std::string_view container_for(const std::string& path, const WriteOptions& options) {
  const auto* const type =
      std::ranges::find(video_types, output_extension(path, options), &VideoType::extension);
  return type != video_types.end() ? type->container : "";
}

bool is_url(std::string_view path) {
  const std::size_t end = path.find("://");
  return end != std::string_view::npos && end > 0 &&
         std::ranges::all_of(path.substr(0, end),
                             [](unsigned char letter) { return std::isalnum(letter) != 0; });
}

bool starts_like_video(std::string_view start) {
  return start.starts_with("\x1A\x45\xDF\xA3") || start.find("ftyp") == 4 ||
         start.find("AVI ") == 8;
}

}  // namespace

bool is_camera(const std::string& path) {
  constexpr unsigned video4linux = 81;
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && S_ISCHR(status.st_mode) &&
         major(status.st_rdev) == video4linux;
}

bool is_video_output(const std::string& path, const WriteOptions& options) {
  return !container_for(path, options).empty();
}

bool keeps_rotation(const std::string& path, const WriteOptions& options) {
  const std::string_view container = container_for(path, options);
  return container == "mp4" || container == "mov";
}

std::optional<OpenedInput> open_named_footage(const std::string& path, const ReadOptions& options) {
  if (is_camera(path))
    return {{video::open_camera("v4l2", path, options.video), most_general_type}};
  // A file wins over anything else that its name could mean.
  if (access(path.c_str(), F_OK) == 0) return std::nullopt;
  if (is_url(path)) return {{video::open_url(path, options.video), most_general_type}};
  if (is_numbered(path)) return open_numbered_input(path, options);
  return std::nullopt;
}

std::optional<OpenedInput> open_video_file(const std::string& path, InputFile file,
                                           const ReadOptions& options) {
  const std::string name = file.name();
  const bool is_surely_video = starts_like_video(file.peek(12));
  const std::string obstacle = video::why_unavailable();
  if (obstacle.empty()) {
    std::unique_ptr<FrameReader> reader = video::open_file(path, std::move(file), options.video);
    if (reader) return {{std::move(reader), most_general_type}};
  }
  if (!is_surely_video) return std::nullopt;
  if (obstacle.empty()) fail(ErrorCode::io, "{} is a video that is truncated or damaged", name);
  fail(ErrorCode::unsupported, "cannot read {}: {}", name, obstacle);
}

std::unique_ptr<FrameWriter> make_footage_writer(const OutputRequest& request) {
  const std::string_view container = container_for(request.path, request.options);
  if (!container.empty()) return video::open_writer(std::string(container), request);
  return !request.options.is_literal_name && is_numbered(request.path)
             ? make_numbered_writer(request)
             : nullptr;
}

}  // namespace pixlane::io
