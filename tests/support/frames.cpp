#include "support/frames.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "core/plane.hpp"

namespace pixlane::test {
namespace {

constexpr std::byte guard{0xA5};

unsigned seed() {
  const char* chosen = std::getenv("PIXLANE_TEST_SEED");
  return chosen != nullptr ? static_cast<unsigned>(std::stoul(chosen)) : 1;
}

/// Calls `visit(pointer, index in the row, y)` for every sample.
template <class View, class Visitor>
void each_sample(const View& frame, Visitor visit) {
  with_sample_type(frame.format().type, [&](auto sample) {
    for (int plane = 0; plane < frame.format().plane_count(); ++plane) {
      const Shape shape = plane_shape(frame.format(), plane);
      for (int y = 0; y < shape.height; ++y) {
        auto* row = frame.template row<decltype(sample)>(y, plane);
        for (int index = 0; index < shape.row_samples(); ++index) visit(row + index, index, y);
      }
    }
  });
}

}  // namespace

Random::Random()
    : engine_(seed()), trace_(__FILE__, __LINE__, "PIXLANE_TEST_SEED=" + std::to_string(seed())) {}

Frame random_frame(const Format& format, Random& random, Pixels pixels) {
  const double lowest = format.type == SampleType::s16 ? -32768 : 0;
  const double span = format.type == SampleType::f32 ? 1 : std::ldexp(1.0, format.depth());
  const double level = random.real(0, 1);
  const auto fraction = [&](int index, int y) {
    if (pixels == Pixels::noise) return random.real(0, 1);
    if (pixels == Pixels::extremes) return random.pick({0.0, 0.999999});
    if (pixels == Pixels::flat) return level;
    return 0.45 + 0.4 * std::sin(level + index / 90.0 + y / 25.0) + random.real(0, 0.1);
  };
  Frame frame(format);
  each_sample(frame, [&]<class T>(T* sample, int index, int y) {
    const double value = lowest + span * fraction(index, y);
    *sample = static_cast<T>(std::is_integral_v<T> ? std::floor(value) : value);
  });
  return frame;
}

Frame frame_of(const Format& format, const std::vector<double>& samples) {
  Frame frame(format);
  std::size_t next = 0;
  each_sample(frame, [&]<class T>(T* sample, int /*index*/, int /*y*/) {
    *sample = static_cast<T>(samples.at(next++));
  });
  return frame;
}

std::vector<double> samples_of(const FrameView& frame) {
  std::vector<double> samples;
  each_sample(frame, [&](auto* sample, int /*index*/, int /*y*/) { samples.push_back(*sample); });
  return samples;
}

testing::AssertionResult same_samples(const FrameView& actual, const FrameView& expected,
                                      double tolerance) {
  const Format& format = actual.format();
  if (format.width != expected.format().width || format.bytes() != expected.format().bytes()) {
    return testing::AssertionFailure()
           << "got " << to_string(format) << ", expected " << to_string(expected.format());
  }
  const std::vector<double> got = samples_of(actual);
  const std::vector<double> wanted = samples_of(expected);
  std::vector<std::size_t> wrong;
  for (std::size_t i = 0; i < got.size(); ++i) {
    const bool same = got[i] == wanted[i] || (std::isnan(got[i]) && std::isnan(wanted[i]));
    if (!same && !(std::abs(got[i] - wanted[i]) <= tolerance)) wrong.push_back(i);
  }
  if (wrong.empty()) return testing::AssertionSuccess();
  const std::size_t row = plane_shape(format, 0).row_samples();
  return testing::AssertionFailure()
         << wrong.size() << " of " << got.size() << " samples of " << to_string(format)
         << " differ, first sample " << wrong[0] % row << " of row " << wrong[0] / row << ": got "
         << got[wrong[0]] << ", expected " << wanted[wrong[0]];
}

GuardedFrame::GuardedFrame(const Format& format, Random& random) {
  const std::size_t unit = sample_bytes(format.type);
  std::vector<MutablePlane> planes;
  for (int index = 0; index < format.plane_count(); ++index) {
    const Shape shape = plane_shape(format, index);
    const std::size_t stride = shape.row_bytes() + unit * random.between(0, 9);
    const std::size_t margin = unit * random.between(0, 19);
    std::byte* top =
        planes_.emplace_back(2 * margin + stride * shape.height, guard).data() + margin;
    const auto step = static_cast<std::ptrdiff_t>(stride);
    const bool upside_down = random.between(0, 5) == 0;
    planes.push_back(upside_down ? MutablePlane{top + step * (shape.height - 1), -step}
                                 : MutablePlane{top, step});
  }
  view_ = MutableFrameView(format, planes);
}

GuardedFrame::GuardedFrame(const FrameView& contents, Random& random)
    : GuardedFrame(contents.format(), random) {
  copy_samples(contents, view_);
}

bool GuardedFrame::guards_intact() {
  each_sample(view_, [](auto* sample, int /*index*/, int /*y*/) {
    std::fill_n(reinterpret_cast<std::byte*>(sample), sizeof *sample, guard);
  });
  return std::all_of(planes_.begin(), planes_.end(), [](const std::vector<std::byte>& bytes) {
    return std::count(bytes.begin(), bytes.end(), guard) == std::ssize(bytes);
  });
}

}  // namespace pixlane::test
