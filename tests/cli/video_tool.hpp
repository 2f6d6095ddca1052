#pragma once

#include "cli/tool.hpp"
#include "io/video/open.hpp"

namespace pixlane::test {

/// The ffmpeg and ffprobe commands make the inputs and judge the outputs.
class VideoTool : public ToolTest {
 protected:
  void SetUp() override {
    const std::string obstacle = io::video::why_unavailable();
    if (!obstacle.empty()) GTEST_SKIP() << obstacle;
    if (shell("command -v ffmpeg ffprobe").status != 0) GTEST_SKIP() << "no ffmpeg command";
  }

  void ffmpeg(const std::string& arguments) const {
    output_of("ffmpeg -nostdin -v error -y " + arguments);
  }

  /// A second of a test picture at 10 fps, with a tone. `encoding` ends with the file's name.
  void make_clip(const std::string& encoding, const std::string& size = "64x48") const {
    ffmpeg(fmt::format("-f lavfi -i testsrc=s={}:r=10:d=1 -f lavfi -i sine=d=1 -pix_fmt yuv420p {}",
                       size, encoding));
  }

  /// One line for each of `entries`, such as "stream=pix_fmt", of the `streams`.
  std::string probe(const std::string& path, const std::string& entries,
                    const std::string& streams = "v") const {
    return output_of(fmt::format(
        "ffprobe -v error -select_streams {} -show_entries {} -of default=nw=1:nk=1 \"file:{}\"",
        streams, entries, path));
  }

  /// The samples that a player gets, turned upright.
  std::string decoded(const std::string& path, const std::string& options = "") const {
    return output_of(
        fmt::format("ffmpeg -v error -xerror -i \"file:{}\" -fps_mode passthrough {} -f rawvideo -",
                    path, options));
  }

  std::string audio_packets(const std::string& path) const {
    return output_of(fmt::format("ffmpeg -v error -i \"{}\" -map 0:a -c copy -f md5 -", path));
  }

  /// Expects success, and returns the messages.
  std::string messages_of(const std::string& script) const {
    const Outcome outcome = shell(script);
    EXPECT_EQ(outcome.status, 0) << script << '\n' << outcome.err;
    return outcome.err;
  }
};

/// All the frames of a file, as pixlane reads them.
inline std::vector<std::string> frames_in(const std::string& path) {
  const auto reader = io::open_input(path).reader;
  std::vector<std::string> frames;
  for (const Frame frame(reader->format()); reader->read(frame);) frames.push_back(bytes_of(frame));
  return frames;
}

inline std::string joined(const std::vector<std::string>& frames) {
  std::string all;
  for (const std::string& frame : frames) all += frame;
  return all;
}

}  // namespace pixlane::test
