#pragma once

#include <mutex>
#include <vector>

#include "backends/opencl/api.hpp"
#include "backends/portable/launch.hpp"

namespace pixlane::opencl {

/// The portable bodies, compiled for one device. Safe to use from several threads at once.
class Program {
 public:
  Program(cl_context context, cl_device_id device);

  void launch(cl_command_queue queue, const portable::Launch& launch);

 private:
  Owned<cl_program> program_;
  std::vector<Owned<cl_kernel>> kernels_;  ///< By portable::Body.
  std::mutex mutex_;                       ///< A kernel holds its arguments until it is queued.
};

}  // namespace pixlane::opencl
