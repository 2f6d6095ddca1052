#include <vector>

#include "backends/cpu/linear/linear.hpp"
#include "backends/cpu/linear/rows.hpp"
#include "backends/cpu/median/median_loops.hpp"
#include "core/border.hpp"

namespace pixlane::cpu {
namespace median {
namespace {

using linear::max_vector_bytes;

/// The loop reads the input where it lies, except for the windows that pass the left or right edge.
/// Their samples are gathered in a patch, and the loop runs on that too.
class MedianKernel final : public linear::LoopKernel<MedianLoops> {
 public:
  MedianKernel(const Node& node, const MedianLoops& loops)
      : LoopKernel(loops),
        window_(node.as<primitives::WindowMedian>()->window),
        shape_(node.shape),
        loop_(loops.medians(shape_.type, window_.width)),
        inner_samples_((shape_.width - 2 * radius()) * shape_.channels) {
    if (inner_samples_ >= max_vector_bytes) {
      add_to_patch(0, radius());
      add_to_patch(shape_.width - radius(), shape_.width);
    } else {
      inner_samples_ = 0;
      add_to_patch(0, shape_.width);
    }
  }

  void run(std::span<const HostPlane> inputs, const HostPlane& output, RowRange rows,
           Scratch& scratch) const override {
    const int overlap = window_.height - 1;
    linear::InputRows input(inputs[0], window_, rows, MedianRows::max_rows + overlap, scratch);
    auto* discarded = scratch.take<std::byte>(shape_.row_bytes());
    const Patch patch = take_patch(scratch);
    MedianRows group{.channels = shape_.channels,
                     .input_lead = prefetch_lead(inputs[0]),
                     .output_lead = prefetch_lead(output)};
    for (int j = 0; j < overlap; ++j) group.taps[j] = input.next();
    for (int top = rows.begin; top < rows.end; top += group.rows) {
      group.rows = std::min(MedianRows::max_rows, (rows.end - top + 1) / 2 * 2);
      for (int j = 0; j < group.rows; ++j) {
        group.taps[overlap + j] = input.next();
        group.out[j] = top + j < rows.end ? output.row(top + j) : discarded;
      }
      filter_inside(group);
      with_sample_type(shape_.type, [&]<class T>(T) { filter_edges<T>(group, patch); });
      std::copy_n(group.taps.begin() + group.rows, overlap, group.taps.begin());
    }
  }

 private:
  /// An output sample, and its place in a row of the patch's medians.
  struct Result {
    int in_patch;
    int in_row;
  };

  struct Patch {
    std::byte* samples;
    std::byte* medians;
    std::size_t pitch;
  };

  /// Further along the row, or for short rows in the next group, which then fits the cache too.
  static std::ptrdiff_t prefetch_lead(const HostPlane& plane) {
    return plane.shape.row_bytes() <= 4096 ? MedianRows::max_rows * plane.stride : 256;
  }

  int radius() const { return window_.anchor_x; }

  void add_to_patch(int first, int last) {
    const int channels = shape_.channels;
    const int start = static_cast<int>(sources_.size());
    for (int i = 0; i < (last - first) * channels; ++i) {
      results_.push_back({start + i, first * channels + i});
    }
    for (int x = first - radius(); x < last + radius(); ++x) {
      const int source = border_index(x, shape_.width, window_.border);
      for (int c = 0; c < channels; ++c) sources_.push_back(source * channels + c);
    }
  }

  Patch take_patch(Scratch& scratch) const {
    const std::size_t pitch =
        (sources_.size() * sample_bytes(shape_.type) / max_vector_bytes + 2) * max_vector_bytes;
    return {scratch.take<std::byte>(pitch * MedianRows{}.taps.size()),
            scratch.take<std::byte>(pitch * MedianRows::max_rows), pitch};
  }

  void filter_inside(MedianRows group) const {
    if (inner_samples_ == 0) return;
    for (int j = 0; j < group.rows; ++j) group.out[j] += radius() * shape_.pixel_bytes();
    loop_(group, inner_samples_);
  }

  template <class T>
  void filter_edges(const MedianRows& group, const Patch& patch) const {
    const auto fill = static_cast<T>(window_.fill);
    MedianRows patched = group;
    for (int j = 0; j < group.rows + window_.height - 1; ++j) {
      const T* row = reinterpret_cast<const T*>(group.taps[j]);
      patched.taps[j] = patch.samples + j * patch.pitch;
      T* sample = reinterpret_cast<T*>(patch.samples + j * patch.pitch);
      for (const int source : sources_) *sample++ = source < 0 ? fill : row[source];
    }
    for (int j = 0; j < group.rows; ++j) patched.out[j] = patch.medians + j * patch.pitch;
    loop_(patched, results_.back().in_patch + 1);
    for (int j = 0; j < group.rows; ++j) {
      const T* medians = reinterpret_cast<const T*>(patched.out[j]);
      T* row = reinterpret_cast<T*>(group.out[j]);
      for (const Result& result : results_) row[result.in_row] = medians[result.in_patch];
    }
  }

  primitives::Window window_;
  Shape shape_;
  MedianLoops::Medians loop_;
  int inner_samples_;
  std::vector<int> sources_;  ///< Of a row of the patch. Negative for the constant border.
  std::vector<Result> results_;
};

}  // namespace
}  // namespace median

std::unique_ptr<HostKernel> make_median_kernel(const Node& node) {
  using namespace median;
  const MedianLoops* loops = median_loops();
  if (loops == nullptr || node.as<primitives::WindowMedian>() == nullptr) return nullptr;
  return std::make_unique<MedianKernel>(node, *loops);
}

}  // namespace pixlane::cpu
