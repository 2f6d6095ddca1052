#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <random>
#include <vector>

#include "device/device.hpp"

namespace pixlane::test {

/// A device with CUDA's transfer methods that really computes, with the reference. It puts work off
/// for as long as it may, runs its queues in a random legal order, fills new memory with rubbish,
/// and fails where it is told to.
class FakeDevice final : public Device {
 public:
  explicit FakeDevice(unsigned seed) : random_(seed) {}

  std::atomic<std::size_t> capacity{std::size_t{1} << 40};  ///< Allocations beyond it fail.
  std::atomic<bool> refuses_to_pin{false};
  std::atomic<int> commands_until_lost{-1};  ///< Then it runs nothing, and every call fails.
  std::atomic<bool> ignores_waits{false};    ///< To show that the tests notice a missing wait.

  std::size_t peak_bytes() const { return peak_bytes_; }
  std::size_t pinned_ranges() const;
  /// Commands that were queued and have not run.
  std::size_t backlog() const;

  const DeviceInfo& info() const override { return info_; }
  std::unique_ptr<Buffer> allocate(std::size_t bytes) override;
  std::unique_ptr<Queue> make_queue() override;
  std::unique_ptr<Queue> adopt_queue(void* native_handle) override;
  std::unique_ptr<Event> make_event(EventUse use) override;
  std::unique_ptr<DeviceKernel> make_kernel(const Node& node, KernelChoice choice) override;
  std::span<const TransferMethod> transfer_methods() const override;
  std::unique_ptr<PinnedMemory> allocate_pinned(std::size_t bytes, Staging kind) override;
  std::unique_ptr<PinnedMemory> pin(std::byte* data, std::size_t bytes) override;
  bool is_pinned(const std::byte* data, std::size_t bytes) override;
  std::string hardware_key() const override { return "a fake device"; }

 private:
  class FakeBuffer;
  class FakePin;
  class FakeEvent;
  class FakeQueue;
  class FakeKernel;

  using Flag = std::shared_ptr<bool>;
  struct Command {
    std::function<void()> action;
    Flag awaited;
  };
  using Commands = std::deque<Command>;

  void enqueue(Commands& commands, Command command);
  /// Runs commands from random queues until `done`, or at most `most` of them.
  bool run_until(const std::function<bool()>& done, int most = -1);
  void check_alive();

  DeviceInfo info_{"cuda:0", true, "Fake", "for tests", false, std::size_t{1} << 40};
  mutable std::recursive_mutex mutex_;
  std::mt19937 random_;
  std::vector<Commands*> queues_;
  std::map<const std::byte*, std::size_t> pinned_;
  std::size_t bytes_ = 0;
  std::atomic<std::size_t> peak_bytes_{0};
};

}  // namespace pixlane::test
