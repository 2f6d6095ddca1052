#include "fake_device.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>

#include "backends/cuda/cuda.hpp"
#include "core/fail.hpp"
#include "primitives/footprint.hpp"
#include "primitives/reference.hpp"

namespace pixlane::test {
namespace {

constexpr std::byte rubbish{0xCD};

/// Rows before the first one held may lie outside the buffer, so the address is made as a number.
HostPlane as_host(const DevicePlane& plane) {
  const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(plane.handle) + plane.offset;
  return {plane.shape, std::bit_cast<std::byte*>(address), plane.stride};
}

}  // namespace

class FakeDevice::FakeBuffer final : public Buffer {
 public:
  FakeBuffer(FakeDevice& device, std::size_t bytes) : device_(device), bytes_(bytes, rubbish) {}
  ~FakeBuffer() override {
    const std::lock_guard lock(device_.mutex_);
    device_.bytes_ -= bytes_.size();
  }
  void* handle() const override { return const_cast<std::byte*>(bytes_.data()); }

 private:
  FakeDevice& device_;
  std::vector<std::byte> bytes_;
};

class FakeDevice::FakePin final : public PinnedMemory {
 public:
  FakePin(FakeDevice& device, std::byte* data, std::size_t bytes, HostBytes owned = nullptr)
      : device_(device), data_(data), owned_(std::move(owned)) {
    if (device.refuses_to_pin)
      fail(ErrorCode::out_of_memory, "the fake device will not pin {} bytes", bytes);
    const std::lock_guard lock(device.mutex_);
    EXPECT_FALSE(device.is_pinned(data, 1) || device.is_pinned(data + bytes - 1, 1))
        << "pinned twice";
    device.pinned_[data] = bytes;
  }
  ~FakePin() override {
    const std::lock_guard lock(device_.mutex_);
    device_.pinned_.erase(data_);
  }
  std::byte* data() const override { return data_; }

 private:
  FakeDevice& device_;
  std::byte* data_;
  HostBytes owned_;
};

class FakeDevice::FakeEvent final : public Event {
 public:
  explicit FakeEvent(FakeDevice& device) : device_(device) {}
  void wait() override {
    device_.run_until([&] { return *reached; });
  }
  bool is_reached() override {
    return device_.run_until([&] { return *reached; }, 1);
  }
  double seconds_since(const Event& /*earlier*/) const override { return 0; }

  Flag reached = std::make_shared<bool>(true);

 private:
  FakeDevice& device_;
};

class FakeDevice::FakeQueue final : public Queue {
 public:
  /// Another handle to the queue that owns `commands`.
  FakeQueue(FakeDevice& device, Commands& commands) : device_(device), commands_(commands) {}
  explicit FakeQueue(FakeDevice& device) : device_(device), commands_(own_commands_) {
    const std::lock_guard lock(device.mutex_);
    device.queues_.push_back(&commands_);
  }
  ~FakeQueue() override {
    const std::lock_guard lock(device_.mutex_);
    std::erase(device_.queues_, &own_commands_);
  }

  void run_later(std::function<void()> action) {
    device_.enqueue(commands_, {std::move(action), nullptr});
  }

  void relay(const HostPlane& from, const HostPlane& to, RowRange rows) override {
    move(from, to, rows, {from, to});
  }
  void record(Event& event) override {
    const Flag flag = static_cast<FakeEvent&>(event).reached = std::make_shared<bool>(false);
    run_later([flag] { *flag = true; });
  }
  void wait_for(Event& event) override {
    if (!device_.ignores_waits)
      device_.enqueue(commands_, {[] {}, static_cast<FakeEvent&>(event).reached});
  }
  void finish() override {
    device_.run_until([&] { return commands_.empty(); });
  }
  void* native_handle() const override { return &commands_; }

 private:
  void copy(Direction direction, const HostPlane& host, const DevicePlane& device, RowRange rows,
            Link link) override {
    HostPlane far = as_host(device);
    far.shape = host.shape;
    const bool up = direction == Direction::up;
    move(up ? host : far, up ? far : host, rows,
         link != Link::driver ? std::vector{host} : std::vector<HostPlane>{});
  }

  void move(const HostPlane& from, const HostPlane& to, RowRange rows,
            const std::vector<HostPlane>& mapped) {
    run_later([=, this] {
      for (int y = rows.begin; y < rows.end; ++y) {
        for (const HostPlane& plane : mapped) {
          ASSERT_TRUE(device_.is_pinned(plane.row(y), plane.shape.row_bytes()))
              << "a kernel reached unpinned memory";
        }
        std::memmove(to.row(y), from.row(y), from.shape.row_bytes());
      }
    });
  }

