// A small frame is one wave of CUDA blocks, with one step each. These are so tall that blocks take
// each other's places, and go round their rings several times.
#include "core/integer_math.hpp"
#include "engine/engine.hpp"
#include "exec/device_program.hpp"
#include "ops/lower.hpp"
#include "support/devices.hpp"
#include "support/frames.hpp"

namespace pixlane::test {
namespace {

using enum SampleType;

HostPlane plane_of(const Frame& frame) {
  return {plane_shape(frame.format(), 0), frame.row(0), frame.plane(0).stride};
}

class CudaStrips : public DeviceTest {
 protected:
  /// Against the portable bodies, with rows on `alignment` bytes and on no larger multiple of it.
  /// The width is an odd multiple of `width_factor`.
  void check(const Stage& stage, int channels, SampleType type, int alignment,
             const std::string& variant, int width_factor = 1) {
    // Only rows of whole vectors are filtered in registers.
    const Format format =
        variant == "registers"
            ? Format{16 * random_.between(1, random_.pick({2, 70, 70})), random_.between(17, 80),
                     channels, type}
            : Format{(random_.between(260, 300) / width_factor | 1) * width_factor,
                     type == u8 ? 30'011 : 9'001, channels, type};
    SCOPED_TRACE(to_string(format) + " on " + std::to_string(alignment) + " bytes");
    const Frame input = random_frame(format, random_);
    const auto graph =
        std::make_shared<Graph>(ops::lower_pipeline({&stage, 1}, format, true).graph);
    Device& device = engine::open_device(engine::DeviceName::parse(GetParam().device));
    DeviceProgram tuned(graph, device);
    DeviceProgram portable(graph, device,
                           std::vector(graph->nodes().size(), KernelChoice::portable));
    EXPECT_TRUE(tuned.kernel_names().front().ends_with(variant)) << tuned.kernel_names().front();
    EXPECT_TRUE(same_samples(filtered(device, tuned, input, alignment),
                             filtered(device, portable, input, alignment)));
  }

  Stage dense(int width, int height) {
    Kernel kernel{width, height, {}};
    for (int tap = 0; tap < width * height; ++tap)
      kernel.weights.push_back(random_.real(-1, 3) / (width * height));
    return Filter2d{.kernel = kernel, .border = border()};
  }

  Border border() { return static_cast<Border>(borders_++ % 5); }

 private:
  static Frame filtered(Device& device, DeviceProgram& program, const Frame& input, int alignment) {
    const Shape shape = plane_shape(input.format(), 0);
    const int stride = round_up(static_cast<int>(shape.row_bytes()), 32) + alignment;
    const auto buffer = device.allocate(std::size_t{2} * stride * shape.height);
    const DevicePlane from{shape, buffer->handle(), 0, stride};
    const DevicePlane to{shape, buffer->handle(), std::ptrdiff_t{stride} * shape.height, stride};
    Frame output(input.format());
    const auto queue = device.make_queue();
    queue->upload(plane_of(input), from, {0, shape.height});
    queue->upload(plane_of(input), to, {0, shape.height});
    program.enqueue(*queue, {&from, 1}, {&to, 1});
    queue->download(to, plane_of(output), {0, shape.height});
    queue->finish();
    return output;
  }

  Random random_;
  int borders_ = random_.between(0, 4);
};
RUN_ON(cuda_implementations, CudaStrips);

TEST_P(CudaStrips, DenseBytes) {
  check(dense(3, 3), 1, u8, 16, "tensor");
  check(dense(3, 3), 3, u8, 1, "tensor");
  check(dense(7, 18), 1, u8, 8, "tensor");
  check(dense(15, 15), 3, u8, 16, "tensor");
  check(dense(9, 20), 4, u8, 4, "tensor");
}

TEST_P(CudaStrips, SmallestWindows) {
  for (const SampleType type : {u8, u16, f32}) {
    for (int channels = 1; channels <= 4; ++channels)
      check(dense(3, 3), channels, type, 16, "registers");
    check(dense(3, 3), 1, type, 8, "registers");
  }
}

TEST_P(CudaStrips, ShortSeparable) {
  for (const SampleType type : {u16, f32}) {
    for (int channels = 1; channels <= 4; ++channels) {
      for (const int side : {3, 5, 7})
        check(Gaussian{1.3, side, border()}, channels, type, 16, "registers");
    }
  }
}

TEST_P(CudaStrips, LongSeparable) {
  check(Gaussian{50, 301, border()}, 3, u8, 1, "long-passes");
  check(Gaussian{50, 301, border()}, 2, u16, 2, "long-passes");
  check(Gaussian{50, 301, border()}, 1, f32, 4, "long-passes");
  check(Gaussian{50, 301, border()}, 4, f32, 16, "long-passes");
}

TEST_P(CudaStrips, GaussianBytes) {
  check(Gaussian{1.1, 5, border()}, 1, u8, 1, "tensor");
  check(Gaussian{1.1, 7, border()}, 1, u8, 16, "tensor", 8);
  check(Gaussian{20, 99, border()}, 3, u8, 16, "tensor", 8);
  check(Gaussian{3, 19, border()}, 3, u8, 16, "tensor");
  check(Gaussian{10, 61, border()}, 2, u8, 8, "tensor");
}

TEST_P(CudaStrips, BilateralBytes) {
  check(Bilateral{15, 30, 3, border()}, 1, u8, 16, "lane-tables");
  check(Bilateral{5, 30, 3, border()}, 3, u8, 1, "lane-tables");
}

TEST_P(CudaStrips, OtherTypes) {
  check(dense(3, 3), 1, u16, 2, "planar");
  check(dense(14, 11), 3, f32, 16, "planar");
  check(Gaussian{3, 19, border()}, 4, u16, 16, "planar");
  check(Gaussian{1.1, 5, border()}, 2, f32, 4, "planar");
  check(Bilateral{9, 0.2, 3, border()}, 1, f32, 16, "planar");
  check(Bilateral{5, 8000, 3, border()}, 3, u16, 8, "planar");
}

}  // namespace
}  // namespace pixlane::test
