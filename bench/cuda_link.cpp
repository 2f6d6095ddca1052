// The link to a CUDA GPU as a program without pixlane uses it.
#include <algorithm>
#include <array>
#include <cstring>

#include "core/integer_math.hpp"
#include "cuda_calls.hpp"
#include "cuda_kernels.hpp"
#include "cuda_peers.hpp"

namespace pixlane::bench {
namespace {

class MemcpyCopier final : public PlainCopier {
 public:
  void upload(const HostPlane& from, const DevicePlane& to) override {
    check(cudaMemcpy(samples<std::byte>(to), from.row<std::byte>(0), from.shape.bytes(),
                     cudaMemcpyHostToDevice));
  }
  void download(const DevicePlane& from, const HostPlane& to) override {
    check(cudaMemcpy(to.row<std::byte>(0), samples<std::byte>(from), to.shape.bytes(),
                     cudaMemcpyDeviceToHost));
  }
  void finish() override { check(cudaStreamSynchronize(nullptr)); }
};

using PinnedBytes = std::unique_ptr<void, decltype(&cudaFreeHost)>;

PinnedBytes allocate_pinned(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaHostAlloc(&memory, bytes, cudaHostAllocMapped));
  return {memory, cudaFreeHost};
}

/// Two ways to move pinned memory in both directions at once, with no wait between the copies.
class Duplex {
 public:
  Duplex(const CudaPlace& place, std::size_t bytes)
      : bytes_(round_up(bytes, mapped_copy_unit)),
        input_(allocate_pinned(bytes_)),
        output_(allocate_pinned(bytes_)),
        arriving_(place.device.allocate(bytes_)),
        leaving_(place.device.allocate(bytes_)),
        queues_{place.device.make_queue(), place.device.make_queue()} {
    const std::span samples(static_cast<std::uint8_t*>(input_.get()), bytes_);
    std::ranges::generate(samples, [next = 0U]() mutable { return next++ % 251; });
    check(cudaMemcpyAsync(leaving_->handle(), input_.get(), bytes_, cudaMemcpyDefault, stream(1)));
    queues_[1]->finish();
  }

  void queue_engine_copies() {
    check(cudaMemcpyAsync(arriving_->handle(), input_.get(), bytes_, cudaMemcpyDefault, stream(0)));
    check(cudaMemcpyAsync(output_.get(), leaving_->handle(), bytes_, cudaMemcpyDefault, stream(1)));
  }

  void queue_kernel_copy() {
    check(queue_mapped_copy(input_.get(), output_.get(), bytes_, stream(0)));
  }

  double time(void (Duplex::*queue_one)(), int copies) {
    return seconds_for(1, [&] {
      for (int copy = 0; copy < copies; ++copy) (this->*queue_one)();
      for (const auto& queue : queues_) queue->finish();
    });
  }

  bool verify(void (Duplex::*queue_one)()) {
    std::memset(output_.get(), 0, bytes_);
    time(queue_one, 1);
    return std::memcmp(input_.get(), output_.get(), bytes_) == 0;
  }

 private:
  cudaStream_t stream(std::size_t index) const {
    return static_cast<cudaStream_t>(queues_.at(index)->native_handle());
  }

  std::size_t bytes_;
  PinnedBytes input_;
  PinnedBytes output_;
  std::unique_ptr<Buffer> arriving_;
  std::unique_ptr<Buffer> leaving_;
  std::array<std::unique_ptr<Queue>, 2> queues_;
};

}  // namespace

std::unique_ptr<PlainCopier> make_memcpy_copier(const CudaPlace& place) {
  enter_stream(place);
  return std::make_unique<MemcpyCopier>();
}

std::vector<DuplexProbe> duplex_probes(const CudaPlace& place, std::size_t bytes) {
  enter_stream(place);
  const auto duplex = std::make_shared<Duplex>(place, bytes);
  const auto probe = [&](const char* name, void (Duplex::*queue_one)()) {
    return DuplexProbe{name, [=](int copies) { return duplex->time(queue_one, copies); },
                       [=] { return duplex->verify(queue_one); }};
  };
  return {probe("duplex copy engines", &Duplex::queue_engine_copies),
          probe("duplex mapped kernel", &Duplex::queue_kernel_copy)};
}

}  // namespace pixlane::bench
