#include "backends/cuda/cuda_queue.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "backends/cuda/kernels/entry_points.hpp"
#include "backends/cuda/runtime.hpp"
#include "core/fail.hpp"
#include "core/integer_math.hpp"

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

  bool is_reached() override {
    const cudaError_t status = cudaEventQuery(handle);
    if (status == cudaErrorNotReady) return false;
    check(status, "finish its work");
    return true;
  }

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
  CudaQueue(int ordinal, cudaStream_t borrowed)
      : ordinal_(ordinal), stream_(borrowed), is_borrowed_(true) {
    const CurrentDevice current(ordinal);
    cudaStreamCaptureStatus capture{};
    check(cudaStreamIsCapturing(stream_, &capture), "use the caller's stream");
    if (capture != cudaStreamCaptureStatusNone) {
      fail(ErrorCode::unsupported, "a pipeline cannot be captured into a CUDA graph");
    }
  }
  ~CudaQueue() override {
    if (!is_borrowed_) cudaStreamDestroy(stream_);
  }
  CudaQueue(const CudaQueue&) = delete;
  CudaQueue& operator=(const CudaQueue&) = delete;

  void relay(const HostPlane& from, const HostPlane& to, RowRange rows) override {
    const CurrentDevice current(ordinal_);
    move_by_kernel({mapped(to.row(rows.begin)), to.stride, mapped(from.row(rows.begin)),
                    from.stride, static_cast<std::int64_t>(from.shape.row_bytes()), rows.size(),
                    true});
  }

  // Which device a default stream belongs to depends on the current one.
  void record(Event& event) override {
    const CurrentDevice current(ordinal_);
    check(cudaEventRecord(static_cast<CudaEvent&>(event).handle, stream_), "record an event");
  }

  void wait_for(Event& event) override {
    const CurrentDevice current(ordinal_);
    check(cudaStreamWaitEvent(stream_, static_cast<CudaEvent&>(event).handle), "wait for an event");
  }

  void finish() override {
    const CurrentDevice current(ordinal_);
    check(cudaStreamSynchronize(stream_), "finish its work");
  }

  void* native_handle() const override { return stream_; }

 private:
  void copy(Direction direction, const HostPlane& host, const DevicePlane& device, RowRange rows,
            Link link) override {
    const CurrentDevice current(ordinal_);
    std::byte* const near =
        link != Link::driver ? mapped(host.row(rows.begin)) : host.row(rows.begin);
    std::byte* const far = row_of(device, rows.begin);
    const auto bytes = static_cast<std::int64_t>(host.shape.row_bytes());
    const MoveArgs move =
        direction == Direction::up
            ? MoveArgs{far, device.stride, near, host.stride, bytes, rows.size(), true}
            : MoveArgs{near, host.stride, far, device.stride, bytes, rows.size(), false};
    if (link == Link::driver) {
      move_by_driver(move);
    } else {
      move_by_kernel(move, link == Link::paced_kernel ? mover::paced_blocks : mover::most_blocks);
    }
  }

  static std::byte* mapped(std::byte* host) {
    void* pointer = nullptr;
    check(cudaHostGetDevicePointer(&pointer, host, 0), "map a frame");
    return static_cast<std::byte*>(pointer);
  }

  /// Rows with no gap between them are one long row.
  static MoveArgs joined(MoveArgs move) {
    if (move.to_stride == move.row_bytes && move.from_stride == move.row_bytes) {
      move.row_bytes *= std::exchange(move.rows, 1);
    }
    return move;
  }

  void move_by_kernel(const MoveArgs& rows, int most_blocks = mover::most_blocks) {
    MoveArgs move = joined(rows);
    const std::int64_t blocks =
        divide_up<std::int64_t>(move.row_bytes * move.rows, 16 * mover::threads);
    void* parameter = &move;
    check(cudaLaunchKernel(mover::kernel(),
                           static_cast<unsigned>(std::min<std::int64_t>(blocks, most_blocks)),
                           mover::threads, &parameter, 0, stream_),
          "move a frame");
  }

  void move_by_driver(const MoveArgs& rows) {
    const MoveArgs move = joined(rows);
    const auto is_pitch = [&](std::int64_t stride) {
      return stride >= move.row_bytes && stride <= std::numeric_limits<int>::max();
    };
    if (move.rows > 1 && is_pitch(move.to_stride) && is_pitch(move.from_stride)) {
      check(cudaMemcpy2DAsync(move.to, move.to_stride, move.from, move.from_stride, move.row_bytes,
                              move.rows, cudaMemcpyDefault, stream_),
            "copy a frame");
      return;
    }
    for (int y = 0; y < move.rows; ++y) {
      check(cudaMemcpyAsync(move.to + y * move.to_stride, move.from + y * move.from_stride,
                            move.row_bytes, cudaMemcpyDefault, stream_),
            "copy a frame");
    }
  }

  int ordinal_;
  cudaStream_t stream_ = nullptr;
  bool is_borrowed_ = false;
};

}  // namespace

std::unique_ptr<Queue> make_queue(int ordinal) { return std::make_unique<CudaQueue>(ordinal); }

std::unique_ptr<Queue> adopt_queue(int ordinal, void* stream) {
  return std::make_unique<CudaQueue>(ordinal, static_cast<cudaStream_t>(stream));
}

std::unique_ptr<Event> make_event(int ordinal, EventUse use) {
  return std::make_unique<CudaEvent>(ordinal, use);
}

}  // namespace pixlane::cuda
