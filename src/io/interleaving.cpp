#include "io/interleaving.hpp"

#include <cstring>

namespace pixlane::io {
namespace {

template <std::size_t Item>
void interleave(const FrameView& planar, const MutableFrameView& packed) {
  const Format& format = planar.format();
  const std::size_t pixel = format.channels * Item;
  for (std::int64_t y = 0; y < format.height; ++y) {
    for (int channel = 0; channel < format.channels; ++channel) {
      const std::byte* from = planar.row(y, channel);
      std::byte* to = packed.row(y) + channel * Item;
      for (std::int64_t x = 0; x < format.width; ++x) {
        std::memcpy(to + x * pixel, from + x * Item, Item);
      }
    }
  }
}

class InterleavingWriter final : public FrameWriter {
 public:
  InterleavingWriter(const OutputRequest& request, decltype(&make_png_writer) make_writer)
      : FrameWriter(request.format) {
    Format format = request.format;
    format.layout = Layout::interleaved;
    writer_ = make_writer({request.path, format, request.metadata, request.options});
    packed_ = Frame(format);
  }

 private:
  void write_frame(const FrameView& frame, std::int64_t /*index*/) override {
    const std::size_t item = sample_bytes(frame.format().type);
    (item == 1 ? interleave<1> : item == 2 ? interleave<2> : interleave<4>)(frame, packed_);
    writer_->write(packed_);
  }

  void commit(std::int64_t /*frame_count*/) override { writer_->finish(); }

  std::unique_ptr<FrameWriter> writer_;
  Frame packed_;
};

}  // namespace

std::unique_ptr<FrameWriter> make_interleaving_writer(const OutputRequest& request,
                                                      decltype(&make_png_writer) make_writer) {
  return std::make_unique<InterleavingWriter>(request, make_writer);
}

}  // namespace pixlane::io
