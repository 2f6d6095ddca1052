#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <pixlane/histogram.hpp>

namespace pixlane::cli {

/// The counts of all of a file's frames.
struct FileHistogram {
  Format format;
  std::int64_t frames = 0;
  Histogram histogram;
  std::string path;
};

/// Such as "red", "Y" or "channel 2".
std::vector<std::string> channel_names(const Format& format);

/// A bar chart for a terminal. Neighbouring bins are summed where there are too many to read.
std::string text_chart(const FileHistogram& counted);

/// A row for each bin. It holds only numbers and the channels' names, so no cell is a formula.
std::string csv_table(const FileHistogram& counted);

/// How many samples are in no bin, or nothing if there are none.
std::string describe_outliers(const Histogram& histogram);

/// A stand-alone SVG picture with a curve for each channel.
std::string svg_chart(const FileHistogram& counted);

}  // namespace pixlane::cli
