#pragma once

#include <mutex>
#include <vector>

#include "backends/opencl/api.hpp"
#include "backends/portable/launch.hpp"

namespace pixlane::opencl {

/// The portable bodies, compiled for one device. Safe to use from several threads at once.
class Program {
 public:
  /// With `takes_turns`, each run of a kernel waits for the last one, on whichever queue.
  Program(cl_context context, cl_device_id device, bool takes_turns);

  void launch(cl_command_queue queue, const portable::Launch& launch);

 private:
  struct Entry {
    Owned<cl_kernel> kernel;
    Owned<cl_event> last_run = nullptr;  ///< Only where runs take turns.
  };

  bool takes_turns_;
  Owned<cl_program> program_;
  std::vector<Entry> entries_;  ///< By portable::Body.
  std::mutex mutex_;            ///< A kernel holds its arguments until it is queued.
};

}  // namespace pixlane::opencl
