// A peer's script, which times its own calls. opencv_peer.py describes the protocol.
#pragma once

#include "bench/peers.hpp"
#include "child_process.hpp"

namespace pixlane::bench {

/// Throws Error for a stage that the scripts do not know.
std::string stages_json(const FilterCase& filter);

/// The interpreter is PIXLANE_BENCH_PYTHON, or else the source tree's .venv, or else python3.
class PythonProcess : public ChildProcess {
 public:
  PythonProcess(const char* script, const std::vector<std::string>& arguments);

  void request(const std::string& json, std::span<const std::byte> payload = {});
  /// Throws Error with the script's words if it reports a failure.
  std::string reply();
  std::string ask(const std::string& json, std::span<const std::byte> payload = {});

  /// Sends a frame, of which the script keeps enough copies to rotate past a cache of that size.
  void load(const char* method, const Frame& frame, std::size_t cache_bytes);
  /// Sends the input, unless the script has it, and the format of the outputs.
  void load_case(const FilterCase& filter, const Frame& input, std::size_t cache_bytes);
  /// `choice` holds the members of each request that say which way is meant, each with a comma.
  Entrant entrant(const FilterCase& filter, const Entry& entry, const std::string& choice = "");

 private:
  Output fetch(const FilterCase& filter, const std::string& choice);

  Frame loaded_;  ///< Held, so that no other frame can take its address.
};

}  // namespace pixlane::bench
