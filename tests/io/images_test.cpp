#include <zlib.h>

#include <array>
#include <cstdio>
#include <map>

#include <jpeglib.h>

#include "io/orientation.hpp"
#include "io/samples.hpp"

namespace pixlane::test {
namespace {

using namespace std::string_literals;
using Images = FileTest;

std::string big_endian(std::uint64_t value) {
  return {static_cast<char>(value >> 24), static_cast<char>(value >> 16),
          static_cast<char>(value >> 8), static_cast<char>(value)};
}

std::uint64_t checksum(const std::string& bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

std::string png_chunk(const std::string& name, const std::string& data) {
  return big_endian(data.size()) + name + data + big_endian(checksum(name + data));
}

constexpr std::size_t png_header_end = 33;

std::string exif_with_orientation(char value) {
  return "II*\0\x08\0\0\0\1\0\x12\1\3\0\1\0\0\0"s + value + std::string(7, '\0');
}

double mean_difference(const FrameView& first, const FrameView& second) {
  const std::string a = bytes_of(first);
  const std::string b = bytes_of(second);
  double sum = 0;
  for (std::size_t at = 0; at < a.size(); ++at) {
    sum += std::abs(static_cast<std::uint8_t>(a[at]) - static_cast<std::uint8_t>(b.at(at)));
  }
  return sum / static_cast<double>(a.size());
}

TEST_F(Images, PngKeepsEverySampleAtAnyStride) {
  for (const SampleType type : {SampleType::u8, SampleType::u16}) {
    for (int channels = 1; channels <= 4; ++channels) {
      const Format whole{.width = 23,
                         .height = 17,
                         .channels = channels,
                         .type = type,
                         .alpha = channels % 2 == 0};
      const Frame source = frame_of_noise(whole);
      const Rect part{3, 2, 17, 13};
      io::write_image(folder_ / "a.PnG", source.region(part), {}, {.overwrite = true});

      const Frame target(whole);
      const auto reader = io::open_input(folder_ / "a.PnG").reader;
      ASSERT_EQ(reader->format(), source.region(part).format());
      ASSERT_TRUE(reader->read(target.region(part)));
      EXPECT_FALSE(reader->read(target.region(part)));
      EXPECT_EQ(bytes_of(target.region(part)), bytes_of(source.region(part)));
    }
  }
}

TEST_F(Images, AllOfPngSuiteDecodesAndSurvivesACopy) {
  SKIP_WITHOUT_DATA();
  std::map<std::string, std::string> samples;
  for (const auto& entry : std::filesystem::directory_iterator(data_folder() / "pngsuite")) {
    if (entry.path().extension() != ".png") continue;
    SCOPED_TRACE(entry.path());
    const io::Image image = io::read_image(entry.path());
    const std::string copy_path = folder_ / entry.path().filename();
    io::write_image(copy_path, image.frame, image.metadata);
    const io::Image copy = io::read_image(copy_path);
    EXPECT_EQ(copy.frame.format(), image.frame.format());
    EXPECT_EQ(bytes_of(copy.frame), bytes_of(image.frame));
    EXPECT_EQ(copy.metadata.png_chunks.size(), image.metadata.png_chunks.size());
    samples[entry.path().stem()] = bytes_of(image.frame);
  }
  EXPECT_EQ(samples.size(), 161U);

  std::string all;
  for (const auto& [name, bytes] : samples) all += bytes;
  // From pypng, which shares no code with libpng, over the same files in order of name.
  EXPECT_EQ(checksum(all), 0x03309A6DU);
}

TEST_F(Images, PngTransparencyBecomesAlphaAndGammaIsKept) {
  SKIP_WITHOUT_DATA();
  const auto open = [](const char* name) {
    return io::read_image(data_folder() / "pngsuite" / name);
  };
  EXPECT_EQ(to_string(open("tbbn3p08.png").frame.format()), "32x32 rgba u8");
  EXPECT_EQ(to_string(open("tbwn0g16.png").frame.format()), "32x32 gray+alpha u16");
  EXPECT_EQ(to_string(open("basn3p02.png").frame.format()), "32x32 rgb u8");
  const io::Image image = open("g25n2c08.png");
  io::write_image(folder_ / "a.png", image.frame, image.metadata);
  EXPECT_NE(read_bytes(folder_ / "a.png").find(png_chunk("gAMA", big_endian(250000))),
            std::string::npos);
}

TEST_F(Images, JpegQualityTradesSizeForError) {
  for (const int channels : {1, 3}) {
    const Frame source = frame_of_noise({.width = 301, .height = 203, .channels = channels});
    io::write_image(folder_ / "fine.JPEG", source, {}, {.overwrite = true, .quality = 100});
    io::write_image(folder_ / "coarse.jpg", source, {}, {.overwrite = true, .quality = 20});
    const Frame fine = io::read_image(folder_ / "fine.JPEG").frame;
    ASSERT_EQ(fine.format(), source.format());
    EXPECT_LT(mean_difference(fine, source), 1);
    EXPECT_GT(mean_difference(io::read_image(folder_ / "coarse.jpg").frame, source), 10);
    EXPECT_LT(read_bytes(folder_ / "coarse.jpg").size(),
              read_bytes(folder_ / "fine.JPEG").size() / 3);
  }
}

TEST_F(Images, CmykJpegBecomesRgbWithANote) {
  for (const J_COLOR_SPACE stored_as : {JCS_CMYK, JCS_YCCK}) {
    jpeg_compress_struct jpeg{};
    jpeg_error_mgr errors{};
    jpeg.err = jpeg_std_error(&errors);
    jpeg_create_compress(&jpeg);
    std::array<unsigned char, 4096> buffer{};
    unsigned char* start = buffer.data();
    unsigned long size = buffer.size();
    jpeg_mem_dest(&jpeg, &start, &size);
    jpeg.image_width = jpeg.image_height = 1;
    jpeg.input_components = 4;
    jpeg.in_color_space = JCS_CMYK;
    jpeg_set_defaults(&jpeg);
    jpeg_set_colorspace(&jpeg, stored_as);
    jpeg_set_quality(&jpeg, 100, TRUE);
    jpeg_start_compress(&jpeg, TRUE);
    std::array<JSAMPLE, 4> inverted_ink{255, 128, 0, 200};
    JSAMPROW row = inverted_ink.data();
    jpeg_write_scanlines(&jpeg, &row, 1);
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);

    const io::Image image = io::read_image(file("a.jpg", std::string(start, start + size)));
    const std::array<std::uint8_t, 3> expected{200, 100, 0};
    EXPECT_LE(mean_difference(image.frame, FrameView(image.frame.format(), expected.data())), 1);
    EXPECT_EQ(image.metadata.notes.size(), 1U);
  }
}

TEST_F(Images, ExifPhotosAreTurnedUprightExactlyOnce) {
  SKIP_WITHOUT_DATA();
  const auto open = [](int value) {
    return io::read_image(data_folder() / fmt::format("exif-orientation/Landscape_{}.jpg", value));
  };
  const Frame upright = open(1).frame;
  const Rect corner{0, 0, 400, 300};  // Each photo shows its own number in the middle.
  for (int value = 0; value <= 8; ++value) {
    SCOPED_TRACE(value);
    const Frame frame = open(value).frame;
    ASSERT_EQ(to_string(frame.format()), "1800x1200 rgb u8");
    EXPECT_LT(mean_difference(frame.region(corner), upright.region(corner)), 3);
  }
  const io::Image turned = open(6);
  io::write_image(folder_ / "a.jpg", turned.frame, turned.metadata);
  EXPECT_LT(mean_difference(io::read_image(folder_ / "a.jpg").frame.region(corner),
                            upright.region(corner)),
            3);
}

TEST_F(Images, EachOrientationOfAPngMovesThePixelsAsExifSays) {
  io::write_image(folder_ / "plain.png", FrameView({.width = 3, .height = 2}, "abcdef"));
  const std::array upright{"abcdef", "abcdef", "cbafed", "fedcba", "defabc",
                           "adbecf", "daebfc", "fcebda", "cfbead", "abcdef"};
  for (std::size_t value = 0; value < upright.size(); ++value) {
    std::string png = read_bytes(folder_ / "plain.png");
    png.insert(png_header_end, png_chunk("eXIf", exif_with_orientation(static_cast<char>(value))));
    EXPECT_EQ(bytes_of(io::read_image(file("turned.png", png)).frame), upright[value]) << value;
  }
}

TEST_F(Images, ExifThatIsCutShortMeansUpright) {
  const std::string exif = exif_with_orientation(6);
  for (std::ptrdiff_t size = 0; size <= std::ssize(exif); ++size) {
    const io::Bytes part(exif.begin(), exif.begin() + size);
    EXPECT_EQ(io::exif_orientation(part).is_upright(), size < 20) << size;
  }
}

TEST_F(Images, IccProfilesSurviveBetweenJpegPngAndTiff) {
  SKIP_WITHOUT_DATA();
  for (const char* photo : {"rocket.jpg", "chelsea.png"}) {
    io::Image image = io::read_image(data_folder() / "photos" / photo);
    const io::Bytes profile = image.metadata.icc_profile;
    ASSERT_GT(profile.size(), 128U) << photo;
    for (const char* name : {"a.png", "a.jpg", "a.tif", "b.png"}) {
      io::write_image(folder_ / name, image.frame, image.metadata, {.overwrite = true});
      image = io::read_image(folder_ / name);
      EXPECT_EQ(image.metadata.icc_profile, profile) << photo << " to " << name;
    }
  }
}

TEST_F(Images, AColourProfileIsNotPutOnAGrayPicture) {
  const std::string header = std::string(16, 'x') + "RGB ";
  const io::Metadata metadata{.icc_profile = {header.begin(), header.end()}};
  for (const int channels : {1, 3}) {
    io::write_image(folder_ / "a.jpg",
                    frame_of_noise({.width = 8, .height = 8, .channels = channels}), metadata,
                    {.overwrite = true});
    EXPECT_EQ(io::read_image(folder_ / "a.jpg").metadata.icc_profile.empty(), channels == 1);
  }
}

TEST_F(Images, AFileCutAtAnyByteIsRefused) {
  for (const std::string name : {"a.png", "a.jpg", "a.tif", "a.pgm", "a.pam", "a.npy", "a.y4m"}) {
    io::write_image(folder_ / name, frame_of_noise({.width = 9, .height = 7}));
    for (std::size_t size = read_bytes(folder_ / name).size() - 1; size > 0; --size) {
      std::filesystem::resize_file(folder_ / name, size);
      const auto read = [&] { io::read_image(folder_ / name); };
      EXPECT_TRUE(fails_with("truncated", read) || fails_with("holds no frames", read))
          << name << " at " << size;
    }
  }
}

TEST_F(Images, DamageIsAnErrorAndTheCodecsPrintNothing) {
  const Frame frame = frame_of_noise({.width = 64, .height = 64});
  io::write_image(folder_ / "a.png", frame);
  io::write_image(folder_ / "a.jpg", frame);
  std::string png = read_bytes(folder_ / "a.png");
  png[png.size() / 2] ^= 1;
  const std::string jpeg = read_bytes(folder_ / "a.jpg").substr(0, 1000) + "\xFF\xD9";
  testing::internal::CaptureStderr();
  EXPECT_TRUE(fails_with("is damaged", [&] { io::read_image(file("b.png", png)); }));
  EXPECT_TRUE(fails_with("ends early", [&] { io::read_image(file("b.jpg", jpeg)); }));
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST_F(Images, AbsurdSizesAreRefusedOnOpening) {
  io::write_image(folder_ / "a.png", frame_of_noise({.width = 8, .height = 8}));
  io::write_image(folder_ / "a.jpg", frame_of_noise({.width = 8, .height = 8}));
  const auto png_of_side = [&](std::uint32_t side) {
    const std::string header =
        png_chunk("IHDR", big_endian(side) + big_endian(side) + "\x08\0\0\0\0"s);
    return read_bytes(folder_ / "a.png").replace(8, header.size(), header);
  };
  std::string jpeg = read_bytes(folder_ / "a.jpg");
  jpeg.replace(jpeg.find("\xFF\xC0") + 5, 4, "\xFF\0\xFF\0"s);

  const std::map<std::string, std::string> causes{
      {png_of_side(2000000000), "too large"},
      {png_of_side(60000), "too few for 60000x60000"},
      {jpeg, "too few for 65280x65280"},
      {npy_file("<f4", "(99999999999, 99999999999)", "x"), "too large"},
      {npy_file("<f4", "(9223372036854775807, 4, 4, 1)", "x"), "too short"},
      {"YUV4MPEG2 W99999999999 H2\nFRAME\n", "too large"},
      {"YUV4MPEG2 W60000 H60000\nFRAME\n", "too few for 60000x60000"},
      {"YUV4MPEG2 W-2 H2\nFRAME\n", "empty"}};
  for (const auto& entry : causes) {
    EXPECT_TRUE(fails_with(entry.second, [&] { io::open_input(file("absurd", entry.first)); }));
  }
}

TEST_F(Images, AnAnimatedPngIsNotReducedToItsFirstFrame) {
  io::write_image(folder_ / "a.png", frame_of_noise({.width = 8, .height = 8}));
  const std::string png =
      read_bytes(folder_ / "a.png")
          .insert(png_header_end, png_chunk("acTL", big_endian(5) + big_endian(0)));
  EXPECT_TRUE(fails_with("animated", [&] { io::open_input(file("b.png", png)); }));
}

}  // namespace
}  // namespace pixlane::test
