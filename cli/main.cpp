#include <cstdlib>
#include <new>
#include <string_view>

#include <pixlane/error.hpp>

#include "bench.hpp"
#include "commands.hpp"
#include "console.hpp"
#include "signals.hpp"

namespace pixlane::cli {
namespace {

constexpr int exit_failed = 1;
constexpr int exit_wrong_usage = 2;

int dispatch(int argc, char** argv) {
  if (argc > 1 && argv[1] == std::string_view("bench")) return run_bench(argc - 1, argv + 1);
  if (const std::optional<Invocation> invocation = parse_arguments(argc, argv)) {
    std::visit([&](const auto& command) { execute(command, invocation->common); },
               invocation->command);
  }
  return 0;
}

}  // namespace
}  // namespace pixlane::cli

int main(int argc, char** argv) {
  namespace cli = pixlane::cli;
  cli::handle_signals();
  setenv("SVT_LOG", "1", 0);  // The SVT-AV1 encoder prints by itself, and has no other switch.
  int status = cli::exit_failed;
  try {
    status = cli::dispatch(argc, argv);
  } catch (const pixlane::Error& error) {
    cli::print_message(error.what());
    if (error.code() == pixlane::ErrorCode::invalid_argument) status = cli::exit_wrong_usage;
  } catch (const std::bad_alloc&) {
    cli::print_message("out of memory");
  } catch (const std::exception& error) {
    cli::print_message(error.what());
  }
  cli::die_if_stopped();
  return status;
}
