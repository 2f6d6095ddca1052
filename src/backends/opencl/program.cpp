#include "backends/opencl/program.hpp"

#include <string>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace pixlane::opencl {
namespace {

constexpr const char* program_text =
#include "program_text.inc"
    ;

/// Some compilers print their warnings, and -w stops that.
constexpr const char* build_options = "-cl-std=CL1.2 -cl-fp32-correctly-rounded-divide-sqrt -w";

std::string build_log(cl_program program, cl_device_id device) {
  std::size_t size = 0;
  api().clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
  std::string log(size, '\0');
  api().clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log.data(), nullptr);
  return log;
}

}  // namespace

Program::Program(cl_context context, cl_device_id device, bool takes_turns)
    : takes_turns_(takes_turns) {
  const char* text = program_text;
  program_ =
      create("load the kernels", api().clCreateProgramWithSource, context, 1U, &text, nullptr);
  if (api().clBuildProgram(program_.get(), 1, &device, build_options, nullptr, nullptr) !=
      CL_SUCCESS) {
    fail(ErrorCode::device_failure, "OpenCL could not compile the kernels: {}",
         quote(build_log(program_.get(), device)));
  }
#define PIXLANE_BODY(name) "pixlane_" #name,
  for (const char* name : {PIXLANE_PORTABLE_BODIES(PIXLANE_BODY)}) {
    entries_.push_back({create("create a kernel", api().clCreateKernel, program_.get(), name)});
  }
#undef PIXLANE_BODY
}

void Program::launch(cl_command_queue queue, const portable::Launch& launch) {
  const std::lock_guard lock(mutex_);
  Entry& entry = entries_[static_cast<std::size_t>(launch.body)];
  cl_kernel kernel = entry.kernel.get();
  cl_uint index = 0;
  for (void* const& buffer : launch.buffers) {
    check(api().clSetKernelArg(kernel, index++, sizeof(void*), &buffer), "pass a buffer");
  }
  check(api().clSetKernelArg(kernel, index, sizeof launch.args, &launch.args), "pass arguments");
  const std::size_t group = portable::group_size;
  const std::size_t items = group * static_cast<std::size_t>(launch.groups);
  cl_event last = entry.last_run.get();
  cl_event run = nullptr;
  check(api().clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, &group,
                                     last != nullptr ? 1 : 0, last != nullptr ? &last : nullptr,
                                     takes_turns_ ? &run : nullptr),
        "launch a kernel");
  if (!takes_turns_) return;
  entry.last_run.reset(run);
  // Another queue may wait for it, which would never end if this one had not been started.
  check(api().clFlush(queue), "start its work");
}

}  // namespace pixlane::opencl
