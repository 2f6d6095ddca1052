// NPP's calls for the stages that read neighbours or move pixels.
#include <array>
#include <cmath>

#include "npp_calls.hpp"

namespace pixlane::bench {
namespace {

NppiRect whole(const DevicePlane& plane) { return {0, 0, plane.shape.width, plane.shape.height}; }

/// The plane from pixel (x, y) on.
DevicePlane moved(DevicePlane plane, int x, int y) {
  plane.offset += y * plane.stride + x * static_cast<std::ptrdiff_t>(plane.shape.pixel_bytes());
  return plane;
}

int whole_number(const NppJob& job, const std::string& key) {
  return static_cast<int>(job.filter.word.number(key));
}

std::vector<DeviceCall> unsharp_calls(const NppJob& job) {
  const auto sigma = static_cast<float>(job.filter.word.number("sigma"));
  const auto amount = static_cast<float>(job.filter.word.number("amount"));
  const float radius = std::round(3 * sigma);
  int bytes = 0;
  check_npp(job.is_rgb() ? nppiFilterUnsharpGetBufferSize_8u_C3R(radius, sigma, &bytes)
                         : nppiFilterUnsharpGetBufferSize_8u_C1R(radius, sigma, &bytes));
  const auto function =
      job.is_rgb() ? nppiFilterUnsharpBorder_8u_C3R_Ctx : nppiFilterUnsharpBorder_8u_C1R_Ctx;
  const auto enqueue = [=, scratch = job.scratch<Npp8u>(bytes), context = job.context](
                           DevicePlanes from, DevicePlanes to) {
    check_npp(function(samples<Npp8u>(from[0]), step(from[0]), {0, 0}, samples<Npp8u>(to[0]),
                       step(to[0]), pixels(to[0]), radius, sigma, amount, 0, NPP_BORDER_REPLICATE,
                       scratch, context));
  };
  return {{{"NPP FilterUnsharpBorder", two_passes}, enqueue}};
}

template <class T>
struct Medians {
  decltype(&nppiFilterMedianBorderGetBufferSize_8u_C1R_Ctx) bordered_bytes;
  NppStatus (*bordered)(const T*, int, NppiSize, NppiPoint, T*, int, NppiSize, NppiSize, NppiPoint,
                        Npp8u*, NppiBorderType, NppStreamContext);
  decltype(&nppiFilterMedianGetBufferSize_8u_C1R_Ctx) inner_bytes;
  NppStatus (*inner)(const T*, int, T*, int, NppiSize, NppiSize, NppiPoint, Npp8u*,
                     NppStreamContext);
};

#define MEDIANS(KIND)                                                                    \
  nppiFilterMedianBorderGetBufferSize_##KIND##_Ctx, nppiFilterMedianBorder_##KIND##_Ctx, \
      nppiFilterMedianGetBufferSize_##KIND##_Ctx, nppiFilterMedian_##KIND##_Ctx

template <class T>
std::vector<DeviceCall> median_calls(const NppJob& job, const Medians<T>& npp) {
  const int side = whole_number(job, "ksize");
  const int radius = side / 2;
  const NppiSize mask{side, side};
  const NppiPoint anchor{radius, radius};
  const NppiSize size{job.input.width, job.input.height};
  const NppiSize inside{size.width - 2 * radius, size.height - 2 * radius};
  std::array<Npp32u, 2> bytes{};
  check_npp(npp.bordered_bytes(size, mask, bytes.data(), NPP_BORDER_REPLICATE, job.context));
  check_npp(npp.inner_bytes(inside, mask, &bytes[1], job.context));
  const auto scratch = job.scratch<Npp8u>(std::max(bytes[0], bytes[1]));

  const auto bordered = [=, context = job.context](DevicePlanes from, DevicePlanes to) {
    check_npp(npp.bordered(samples<T>(from[0]), step(from[0]), size, {0, 0}, samples<T>(to[0]),
                           step(to[0]), size, mask, anchor, scratch, NPP_BORDER_REPLICATE,
                           context));
  };
  const auto inner = [=, context = job.context](DevicePlanes from, DevicePlanes to) {
    check_npp(npp.inner(samples<T>(moved(from[0], radius, radius)), step(from[0]),
                        samples<T>(moved(to[0], radius, radius)), step(to[0]), inside, mask, anchor,
                        scratch, context));
  };
  const double edge_share = 1 - (1.0 * inside.width / size.width) * inside.height / size.height;
  return {{{"NPP FilterMedianBorder"}, bordered},
          {{"NPP FilterMedian", {256, 256 * edge_share}, "NPP FilterMedian leaves out the edge."},
           inner}};
}

std::vector<DeviceCall> median_calls(const NppJob& job) {
  if (job.input.type == SampleType::u16) return median_calls<Npp16u>(job, {MEDIANS(16u_C1R)});
  if (job.input.type == SampleType::f32) return median_calls<Npp32f>(job, {MEDIANS(32f_C1R)});
  if (job.is_rgb()) return median_calls<Npp8u>(job, {MEDIANS(8u_C3R)});
  return median_calls<Npp8u>(job, {MEDIANS(8u_C1R)});
}

std::vector<DeviceCall> resize_calls(const NppJob& job) {
  const std::string kind = job.filter.word.value("interpolation");
  const int mode = kind == "nearest"    ? NPPI_INTER_NN
                   : kind == "bilinear" ? NPPI_INTER_LINEAR
                                        : NPPI_INTER_SUPER;
  const double across = 1.0 * job.output.width / job.input.width;
  const double down = 1.0 * job.output.height / job.input.height;
  // NPP may place its samples up to half an output pixel away. The picture has half a level of
  // slope on each axis, and two of noise.
  const double shifted = (1 / across + 1 / down) / 4;
  const Difference tolerance{shifted + 4, shifted + 1.5};
  const std::string caveat =
      kind == "antialiased"
          ? "NPP has no antialiased resize. Its super sampling has a quarter of the taps."
          : "NPP places its resized samples otherwise, so only a smooth picture can be compared.";

  const auto plain = job.is_rgb() ? nppiResize_8u_C3R_Ctx : nppiResize_8u_C1R_Ctx;
  const auto square = job.is_rgb() ? nppiResizeSqrPixel_8u_C3R_Ctx : nppiResizeSqrPixel_8u_C1R_Ctx;
  const auto by_size = [=, context = job.context](DevicePlanes from, DevicePlanes to) {
    check_npp(plain(samples<Npp8u>(from[0]), step(from[0]), pixels(from[0]), whole(from[0]),
                    samples<Npp8u>(to[0]), step(to[0]), pixels(to[0]), whole(to[0]), mode,
                    context));
  };
  const auto by_factor = [=, context = job.context](DevicePlanes from, DevicePlanes to) {
    check_npp(square(samples<Npp8u>(from[0]), pixels(from[0]), step(from[0]), whole(from[0]),
                     samples<Npp8u>(to[0]), step(to[0]), whole(to[0]), across, down, 0, 0, mode,
                     context));
  };
  return {{{"NPP Resize", tolerance, caveat}, by_size},
          {{"NPP ResizeSqrPixel", tolerance, caveat}, by_factor}};
}

std::vector<DeviceCall> crop_calls(const NppJob& job) {
  const auto enqueue = [copy = job.bind(nppiCopy_8u_C1R_Ctx, as_gray), x = whole_number(job, "x"),
                        y = whole_number(job, "y")](DevicePlanes from, DevicePlanes to) {
    const DevicePlane part = moved(from[0], x, y);
    copy({&part, 1}, to);
  };
  return {{{"NPP Copy"}, enqueue}};
}

std::vector<DeviceCall> pad_calls(const NppJob& job) {
  const int top = whole_number(job, "top");
  const int left = whole_number(job, "left");
  const auto gray = [=, context = job.context](DevicePlanes from, DevicePlanes to) {
    check_npp(nppiCopyConstBorder_8u_C1R_Ctx(
        samples<Npp8u>(from[0]), step(from[0]), as_gray(from[0]), samples<Npp8u>(to[0]),
        step(to[0]), as_gray(to[0]), top, left * to[0].shape.channels, 0, context));
  };
  const auto rgb = [=, context = job.context](DevicePlanes from, DevicePlanes to) {
    const std::array<Npp8u, 3> black{};
    check_npp(nppiCopyConstBorder_8u_C3R_Ctx(samples<Npp8u>(from[0]), step(from[0]),
                                             pixels(from[0]), samples<Npp8u>(to[0]), step(to[0]),
                                             pixels(to[0]), top, left, black.data(), context));
  };
  std::vector<DeviceCall> calls{{{"NPP CopyConstBorder"}, gray}};
  if (job.is_rgb()) calls.push_back({{"NPP CopyConstBorder C3"}, rgb});
  return calls;
}

Enqueue mirror(const NppJob& job, NppiAxis axis) {
  return job.bind(job.is_rgb() ? nppiMirror_8u_C3R_Ctx : nppiMirror_8u_C1R_Ctx, pixels, axis);
}

std::vector<DeviceCall> flip_calls(const NppJob& job) {
  // NPP names the axis that stays in place.
  if (job.filter.word.value("direction") == "horizontal") {
    return {{{"NPP Mirror"}, mirror(job, NPP_VERTICAL_AXIS)}};
  }
  std::vector<DeviceCall> calls{
      {{"NPP Mirror"}, job.bind(nppiMirror_8u_C1R_Ctx, as_gray, NPP_HORIZONTAL_AXIS)}};
  if (job.is_rgb()) calls.push_back({{"NPP Mirror C3"}, mirror(job, NPP_HORIZONTAL_AXIS)});
  return calls;
}

std::vector<DeviceCall> rotate_calls(const NppJob& job) {
  if (whole_number(job, "angle") == 180) return {{{"NPP Mirror"}, mirror(job, NPP_BOTH_AXIS)}};
  const auto rotate = job.is_rgb() ? nppiRotate_8u_C3R_Ctx : nppiRotate_8u_C1R_Ctx;
  const auto transpose = job.is_rgb() ? nppiTranspose_8u_C3R_Ctx : nppiTranspose_8u_C1R_Ctx;
  // NPP turns anticlockwise about the first pixel, and then shifts.
  const auto turned = [=, context = job.context](DevicePlanes from, DevicePlanes to) {
    check_npp(rotate(samples<Npp8u>(from[0]), pixels(from[0]), step(from[0]), whole(from[0]),
                     samples<Npp8u>(to[0]), step(to[0]), whole(to[0]), 270, to[0].shape.width - 1,
                     0, NPPI_INTER_NN, context));
  };
  const auto transposed = [=, context = job.context](DevicePlanes from, DevicePlanes to) {
    check_npp(transpose(samples<Npp8u>(from[0]), step(from[0]), samples<Npp8u>(to[0]), step(to[0]),
                        pixels(from[0]), context));
  };
  // Rotate works out positions in floating point, and may miss a line at the edge.
  return {{{"NPP Rotate", {255, 0.25}}, turned},
          {{"NPP Transpose + Mirror"},
           in_turn(job.device, job.output, transposed, mirror(job, NPP_VERTICAL_AXIS))}};
}

}  // namespace

std::vector<DeviceCall> npp_spatial_calls(const NppJob& job) {
  const std::string name = job.filter.word.name();
  if (name == "unsharp") return unsharp_calls(job);
  if (name == "median") return median_calls(job);
  if (name == "resize") return resize_calls(job);
  if (name == "crop") return crop_calls(job);
  if (name == "pad") return pad_calls(job);
  if (name == "flip") return flip_calls(job);
  if (name == "rotate") return rotate_calls(job);
  return {};
}

}  // namespace pixlane::bench
