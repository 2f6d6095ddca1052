#include <algorithm>
#include <array>
#include <cstring>

#include "core/fail.hpp"
#include "core/host_memory.hpp"
#include "core/npy_header.hpp"
#include "io/codecs.hpp"
#include "io/output_file.hpp"
#include "io/raw_frame.hpp"

namespace pixlane::io {
namespace {

char kind_of(SampleType type) {
  if (type == SampleType::f32) return 'f';
  return type == SampleType::s16 ? 'i' : 'u';
}

SampleType sample_type(const NpyHeader& header, const std::string& name) {
  for (const SampleType type :
       {SampleType::u8, SampleType::u16, SampleType::s16, SampleType::f32}) {
    if (header.kind == kind_of(type) && header.item_bytes == sample_bytes(type)) return type;
  }
  fail(ErrorCode::unsupported,
       "{} holds {}, but samples are uint8, uint16, int16 or float32; save array.astype('{}')",
       name, header.type_name(), header.kind == 'b' ? "uint8" : "float32");
}

class NpyReader final : public FrameReader {
 public:
  NpyReader(InputFile file, const ReadOptions& options) : file_(std::move(file)) {
    header_ =
        read_npy_header([&](void* to, std::size_t bytes) { file_.read(to, bytes); }, file_.name());
    format_.type = sample_type(header_, file_.name());
    read_shape();
    format_.alpha = options.alpha;
    require(!options.alpha || format_.channels % 2 == 0,
            "--alpha needs 2 or 4 channels, but {} has {}", file_.name(), format_.channels);
    file_.check_claim(format_, 0);
    const std::uint64_t left = file_.remaining().value_or(std::uint64_t{1} << 62);
    if (left < header_.data_bytes()) {
      fail(ErrorCode::io, "{} is truncated, or its header is wrong: it is too short for {} of {}",
           file_.name(), header_.shape_text(), header_.type_name());
    }
  }

 private:
  void read_shape() {
    const std::vector<std::int64_t>& shape = header_.shape;
    const std::size_t axes = shape.size();
    if (axes < 2 || axes > 4 || (axes > 2 && shape.back() > 4)) {
      fail(ErrorCode::unsupported,
           "{} has the shape {}, but an array is HxW, HxWxC or NxHxWxC with 1 to 4 channels; move "
           "the channels last, or save gray frames as array[..., None]",
           file_.name(), header_.shape_text());
    }
    if (header_.data_bytes() == 0) {
      fail(ErrorCode::io, "{} is empty: its shape is {}", file_.name(), header_.shape_text());
    }
    frames_ = axes == 4 ? shape[0] : 1;
    format_.height = shape[axes == 4 ? 1 : 0];
    format_.width = shape[axes == 4 ? 2 : 1];
    format_.channels = axes == 2 ? 1 : static_cast<int>(shape.back());
    metadata_.frame_count = frames_;
    metadata_.array_axes = static_cast<int>(axes);
  }

  bool read_frame(const MutableFrameView& frame, std::int64_t index) override {
    if (index == frames_) {
      // np.save can append arrays to one open file, and the later ones must not vanish.
      if (file_.peek(npy_magic.size()) != npy_magic) return false;
      fail(ErrorCode::unsupported, "{} holds several arrays; save one NxHxWxC array", file_.name());
    }
    if (header_.fortran_order) {
      gather(frame, index);
    } else {
      file_.read(frame);
    }
    if (header_.swapped) swap_bytes(frame);
    return true;
  }

  /// In Fortran order each frame is spread over the whole array, so all of it is read first.
  void gather(const MutableFrameView& frame, std::int64_t index) {
    if (!whole_array_) {
      whole_array_ = allocate_host(header_.data_bytes());
      file_.read(whole_array_.get(), header_.data_bytes());
    }
    const std::size_t item = header_.item_bytes;
    for (std::int64_t y = 0; y < format_.height; ++y) {
      std::byte* to = frame.row(y);
      for (std::int64_t x = 0; x < format_.width; ++x) {
        for (int channel = 0; channel < format_.channels; ++channel, to += item) {
          const std::int64_t at =
              index + frames_ * (y + format_.height * (x + format_.width * channel));
          std::memcpy(to, whole_array_.get() + at * item, item);
        }
      }
    }
  }

  void swap_bytes(const MutableFrameView& frame) const {
    const std::size_t item = header_.item_bytes;
    for_each_run(frame, [&](std::byte* run, std::size_t bytes) {
      for (std::size_t at = 0; at < bytes; at += item) std::reverse(run + at, run + at + item);
    });
  }

  InputFile file_;
  NpyHeader header_;
  std::int64_t frames_ = 1;
  HostBytes whole_array_;
};

class NpyWriter final : public FrameWriter {
 public:
  explicit NpyWriter(const OutputRequest& request)
      : FrameWriter(request.format),
        file_(request.path, request.options.overwrite),
        frame_(request.format),
        least_axes_(request.metadata.array_axes),
        announced_frames_(request.metadata.frame_count.value_or(1)) {
    if (!request.metadata.frame_count && !file_.can_rewrite()) {
      fail(ErrorCode::unsupported,
           "cannot write NPY to {}: its header needs the number of frames, which is not known "
           "yet; write to a file",
           file_.name());
    }
  }

 private:
  /// Always of one length, so that the number of frames can be put right at the end.
  std::string header(std::int64_t frames) const {
    constexpr std::size_t dictionary_bytes = 118;
    NpyHeader array;
    array.shape = {frame_.height, frame_.width};
    const bool is_stack = frames != 1 || least_axes_ == 4;
    if (is_stack) array.shape.insert(array.shape.begin(), frames);
    if (is_stack || frame_.channels > 1 || least_axes_ == 3) array.shape.push_back(frame_.channels);
    const std::size_t item = sample_bytes(frame_.type);
    std::string dictionary =
        fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': {}, }}",
                    item == 1 ? '|' : '<', kind_of(frame_.type), item, array.shape_text());
    dictionary.resize(dictionary_bytes - 1, ' ');
    const std::string version_and_length{1, 0, dictionary_bytes, 0};
    return std::string(npy_magic) + version_and_length + dictionary + '\n';
  }

  void write_frame(const FrameView& frame, std::int64_t index) override {
    if (index == 0) file_.write(header(announced_frames_));
    file_.write(frame);
  }

  void commit(std::int64_t frame_count) override {
    if (frame_count != announced_frames_) file_.rewrite_start(header(frame_count));
    file_.commit();
  }

  OutputFile file_;
  Format frame_;
  int least_axes_;
  std::int64_t announced_frames_;
};

}  // namespace

std::unique_ptr<FrameReader> make_npy_reader(InputFile file, const ReadOptions& options) {
  return std::make_unique<NpyReader>(std::move(file), options);
}

std::unique_ptr<FrameWriter> make_npy_writer(const OutputRequest& request) {
  return std::make_unique<NpyWriter>(request);
}

}  // namespace pixlane::io
