// NPP's calls that change the colour model, or the order or layout of channels.
#include <array>

#include "npp_calls.hpp"

namespace pixlane::bench {
namespace {

/// NPP's coefficients have three digits, it may truncate, and it does not say where chroma lies.
constexpr Difference through_yuv{8, 2};

/// Limited-range BT.601.
constexpr Twist rgb_to_yuv{{{0.256788F, 0.504129F, 0.097906F, 16},
                            {-0.148223F, -0.290993F, 0.439216F, 128},
                            {0.439216F, -0.367788F, -0.071427F, 128}}};

/// Planes as NPP takes them.
struct PlaneList {
  explicit PlaneList(DevicePlanes planes) {
    for (std::size_t index = 0; index < planes.size(); ++index) {
      starts.at(index) = samples<Npp8u>(planes[index]);
      steps.at(index) = step(planes[index]);
    }
  }

  std::array<Npp8u*, 3> starts{};
  std::array<int, 3> steps{};
};

/// `call(from, to, size, context)` returns NPP's status.
template <class Call>
Enqueue on_planes(const NppJob& job, Call call) {
  return [call, context = job.context](DevicePlanes from, DevicePlanes to) {
    PlaneList source(from);
    PlaneList target(to);
    check_npp(call(source, target, pixels(to[0]), context));
  };
}

std::vector<DeviceCall> layout_calls(const NppJob& job) {
  const auto split = [](PlaneList& from, PlaneList& to, auto... rest) {
    return nppiCopy_8u_C3P3R_Ctx(from.starts[0], from.steps[0], to.starts.data(), to.steps[0],
                                 rest...);
  };
  const auto merge = [](PlaneList& from, PlaneList& to, auto... rest) {
    return nppiCopy_8u_P3C3R_Ctx(from.starts.data(), from.steps[0], to.starts[0], to.steps[0],
                                 rest...);
  };
  return {{{"NPP Copy"}, job.is_rgb() ? on_planes(job, split) : on_planes(job, merge)}};
}

std::vector<DeviceCall> from_yuv_calls(const NppJob& job) {
  // Both planes of NV12 have the same stride, since the width is even.
  const auto nv12 = [](PlaneList& from, PlaneList& to, auto... rest) {
    return nppiNV12ToRGB_709CSC_8u_P2C3R_Ctx(from.starts.data(), from.steps[0], to.starts[0],
                                             to.steps[0], rest...);
  };
  const auto planar = [](PlaneList& from, PlaneList& to, auto... rest) {
    return nppiYCbCr420ToRGB_8u_P3C3R_Ctx(from.starts.data(), from.steps.data(), to.starts[0],
                                          to.steps[0], rest...);
  };
  if (job.filter.format.layout == Layout::nv12) {
    return {{{"NPP NV12ToRGB_709CSC", through_yuv}, on_planes(job, nv12)}};
  }
  return {{{"NPP YCbCr420ToRGB", through_yuv}, on_planes(job, planar)}};
}

std::vector<DeviceCall> to_yuv_calls(const NppJob& job, bool to_nv12) {
  const auto nv12 = [](PlaneList& from, PlaneList& to, NppiSize size, NppStreamContext context) {
    return nppiRGBToNV12_8u_ColorTwist32f_C3P2R_Ctx(from.starts[0], from.steps[0], to.starts.data(),
                                                    to.steps.data(), size, rgb_to_yuv, context);
  };
  const auto planar = [](PlaneList& from, PlaneList& to, auto... rest) {
    return nppiRGBToYCbCr420_8u_C3P3R_Ctx(from.starts[0], from.steps[0], to.starts.data(),
                                          to.steps.data(), rest...);
  };
  if (to_nv12) return {{{"NPP RGBToNV12_ColorTwist", through_yuv}, on_planes(job, nv12)}};
  return {{{"NPP RGBToYCbCr420", through_yuv}, on_planes(job, planar)}};
}

}  // namespace

std::vector<DeviceCall> npp_color_calls(const NppJob& job) {
  static constexpr std::array reversed{2, 1, 0};
  static constexpr std::array with_constant{0, 1, 2, 3};
  if (!job.filter.word.value("layout").empty()) return layout_calls(job);
  const std::string to = job.filter.word.value("to");
  if (to == "rgb") return from_yuv_calls(job);
  if (to == "nv12" || to == "yuv420") return to_yuv_calls(job, to == "nv12");
  if (to == "gray") {
    return {{{"NPP RGBToGray", one_pass}, job.bind(nppiRGBToGray_8u_C3C1R_Ctx, pixels)}};
  }
  if (to == "bgr") {
    return {{{"NPP SwapChannels"}, job.bind(nppiSwapChannels_8u_C3R_Ctx, pixels, reversed.data())}};
  }
  if (to != "rgba") return {};
  return {{{"NPP SwapChannels"},
           job.bind(nppiSwapChannels_8u_C3C4R_Ctx, pixels, with_constant.data(), Npp8u{255})}};
}

}  // namespace pixlane::bench
