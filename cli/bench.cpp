#include "bench.hpp"

#include <unistd.h>

#include <filesystem>
#include <string>
#include <vector>

#include "bench/command.hpp"

namespace pixlane::cli {

int run_bench(int argc, char** argv) {
  std::string program = "pixlane-bench";
  std::vector<char*> arguments(argv, argv + argc);
  arguments.at(0) = program.data();
  arguments.push_back(nullptr);

  // Each exec returns only if it finds nothing to run.
  std::error_code unknown;
  const auto self = std::filesystem::read_symlink("/proc/self/exe", unknown);
  if (!unknown) execv((self.parent_path() / program).c_str(), arguments.data());
  execvp(program.c_str(), arguments.data());
  return bench::run_command(argc, argv, {});
}

}  // namespace pixlane::cli