  FakeDevice& device_;
  Commands own_commands_;
  Commands& commands_;
};

class FakeDevice::FakeKernel final : public DeviceKernel {
 public:
  explicit FakeKernel(const Node& node) : node_(node) {}
  std::string variant() const override { return "fake"; }

  void launch(Queue& queue, std::span<const DevicePlane> inputs, const DevicePlane& output,
              RowRange rows) override {
    std::vector<HostPlane> sources(inputs.size());
    std::transform(inputs.begin(), inputs.end(), sources.begin(), as_host);
    static_cast<FakeQueue&>(queue).run_later([this, sources, result = as_host(output), rows] {
      const RowRange fresh = table_rows_begun(node_, rows);
      for (int y = fresh.begin; y < fresh.end; ++y)
        std::memset(result.row(y), 0, result.shape.row_bytes());
      reference::run(node_, sources, result, rows);
    });
  }

 private:
  const Node& node_;
};

void FakeDevice::check_alive() {
  if (commands_until_lost != 0) return;
  for (Commands* commands : queues_) commands->clear();
  fail(ErrorCode::device_failure, "the fake device is lost");
}

void FakeDevice::enqueue(Commands& commands, Command command) {
  const std::lock_guard lock(mutex_);
  check_alive();
  if (commands_until_lost > 0) --commands_until_lost;
  commands.push_back(std::move(command));
  // Sometimes work starts at once, which catches a host that has not finished preparing for it.
  if (random_() % 4 == 0)
    run_until([&] { return backlog() == 0; }, static_cast<int>(random_() % 6));
}

bool FakeDevice::run_until(const std::function<bool()>& done, int most) {
  const std::lock_guard lock(mutex_);
  check_alive();
  for (; most != 0 && !done(); --most) {
    std::vector<Commands*> runnable;
    for (Commands* commands : queues_) {
      if (!commands->empty() && (!commands->front().awaited || *commands->front().awaited))
        runnable.push_back(commands);
    }
    if (runnable.empty())
      fail(ErrorCode::device_failure, "the fake device's queues wait for each other");
    Commands& chosen = *runnable[random_() % runnable.size()];
    chosen.front().action();
    chosen.pop_front();
  }
  return done();
}

std::size_t FakeDevice::backlog() const {
  const std::lock_guard lock(mutex_);
  std::size_t count = 0;
  for (const Commands* commands : queues_) count += commands->size();
  return count;
}

std::size_t FakeDevice::pinned_ranges() const {
  const std::lock_guard lock(mutex_);
  return pinned_.size();
}

std::unique_ptr<Buffer> FakeDevice::allocate(std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  check_alive();
  if (bytes_ + bytes > capacity)
    fail(ErrorCode::out_of_memory, "the fake device has no {} bytes", bytes);
  bytes_ += bytes;
  peak_bytes_ = std::max<std::size_t>(peak_bytes_, bytes_);
  return std::make_unique<FakeBuffer>(*this, bytes);
}

std::unique_ptr<Queue> FakeDevice::make_queue() { return std::make_unique<FakeQueue>(*this); }

std::unique_ptr<Queue> FakeDevice::adopt_queue(void* native_handle) {
  return std::make_unique<FakeQueue>(*this, *static_cast<Commands*>(native_handle));
}

std::unique_ptr<Event> FakeDevice::make_event(EventUse /*use*/) {
  return std::make_unique<FakeEvent>(*this);
}

std::unique_ptr<DeviceKernel> FakeDevice::make_kernel(const Node& node, KernelChoice /*choice*/) {
  return std::make_unique<FakeKernel>(node);
}

std::span<const TransferMethod> FakeDevice::transfer_methods() const { return cuda::methods; }

std::unique_ptr<PinnedMemory> FakeDevice::allocate_pinned(std::size_t bytes, Staging /*kind*/) {
  HostBytes memory = allocate_pages(bytes);
  std::byte* const data = memory.get();
  std::fill_n(data, bytes, rubbish);
  return std::make_unique<FakePin>(*this, data, bytes, std::move(memory));
}

std::unique_ptr<PinnedMemory> FakeDevice::pin(std::byte* data, std::size_t bytes) {
  return std::make_unique<FakePin>(*this, data, bytes);
}

bool FakeDevice::is_pinned(const std::byte* data, std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  auto range = pinned_.upper_bound(data);
  if (range == pinned_.begin()) return false;
  --range;
  return data + bytes <= range->first + range->second;
}

}  // namespace pixlane::test
