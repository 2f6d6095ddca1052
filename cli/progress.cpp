#include "progress.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cmath>
#include <cstdio>

namespace pixlane::cli {
namespace {

constexpr int bar_cells = 20;

/// "0:07" or "1:02:03".
std::string format_clock(double seconds) {
  const auto whole = std::llround(seconds);
  if (whole < 3600) return fmt::format("{}:{:02}", whole / 60, whole % 60);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

/// A line that wraps could not be wiped.
std::size_t usable_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col - 1 : 79;
}

}  // namespace

Progress::Progress(bool wanted, std::int64_t total, std::string label)
    : enabled_(wanted && isatty(STDERR_FILENO) != 0), total_(total), label_(std::move(label)) {}

Progress::~Progress() {
  if (shown_) std::fputs("\r\033[K", stderr);
}

void Progress::update(std::int64_t frames) {
  if (!enabled_ || since_shown_.seconds() < 0.25) return;
  const double seconds = since_start_.seconds();
  const double rate = static_cast<double>(frames) / seconds;
  std::string line;
  if (frames > total_) {
    line = fmt::format("{} {}, {:.1f} fps, {} so far", label_, frames, rate, format_clock(seconds));
  } else {
    line = fmt::format("[{:-<{}}] {} {} of {}, {:.1f} fps, {} left",
                       std::string(frames * bar_cells / total_, '#'), bar_cells, label_, frames,
                       total_, rate, format_clock(static_cast<double>(total_ - frames) / rate));
  }
  std::fprintf(stderr, "\r%s\033[K", line.substr(0, usable_columns()).c_str());
  since_shown_ = {};
  shown_ = true;
}

}  // namespace pixlane::cli
