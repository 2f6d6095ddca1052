// What the stages do to YUV frames, and from one frame to the next.
#include "ops/lower.hpp"
#include "support/devices.hpp"
#include "support/frames.hpp"

namespace pixlane::test {
namespace {

class VideoStages : public DeviceTest {};
RUN_ON(all_implementations, VideoStages);

Format limited_yuv(std::int64_t width, std::int64_t height, Layout layout) {
  return {.width = width,
          .height = height,
          .channels = 3,
          .layout = layout,
          .range = ColorRange::limited,
          .matrix = ColorMatrix::bt709};
}

TEST_P(VideoStages, ColorFollowsTheFramesMatrix) {
  const Frame red = frame_of(limited_yuv(1, 1, Layout::nv12), {63, 102, 240});
  EXPECT_EQ(samples_of(run("color:to=rgb", red)), (std::vector<double>{255, 1, 0}));
  EXPECT_EQ(samples_of(run("color:to=rgb,matrix=bt601", red)), (std::vector<double>{233, 0, 2}));
  const Frame retagged = run("color:to=yuv420,matrix=bt601", red);
  EXPECT_EQ(samples_of(retagged), (std::vector<double>{82, 90, 240}));
  EXPECT_EQ(retagged.format().matrix, ColorMatrix::bt601);
  EXPECT_EQ(samples_of(run("color:to=yuv444,range=full", red)), (std::vector<double>{55, 98, 255}));
}

TEST_P(VideoStages, P010KeepsItsDataInTheHighBits) {
  Random random;
  Format format = limited_yuv(37, 21, Layout::yuv420);
  format.type = SampleType::u16;
  format.bits = 10;
  const Frame low = random_frame(format, random);
  const Frame high = run("color:to=nv12", low);
  ASSERT_TRUE(high.format().high_bits);
  EXPECT_EQ(*high.row<std::uint16_t>(0), *low.row<std::uint16_t>(0) << 6);
  EXPECT_TRUE(same_samples(run("copy", high), high));
  EXPECT_TRUE(histogram(high, {}, options()) == histogram(low, {}, options()));
  const std::string chain =
      "bilateral:d=3,sigma_color=8%,sigma_space=3,on=luma clahe:clip=2 unsharp ";
  EXPECT_TRUE(same_samples(run(chain + "color:to=yuv420", high), run(chain, low)));
  EXPECT_TRUE(same_samples(run(chain, high), run(chain + "color:to=nv12", low)));
}

TEST_P(VideoStages, TonesLeaveChromaAloneAndStayInALimitedRange) {
  const Frame frame = frame_of(limited_yuv(2, 1, Layout::yuv422), {60, 180, 90, 200});
  EXPECT_EQ(samples_of(run("stretch:low=0,high=100", frame)),
            (std::vector<double>{16, 235, 90, 200}));
  EXPECT_EQ(samples_of(run("threshold:thresh=100", frame)),
            (std::vector<double>{16, 235, 90, 200}));
  EXPECT_EQ(samples_of(run("tee:name=a subtract:with=@a", frame)),
            (std::vector<double>{16, 16, 128, 128}));
  EXPECT_EQ(samples_of(run("pad:left=2", frame)),
            (std::vector<double>{16, 16, 60, 180, 128, 90, 128, 200}));
  EXPECT_EQ(samples_of(run("convert:dtype=u16,bits=10,scale=4", frame)),
            (std::vector<double>{240, 720, 360, 800}));
}

TEST_P(VideoStages, ResizeDoesNotBleedHiddenColour) {
  const Frame pixels = frame_of({.width = 2, .height = 1, .channels = 4, .alpha = true},
                                {255, 0, 0, 255, 0, 255, 0, 0});
  EXPECT_EQ(samples_of(run("resize:size=1x1,interpolation=area", pixels)),
            (std::vector<double>{255, 0, 0, 128}));
}

TEST_P(VideoStages, AStreamRemembersFramesInOrderAndDeliversSideOutputs) {
  Random random;
  const auto stages =
      parse_stages("blend:previous=0.3 write:path=a clahe:tiles=2,smooth=0.9 unsharp");
  const Pipeline serial(stages, {.device = "reference"});
  std::vector<StreamResult> results;
  Options tiled = options();
  tiled.device_memory_limit = 20 << 10;
  for (const Options& how : {options(), tiled}) {
    Stream stream(Pipeline(stages, how),
                  [&](const StreamResult& result) { results.push_back(result); }, {.in_flight = 4});
    for (int frame = 0; frame < 8; ++frame)
      stream.submit(random_frame(limited_yuv(65, 47, Layout::nv12), random));
    stream.flush();
    const Pipeline fresh = serial.restarted();
    for (const StreamResult& result : std::exchange(results, {})) {
      ASSERT_FALSE(result.error);
      const Frame output(result.input.format());
      const Frame side(result.input.format());
      fresh.run(result.input, output, std::array<MutableFrameView, 1>{side});
      EXPECT_TRUE(same_samples(result.output, output));
      EXPECT_TRUE(same_samples(result.sides.at(0), side));
    }
  }
  EXPECT_THROW(serial(random_frame({4, 4}, random)), Error) << "no frame for the side output";
}

TEST(Fusion, RunsOfPointStagesAreOneNodeWithTheSameBytes) {
  Random random;
  const Frame input = random_frame({31, 9, 3}, random);
  const auto operand = [&](const std::string& /*path*/) { return random_frame({31, 9}, random); };
  for (const char* text :
       {"convert:dtype=f32 subtract:with=dark divide:with=flat convert:dtype=u16,scale=99",
        "convert:dtype=f32 gaussian:sigma=2,border=constant convert:dtype=u16,bits=7",
        "convert:scale=0.4 multiply:with=3 threshold:thresh=9,type=tozero",
        "convert:scale=1x2x0.5 gamma:gamma=2 gamma:gamma=0.7 convert:dtype=f32,offset=0.5"}) {
    const std::vector<Stage> stages = parse_stages(text, operand);
    EXPECT_EQ(ops::lower_pipeline(stages, input.format(), false).graph.nodes().size(), 1U) << text;
    Frame apart = input;
    for (const Stage& stage : stages) apart = run_reference({stage}, apart);
    EXPECT_TRUE(same_samples(Pipeline(stages)(input), apart)) << text;
  }
}

}  // namespace
}  // namespace pixlane::test
