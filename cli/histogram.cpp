#include "histogram.hpp"

#include <filesystem>

#include "commands.hpp"
#include "console.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "io/files.hpp"
#include "io/output_file.hpp"
#include "json.hpp"

namespace pixlane::cli {
namespace {

Frame read_mask(const std::string& path, const Format& counted) {
  Frame mask = io::read_image(path).frame;
  const Format& format = mask.format();
  if (format.width != counted.width || format.height != counted.height || format.channels != 1 ||
      format.type != SampleType::u8) {
    fail(ErrorCode::unsupported, "the mask {} is {}, but must be {}x{} gray u8", quote(path),
         to_string(format), counted.width, counted.height);
  }
  return mask;
}

FileHistogram count_file(const HistogramCommand& command, const Options& options) {
  const std::unique_ptr<io::FrameReader> reader =
      io::open_input(command.input, command.read).reader;
  FileHistogram counted;
  counted.format = reader->format();
  Binning binning = command.binning;
  Frame mask;
  if (!command.mask.empty()) binning.mask = mask = read_mask(command.mask, counted.format);
  for (const Frame frame(counted.format); reader->read(frame); ++counted.frames) {
    counted.histogram += histogram(frame, binning, options);
  }
  for (const std::string& note : reader->metadata().notes) print_message(note);
  return counted;
}

}  // namespace

std::vector<std::string> channel_names(const Format& format) {
  if (format.is_yuv()) return {"Y", "U", "V"};
  std::vector<std::string> names;
  const int colors = format.channels - (format.alpha ? 1 : 0);
  if (colors == 1) {
    names = {"gray"};
  } else if (colors == 3) {
    names = {"red", "green", "blue"};
  } else {
    for (int index = 0; index < colors; ++index) names.push_back(fmt::format("channel {}", index));
  }
  if (format.alpha) names.emplace_back("alpha");
  return names;
}

void execute(const HistogramCommand& command, const Common& common) {
  std::optional<io::OutputFile> plot;
  if (!command.plot.empty()) {
    const std::filesystem::path extension = std::filesystem::path(command.plot).extension();
    require(extension == ".svg" || extension == ".SVG" || io::is_written_directly(command.plot),
            "--plot writes SVG, so its file ends in .svg, unlike {}", quote(command.plot));
    plot.emplace(command.plot, common.overwrite);
  }
  const FileHistogram counted = count_file(command, common.options);
  if (plot) {
    plot->write(svg_chart(counted));
    plot->commit();
    if (io::is_standard_output(command.plot)) return;
  }
  print_result(common.json ? to_json(counted) : text_chart(counted));
}

}  // namespace pixlane::cli
