#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "device/device.hpp"
#include "engine/operands.hpp"

namespace pixlane::engine {

/// What a pipeline remembers of the frame before. It is kept where the frames are, on the host or
/// on their GPU, so any device can take the next frame.
class Past {
 public:
  Past() = default;
  Past(const Past&) = delete;
  Past& operator=(const Past&) = delete;
  ~Past();

  /// One frame's use of it. Others wait until this ends. Without commit(), it has no effect.
  class Turn {
   public:
    Turn(Past& past, const FrameView& input);

    bool has_past() const { return has_past_; }
    /// Appends what was remembered, and where the frame's own memories of `shapes` go.
    void add_operands(std::span<const Shape> shapes, Operands& inputs, Operands& outputs);
    /// The frame before, if it was only queued.
    Event* queued_before() const { return past_.queued_.get(); }
    void commit(std::shared_ptr<Event> queued = nullptr);

   private:
    Past& past_;
    std::lock_guard<std::mutex> lock_;
    FrameView input_;
    bool has_past_;
  };

 private:
  struct Store {
    std::vector<Operand> operands;
    std::vector<std::shared_ptr<void>> owners;

    void add(const Shape& shape, Memory memory);
  };

  std::mutex mutex_;  ///< Guards all below.
  FrameView last_;    ///< Only its format, margins and memory count. Empty before the first frame.
  std::array<Store, 2> stores_;  ///< The frame before has written the first.
  std::shared_ptr<Event> queued_;
};

}  // namespace pixlane::engine
