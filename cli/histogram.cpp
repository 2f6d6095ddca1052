#include "histogram.hpp"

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
  counted.path = command.input;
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

/// Starts the file of an option such as --plot, if it was given.
void open_report(std::optional<io::OutputFile>& file, const std::string& path,
                 const std::string& type, const HistogramCommand& command, const Common& common) {
  if (path.empty()) return;
  require(io::output_extension(path, {}) == type || io::is_written_directly(path),
          "{} is to hold {}, so its name must end in .{}", quote(path),
          type == "svg" ? "SVG" : "CSV", type);
  require(!io::is_same_file(path, command.input) && !io::is_same_file(path, command.mask),
          "{} is an input; name another file", quote(path));
  file.emplace(path, common.overwrite);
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
    if (format.order == ChannelOrder::bgr) std::swap(names[0], names[2]);
  } else {
    for (int index = 0; index < colors; ++index) names.push_back(fmt::format("channel {}", index));
  }
  if (format.alpha) names.emplace_back("alpha");
  return names;
}

void execute(const HistogramCommand& command, const Common& common) {
  const int printed =
      int{io::is_standard_output(command.plot)} + int{io::is_standard_output(command.csv)};
  require(printed + int{common.json} <= 1,
          "only one of --csv, --json and --plot can go to standard output");
  std::optional<io::OutputFile> plot;
  std::optional<io::OutputFile> csv;
  open_report(plot, command.plot, "svg", command, common);
  // Unlike a picture, a table may go to a terminal.
  if (command.csv != "-") open_report(csv, command.csv, "csv", command, common);
  const FileHistogram counted = count_file(command, common.options);
  if (plot) plot->write(svg_chart(counted));
  if (csv) csv->write(csv_table(counted));
  if (plot) plot->commit();
  if (csv) csv->commit();
  if (command.csv == "-") print_result(csv_table(counted));
  if (printed == 0) return print_result(common.json ? to_json(counted) : text_chart(counted));
  const std::string outliers = describe_outliers(counted.histogram);
  if (!outliers.empty()) print_message(outliers);
}

}  // namespace pixlane::cli
