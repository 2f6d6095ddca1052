#include <tiffio.h>

#include <map>

#include "io/samples.hpp"

namespace pixlane::test {
namespace {

using namespace std::string_literals;

using TiffTags = std::map<std::uint32_t, int>;

struct RawPage {
  TiffTags tags;  ///< Beyond those of a 2x1 gray page of 8 bits.
  std::string samples;
  std::string description = {};
};

class Tiff : public FileTest {
 protected:
  /// Writes with libtiff alone. `mode` "wb" is big-endian and "w8" is BigTIFF.
  std::string tiff_file(std::vector<RawPage> pages, const char* mode = "w") const {
    TIFF* tiff = TIFFOpen((folder_ / "in.tif").c_str(), mode);
    for (RawPage& page : pages) {
      page.tags.insert({{TIFFTAG_IMAGEWIDTH, 2},
                        {TIFFTAG_IMAGELENGTH, 1},
                        {TIFFTAG_BITSPERSAMPLE, 8},
                        {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK}});
      for (const auto& [tag, value] : page.tags) set(tiff, tag, value);
      if (!page.description.empty())
        TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, page.description.c_str());
      TIFFWriteEncodedStrip(tiff, 0, page.samples.data(), std::ssize(page.samples));
      TIFFWriteDirectory(tiff);
    }
    TIFFClose(tiff);
    return folder_ / "in.tif";
  }

  /// The description after a 2x1 gray u8 stack of `pages` has become `written`.
  std::string description_after(const std::string& text, std::int64_t pages, Stack written) const {
    written.metadata.description = {text, {.width = 2, .height = 1}, pages};
    write_stack(folder_ / "out.tif", written);
    const Stack copy = read_stack(folder_ / "out.tif");
    EXPECT_EQ(copy.samples, written.samples);
    return copy.metadata.description.text;
  }

