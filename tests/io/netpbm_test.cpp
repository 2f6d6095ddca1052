#include <array>

#include "io/samples.hpp"

namespace pixlane::test {
namespace {

using namespace std::string_literals;
using Netpbm = FileTest;
using Layouts = FileTest;

TEST_F(Netpbm, EachKindDecodes) {
  const std::vector<std::array<std::string, 3>> cases{
      {"P1\n# a comment\n3 2\n101\n0 1\n0", "3x2 gray u8", "\0\xff\0\xff\0\xff"s},
      {"P2 2 1 15 15 1\n", "2x1 gray u8", "\xff\x11"},
      {"P2\r\n2 1\r\n65535\r\n258 0\r\n", "2x1 gray u16", "\2\1\0\0"s},
      {"P3 1#x\n1 255 1 2 3", "1x1 rgb u8", "\1\2\3"},
      {"P4 3 2\n\xa0\x5f", "3x2 gray u8", "\0\xff\0\xff\0\xff"s},
      {"P5 2 1 255\n\n#", "2x1 gray u8", "\n#"},
      {"P5 1 1 65535 \1\2", "1x1 gray u16", "\2\1"},
      {"P6 1 1 255 abc\nP6\n1 1\n255\ndef\n", "1x1 rgb u8", "abcdef"},
      {"P7\nWIDTH 1\nHEIGHT 1\nDEPTH 4\nMAXVAL 255\nTUPLTYPE RGB_ALPHA\nENDHDR\nabcd",
       "1x1 rgba u8", "abcd"},
      {"Pf\n1 2\n-1.0\nabcdefgh", "1x2 gray f32", "efghabcd"},
      {"Pf\n1 1\n1\nabcd", "1x1 gray f32", "dcba"}};
  for (const auto& [bytes, format, samples] : cases) {
    const Stack stack = read_stack(file("any name", bytes));
    EXPECT_EQ(to_string(stack.format), format) << bytes;
    EXPECT_EQ(stack.samples, samples) << bytes;
    EXPECT_EQ(stack.metadata.frame_count, samples.size() / stack.format.bytes());
    EXPECT_TRUE(stack.metadata.notes.empty());
  }
}

TEST_F(Netpbm, AMaxvalIsADepthOrIsScaledWithANote) {
  const std::string twelve_bits = "P5\n2 1\n4095\n\x0f\xff\0\7"s;
  const Stack stack = read_stack(file("a", twelve_bits));
  EXPECT_EQ(stack.format.bits, 12);
  EXPECT_EQ(stack.samples, bytes_of<std::uint16_t>({4095, 7}));
  write_stack(folder_ / "a.pgm", stack);
  EXPECT_EQ(read_bytes(folder_ / "a.pgm"), twelve_bits);

  const Stack odd = read_stack(file("a", "P2 3 1 1000 0 200 1000"));
  EXPECT_EQ(odd.samples, bytes_of<std::uint16_t>({0, 13107, 65535}));
  EXPECT_EQ(odd.metadata.notes.size(), 1U);
}

TEST_F(Netpbm, FaultsAreNamed) {
  const std::vector<std::pair<std::string, std::string>> causes{
      {"P5 1 1 0 a", "maxval is 0"},        {"P5 1 1 65536 ab", "maxval is 65536"},
      {"P5 -1 1 255 a", "width is '-1'"},   {"P5 0 1 255 a", "empty"},
      {"P5 60000 60000 255 a", "too few"},  {"P6 99999999999 99999999999 255 a", "too large"},
      {"P2 1 1 9 10", "a sample is 10"},    {"P1 2 1 12", "a sample is '2'"},
      {"P2 2 2 9 1 2 3  ", "truncated"},    {"P5 1 1 255 aP5 2 1 255 bc", "differ"},
      {"P5 1 1 255\r\na", "is not another"}};
  for (const auto& entry : causes) {
    EXPECT_TRUE(fails_with(entry.second, [&] { read_stack(file("a", entry.first)); }))
        << entry.first;
  }
}

TEST_F(Layouts, PlanarAndBgrFramesAreWrittenInTheirOrder) {
  for (const auto& [name, type] : {std::pair{"a.png", SampleType::u16},
                                   {"a.ppm", SampleType::u16},
                                   {"a.pnm", SampleType::u8},
                                   {"a.pam", SampleType::u8},
                                   {"a.pfm", SampleType::f32},
                                   {"a.tif", SampleType::s16}}) {
    const auto widened = [item = sample_bytes(type)](const std::string& letters) {
      std::string bytes;
      for (const char letter : letters) bytes += letter + std::string(item - 1, '!');
      return bytes;
    };
    const Format format{.width = 1,
                        .height = 2,
                        .channels = 3,
                        .type = type,
                        .layout = Layout::planar,
                        .order = ChannelOrder::bgr};
    write_stack(folder_ / name, {format, {.frame_count = 1}, widened("abcdef")});
    EXPECT_EQ(read_stack(folder_ / name).samples, widened("acebdf")) << name;
  }
}

TEST_F(Layouts, ArraysKeepTheAxesThatTheyAreGiven) {
  for (const auto& [axes, shape] :
       {std::pair{"NHW", "(2, 3, 2)"}, {"CHW", "(2, 3, 2)"}, {"NCHW", "(2, 3, 1, 2)"}}) {
    const Stack stack =
        read_stack(file("a", npy_file("|u1", shape, "agciekbhdjfl", true)), {.axes = axes});
    EXPECT_EQ(stack.samples, "abcdefghijkl") << axes;
    write_stack(folder_ / "b.npy", stack);
    const std::string copy = read_bytes(folder_ / "b.npy");
    EXPECT_TRUE(copy.find(shape) != std::string::npos && copy.ends_with(stack.samples)) << copy;
  }
}

TEST_F(Layouts, AFortranStackIsSortedInSeveralBlocks) {
  constexpr std::size_t frames = 3;
  constexpr std::size_t width = 750000;
  const std::string stored = random_bytes(frames * width * 4);
  const Stack stack = read_stack(file("a", npy_file("<f4", "(3, 1, 750000, 1)", stored, true)));
  for (std::size_t at = 0; at < frames * width; at += 997) {
    ASSERT_EQ(stack.samples.substr(at * 4, 4),
              stored.substr((at % width * frames + at / width) * 4, 4));
  }
}

}  // namespace
}  // namespace pixlane::test
