#pragma once

#include <sys/wait.h>

#include <algorithm>
#include <cstdlib>

#include "io/samples.hpp"

namespace pixlane::test {

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

/// Runs the real program: PIXLANE_TOOL, or the one that was built with this test.
class ToolTest : public FileTest {
 protected:
  /// Runs a shell script in the test's folder, with the program as `pixlane` and "$PIXLANE", and
  /// the test data in "$DATA".
  Outcome shell(const std::string& script) const {
    const char* chosen = std::getenv("PIXLANE_TOOL");
    const std::filesystem::path tool =
        std::filesystem::absolute(chosen != nullptr ? chosen : PIXLANE_DEFAULT_TOOL);
    const TemporaryFolder streams;
    const std::string command = fmt::format(
        "PIXLANE='{}'; DATA='{}'; pixlane() {{ \"$PIXLANE\" \"$@\"; }}; cd '{}' && {{\n{}\n}} "
        "</dev/null >'{}' 2>'{}'",
        tool.string(), std::filesystem::absolute(data_folder()).string(), folder_.path().string(),
        script, streams / "out", streams / "err");
    const int status = std::system(command.c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_bytes(streams / "out"),
            read_bytes(streams / "err")};
  }

  /// Expects success, and returns standard output.
  std::string output_of(const std::string& script) const {
    const Outcome outcome = shell(script);
    EXPECT_EQ(outcome.status, 0) << script << '\n' << outcome.err;
    return outcome.out;
  }

  /// Expects `status`, one line that names `cause`, no result and no new file.
  void expect_failure(const std::string& script, int status, const std::string& cause) const {
    SCOPED_TRACE(script);
    const std::ptrdiff_t files_before = file_count();
    const Outcome outcome = shell(script);
    EXPECT_EQ(outcome.status, status) << outcome.err;
    EXPECT_TRUE(contains(outcome.err, cause));
    EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
    EXPECT_EQ(outcome.out, "");
    EXPECT_EQ(file_count(), files_before);
  }

  static testing::AssertionResult contains(const std::string& text, const std::string& part) {
    if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "'" << part << "' is not in: " << text;
  }

  std::string samples_in(const std::string& name) const {
    return bytes_of(io::read_image(folder_ / name).frame);
  }
};

}  // namespace pixlane::test
