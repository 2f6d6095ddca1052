// libFuzzer's entry points. Usage: pixlane-fuzz --parser=NAME CORPUS_FOLDER [libFuzzer's options]
#include <fmt/core.h>

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "parsers.hpp"

namespace {

using namespace pixlane::fuzz;

const Parser* chosen_parser = nullptr;

/// Valid inputs, for the fuzzer to start from.
void add_seeds(const std::filesystem::path& corpus) {
  std::filesystem::create_directories(corpus);
  Dice dice(1);
  for (int seed = 0; seed < 200; ++seed) {
    std::ofstream(corpus / fmt::format("seed-{}", seed), std::ios::binary)
        << chosen_parser->sample(dice).bytes;
  }
}

}  // namespace

/// Without a known parser, it lists their names.
extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  for (const Parser* parser : all_parsers()) {
    if (*argc > 2 && (*argv)[1] == fmt::format("--parser={}", parser->name)) chosen_parser = parser;
  }
  if (chosen_parser == nullptr) {
    for (const Parser* parser : all_parsers()) fmt::print("{}\n", parser->name);
    std::exit(*argc > 1 ? 2 : 0);
  }
  const std::filesystem::path corpus = (*argv)[2];
  if (!is_regular_file(corpus)) add_seeds(corpus);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  accepts(*chosen_parser, {reinterpret_cast<const char*>(data), size});
  return 0;
}
