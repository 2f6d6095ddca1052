#include <csignal>
#include <new>
#include <string_view>

#include <pixlane/error.hpp>

#include "bench.hpp"
#include "commands.hpp"
#include "console.hpp"
#include "io/output_file.hpp"

namespace pixlane::cli {
namespace {

constexpr int exit_failed = 1;
constexpr int exit_wrong_usage = 2;

/// Dying of the signal, rather than exiting, lets a calling shell loop stop too.
void clean_up_and_die(int signal_number) {
  io::remove_unfinished_outputs();
  std::signal(signal_number, SIG_DFL);
  std::raise(signal_number);
}

void handle_signals() {
  for (const int signal_number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
    // nohup ignores a signal on purpose.
    if (std::signal(signal_number, clean_up_and_die) == SIG_IGN)
      std::signal(signal_number, SIG_IGN);
  }
  // A closed pipe and a file size limit then fail the write, which reports them.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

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
  try {
    return cli::dispatch(argc, argv);
  } catch (const pixlane::Error& error) {
    cli::print_message(error.what());
    if (error.code() == pixlane::ErrorCode::invalid_argument) return cli::exit_wrong_usage;
  } catch (const std::bad_alloc&) {
    cli::print_message("out of memory");
  } catch (const std::exception& error) {
    cli::print_message(error.what());
  }
  return cli::exit_failed;
}
