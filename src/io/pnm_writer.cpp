#include <fmt/core.h>

#include <array>

#include "io/codecs.hpp"
#include "io/output_file.hpp"
#include "io/raw_frame.hpp"

namespace pixlane::io {
namespace {

/// u8 gets 255 whatever its depth, since a reader would scale a smaller range.
int maxval_of(const Format& format) {
  if (format.type == SampleType::u8) return 255;
  return format.depth() > 8 ? (1 << format.depth()) - 1 : 65535;
}

std::string pnm_header(const Format& format) {
  const bool is_gray = format.channels == 1;
  if (format.type == SampleType::f32) {
    return fmt::format("P{}\n{} {}\n-1.0\n", is_gray ? 'f' : 'F', format.width, format.height);
  }
  return fmt::format("P{}\n{} {}\n{}\n", is_gray ? 5 : 6, format.width, format.height,
                     maxval_of(format));
}

std::string pam_header(const Format& format) {
  constexpr std::array tuple_types{"GRAYSCALE", "GRAYSCALE_ALPHA", "RGB", "RGB_ALPHA"};
  const bool is_named = format.channels % 2 == 1 || format.alpha;
  return fmt::format(
      "P7\nWIDTH {}\nHEIGHT {}\nDEPTH {}\nMAXVAL {}\n{}ENDHDR\n", format.width, format.height,
      format.channels, maxval_of(format),
      is_named ? fmt::format("TUPLTYPE {}\n", tuple_types[format.channels - 1]) : "");
}

class PnmWriter final : public FrameWriter {
 public:
  PnmWriter(const OutputRequest& request, std::string header)
      : FrameWriter(request.format),
        file_(request.path, request.options.overwrite),
        header_(std::move(header)) {}

 private:
  void write_frame(const FrameView& frame, std::int64_t /*index*/) override {
    const Format& format = frame.format();
    file_.write(header_);
    if (format.type == SampleType::u8) return file_.write(frame);
    if (format.type == SampleType::f32) {
      const std::ptrdiff_t upwards = -frame.plane(0).stride;
      return file_.write(FrameView(format, frame.row(format.height - 1), upwards));
    }
    const Frame swapped = Frame::copy_of(frame);
    swap_bytes(swapped);
    file_.write(swapped);
  }

  void commit(std::int64_t /*frame_count*/) override { file_.commit(); }

  OutputFile file_;
  std::string header_;
};

}  // namespace

std::unique_ptr<FrameWriter> make_pnm_writer(const OutputRequest& request) {
  return std::make_unique<PnmWriter>(request, pnm_header(request.format));
}

std::unique_ptr<FrameWriter> make_pam_writer(const OutputRequest& request) {
  return std::make_unique<PnmWriter>(request, pam_header(request.format));
}

}  // namespace pixlane::io
