// A short stretch of a program's life: one pipeline, and frames in buffers that come and go.
#pragma once

#include <atomic>
#include <cstddef>
#include <string>
#include <vector>

#include <pixlane/pixlane.hpp>

namespace pixlane::test {

/// Hands out contents for frames: windows of one block of noise, each at another offset. So bytes
/// left in a buffer or in staging memory by an earlier frame never pass for a later one's.
class Noise {
 public:
  explicit Noise(std::size_t largest_frame_bytes);

  /// Safe to call from several threads at once.
  FrameView next(const Format& format);

 private:
  std::vector<std::uint64_t> words_;
  std::atomic<std::size_t> turn_ = 0;
};

enum class Caller { one_thread, several_threads, stream };

struct Episode {
  std::string stages;
  Options options;
  std::vector<Format> formats;  ///< Each frame has one of these.
  Caller caller = Caller::one_thread;
  int frames = 0;
};

/// Returns how many frames equalled the CPU's. It adds a test failure for the others.
int play(const Episode& episode, Noise& noise, unsigned seed);

}  // namespace pixlane::test
