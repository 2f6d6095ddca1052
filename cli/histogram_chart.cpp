#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>

#include "console.hpp"
#include "core/text.hpp"
#include "histogram.hpp"

namespace pixlane::cli {
namespace {

/// A histogram with runs of neighbouring bins summed, so that it has at most `most` bars.
class Bars {
 public:
  Bars(const Histogram& histogram, std::size_t most)
      : range_(histogram.range),
        bins_(histogram.channels.front().counts.size()),
        bins_per_bar_((bins_ + most - 1) / most) {
    for (const ChannelHistogram& channel : histogram.channels) {
      std::vector<std::uint64_t>& sums = sums_.emplace_back(size());
      for (std::size_t bin = 0; bin < bins_; ++bin)
        sums[bin / bins_per_bar_] += channel.counts[bin];
      tallest_ = std::max(tallest_, std::ranges::max(sums));
    }
  }

  std::size_t size() const { return (bins_ + bins_per_bar_ - 1) / bins_per_bar_; }
  std::uint64_t tallest() const { return tallest_; }
  std::uint64_t count(std::size_t channel, std::size_t bar) const { return sums_[channel][bar]; }
  /// From 0 to 1, of the tallest bar.
  double height(std::size_t channel, std::size_t bar) const {
    return static_cast<double>(count(channel, bar)) / static_cast<double>(tallest_);
  }
  /// Where a bar starts, from 0 to 1 of the range.
  double start(std::size_t bar) const {
    return static_cast<double>(std::min(bar * bins_per_bar_, bins_)) / static_cast<double>(bins_);
  }
  std::string value_at(double position) const {
    return fmt::format("{:.7g}", std::lerp(range_.low, range_.high, position));
  }
  std::string describe_bins() const {
    return fmt::format("{} bin{} over [{}, {}){}", bins_, bins_ == 1 ? "" : "s", value_at(0),
                       value_at(1),
                       bins_per_bar_ > 1 ? fmt::format(", shown {} to a bar", bins_per_bar_) : "");
  }

