#include "engine/past.hpp"

#include "engine/engine.hpp"
#include "transfer/frame_pool.hpp"

namespace pixlane::engine {

Past::~Past() { wait_unless_failed(queued_.get()); }

void Past::Store::add(const Shape& shape, Memory memory) {
  void* data = nullptr;
  if (memory == Memory{}) {
    std::shared_ptr<void> bytes = transfer::pooled_bytes(shape.bytes());
    if (!bytes) bytes = allocate_host(shape.bytes());
    data = owners.emplace_back(bytes).get();
  } else {
    const std::shared_ptr<Buffer> buffer =
        open_device({DeviceName::Kind::cuda, memory.device}).allocate(shape.bytes());
    owners.push_back(buffer);
    data = buffer->handle();
  }
  operands.push_back(
      {{shape, static_cast<std::byte*>(data), static_cast<std::ptrdiff_t>(shape.row_bytes())},
       memory});
}

Past::Turn::Turn(Past& past, const FrameView& input)
    : past_(past),
      lock_(past.mutex_),
      input_(input),
      has_past_(past.last_.format() == input.format() && past.last_.margins() == input.margins() &&
                past.last_.memory() == input.memory()) {}

void Past::Turn::add_operands(std::span<const Shape> shapes, Operands& inputs, Operands& outputs) {
  if (!has_past_) {
    wait_unless_failed(past_.queued_.get());
    past_.last_ = {};
    for (Store& store : past_.stores_) {
      store = {};
      for (const Shape& shape : shapes) store.add(shape, input_.memory());
    }
  }
  for (std::size_t index = 0; index < shapes.size(); ++index) {
    if (has_past_) inputs.add(past_.stores_[0].operands[index]);
    outputs.add(past_.stores_[1].operands[index]);
  }
}

void Past::Turn::commit(std::shared_ptr<Event> queued) {
  std::swap(past_.stores_[0], past_.stores_[1]);
  past_.last_ = input_;
  past_.queued_ = std::move(queued);
}

}  // namespace pixlane::engine
