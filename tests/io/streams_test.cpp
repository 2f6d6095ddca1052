#include "io/output_file.hpp"
#include "io/samples.hpp"

namespace pixlane::test {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;

class Streams : public FileTest {
 protected:
  /// Copies every frame to `output`, and returns their samples.
  std::string copy(const std::string& input_bytes, const std::string& output) {
    const auto reader = io::open_input(file("input", input_bytes)).reader;
    format_ = reader->format();
    const auto writer =
        io::open_output(folder_ / output, format_, reader->metadata(), {.overwrite = true});
    std::string samples;
    for (const Frame frame(format_); reader->read(frame); writer->write(frame))
      samples += bytes_of(frame);
    writer->finish();
    return samples;
  }

  testing::AssertionResult refuses(const std::string& input_bytes, const std::string& output,
                                   const std::string& cause) {
    const testing::AssertionResult result = fails_with(cause, [&] { copy(input_bytes, output); });
    EXPECT_EQ(file_count(), 1) << cause;
    return result;
  }

  Format format_;
};

TEST_F(Streams, NpyKeepsTypeShapeAndSamples) {
  for (const std::string type : {"|u1", "<u2", "<i2", "<f4"}) {
    for (const std::string shape :
         {"(4, 6)", "(4, 6, 1)", "(2, 4, 3)", "(1, 2, 3, 4)", "(3, 2, 2, 2)"}) {
      const std::string data = random_bytes(std::size_t{24} * (type.back() - '0'));
      EXPECT_EQ(copy(npy_file(type, shape, data), "a.npy"), data);
      EXPECT_FALSE(format_.alpha);
      const std::string written = read_bytes(folder_ / "a.npy");
      EXPECT_EQ(written.find(fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': {}, }}",
                                         type, shape)),
                10U);
      EXPECT_EQ(written.substr(128), data);
    }
  }
}

TEST_F(Streams, NpyReadsFortranOrderAndBigEndian) {
  EXPECT_EQ(copy(npy_file("|u1", "(2, 3)", "adbecf", true), "a.npy"), "abcdef");
  EXPECT_EQ(copy(npy_file("|u1", "(2, 2, 2, 2)", "aiemckgobjfndlhp", true), "a.npy"),
            "abcdefghijklmnop");
  EXPECT_EQ(copy(npy_file(">u2", "(1, 2)", "abcd"), "a.npy"), "badc");
  EXPECT_EQ(copy(npy_file(">f4", "(2, 1)", "abcdefgh", true), "a.npy"), "dcbahgfe");
}

TEST_F(Streams, NpyNamesTheRemedyForOtherArrays) {
  EXPECT_TRUE(refuses(npy_file("<f8", "(1, 1)", "12345678"), "a.npy", "holds float64"));
  EXPECT_TRUE(refuses(npy_file("|b1", "(1, 1)", "1"), "a.npy", "astype('uint8')"));
  EXPECT_TRUE(refuses(npy_file("|O", "(1, 1)", "1"), "a.npy", "holds object"));
  EXPECT_TRUE(refuses(npy_file("|u1", "(1, 1, 5)", "12345"), "a.npy", "give --axes NHW"));
  EXPECT_TRUE(refuses(npy_file("|u1", "(0, 2, 2, 1)", ""), "a.npy", "is empty"));
  EXPECT_TRUE(refuses(npy_file("|u1", "(1, x)", "1"), "a.npy", "no valid 'shape'"));
  const std::string one = npy_file("|u1", "(1, 1)", "1");
  EXPECT_TRUE(refuses(one + one, "a.npy", "several arrays"));
}

TEST_F(Streams, Y4mIsCopiedByteForByteInEachSampling) {
  struct Case {
    const char* tags;
    const char* description;
    std::size_t bytes;
    ColorRange range;
  };
  for (const Case& sampling : {
           Case{"F30000:1001 It A128:117", "5x3 yuv420 u8", 27, ColorRange::limited},
           Case{"F25:1 C420mpeg2 XYSCSS=420MPEG2 XMINE=1", "5x3 yuv420 u8", 27,
                ColorRange::limited},
           Case{"C420paldv XCOLORRANGE=FULL", "5x3 yuv420 u8", 27, ColorRange::full},
           Case{"C422p10", "5x3 yuv422 u16 (10-bit)", 66, ColorRange::limited},
           Case{"C444p16", "5x3 yuv444 u16", 90, ColorRange::limited},
           Case{"Cmono", "5x3 gray u8", 15, ColorRange::full},
           Case{"Cmono12 XCOLORRANGE=LIMITED", "5x3 gray u16 (12-bit)", 30, ColorRange::limited},
       }) {
    const std::string video =
        fmt::format("YUV4MPEG2 W5 H3 {}\nFRAME\n{}FRAME\n{}", sampling.tags,
                    random_bytes(sampling.bytes, 1), random_bytes(sampling.bytes, 2));
    copy(video, "a.y4m");
    EXPECT_EQ(to_string(format_), sampling.description);
    EXPECT_EQ(format_.range, sampling.range) << sampling.tags;
    EXPECT_EQ(read_bytes(folder_ / "a.y4m"), video);
  }
}

