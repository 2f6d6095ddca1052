// The files of frames whose readers are pixlane's own.
#include <fmt/core.h>

#include "core/fail.hpp"
#include "io/codecs.hpp"
#include "npy_file.hpp"
#include "parsers.hpp"

namespace pixlane::fuzz {
namespace {

using MakeReader = std::unique_ptr<io::FrameReader> (*)(io::InputFile, const io::ReadOptions&);

std::string noise_bytes(Dice& dice, std::size_t count) {
  std::string bytes(count, '\0');
  for (char& byte : bytes) byte = static_cast<char>(dice.between(0, 255));
  return bytes;
}

std::string spell_frames(const Format& format, const std::string& samples) {
  return fmt::format("{}, {} bits, {} range: {}", to_string(format), format.depth(),
                     format.range == ColorRange::full ? "full" : "limited", samples);
}

/// The reader is named here, since going by content would lead to other libraries' decoders.
std::string read_frames(MakeReader make_reader, std::string_view magic, std::string_view bytes) {
  require(bytes.starts_with(magic), "this reader would not be chosen");
  const MemoryFile file(bytes);
  const auto reader = make_reader(io::InputFile(file.path()), {});
  const Format& format = reader->format();
  expect(format.bytes() <= 8 * bytes.size(), "a frame is no larger than its file can fill");
  const Frame frame(format);
  std::string samples;
  std::int64_t count = 0;
  for (; reader->read(frame); ++count) samples.append(frame.row<char>(0), format.bytes());
  expect(count > 0, "there is always a first frame");
  return spell_frames(format, samples);
}

Sample npy_sample(Dice& dice) {
  const auto type = static_cast<SampleType>(dice.between(0, 3));
  const int axes = dice.between(2, 4);
  const int frames = axes == 4 ? dice.between(1, 3) : 1;
  const int width = dice.between(1, 6);
  const int height = dice.between(1, 6);
  const Format format{width, height, axes == 2 ? 1 : dice.between(1, 4), type};
  std::vector<int> shape{height, width};
  if (axes > 2) shape.push_back(format.channels);
  if (axes > 3) shape.insert(shape.begin(), frames);
  const std::string samples = noise_bytes(dice, frames * format.bytes());
  const std::vector<std::string> codes{"u1", "u2", "i2", "f4"};
  return {npy_file(dice, codes[static_cast<int>(type)], shape, samples),
          spell_frames(format, samples)};
}

Sample y4m_sample(Dice& dice) {
  const std::string sampling = dice.pick({"420", "422", "444", "mono"});
  const bool is_gray = sampling == "mono";
  const int depth = dice.one_in(2) ? 8 : dice.between(9, 16);
  const bool is_full = dice.one_in(2);
  Format format{dice.between(1, 7), dice.between(1, 7), is_gray ? 1 : 3,
                depth == 8 ? SampleType::u8 : SampleType::u16};
  format.layout = is_gray             ? Layout::interleaved
                  : sampling == "420" ? Layout::yuv420
                  : sampling == "422" ? Layout::yuv422
                                      : Layout::yuv444;
  format.bits = depth % 8 == 0 ? 0 : depth;
  format.range = is_full ? ColorRange::full : ColorRange::limited;

  const std::string deep = fmt::format("{}{}", is_gray ? "" : "p", depth);
  const std::string siting = sampling == "420" ? dice.pick({"", "jpeg", "mpeg2", "paldv"}) : "";
  std::vector<std::string> tags{fmt::format("W{}", format.width),
                                fmt::format("H{}", format.height),
                                "C" + sampling + (depth == 8 ? siting : deep),
                                is_full ? "XCOLORRANGE=FULL" : "XCOLORRANGE=LIMITED",
                                dice.pick({"F25:1", "F30000:1001"}),
                                dice.pick({"Ip", "It", "A1:1", "A0:0", "Xnote"})};
  std::rotate(tags.begin(), tags.begin() + dice.between(0, 5), tags.end());
  std::string bytes = "YUV4MPEG2 " + join(tags, " ") + "\n";
  std::string samples;
  for (int frames = dice.between(1, 3); frames > 0; --frames) {
    const std::string frame = noise_bytes(dice, format.bytes());
    bytes += dice.pick({"FRAME\n", "FRAME\n", "FRAME Xtime=1\n"}) + frame;
    samples += frame;
  }
  return {bytes, spell_frames(format, samples)};
}

std::string pnm_header(Dice& dice, char kind, const Format& format) {
  const std::int64_t maxval = (std::int64_t{1} << format.depth()) - 1;
  if (kind == '7') {
    return fmt::format("P7\nWIDTH {}\nHEIGHT {}\nDEPTH {}\nMAXVAL {}\nENDHDR\n", format.width,
                       format.height, format.channels, maxval);
  }
  std::vector<std::string> fields{std::to_string(format.width), std::to_string(format.height)};
  if (format.type == SampleType::f32) {
    fields.emplace_back("-1.0");
  } else if (kind != '1' && kind != '4') {
    fields.push_back(std::to_string(maxval));
  }
  std::string header{'P', kind};
  for (const std::string& field : fields)
    header += dice.pick({" ", "\n", "\r\n", "\t", "\n# 1 2\n"}) + field;
  return header + "\n";
}

/// One row of random pixels: as the file has it, and as a frame does.
Sample pnm_row(Dice& dice, char kind, const Format& format) {
  Sample row;
  if (format.type == SampleType::f32) {
    row.bytes = row.meaning = noise_bytes(dice, format.row_bytes(0));
    return row;
  }
  const bool is_bitmap = kind == '1' || kind == '4';
  for (int index = 0; index < format.width * format.channels; ++index) {
    const int value = dice.between(0, is_bitmap ? 1 : (1 << format.depth()) - 1);
    std::string sample{static_cast<char>(value), static_cast<char>(value >> 8)};
    sample.resize(sample_bytes(format.type));
    row.meaning += is_bitmap ? std::string(1, value == 1 ? '\0' : '\xFF') : sample;
    if (kind <= '3') {
      row.bytes += std::to_string(value) + dice.pick({" ", "\n", is_bitmap ? "" : "  "});
    } else if (is_bitmap) {
      row.bytes.resize(index / 8 + 1);
      row.bytes.back() = static_cast<char>(row.bytes.back() | value << (7 - index % 8));
    } else {
      row.bytes.append(sample.rbegin(), sample.rend());
    }
  }
  return row;
}

Sample pnm_sample(Dice& dice) {
  const char kind = "1234567fF"[dice.between(0, 8)];
  const auto is_among = [kind](std::string_view kinds) {
    return kinds.find(kind) != std::string_view::npos;
  };
  Format format{dice.between(1, 11), dice.between(1, 4), is_among("36F") ? 3 : 1};
  if (kind == '7') format.channels = dice.between(1, 4);
  if (is_among("fF")) format.type = SampleType::f32;
  if (is_among("23567") && dice.one_in(2)) {
    format.type = SampleType::u16;
    format.bits = dice.between(9, 16) % 16;
  }
  std::string bytes;
  std::string samples;
  for (int images = dice.between(1, 2); images > 0; --images) {
    bytes += pnm_header(dice, kind, format);
    const std::size_t top = samples.size();
    for (int y = 0; y < format.height; ++y) {
      const Sample row = pnm_row(dice, kind, format);
      bytes += row.bytes;
      samples.insert(is_among("fF") ? top : samples.size(),
                     row.meaning);  // PFM starts at the bottom.
    }
  }
  return {bytes, spell_frames(format, samples)};
}

}  // namespace

const Parser pnm_parser{"pnm", pnm_sample, [](std::string_view bytes) {
                          return read_frames(io::make_pnm_reader, "P", bytes);
                        }};
const Parser npy_parser{"npy", npy_sample, [](std::string_view bytes) {
                          return read_frames(io::make_npy_reader, "\x93NUMPY", bytes);
                        }};
const Parser y4m_parser{"y4m", y4m_sample, [](std::string_view bytes) {
                          return read_frames(io::make_y4m_reader, "YUV4MPEG2", bytes);
                        }};

}  // namespace pixlane::fuzz
