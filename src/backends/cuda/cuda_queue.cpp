#include "backends/cuda/cuda_queue.hpp"

#include <limits>

#include "backends/cuda/runtime.hpp"

namespace pixlane::cuda {
namespace {

class CudaEvent final : public Event {
 public:
  CudaEvent(int ordinal, EventUse use) {
    const CurrentDevice current(ordinal);
    check(cudaEventCreateWithFlags(&handle, use == EventUse::timing ? 0 : cudaEventDisableTiming),
          "create an event");
  }
  ~CudaEvent() override { cudaEventDestroy(handle); }
  CudaEvent(const CudaEvent&) = delete;
  CudaEvent& operator=(const CudaEvent&) = delete;

  void wait() override { check(cudaEventSynchronize(handle), "finish its work"); }

  double seconds_since(const Event& earlier) const override {
    float milliseconds = 0;
    check(
        cudaEventElapsedTime(&milliseconds, static_cast<const CudaEvent&>(earlier).handle, handle),
        "read its clock");
    return 1e-3 * milliseconds;
  }

  cudaEvent_t handle = nullptr;
};

class CudaQueue final : public Queue {
 public:
  explicit CudaQueue(int ordinal) : ordinal_(ordinal) {
    const CurrentDevice current(ordinal);
    check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "create a stream");
  }
  ~CudaQueue() override { cudaStreamDestroy(stream_); }
  CudaQueue(const CudaQueue&) = delete;
  CudaQueue& operator=(const CudaQueue&) = delete;

  void upload(const HostPlane& from, const DevicePlane& to, RowRange rows) override {
    copy(row_of(to, rows.begin), to.stride, from.row(rows.begin), from.stride, from.shape, rows);
  }

  void download(const DevicePlane& from, const HostPlane& to, RowRange rows) override {
    copy(to.row(rows.begin), to.stride, row_of(from, rows.begin), from.stride, to.shape, rows);
  }

  void record(Event& event) override {
    check(cudaEventRecord(static_cast<CudaEvent&>(event).handle, stream_), "record an event");
  }

  void wait_for(Event& event) override {
    check(cudaStreamWaitEvent(stream_, static_cast<CudaEvent&>(event).handle), "wait for an event");
  }

  void finish() override { check(cudaStreamSynchronize(stream_), "finish its work"); }

  void* native_handle() const override { return stream_; }

 private:
  void copy(std::byte* to, std::ptrdiff_t to_stride, const std::byte* from,
            std::ptrdiff_t from_stride, const Shape& shape, RowRange rows) {
    const CurrentDevice current(ordinal_);
    const auto width = static_cast<std::ptrdiff_t>(shape.row_bytes());
    const auto is_pitch = [&](std::ptrdiff_t stride) {
      return stride >= width && stride <= std::numeric_limits<int>::max();
    };
    const auto copy_run = [&](int y, std::ptrdiff_t bytes) {
      check(cudaMemcpyAsync(to + y * to_stride, from + y * from_stride, bytes, cudaMemcpyDefault,
                            stream_),
            "copy a frame");
    };
    if (to_stride == width && from_stride == width) {
      copy_run(0, width * rows.size());
    } else if (is_pitch(to_stride) && is_pitch(from_stride)) {
      check(cudaMemcpy2DAsync(to, to_stride, from, from_stride, width, rows.size(),
                              cudaMemcpyDefault, stream_),
            "copy a frame");
    } else {
      for (int y = 0; y < rows.size(); ++y) copy_run(y, width);
    }
  }

  int ordinal_;
  cudaStream_t stream_ = nullptr;
};

}  // namespace

std::unique_ptr<Queue> make_queue(int ordinal) { return std::make_unique<CudaQueue>(ordinal); }

std::unique_ptr<Event> make_event(int ordinal, EventUse use) {
  return std::make_unique<CudaEvent>(ordinal, use);
}

}  // namespace pixlane::cuda
