// Numbered images, side outputs, and the stages that read more than the current frame.
#include <pixlane/pipeline.hpp>

#include "cli/video_tool.hpp"

namespace pixlane::test {
namespace {

class Outputs : public ToolTest {
 protected:
  Outputs() {
    const auto stack = io::open_output(folder_ / "stack.tif", format_, {.frame_count = 3});
    for (unsigned page = 1; page <= 3; ++page) {
      std::string& bytes = pages_.emplace_back(random_bytes(format_.bytes(), page));
      // Each page is brighter than the last, so that one mapping for all differs from one for each.
      for (std::size_t high = 1; high < bytes.size(); high += 2) {
        bytes[high] = static_cast<char>(8 + (bytes[high] & 15) * page);
      }
      stack->write(FrameView(format_, bytes.data()));
    }
    stack->finish();
  }

  Format format_{.width = 80, .height = 60, .type = SampleType::u16};
  std::vector<std::string> pages_;
};

TEST_F(Outputs, NumberedImagesKeepDepthAndOrderBothWays) {
  output_of("pixlane run stack.tif frames/%03d.png copy");
  EXPECT_EQ(samples_in("frames/003.png"), pages_[2]);
  const Outcome outcome = shell(
      "cd frames; mv 001.png a9.png; mv 002.png a10.png; mv 003.png a12.png;"
      "pixlane run a%d.png ../back.y4m copy --fps 30000/1001");
  EXPECT_TRUE(contains(outcome.err, "skips 1 of the numbers from 9 to 12"));
  EXPECT_TRUE(frames_in(folder_ / "back.y4m") == pages_);
  EXPECT_TRUE(contains(read_bytes(folder_ / "back.y4m").substr(0, 60), " F30000:1001 "));
}

TEST_F(Outputs, NumberedImagesAppearAllOrNotAtAll) {
  output_of("pixlane run stack.tif in.y4m copy && pixlane run stack.tif %d.png copy");
  expect_failure("head -c 25000 in.y4m | pixlane run - new/%d.png copy", 1, "truncated");
  expect_failure("head -c 25000 in.y4m | pixlane run - %d.png flip -y", 1, "truncated");
  expect_failure("pixlane run stack.tif %d.png flip", 1, "'1.png' exists");
  expect_failure("pixlane run %d.png ./%d.png flip -y", 2, "is the input");
  expect_failure("pixlane run stack.tif new/%d.jpg copy", 1, "JPEG holds");
  expect_failure("pixlane run none%d.png out.tif copy", 1, "no file matches");
  EXPECT_EQ(samples_in("1.png"), pages_[0]);
  output_of("pixlane run 1.png 4.png crop:width=9");
  expect_failure("pixlane run %d.png out.tif copy", 1, "'4.png' is 9x60");
}

TEST_F(Outputs, CorrectingAStackIsOneCommand) {
  const std::string stages =
      "convert:dtype=f32 subtract:with=dark.tif divide:with=flat.tif median:ksize=3 tee:name=a "
      "gaussian:sigma=50 tee:name=background from:name=a subtract:with=@background "
      "stretch:low=0.5,high=99.5,over=stack,dtype=u16 tee:name=result colormap:name=viridis "
      "write:path=preview.tif from:name=result";
  output_of(
      "pixlane run stack.tif dark.tif convert:scale=0.01 --page 1 &&"
      "pixlane run stack.tif flat.tif gaussian:sigma=9 --page 2 &&"
      "pixlane run stack.tif out.tif --reproducible " +
      stages);

  const auto read = [&](const std::string& name) { return io::read_image(folder_ / name).frame; };
  const Pipeline reference =
      Pipeline(parse_stages(stages, read), {.device = "reference", .reproducible = true})
          .fit([&](const FrameVisitor& visit) {
            for (const std::string& page : pages_) visit(FrameView(format_, page.data()));
          });
  const Frame result(reference.output_format(format_));
  const Frame preview(reference.side_outputs(format_).at(0).format);
  std::vector<std::string> results;
  std::vector<std::string> previews;
  for (const std::string& page : pages_) {
    reference.run(FrameView(format_, page.data()), result, std::vector<MutableFrameView>{preview});
    results.push_back(bytes_of(result));
    previews.push_back(bytes_of(preview));
  }
  EXPECT_EQ(to_string(io::open_input(folder_ / "out.tif").reader->format()), "80x60 gray u16");
  EXPECT_TRUE(frames_in(folder_ / "out.tif") == results);
  EXPECT_TRUE(frames_in(folder_ / "preview.tif") == previews);
}

TEST_F(Outputs, OneMappingForAStackNeedsInputThatCanBeReadAgain) {
  output_of(
      "pixlane run stack.tif all.tif stretch:over=stack && pixlane run stack.tif each.tif stretch");
  EXPECT_TRUE(frames_in(folder_ / "all.tif")[0] != frames_in(folder_ / "each.tif")[0]);
  expect_failure("cat stack.tif | pixlane run - out.tif stretch:over=stack", 2, "more than once");
}

TEST_F(Outputs, SideOutputsAreFilesOfTheirOwnAndAppearWithTheOutput) {
  const std::string run = "pixlane run -y stack.tif out.tif ";
  expect_failure(run + "write:path=./stack.tif", 2, "a file of its own");
  expect_failure(run + "write:path=./out.tif", 2, "a file of its own");
  expect_failure(run + "write:path=a.tif flip write:path=a.tif", 2, "a file of its own");
  expect_failure(run + "write:path=a.tif --trace a.tif", 2, "a file of its own");
  // A TIFF reaches a device only at its very end, when the others are complete.
  output_of("ln -s /dev/full full.tif");
  expect_failure(run + "write:path=a.tif write:path=full.tif", 1, "No space left");
  expect_failure("pixlane run stack.tif full.tif write:path=a.tif", 1, "No space left");
  output_of(run + "write:path=a.npy flip --in-flight 2");
  EXPECT_TRUE(frames_in(folder_ / "a.npy") == pages_);
  expect_failure("pixlane run stack.tif new.tif write:path=a.npy", 1, "give -y");
}

TEST_F(Outputs, BgrIsWrittenAsItIs) {
  file("in.ppm", "P6 1 1 255 abc");
  output_of("pixlane run in.ppm out.png color:to=bgr");
  EXPECT_EQ(samples_in("out.png"), "cba");
}

}  // namespace
}  // namespace pixlane::test
