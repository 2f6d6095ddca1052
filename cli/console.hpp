#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

namespace pixlane::cli {

/// Writes to standard output at once. Throws Error if it cannot.
void print_result(std::string_view text);

/// Writes one line to standard error, after the program's name.
void print_message(std::string_view line) noexcept;

using Table = std::vector<std::vector<std::string>>;

/// One line a row, with the columns lined up.
std::string format_table(const Table& rows, std::string_view indent = "");

/// "0.42 ms", "37.1 ms" or "2.50 s".
std::string format_duration(double seconds);

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

}  // namespace pixlane::cli
