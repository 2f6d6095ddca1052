#include "backends/opencl/opencl_device.hpp"

#include <fmt/core.h>

#include "backends/opencl/opencl_queue.hpp"
#include "backends/opencl/program.hpp"
#include "backends/portable/portable_kernel.hpp"

namespace pixlane::opencl {
namespace {

class OpenclBuffer final : public Buffer {
 public:
  explicit OpenclBuffer(Owned<cl_mem> memory) : memory_(std::move(memory)) {}
  void* handle() const override { return memory_.get(); }

 private:
  Owned<cl_mem> memory_;
};

class OpenclDevice final : public Device {
 public:
  OpenclDevice(cl_device_id id, DeviceInfo info)
      : id_(id),
        info_(std::move(info)),
        context_(
            create("create a context", api().clCreateContext, nullptr, 1U, &id, nullptr, nullptr)),
        program_(context_.get(), id) {}

  const DeviceInfo& info() const override { return info_; }

  std::unique_ptr<Buffer> allocate(std::size_t bytes) override {
    return std::make_unique<OpenclBuffer>(create(fmt::format("allocate {} bytes", bytes),
                                                 api().clCreateBuffer, context_.get(),
                                                 cl_mem_flags{CL_MEM_READ_WRITE}, bytes, nullptr));
  }

  std::unique_ptr<Queue> make_queue() override { return opencl::make_queue(context_.get(), id_); }
  std::unique_ptr<Event> make_event(EventUse /*use*/) override { return opencl::make_event(); }

  std::unique_ptr<DeviceKernel> make_kernel(const Node& node, KernelChoice /*choice*/) override {
    return portable::make_kernel(node, *this, [this](Queue& queue, const portable::Launch& launch) {
      program_.launch(handle_of(queue), launch);
    });
  }

 private:
  cl_device_id id_;
  DeviceInfo info_;
  Owned<cl_context> context_;
  Program program_;
};

}  // namespace

std::unique_ptr<Device> start_device(cl_device_id id, const DeviceInfo& info) {
  return std::make_unique<OpenclDevice>(id, info);
}

}  // namespace pixlane::opencl
