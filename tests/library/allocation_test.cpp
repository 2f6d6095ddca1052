// A program of its own, because it replaces the allocation functions with ones that count.
#include <gtest/gtest.h>

#include <atomic>
#include <cstdlib>
#include <new>

#include <pixlane/pixlane.hpp>

#include "support/devices.hpp"

namespace {

std::atomic<std::size_t> allocations{0};

}  // namespace

// Not inlined, or GCC takes free for a mismatch with new.
[[gnu::noinline]] void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  ++allocations;
  return std::malloc(std::max<std::size_t>(bytes, 1));
}
void* operator new(std::size_t bytes) {
  if (void* memory = operator new(bytes, std::nothrow)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { operator delete(memory); }

extern "C" void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  ++allocations;
  void* memory = nullptr;
  return posix_memalign(&memory, std::max(alignment, sizeof memory), size) == 0 ? memory : nullptr;
}

namespace pixlane::test {
namespace {

template <class Action>
std::size_t allocations_of(Action action) {
  const std::size_t before = allocations;
  action();
  return allocations - before;
}

/// The pool, the runners and the threads' scratch rows each grow when they are first needed at
/// once, which timing decides. So this looks for a round of frames that allocates nothing.
std::size_t steady_allocations(const char* stages, const Format& format, WhenFull when_full,
                               const std::string& device = "cpu",
                               const std::string& transfer = "auto") {
  const Options options{
      .device = device, .threads = 3, .transfer = transfer, .trace = std::make_shared<Trace>(1000)};
  Stream stream(Pipeline(stages, options), [](const StreamResult& /*result*/) {},
                {.when_full = when_full});
  const auto round = [&] {
    for (int frame = 0; frame < 30; ++frame) {
      Frame input = pooled_frame(format);
      std::fill_n(input.row(0), format.bytes(), std::byte{1});
      stream.submit(std::move(input));
    }
    stream.flush();
  };
  std::size_t count = 1;
  for (int attempt = 0; attempt < 40 && count != 0; ++attempt) count = allocations_of(round);
  EXPECT_EQ(stream.stats().failed, 0U);
  return count;
}

TEST(Allocation, TheCounterSeesAFramesSamplesAndItsOwner) {
  EXPECT_GE(allocations_of([] { const Frame frame({.width = 8, .height = 8}); }), 2U);
}

TEST(Allocation, AStreamNeedsNoneInSteadyState) {
  const Format rgb{.width = 256, .height = 160, .channels = 3};
  const Format video{.width = 321, .height = 181, .channels = 3, .layout = Layout::yuv420};
  const Format deep{.width = 128, .height = 96, .type = SampleType::u16, .bits = 12};
  for (const char* stages : {"copy", "gaussian:ksize=5", "gaussian:sigma=6 equalize",
                             "bilateral:d=5,sigma_color=30,sigma_space=3 clahe:clip=2"}) {
    for (const Format& format : {rgb, video, deep}) {
      EXPECT_EQ(steady_allocations(stages, format, WhenFull::block), 0U)
          << stages << " on " << to_string(format);
    }
  }
  EXPECT_EQ(steady_allocations("gaussian:ksize=5", rgb, WhenFull::drop_oldest), 0U);
}

// OpenCL drivers allocate for every command, which this program's counter would see.
class CudaAllocation : public DeviceTest {};
RUN_ON(cuda_implementations, CudaAllocation);

TEST_P(CudaAllocation, AStreamNeedsNoneInSteadyState) {
  const Format video{.width = 1281, .height = 721, .channels = 3, .layout = Layout::yuv420};
  for (const char* transfer : {"auto", "staged", "pinned"}) {
    EXPECT_EQ(steady_allocations("gaussian:sigma=2,on=luma clahe", video, WhenFull::block,
                                 GetParam().device, transfer),
              0U)
        << transfer;
  }
}

}  // namespace
}  // namespace pixlane::test