TEST_F(Streams, Y4mTagsFollowAChangeOfDepth) {
  const Format deeper{.width = 2,
                      .height = 2,
                      .channels = 3,
                      .type = SampleType::u16,
                      .layout = Layout::yuv420,
                      .range = ColorRange::limited};
  io::write_image(folder_ / "a.y4m", frame_of_noise(deeper),
                  {.y4m_tags = {"F50:1", "C420jpeg", "XYSCSS=420JPEG"}});
  EXPECT_TRUE(read_bytes(folder_ / "a.y4m").starts_with("YUV4MPEG2 W2 H2 F50:1 C420p16\nFRAME\n"));
}

TEST_F(Streams, FramesOfUnknownNumberAreCountedIntoTheNpyHeader) {
  EXPECT_EQ(copy("YUV4MPEG2 W2 H1 Cmono\nFRAME XA=1\nabFRAME\ncdFRAME\nef", "a.npy"), "abcdef");
  EXPECT_NE(read_bytes(folder_ / "a.npy").find("(3, 1, 2, 1)"), std::string::npos);
  copy(read_bytes(folder_ / "a.npy"), "a.y4m");
  EXPECT_EQ(read_bytes(folder_ / "a.y4m"),
            "YUV4MPEG2 W2 H1 F25:1 Ip A1:1 Cmono XCOLORRANGE=FULL\nFRAME\nabFRAME\ncdFRAME\nef");
}

TEST_F(Streams, BadInputIsNamedAndLeavesNoOutput) {
  const std::string mono = "YUV4MPEG2 W2 H1 Cmono\n";
  EXPECT_TRUE(refuses(mono + "FRAME\nabFRAME\nc", "a.y4m", "ends after 37 bytes, in frame 2"));
  EXPECT_TRUE(refuses(mono + "FRAME\nabcFRAME\nd", "a.y4m", "frame 2 does not start with FRAME"));
  EXPECT_TRUE(refuses(mono, "a.y4m", "holds no frames"));
  EXPECT_TRUE(refuses("YUV4MPEG2 W2\nFRAME\n", "a.y4m", "width and height"));
  EXPECT_TRUE(refuses("YUV4MPEG2 W2 H2 C444alpha\nFRAME\n", "a.y4m", "'C444alpha'"));
  EXPECT_TRUE(refuses("YUV4MPEG2 " + std::string(9000, 'X'), "a.y4m", "has no end"));
  EXPECT_TRUE(refuses("", "a.png", "is empty"));
  EXPECT_TRUE(refuses("hello", "a.png", "is not a PNG, JPEG, TIFF, PNM, NPY or video file"));
}

TEST_F(Streams, DepthAlphaColourAndFramesAreNeverDropped) {
  EXPECT_TRUE(refuses(npy_file("<u2", "(1, 1)", "ab"), "a.jpg", "write .png or .npy or .y4m"));
  EXPECT_TRUE(refuses(npy_file("|u1", "(1, 1, 4)", "abcd"), "a.jpg", "write .png or .npy"));
  EXPECT_TRUE(refuses(npy_file("<f4", "(1, 1)", "abcd"), "a.png", "write .npy"));
  EXPECT_TRUE(refuses(npy_file("|u1", "(1, 1, 3)", "abc"), "a.y4m", "Y4M holds YUV or gray"));
  EXPECT_TRUE(refuses(npy_file("|u1", "(2, 1, 1, 1)", "ab"), "a.png", "cannot write 2 frames"));
  EXPECT_TRUE(refuses("YUV4MPEG2 W1 H1\nFRAME\nyuv", "a.png", "write .y4m"));
  EXPECT_TRUE(refuses("YUV4MPEG2 W1 H1 Cmono\nFRAME X\naFRAME\nb", "a.png", "several frames"));
  EXPECT_TRUE(refuses(npy_file("|u1", "(1, 1)", "a"), "a.bmp", "'bmp' is unknown"));
}

using Output = FileTest;

TEST_F(Output, AFileThatAppearsDuringTheWorkIsKept) {
  {
    io::OutputFile output(folder_ / "a", false);
    output.write("ours");
    file("a", "theirs");
    EXPECT_TRUE(fails_with("exists", [&] { output.commit(); }));
  }
  EXPECT_EQ(read_bytes(folder_ / "a"), "theirs");
  EXPECT_EQ(file_count(), 1);
}

TEST_F(Output, OverwritingWaitsForCommitAndKeepsLinksAndPermissions) {
  const fs::perms owner_only = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(file("target", "old"), owner_only);
  fs::create_symlink("target", folder_ / "link");
  io::OutputFile output(folder_ / "link", true);
  output.write("new");
  EXPECT_EQ(read_bytes(folder_ / "target"), "old");
  output.commit();
  EXPECT_EQ(read_bytes(folder_ / "target"), "new");
  EXPECT_TRUE(fs::is_symlink(folder_ / "link"));
  EXPECT_EQ(fs::status(folder_ / "target").permissions(), owner_only);
  EXPECT_EQ(file_count(), 2);
}

TEST_F(Output, AnImpossiblePathFailsAtTheStart) {
  EXPECT_TRUE(
      fails_with("No such file", [&] { const io::OutputFile output(folder_ / "no/a", true); }));
  EXPECT_TRUE(
      fails_with("is a folder", [&] { const io::OutputFile output(folder_.path(), true); }));
}

}  // namespace
}  // namespace pixlane::test