 private:
  ValueRange range_;
  std::size_t bins_;
  std::size_t bins_per_bar_;
  std::vector<std::vector<std::uint64_t>> sums_;
  std::uint64_t tallest_ = 1;
};

std::string title(const FileHistogram& counted, const Bars& bars) {
  const std::string name = std::filesystem::path(counted.path).filename();
  return fmt::format("{}, {}{}: {}", counted.path == "-" ? "standard input" : quote(name),
                     counted.frames > 1 ? fmt::format("{} frames of ", counted.frames) : "",
                     to_string(counted.format), bars.describe_bins());
}

std::string text_bar(double share, std::size_t longest) {
  const auto length = static_cast<std::size_t>(std::ceil(share * static_cast<double>(longest)));
  std::string bar(length, '#');
  return bar;
}

// The picture's size, and the box in it that the curves fill.
constexpr int svg_width = 900;
constexpr int svg_height = 420;
constexpr int plot_left = 100;
constexpr int plot_bottom = 380;
constexpr int plot_width = 760;
constexpr int plot_height = 320;

std::string svg_text(double x, double y, std::string_view attributes, const std::string& text) {
  std::string escaped;
  for (const char letter : text) {
    const bool is_markup = letter == '<' || letter == '>' || letter == '&';
    escaped += is_markup ? fmt::format("&#{};", int{letter}) : std::string(1, letter);
  }
  return fmt::format("<text x='{:.1f}' y='{:.1f}' {}>{}</text>\n", x, y, attributes, escaped);
}

std::string svg_axes(const Bars& bars) {
  constexpr int divisions = 4;
  std::string svg;
  for (int tick = 0; tick <= divisions; ++tick) {
    const double part = static_cast<double>(tick) / divisions;
    const double y = plot_bottom - part * plot_height;
    svg += fmt::format("<path d='M{} {}h{}' stroke='#ddd'/>\n", plot_left, y, plot_width);
    svg += svg_text(plot_left - 8, y + 4, "text-anchor='end'",
                    fmt::format("{:.12g}", part * static_cast<double>(bars.tallest())));
    svg += svg_text(plot_left + part * plot_width, plot_bottom + 20, "text-anchor='middle'",
                    bars.value_at(part));
  }
  return svg;
}

std::string svg_curve(const Bars& bars, std::size_t channel, std::string_view color) {
  std::string steps = fmt::format("M{} {}", plot_left, plot_bottom);
  for (std::size_t bar = 0; bar < bars.size(); ++bar) {
    steps += fmt::format("V{:.1f}H{:.1f}", plot_bottom - bars.height(channel, bar) * plot_height,
                         plot_left + bars.start(bar + 1) * plot_width);
  }
  return fmt::format("<path d='{0}V{1}' stroke='{2}' fill='{2}' fill-opacity='0.15'/>\n", steps,
                     plot_bottom, color);
}

std::string_view channel_color(const std::string& name, std::size_t channel) {
  constexpr std::array<std::string_view, 4> by_position{"#d33", "#2a4", "#36d", "#b80"};
  if (name == "gray" || name == "Y") return "#333";
  if (name == "alpha") return by_position[3];
  if (name == "U") return by_position[2];
  return by_position[name == "V" ? 0 : channel];
}

}  // namespace

std::string text_chart(const FileHistogram& counted) {
  const std::vector<ChannelHistogram>& channels = counted.histogram.channels;
  const Bars bars(counted.histogram, 32);
  Table table{{"values"}};
  for (const std::string& name : channel_names(counted.format)) {
    table[0].insert(table[0].end(), {name, ""});
  }
  for (std::size_t bar = 0; bar < bars.size(); ++bar) {
    std::vector<std::string>& row = table.emplace_back();
    row.push_back(fmt::format("[{}, {})", bars.value_at(bars.start(bar)),
                              bars.value_at(bars.start(bar + 1))));
    for (std::size_t channel = 0; channel < channels.size(); ++channel) {
      row.push_back(std::to_string(bars.count(channel, bar)));
      row.push_back(text_bar(bars.height(channel, bar), 40 / channels.size()));
    }
  }
  const auto add_outliers = [&](const char* label, std::uint64_t ChannelHistogram::*count) {
    table.push_back({label});
    for (const ChannelHistogram& channel : channels) {
      table.back().insert(table.back().end(), {std::to_string(channel.*count), ""});
    }
  };
  add_outliers("under", &ChannelHistogram::under);
  add_outliers("over", &ChannelHistogram::over);
  if (counted.format.type == SampleType::f32) add_outliers("nan", &ChannelHistogram::nan);
  return title(counted, bars) + '\n' + format_table(table);
}

std::string csv_table(const FileHistogram& counted) {
  const Histogram& histogram = counted.histogram;
  const std::size_t bins = histogram.channels.front().counts.size();
  const ValueRange& range = histogram.range;
  const auto edge = [&](std::size_t bin) {
    return range.low +
           (range.high - range.low) * static_cast<double>(bin) / static_cast<double>(bins);
  };
  std::string csv = "low,high," + join(channel_names(counted.format), ",") + '\n';
  for (std::size_t bin = 0; bin < bins; ++bin) {
    csv += fmt::format("{:.15g},{:.15g}", edge(bin), edge(bin + 1));
    for (const ChannelHistogram& channel : histogram.channels) {
      csv += ',' + std::to_string(channel.counts[bin]);
    }
    csv += '\n';
  }
  return csv;
}

std::string describe_outliers(const Histogram& histogram) {
  ChannelHistogram all;
  for (const ChannelHistogram& channel : histogram.channels) {
    all.under += channel.under;
    all.over += channel.over;
    all.nan += channel.nan;
  }
  if (all.under + all.over + all.nan == 0) return "";
  return fmt::format("samples in no bin: {} under, {} over, {} NaN", all.under, all.over, all.nan);
}

std::string svg_chart(const FileHistogram& counted) {
  const Bars bars(counted.histogram, 1024);
  std::string svg = fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {0} {1}' width='{0}' height='{1}' "
      "font-family='sans-serif' font-size='13'>\n<rect width='{0}' height='{1}' fill='#fff'/>\n",
      svg_width, svg_height);
  svg += svg_text(plot_left, 24, "font-size='15'", title(counted, bars)) + svg_axes(bars);
  const std::vector<std::string> names = channel_names(counted.format);
  for (std::size_t channel = 0; channel < names.size(); ++channel) {
    const std::string_view color = channel_color(names[channel], channel);
    svg += svg_curve(bars, channel, color);
    svg += svg_text(plot_left + 80.0 * static_cast<double>(channel), 46,
                    fmt::format("fill='{}'", color), names[channel]);
  }
  svg += svg_text(plot_left + plot_width, 46, "text-anchor='end'",
                  describe_outliers(counted.histogram));
  return svg + "</svg>\n";
}

}  // namespace pixlane::cli
