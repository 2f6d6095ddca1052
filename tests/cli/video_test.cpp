#include <pixlane/pipeline.hpp>

#include "cli/video_tool.hpp"

namespace pixlane::test {
namespace {

constexpr const char* color_entries =
    "stream=color_range,color_space,color_transfer,color_primaries";

using Video = VideoTool;

TEST_F(Video, EverySampleFileIsReadToItsLastFrame) {
  SKIP_WITHOUT_DATA();
  const std::vector<std::pair<std::string, int>> samples{
      {"video/bigbuckbunny.mp4", 132},
      {"video/bottle-detection.mp4", 1189},
      {"video/bt709_full_range.mp4", 30},
      {"video/car-detection.mp4", 377},
      {"video/h264_10bits.mp4", 30},
      {"video/h265_10bits.mp4", 30},
      {"video-derived/odd_161x91_420.y4m", 5},
      {"video-derived/vfr_audio.mkv", 17},
      {"video-derived/rotate90cw_audio.mp4", 25}};
  for (const auto& [name, expected] : samples) {
    const auto reader = io::open_input(data_folder() / name).reader;
    int frames = 0;
    while (reader->next([](const Format& format) { return Frame(format); })) ++frames;
    EXPECT_EQ(frames, expected) << name;
    EXPECT_EQ(reader->metadata().notes, std::vector<std::string>{}) << name;
  }
}

TEST_F(Video, ALosslessCopyKeepsPlanesDepthAndColourTags) {
  SKIP_WITHOUT_DATA();
  for (const std::string name : {"video/bt709_full_range.mp4", "video/h265_10bits.mp4",
                                 "video-derived/odd_161x91_420.y4m"}) {
    const std::string input = "$DATA/" + name;
    EXPECT_EQ(messages_of("pixlane run -qy \"" + input + "\" out.mkv copy --codec ffv1 --frames 5"),
              "");
    EXPECT_TRUE(decoded("out.mkv") == decoded(input, "-frames:v 5")) << name;
    EXPECT_EQ(probe("out.mkv", color_entries), probe(input, color_entries)) << name;
  }
}

TEST_F(Video, AudioTimestampsAndRotationAreKept) {
  SKIP_WITHOUT_DATA();
  for (const auto& [name, output] : {std::pair{"video-derived/vfr_audio.mkv", "out.mkv"},
                                     {"video-derived/vfr_audio.mkv", "out.mp4"},
                                     {"video-derived/rotate90cw_audio.mp4", "out.mov"}}) {
    const std::string input = fmt::format("$DATA/{}", name);
    output_of(fmt::format("pixlane run -y \"{}\" {} gaussian:sigma=1", input, output));
    EXPECT_EQ(audio_packets(output), audio_packets(input)) << name;
    const std::string entries = "frame=pts_time:stream=width,height:stream_side_data=rotation";
    EXPECT_EQ(probe(output, entries), probe(input, entries)) << name;
    EXPECT_EQ(probe(output, "stream=start_time", "a"), probe(input, "stream=start_time", "a"));
  }
  const std::string surround = "$DATA/video/bigbuckbunny.mp4";
  output_of("pixlane run -y \"" + surround + "\" out.mp4 crop:width=64,height=64");
  EXPECT_EQ(audio_packets("out.mp4"), audio_packets(surround));
  EXPECT_EQ(probe("out.mp4", "stream=channel_layout", "a"), "5.1\n");
}

TEST_F(Video, FramesAreTurnedUprightWhereNoTagCanSayHow) {
  make_clip("-an plain.mp4");
  for (const int angle : {90, 180, 270}) {
    ffmpeg(
        fmt::format("-display_rotation {0} -i plain.mp4 -c copy in.mp4 2>/dev/null ||"
                    "ffmpeg -v error -y -i plain.mp4 -c copy -metadata:s:v rotate={0} in.mp4",
                    angle));
    output_of("pixlane run -y in.mp4 out.y4m copy");
    EXPECT_TRUE(joined(frames_in(folder_ / "out.y4m")) == decoded("in.mp4")) << angle;
  }
  output_of("pixlane run in.mp4 out.mkv copy --codec ffv1");
  EXPECT_TRUE(decoded("out.mkv") == decoded("in.mp4"));
  // A crop's coordinates are those that the user sees.
  output_of("pixlane run in.mp4 out.mp4 crop:width=16,height=60 --crf 0");
  EXPECT_TRUE(decoded("out.mp4") == decoded("in.mp4", "-vf crop=16:60:0:0"));
}

TEST_F(Video, EveryPixelFormatArrivesWithItsValues) {
  struct Case {
    std::string stored, size, arrives_as, description;
  };
  const std::vector<Case> cases{{"nv12", "33x17", "nv12", "nv12 u8"},
                                {"nv21", "33x17", "nv12", "nv12 u8"},
                                {"yuyv422", "32x17", "yuv422p", "yuv422 u8"},
                                {"uyvy422", "32x17", "yuv422p", "yuv422 u8"},
                                {"yuv422p10be", "32x17", "yuv422p10le", "yuv422 u16 (10-bit)"},
                                {"yuv444p12le", "33x17", "yuv444p12le", "yuv444 u16 (12-bit)"},
                                {"gray16be", "33x17", "gray16le", "gray u16"},
                                {"gbrp", "33x17", "rgb24", "rgb u8"},
                                {"bgra", "33x17", "rgba", "rgba u8"},
                                {"gbrp16le", "33x17", "rgb48le", "rgb u16"}};
  std::string making = "-f lavfi -i testsrc=r=2:d=1";
  std::string inputs;
  std::string references;
  for (int index = 0; const Case& each : cases) {
    making += fmt::format(" -s {0} -pix_fmt {1} -c:v rawvideo {1}.nut", each.size, each.stored);
    inputs += fmt::format(" -i {}.nut", each.stored);
    references += fmt::format(" -map {} -pix_fmt {} -f rawvideo {}.raw", index++, each.arrives_as,
                              each.stored);
  }
  ffmpeg(making);
  ffmpeg(inputs + references);
  for (const Case& each : cases) {
    SCOPED_TRACE(each.stored);
    const std::string input = each.stored + ".nut";
    const auto reader = io::open_input(folder_ / input).reader;
    EXPECT_EQ(to_string(reader->format()), each.size + " " + each.description);
    const std::string expected = read_bytes(folder_ / (each.stored + ".raw"));
    EXPECT_TRUE(joined(frames_in(folder_ / input)) == expected);
    const Frame frame(reader->format());
    reader->read(frame);
    io::write_image(folder_ / "again.mkv", frame, {},
                    {.overwrite = true, .video = {.codec = "ffv1"}});
    const bool is_nv12 = frame.format().layout == Layout::nv12;  // FFV1 stores planes.
    EXPECT_TRUE(frames_in(folder_ / "again.mkv").at(0) ==
                bytes_of(Pipeline(is_nv12 ? "color:to=yuv420" : "copy")(frame)));
  }
}

TEST_F(Video, P010KeepsItsBitsHighAndPlanarTenBitLow) {
  ffmpeg("-f lavfi -i testsrc=s=32x16:r=1:d=1 -pix_fmt yuv420p10le -c:v ffv1 low.mkv");
  const std::string high = decoded("low.mkv", "-pix_fmt p010le");
  const auto reader = io::video::open_camera(
      "lavfi", fmt::format("movie={},format=p010le", folder_ / "low.mkv"), {});
  const Frame frame(reader->format());
  ASSERT_TRUE(reader->read(frame));
  EXPECT_TRUE(frame.format().high_bits);
  EXPECT_TRUE(bytes_of(frame) == high);
  io::write_image(folder_ / "again.mkv", frame, {}, {.video = {.codec = "ffv1"}});
  EXPECT_TRUE(decoded("again.mkv") == decoded("low.mkv"));
}

TEST_F(Video, RateAspectAndColourSurviveAY4mFile) {
  make_clip(
      "-an -vf setsar=4/3 -r 30000/1001 -color_range pc -colorspace bt2020nc -color_trc smpte2084 "
      "-color_primaries bt2020 in.mp4");
  output_of("pixlane run in.mp4 - copy | tee between.y4m | pixlane run - out.mp4 copy");
  const std::string entries = std::string(color_entries) + ",r_frame_rate,sample_aspect_ratio";
  EXPECT_EQ(probe("out.mp4", entries), probe("in.mp4", entries));
  EXPECT_TRUE(decoded("between.y4m") == decoded("in.mp4"));
  output_of("pixlane run in.mp4 turned.mp4 rotate");
  EXPECT_EQ(probe("turned.mp4", "stream=sample_aspect_ratio"), "3:4\n");
}

TEST_F(Video, HdrSideDataIsKept) {
  make_clip(
      "-an -c:v libx265 -pix_fmt yuv420p10le -x265-params 'log-level=none:max-cll=1000,400:"
      "master-display=G(13250,34500)B(7500,3000)R(34000,16000)WP(15635,16450)L(10000000,1)' in.mp4",
      "64x64");
  EXPECT_EQ(messages_of("pixlane run -q in.mp4 out.mp4 copy --codec hevc --preset ultrafast"), "");
  EXPECT_EQ(probe("out.mp4", "stream_side_data=max_content,max_luminance"),
            "10000000/10000\n1000\n");
}

TEST_F(Video, OtherStreamsAreCopiedOrNamed) {
  file("words.srt", "1\n00:00:00,100 --> 00:00:00,900\nHello\n");
  file("about.txt",
       ";FFMETADATA1\ntitle=Film\n[CHAPTER]\nTIMEBASE=1/10\nSTART=0\nEND=9\ntitle=One\n");
  make_clip("-c:a wavpack plain.mkv");
  ffmpeg("-i plain.mkv -i words.srt -i about.txt -map 0 -map 1 -map_metadata 2 -c copy in.mkv");
  EXPECT_EQ(messages_of("pixlane run -q in.mkv out.mkv copy"), "");
  EXPECT_TRUE(contains(output_of("ffmpeg -v error -i out.mkv -f srt -"), "00,900\nHello"));
  EXPECT_EQ(probe("out.mkv", "format_tags=title:chapter_tags=title"), "One\nFilm\n");
  expect_failure("pixlane run in.mkv out.mp4 copy", 1, "audio (wavpack) of 'in.mkv'; write .mkv");
  EXPECT_EQ(messages_of("pixlane run -q in.mkv out.mp4 copy --no-audio"),
            "pixlane: left out the subtitle (subrip) of 'in.mkv', which 'out.mp4' cannot hold\n");
  EXPECT_TRUE(contains(messages_of("pixlane run -q in.mkv out.y4m copy"),
                       "left out the audio (wavpack) and subtitle (subrip)"));
}

TEST_F(Video, ContainersGoThroughPipes) {
  make_clip("in.mkv");
  output_of(
      "cat in.mkv | pixlane run - - copy --format mp4 --crf 0 | pixlane run - out.mkv copy "
      "--codec ffv1");
  EXPECT_TRUE(decoded("out.mkv") == decoded("in.mkv"));
  EXPECT_EQ(audio_packets("out.mkv"), audio_packets("in.mkv"));
  EXPECT_TRUE(output_of("pixlane run in.mkv /dev/stdout copy").starts_with("YUV4MPEG2 "));
}

TEST_F(Video, EncoderOptionsTakeEffectOrAreRefused) {
  make_clip("-an in.mp4");
  output_of(
      "pixlane run in.mp4 fine.mp4 copy --crf 5 --preset fast && pixlane run in.mp4 coarse.mp4 "
      "copy "
      "--crf 45 && pixlane run in.mp4 out.webm copy --crf 30 --frames 3");
  EXPECT_GT(read_bytes(folder_ / "fine.mp4").size(),
            500 + read_bytes(folder_ / "coarse.mp4").size());
  EXPECT_EQ(frames_in(folder_ / "out.webm").size(), 3);
  const std::string run = "pixlane run in.mp4 out.mp4 copy ";
  expect_failure(run + "--codec h246", 2, "no video encoder for 'h246'");
  expect_failure(run + "--codec vp8", 2, "cannot hold vp8");
  expect_failure(run + "--codec ffv1 --crf 3", 2, "ffv1 has no --crf");
  expect_failure(run + "--crf high", 2, "--crf 'high'");
  expect_failure(run + "--preset quick", 2, "veryfast");
  expect_failure(run + "--fps 30", 2, "has its own timestamps");
  expect_failure(run + "--fps 0", 2, "--fps takes a rate");
  expect_failure(run + "--capture-size 640x480", 2, "for a camera");
  expect_failure("pixlane run in.mp4 out.y4m copy --crf 3", 2, "are for .mp4");
}

TEST_F(Video, AnOddSizeFailsAtTheStartAndTheNamedFixWorks) {
  SKIP_WITHOUT_DATA();
  const std::string run = "pixlane run \"$DATA/video-derived/odd_161x91_420.y4m\" out.mp4 ";
  const std::string fix = "pad:right=1,bottom=1,border=replicate";
  expect_failure(run + "copy", 1, fix);
  output_of(run + fix);
  EXPECT_EQ(probe("out.mp4", "stream=width,height,nb_frames"), "162\n92\n5\n");
}

TEST_F(Video, DenoisingFootageIsOneCommand) {
  const std::string stages =
      "bilateral:d=9,sigma_color=8%,sigma_space=3,on=luma blend:previous=0.3 "
      "clahe:clip=2,smooth=0.9 unsharp:sigma=1,amount=0.5";
  make_clip("in.mp4", "192x128");
  output_of("pixlane run in.mp4 out.mp4 " + stages);
  EXPECT_EQ(audio_packets("out.mp4"), audio_packets("in.mp4"));
  EXPECT_EQ(probe("out.mp4", "frame=pts_time"), probe("in.mp4", "frame=pts_time"));

  output_of("pixlane run in.mp4 exact.mp4 --crf 0 " + stages);
  const Pipeline reference(stages, {.device = "reference"});
  const Format format = io::open_input(folder_ / "in.mp4").reader->format();
  std::string expected;
  for (const std::string& frame : frames_in(folder_ / "in.mp4")) {
    expected += bytes_of(reference(FrameView(format, frame.data())));
  }
  EXPECT_TRUE(decoded("exact.mp4") == expected);
}

TEST_F(Video, ColourIsConvertedWhereTheOutputNeedsItAndSaysSo) {
  const std::string red = "-f lavfi -i color=red:s=32x16:r=1:d=1,format=rgb24 ";
  ffmpeg(red + "red.png");
  EXPECT_TRUE(contains(messages_of("pixlane run red.png red.mp4 copy --crf 0"), "color:to=yuv420"));
  EXPECT_EQ(probe("red.mp4", "stream=pix_fmt,color_space"), "yuv420p\nbt709\n");
  const std::string planes = decoded("red.mp4");
  EXPECT_NEAR(static_cast<std::uint8_t>(planes.front()), 63, 1);
  EXPECT_NEAR(static_cast<std::uint8_t>(planes.back()), 240, 1);
  EXPECT_TRUE(contains(messages_of("pixlane run red.mp4 back.png copy"), "color:to=rgb"));
  EXPECT_GE(static_cast<std::uint8_t>(samples_in("back.png")[0]), 252);  // BT.601 would give 233.

  ffmpeg(red + "-pix_fmt yuv420p10le -c:v ffv1 deep.mkv " + "-pix_fmt rgb48be deep.png");
  output_of("pixlane run deep.mkv out.png copy");
  EXPECT_GE(io::read_image(folder_ / "out.png").frame.row<std::uint16_t>(0)[0], 64000);
  expect_failure("pixlane run deep.mkv out.jpg copy", 1, "JPEG holds gray or RGB of u8");
  expect_failure("pixlane run deep.png out.mp4 copy", 1, "the convert stage changes the depth");
}

TEST_F(Video, TheDemoTakesAVideo) {
  make_clip("in.mp4");
  EXPECT_TRUE(
      contains(output_of("pixlane demo in.mp4 --device cpu"), "All frames: filtered 10 frames"));
  EXPECT_EQ(audio_packets("pixlane-demo/after.mp4"), audio_packets("in.mp4"));
}

TEST_F(Video, ACameraIsReadWithItsOwnTimes) {
  // No test machine has a camera. This driver of libavdevice takes the same path, with YUYV as
  // webcams send it and a clock that started long ago.
  const auto camera = io::video::open_camera(
      "lavfi", "testsrc=s=64x48:r=10:d=1,format=yuyv422,setpts=PTS+1000/TB", {});
  EXPECT_TRUE(camera->metadata().video.is_camera);
  const auto writer = io::open_output(folder_ / "out.mp4", camera->format(), camera->metadata());
  for (const Frame frame(camera->format()); camera->read(frame);) {
    if (camera->stamp().index % 4 == 0) writer->write(frame, camera->stamp());
  }
  writer->finish();
  EXPECT_EQ(probe("out.mp4", "frame=pts_time:stream=pix_fmt"),
            "0.000000\n0.400000\n0.800000\nyuv422p\n");
  EXPECT_TRUE(fails_with("'/dev/null'", [] { io::video::open_camera("v4l2", "/dev/null", {}); }));
}

}  // namespace
}  // namespace pixlane::test