 private:
  static void set(TIFF* tiff, std::uint32_t tag, int value) {
    auto kind = static_cast<std::uint16_t>(value);
    if (tag == TIFFTAG_EXTRASAMPLES) {
      TIFFSetField(tiff, tag, 1, &kind);
    } else if (tag == TIFFTAG_COLORMAP) {
      std::vector<std::uint16_t> lit(256, kind);
      std::vector<std::uint16_t> dark(256);
      lit[0] = 0;
      TIFFSetField(tiff, tag, lit.data(), dark.data(), lit.data());
    } else if (tag == TIFFTAG_YCBCRSUBSAMPLING) {
      TIFFSetField(tiff, tag, value, 1);
    } else {
      TIFFSetField(tiff, tag, value);
    }
  }
};

TEST_F(Tiff, EachKindOfSampleDecodesInEitherByteOrder) {
  struct Case {
    RawPage page;
    std::string format;
    std::string samples;
    std::size_t notes = 0;
  };
  const auto typed = [](int bits, int kind) {
    return TiffTags{{TIFFTAG_BITSPERSAMPLE, bits}, {TIFFTAG_SAMPLEFORMAT, kind}};
  };
  const auto colored = [](int photometric, int samples, TiffTags more = {}) {
    more.insert({{TIFFTAG_PHOTOMETRIC, photometric}, {TIFFTAG_SAMPLESPERPIXEL, samples}});
    return more;
  };
  const std::string floats = bytes_of<float>({-2, 0.25});
  const std::vector<Case> cases{
      {{typed(1, SAMPLEFORMAT_UINT), "\x80"}, "2x1 gray u8", "\xff\0"s},
      {{typed(4, SAMPLEFORMAT_UINT), "\x1f"}, "2x1 gray u8", "\x11\xff"},
      {{typed(12, SAMPLEFORMAT_UINT), "\x12\x34\x56"},
       to_string({.width = 2, .height = 1, .type = SampleType::u16, .bits = 12}),
       "\x23\x01\x56\x04"},
      {{typed(16, SAMPLEFORMAT_INT), "abcd"}, "2x1 gray s16", "abcd"},
      {{typed(8, SAMPLEFORMAT_INT), "\xff\1"}, "2x1 gray s16", "\xff\xff\1\0"s, 1},
      {{typed(32, SAMPLEFORMAT_INT), bytes_of<int>({-7, 70000})},
       "2x1 gray f32",
       bytes_of<float>({-7, 70000}),
       1},
      {{typed(16, SAMPLEFORMAT_IEEEFP), bytes_of<std::uint16_t>({0xc000, 0x3400})},
       "2x1 gray f32",
       floats,
       1},
      {{typed(32, SAMPLEFORMAT_IEEEFP), floats}, "2x1 gray f32", floats},
      {{typed(64, SAMPLEFORMAT_IEEEFP), bytes_of<double>({-2, 0.25})}, "2x1 gray f32", floats, 1},
      {{colored(PHOTOMETRIC_MINISWHITE, 2, {{TIFFTAG_EXTRASAMPLES, EXTRASAMPLE_UNASSALPHA}}),
        "\1\2\3\4"},
       "2x1 gray+alpha u8",
       "\xfe\2\xfc\4"},
      {{colored(PHOTOMETRIC_MINISBLACK, 2, {{TIFFTAG_EXTRASAMPLES, EXTRASAMPLE_ASSOCALPHA}}),
        "\x11\x33\0\0"s},
       "2x1 gray+alpha u8",
       "\x55\x33\0\0"s},
      {{colored(PHOTOMETRIC_PALETTE, 1, {{TIFFTAG_COLORMAP, 0x6161}}), "\0\1"s},
       "2x1 rgb u8",
       "\0\0\0a\0a"s},
      {{colored(PHOTOMETRIC_PALETTE, 1, {{TIFFTAG_COLORMAP, 0x6261}}), "\0\1"s},
       "2x1 rgb u16",
       std::string(6, 0) + "ab\0\0ab"s},
      {{colored(PHOTOMETRIC_PALETTE, 1, {{TIFFTAG_COLORMAP, 0x6161}}), "xy", "ImageJ=1\n"},
       "2x1 gray u8",
       "xy",
       1},
      {{colored(PHOTOMETRIC_YCBCR, 3, {{TIFFTAG_YCBCRSUBSAMPLING, 2}}), "ab\x80\x80"},
       "2x1 rgb u8",
       "aaabbb"},
      {{colored(PHOTOMETRIC_SEPARATED, 4), "\xff\0\0\0\0\0\0\xff"s},
       "2x1 rgb u8",
       "\0\xff\xff\0\0\0"s,
       1},
      {{colored(PHOTOMETRIC_MINISBLACK, 5), "abcdeABCDE"}, "2x1 gray u8", "aAbBcCdDeE", 1},
      {{{{TIFFTAG_ORIENTATION, ORIENTATION_LEFTBOT}}, "ab"}, "1x2 gray u8", "ba"}};
  for (const Case& expected : cases) {
    for (const char* mode : {"wl", "wb", "wb8"}) {
      SCOPED_TRACE(fmt::format("case {} in mode {}", &expected - cases.data(), mode));
      const Stack stack = read_stack(tiff_file({expected.page}, mode));
      EXPECT_EQ(to_string(stack.format), expected.format);
      EXPECT_EQ(stack.samples, expected.samples);
      EXPECT_EQ(stack.metadata.notes.size(), expected.notes);
    }
  }
}

TEST_F(Tiff, JpegInYcbcrBecomesRgb) {
  std::string orange;
  for (int pixel = 0; pixel < 256; ++pixel) orange += "\xf0\x80\x10";
  const Stack stack = read_stack(tiff_file({{{{TIFFTAG_IMAGEWIDTH, 16},
                                              {TIFFTAG_IMAGELENGTH, 16},
                                              {TIFFTAG_SAMPLESPERPIXEL, 3},
                                              {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_YCBCR},
                                              {TIFFTAG_COMPRESSION, COMPRESSION_JPEG},
                                              {TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG},
                                              {TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB}},
                                             orange}}));
  ASSERT_EQ(stack.samples.size(), orange.size());
  for (std::size_t at = 0; at < 3; ++at) {
    EXPECT_NEAR(static_cast<std::uint8_t>(stack.samples[at]), static_cast<std::uint8_t>(orange[at]),
                3);
  }
  // The first entry is the width. libtiff would leave the rest of each row as it found it.
  std::string widened = read_bytes(folder_ / "in.tif");
  widened.at(widened.find("\0\1\3\0\1\0\0\0\x10"s) + 8) = 32;
  EXPECT_TRUE(fails_with("damaged", [&] { read_stack(file("wide", widened)); }));
}

TEST_F(Tiff, StacksSurviveEachCompressionWithTheirMetadata) {
  io::Metadata metadata{.frame_count = 3,
                        .icc_profile = {1, 2, 3},
                        .resolution = {6.25, 300, io::Resolution::Unit::centimeter}};
  metadata.description.text = "Zelle 5 µm\n<&>";
  int channels = 0;
  for (const char* compression : {"none", "lzw", "deflate", "packbits"}) {
    for (const SampleType type :
         {SampleType::u8, SampleType::u16, SampleType::s16, SampleType::f32}) {
      const Format format{.width = 301,
                          .height = type == SampleType::f32 ? 230 : 5,
                          .channels = channels++ % 5 % 4 + 1,
                          .type = type};
      const Stack stack{format, metadata, random_bytes(3 * format.bytes())};
      write_stack(folder_ / "a.TIFF", stack, {.compression = compression});
      const Stack copy = read_stack(folder_ / "a.TIFF");
      EXPECT_EQ(copy.format, format);
      EXPECT_TRUE(copy.samples == stack.samples) << compression << ' ' << to_string(format);
      EXPECT_EQ(copy.metadata.icc_profile, metadata.icc_profile);
      EXPECT_EQ(copy.metadata.description.text, metadata.description.text);
      EXPECT_EQ(copy.metadata.resolution.x, 6.25);
      EXPECT_EQ(copy.metadata.resolution.unit, io::Resolution::Unit::centimeter);
    }
  }
}

TEST_F(Tiff, ResolutionFollowsTheResamplingThroughEachType) {
  Stack stack{{.width = 2, .height = 1},
              {.frame_count = 1,
               .resolution = {600, 72, io::Resolution::Unit::inch},
               .resampling = {true, 1, 0.5}},
              "ab"};
  for (const char* name : {"a.tif", "a.png", "a.jpg"}) {
    write_stack(folder_ / name, stack);
    stack = read_stack(folder_ / name);
  }
  EXPECT_EQ(stack.metadata.resolution.x, 72);
  EXPECT_EQ(stack.metadata.resolution.y, 300);
  EXPECT_EQ(stack.metadata.resolution.unit, io::Resolution::Unit::inch);
}

TEST_F(Tiff, IsBigOnlyIfItMayPass4Gib) {
  const auto signature = [&](std::optional<std::int64_t> announced) {
    write_stack(folder_ / "a.tif",
                {{.width = 1024, .height = 1}, {.frame_count = announced}, std::string(1024, 'a')});
    EXPECT_EQ(read_stack(folder_ / "a.tif").samples.size(), 1024U);
    return read_bytes(folder_ / "a.tif").substr(0, 3);
  };
  EXPECT_EQ(signature(1000000), "II*");
  EXPECT_EQ(signature(4000000), "II+");
  EXPECT_EQ(signature(std::nullopt), "II+");
}

TEST_F(Tiff, NoPageIsDroppedSilently) {
  const RawPage thumbnail{{{TIFFTAG_IMAGEWIDTH, 1}, {TIFFTAG_SUBFILETYPE, FILETYPE_REDUCEDIMAGE}},
                          "t"};
  const Stack stack = read_stack(tiff_file({thumbnail, {{}, "ab"}, thumbnail, {{}, "cd"}}));
  EXPECT_EQ(stack.samples, "abcd");
  EXPECT_NE(stack.metadata.notes.at(0).find("2 of 4 pages"), std::string::npos);
  EXPECT_EQ(read_stack(folder_ / "in.tif", {.page = 3}).samples, "t");
  EXPECT_TRUE(fails_with("only 4 pages", [&] { read_stack(folder_ / "in.tif", {.page = 5}); }));

  const std::string mixed = tiff_file({{{}, "ab"}, {{{TIFFTAG_BITSPERSAMPLE, 16}}, "cdef"}});
  EXPECT_TRUE(fails_with("page 2 is 2x1 gray u16", [&] { io::open_input(mixed); }));
  EXPECT_EQ(read_stack(mixed, {.page = 2}).samples, "cdef");
}

TEST_F(Tiff, ImageJStacksAreContiguousAndMayHaveOneDirectory) {
  const std::string text = "ImageJ=1.54\nimages=3\nslices=3\nunit=micron\n";
  const Stack stack = read_stack(tiff_file({{{}, "abcdef", text}}));
  EXPECT_EQ(stack.samples, "abcdef");
  EXPECT_EQ(read_stack(folder_ / "in.tif", {.page = 2}).samples, "cd");
  write_stack(folder_ / "out.tif", stack);
  EXPECT_EQ(read_bytes(folder_ / "out.tif").substr(8, 6), "abcdef");
  EXPECT_EQ(read_stack(folder_ / "out.tif").metadata.description.text, text);
  const Stack fewer = read_stack(tiff_file({{{}, "ab", text}, {{}, "cd"}}));
  EXPECT_NE(fewer.metadata.notes.at(0).find("counts 3"), std::string::npos);
  EXPECT_TRUE(fails_with("does not hold 999 pages", [&] {
    io::open_input(tiff_file({{{}, "abcd", "ImageJ=1\nimages=999\n"}}));
  }));
}

TEST_F(Tiff, DescriptionsStayTrue) {
  const Format gray{.width = 2, .height = 1};
  const std::string imagej = "ImageJ=1\nimages=4\nchannels=2\nframes=2\nunit=um\nmin=0\nmax=9\n";
  EXPECT_EQ(description_after(imagej, 4, {gray, {.frame_count = 4}, "abcdef"}),
            "ImageJ=1\nimages=3\nslices=3\nunit=um\nmin=0\nmax=9\n");
  EXPECT_EQ(description_after(imagej, 4, {gray, {}, "abcd"}),
            "ImageJ=1\nslices=2\nunit=um\nmin=0\nmax=9\n");
  const Format wide{.width = 1, .height = 1, .type = SampleType::u16};
  EXPECT_EQ(description_after(imagej, 4, {wide, {.frame_count = 4}, "abcdefgh"}),
            "ImageJ=1\nimages=4\nchannels=2\nframes=2\nunit=um\n");
  EXPECT_EQ(description_after(R"({"shape": [2, 1, 2], "axes": "ZYX", "by": "me"})", 2,
                              {wide, {.frame_count = 1}, "ab"}),
            R"({"shape": [1, 1], "by": "me"})");

  const auto ome = [](const char* attributes, const char* content) {
    return fmt::format(
        R"(<OME><Image Name="a>b"><Pixels {} SizeY="1" SizeC="1">{}</Pixels></Image></OME>)",
        attributes, content);
  };
  const std::string source =
      ome(R"(PhysicalSizeX="0.5" Type='uint8' SizeX="2" SizeZ="2" SizeT="1")",
          R"(<TiffData IFD="0"><UUID FileName="in.tif">u</UUID></TiffData>)");
  EXPECT_EQ(description_after(source, 2,
                              {wide, {.frame_count = 2, .resampling = {true, 1, 0.25}}, "abcd"}),
            ome(R"(PhysicalSizeY="2" Type='uint16' SizeX="1" SizeZ="2" SizeT="1")",
                R"(<TiffData IFD="0"></TiffData>)"));
  EXPECT_EQ(description_after(source, 2, {gray, {}, "abcdef"}),
            ome(R"(PhysicalSizeX="0.5" Type='uint8' SizeX="2" SizeZ="1" SizeT="3")",
                R"(<Channel ID="Channel:0:0" SamplesPerPixel="1"/><TiffData/>)"));
}

TEST_F(Tiff, BadFilesAreRefusedAndLibtiffPrintsNothing) {
  const auto refuses = [&](const char* cause, const std::string& path) {
    return fails_with(cause, [&] { read_stack(path); });
  };
  const std::string stack = read_bytes(tiff_file({{{}, "ab"}, {{}, "cd"}}));
  std::string looped = stack;
  looped.replace(looped.size() - 4, 4, looped.substr(4, 4));
  write_stack(folder_ / "a.tif",
              {{.width = 99, .height = 99}, {.frame_count = 1}, random_bytes(9801)},
              {.compression = "deflate"});
  const std::string corrupt = read_bytes(folder_ / "a.tif").replace(9, 50, 50, 'x');
  testing::internal::CaptureStderr();
  for (std::size_t size = 1; size < stack.size(); ++size) {
    EXPECT_TRUE(refuses("truncated", file("cut", stack.substr(0, size)))) << size;
  }
  EXPECT_TRUE(refuses("damaged", file("looped", looped)));
  EXPECT_TRUE(refuses("damaged", file("corrupt", corrupt)));
  EXPECT_TRUE(
      refuses("too few for 60000x60000", tiff_file({{{{TIFFTAG_IMAGEWIDTH, 60000},
                                                      {TIFFTAG_IMAGELENGTH, 60000},
                                                      {TIFFTAG_COMPRESSION, COMPRESSION_LZW}},
                                                     "ab"}})));
  EXPECT_TRUE(refuses("24-bit integers", tiff_file({{{{TIFFTAG_BITSPERSAMPLE, 24}}, "abcdef"}})));
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST_F(Tiff, EverySampleFileDecodesAndSurvivesACopy) {
  SKIP_WITHOUT_DATA();
  std::map<std::string, std::string> samples;
  for (const auto& entry : std::filesystem::directory_iterator(data_folder() / "tiff")) {
    if (entry.path().extension() != ".tif") continue;
    const std::string name = entry.path().stem();
    const Stack stack = read_stack(entry.path(), {.page = name == "shapes_multi_size" ? 2 : 0});
    write_stack(folder_ / "a.tif", stack);
    EXPECT_TRUE(read_stack(folder_ / "a.tif").samples == stack.samples) << name;
    samples[name] = stack.samples;
  }
  EXPECT_EQ(samples.size(), 23U);
  for (const std::string kind : {"deflate", "lzw", "lzw_tiled", "lzw_planar", "lzw_tiled_planar"}) {
    EXPECT_TRUE(samples["shapes_" + kind] == samples["shapes_uncompressed"]) << kind;
  }
  EXPECT_TRUE(samples["chessboard_GRAY_U16"] == samples["chessboard_GRAY_U16B"]);
  EXPECT_EQ(samples["4D-series.ome"].size(), 35U * 439 * 167 * 2);
  EXPECT_EQ(samples["shapes_hyper"].size(), 7U * 128 * 72 * 4);
}

}  // namespace
}  // namespace pixlane::test
