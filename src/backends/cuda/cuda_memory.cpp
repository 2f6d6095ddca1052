#include "backends/cuda/cuda_memory.hpp"

#include "core/fail.hpp"
#include "core/integer_math.hpp"

namespace pixlane::cuda {
namespace {

/// What the pool keeps of the memory that it has been given back. The rest returns to the driver.
constexpr std::uint64_t kept_bytes = std::uint64_t{256} << 20;

/// A refusal to lock pages says nothing about the GPU's health, so it is not a device failure.
void check_pinning(cudaError_t status, std::size_t bytes) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  fail(ErrorCode::out_of_memory, "CUDA could not pin {} bytes of host memory: {}", bytes,
       cudaGetErrorString(status));
}

/// Pages that are locked in place, and perhaps owned.
class RegisteredMemory final : public PinnedMemory {
 public:
  RegisteredMemory(std::byte* data, std::size_t bytes, HostBytes owned = nullptr)
      : owned_(std::move(owned)), data_(data) {
    check_pinning(cudaHostRegister(data, bytes, cudaHostRegisterPortable | cudaHostRegisterMapped),
                  bytes);
  }
  ~RegisteredMemory() override { cudaHostUnregister(data_); }
  RegisteredMemory(const RegisteredMemory&) = delete;
  RegisteredMemory& operator=(const RegisteredMemory&) = delete;

  std::byte* data() const override { return data_; }

 private:
  HostBytes owned_;
  std::byte* data_;
};

class WriteCombinedMemory final : public PinnedMemory {
 public:
  explicit WriteCombinedMemory(std::size_t bytes) {
    check_pinning(cudaHostAlloc(&data_, bytes, cudaHostAllocWriteCombined), bytes);
  }
  ~WriteCombinedMemory() override { cudaFreeHost(data_); }
  WriteCombinedMemory(const WriteCombinedMemory&) = delete;
  WriteCombinedMemory& operator=(const WriteCombinedMemory&) = delete;

  std::byte* data() const override { return static_cast<std::byte*>(data_); }

 private:
  void* data_ = nullptr;
};

}  // namespace

class DeviceHeap::Allocation final : public Buffer {
 public:
  Allocation(const DeviceHeap& heap, std::size_t bytes) : heap_(heap) {
    const CurrentDevice current(heap.ordinal_);
    const std::string action = fmt::format("allocate {} bytes", bytes);
    if (heap.pool_ == nullptr) {
      check(cudaMalloc(&pointer_, bytes), action);
      return;
    }
    check(cudaMallocFromPoolAsync(&pointer_, bytes, heap.pool_, heap.stream_), action);
    check(cudaStreamSynchronize(heap.stream_), action);
  }
  ~Allocation() override {
    if (heap_.pool_ == nullptr) {
      cudaFree(pointer_);
      return;
    }
    cudaFreeAsync(pointer_, heap_.stream_);
    cudaStreamSynchronize(heap_.stream_);
  }
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;

  void* handle() const override { return pointer_; }

 private:
  const DeviceHeap& heap_;
  void* pointer_ = nullptr;
};

DeviceHeap::DeviceHeap(int ordinal) : ordinal_(ordinal) {
  const CurrentDevice current(ordinal);
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = ordinal;
  if (cudaMemPoolCreate(&pool_, &properties) != cudaSuccess) {
    cudaGetLastError();
    pool_ = nullptr;
    return;
  }
  std::uint64_t threshold = kept_bytes;
  check(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &threshold),
        "set up a memory pool");
  check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "create a stream");
}

std::unique_ptr<Buffer> DeviceHeap::allocate(std::size_t bytes) const {
  return std::make_unique<Allocation>(*this, bytes);
}

std::unique_ptr<PinnedMemory> allocate_pinned(std::size_t bytes, Staging kind) {
  if (kind == Staging::write_combined) return std::make_unique<WriteCombinedMemory>(bytes);
  // Unlike cudaHostAlloc's, this memory gets huge pages, which the copying threads are faster on.
  HostBytes pages = allocate_pages(bytes);
  std::byte* const data = pages.get();
  return std::make_unique<RegisteredMemory>(data, round_up(bytes, page_bytes()), std::move(pages));
}

std::unique_ptr<PinnedMemory> pin_in_place(std::byte* data, std::size_t bytes) {
  return std::make_unique<RegisteredMemory>(data, bytes);
}

}  // namespace pixlane::cuda
