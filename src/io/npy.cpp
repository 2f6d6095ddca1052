#include <algorithm>
#include <array>
#include <cstring>

#include "core/fail.hpp"
#include "core/npy_header.hpp"
#include "core/text.hpp"
#include "io/codecs.hpp"
#include "io/output_file.hpp"
#include "io/raw_frame.hpp"
#include "io/scratch_file.hpp"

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
    read_shape(options.axes);
    mark_alpha(format_, options, file_.name());
    file_.check_claim(format_, 0);
    const std::uint64_t left = file_.remaining().value_or(std::uint64_t{1} << 62);
    if (left < header_.data_bytes()) {
      fail(ErrorCode::io, "{} is truncated, or its header is wrong: it is too short for {} of {}",
           file_.name(), header_.shape_text(), header_.type_name());
    }
  }

 private:
  /// A letter for each axis.
  std::string name_axes(const std::string& given) const {
    const std::vector<std::int64_t>& shape = header_.shape;
    const std::vector<std::string> known{"HW", "HWC", "NHWC", "NHW", "CHW", "NCHW"};
    require(given.empty() || std::ranges::count(known, given) != 0, "--axes is one of {}, not {}",
            join(known, ", "), quote(given));
    std::string axes = given;
    if (axes.empty() && shape.size() >= 2 && shape.size() <= 4) axes = known[shape.size() - 2];
    const std::size_t channels = axes.find('C');
    if (axes.empty() || axes.size() != shape.size() ||
        (channels != std::string::npos && shape[channels] > 4)) {
      fail(ErrorCode::unsupported,
           "{} has the shape {}, but an array is {} with 1 to 4 channels; give --axes NHW for gray "
           "frames, or CHW or NCHW if the channels come first",
           file_.name(), header_.shape_text(), given.empty() ? "HxW, HxWxC or NxHxWxC" : given);
    }
    return axes;
  }

  void read_shape(const std::string& given_axes) {
    const std::string axes = name_axes(given_axes);
    if (header_.data_bytes() == 0) {
      fail(ErrorCode::io, "{} is empty: its shape is {}", file_.name(), header_.shape_text());
    }
    const auto length = [&](char axis) {
      const std::size_t at = axes.find(axis);
      return at == std::string::npos ? 1 : header_.shape[at];
    };
    frames_ = length('N');
    format_.height = length('H');
    format_.width = length('W');
    format_.channels = static_cast<int>(length('C'));
    if (axes.ends_with("CHW")) format_.layout = Layout::planar;
    metadata_.frame_count = frames_;
    metadata_.array_axes = static_cast<int>(axes.size());
    metadata_.is_gray_stack = axes == "NHW";
  }

  bool read_frame(const MutableFrameView& frame, std::int64_t index) override {
    if (index == frames_) {
      // np.save can append arrays to one open file, and the later ones must not vanish.
      if (file_.peek(npy_magic.size()) != npy_magic) return false;
      fail(ErrorCode::unsupported, "{} holds several arrays; save one NxHxWxC array", file_.name());
    }
    if (header_.fortran_order) {
      read_columns(index);
      transpose_columns(frame);
    } else {
      file_.read(frame);
    }
    if (header_.swapped) swap_bytes(frame);
    return true;
  }

  /// In Fortran order each frame is spread over the whole array. One pass sorts them into a
  /// scratch file, so that the memory does not grow with the stack.
  void sort_frames(ScratchFile& sorted) {
    constexpr std::size_t block_bytes = std::size_t{8} << 20;
    const std::size_t item = header_.item_bytes;
    const std::size_t frame_bytes = format_.bytes();
    const std::size_t run_bytes = std::max<std::size_t>(block_bytes / frames_ / item, 1) * item;
    std::vector<std::byte> block(std::min(run_bytes, frame_bytes) * frames_);
    for (std::size_t done = 0; done < frame_bytes; done += run_bytes) {
      const std::size_t bytes = std::min(run_bytes, frame_bytes - done);
      file_.read(block.data(), bytes * frames_);
      for (std::int64_t index = 0; index < frames_; ++index) {
        for (std::size_t at = 0; at < bytes; at += item) {
          std::memcpy(&columns_[at], &block[at * frames_ + index * item], item);
        }
        sorted.write_at(index * frame_bytes + done, columns_.data(), bytes);
      }
    }
  }

  void read_columns(std::int64_t index) {
    columns_.resize(format_.bytes());
    if (frames_ == 1) return file_.read(columns_.data(), columns_.size());
    if (!sorted_) sort_frames(sorted_.emplace(file_.name()));
    if (sorted_) sorted_->read_at(index * columns_.size(), columns_.data(), columns_.size());
  }

  void transpose_columns(const MutableFrameView& frame) const {
    const std::size_t item = header_.item_bytes;
    const bool is_planar = format_.layout == Layout::planar;
    const std::int64_t height = format_.height;
    const int channels = format_.channels;
    const std::size_t from_step = height * (is_planar ? channels : 1) * item;
    const std::size_t to_step = (is_planar ? 1 : channels) * item;
    for (int channel = 0; channel < channels; ++channel) {
      for (std::int64_t y = 0; y < height; ++y) {
        const std::int64_t first =
            is_planar ? channel + channels * y : y + height * format_.width * channel;
        std::byte* to = is_planar ? frame.row(y, channel) : frame.row(y) + channel * item;
        for (std::int64_t x = 0; x < format_.width; ++x) {
          std::memcpy(to + x * to_step, &columns_[first * item + x * from_step], item);
        }
      }
    }
  }

  InputFile file_;
  NpyHeader header_;
  std::int64_t frames_ = 1;
  std::vector<std::byte> columns_;  ///< One frame in Fortran order.
  std::optional<ScratchFile> sorted_;
};

class NpyWriter final : public FrameWriter {
 public:
  explicit NpyWriter(const OutputRequest& request)
      : FrameWriter(request.format),
        file_(request.path, request.options.overwrite),
        frame_(request.format),
        least_axes_(request.metadata.array_axes),
        is_gray_stack_(request.metadata.is_gray_stack),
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
    const bool is_stack = frames != 1 || least_axes_ == 4 || is_gray_stack_;
    if (frame_.layout == Layout::planar) {
      array.shape.insert(array.shape.begin(), frame_.channels);
    } else if (frame_.channels > 1 || (!is_gray_stack_ && (is_stack || least_axes_ == 3))) {
      array.shape.push_back(frame_.channels);
    }
    if (is_stack) array.shape.insert(array.shape.begin(), frames);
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
  bool is_gray_stack_;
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
