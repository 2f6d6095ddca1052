// What the NPP peer's files share.
#pragma once

#include <npp.h>

#include "cuda_calls.hpp"

namespace pixlane::bench {

using Enqueue = decltype(DeviceCall::enqueue);

/// NPP may truncate where pixlane rounds, and does so after each of two passes.
inline constexpr Difference one_pass = at_most(2);
inline constexpr Difference two_passes = at_most(3);

/// Positive statuses are warnings; the output's check catches any that matter.
inline void check_npp(NppStatus status) {
  if (status < 0) {
    cudaGetLastError();
    fail(ErrorCode::device_failure, "NPP returned status {}", static_cast<int>(status));
  }
}

inline NppStreamContext make_context(const CudaPlace& place) {
  const auto attribute = [&](cudaDeviceAttr which) {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, which, place.ordinal));
    return value;
  };
  NppStreamContext context{};
  context.hStream = enter_stream(place);
  context.nCudaDeviceId = place.ordinal;
  context.nMultiProcessorCount = attribute(cudaDevAttrMultiProcessorCount);
  context.nMaxThreadsPerMultiProcessor = attribute(cudaDevAttrMaxThreadsPerMultiProcessor);
  context.nMaxThreadsPerBlock = attribute(cudaDevAttrMaxThreadsPerBlock);
  context.nSharedMemPerBlock = attribute(cudaDevAttrMaxSharedMemoryPerBlock);
  context.nCudaDevAttrComputeCapabilityMajor = attribute(cudaDevAttrComputeCapabilityMajor);
  context.nCudaDevAttrComputeCapabilityMinor = attribute(cudaDevAttrComputeCapabilityMinor);
  check(cudaStreamGetFlags(context.hStream, &context.nStreamFlags));
  return context;
}

/// Device memory that converts to the pointer NPP takes, and lives as long as any copy of it.
template <class T>
struct DeviceArray {
  std::shared_ptr<Buffer> buffer;

  operator T*() const { return static_cast<T*>(buffer->handle()); }
};

/// A colour matrix with a column of offsets, which converts to the array that NPP takes.
struct Twist {
  using Line = float[4];  // NOLINT(*-avoid-c-arrays)
  Line lines[3];          // NOLINT(*-avoid-c-arrays)

  operator const Line*() const { return lines; }
};

/// `first` writes an image of the shape `between`, which `second` reads.
inline Enqueue in_turn(Device& device, const Shape& between, const Enqueue& first,
                       const Enqueue& second) {
  const auto image = std::make_shared<OwnedDevicePlane>(allocate_image(device, between));
  return [=](DevicePlanes from, DevicePlanes to) {
    first(from, {&image->plane, 1});
    second({&image->plane, 1}, to);
  };
}

inline int step(const DevicePlane& plane) { return static_cast<int>(plane.stride); }
inline NppiSize pixels(const DevicePlane& plane) { return {plane.shape.width, plane.shape.height}; }
/// For a one-channel function that stands in for one of any channel count.
inline NppiSize as_gray(const DevicePlane& plane) {
  return {plane.shape.row_samples(), plane.shape.height};
}

/// A case of `bench stages`, and where it runs.
struct NppJob {
  const FilterCase& filter;
  Device& device;
  NppStreamContext context;
  Shape input;  ///< Of the first plane.
  Shape output;

  bool is_rgb() const { return input.channels == 3; }

  template <class T>
  DeviceArray<T> scratch(std::size_t count) const {
    return {device.allocate(std::max<std::size_t>(count, 1) * sizeof(T))};
  }

  /// For the many functions that take (source, step, target, step, size, more..., context).
  /// `size` measures the target.
  template <class From, class To, class... Declared, class... More>
  Enqueue bind(NppStatus (*function)(const From*, int, To*, int, NppiSize, Declared...),
               NppiSize (*size)(const DevicePlane&), More... more) const {
    return [=, context = context](DevicePlanes from, DevicePlanes to) {
      check_npp(function(samples<From>(from[0]), step(from[0]), samples<To>(to[0]), step(to[0]),
                         size(to[0]), more..., context));
    };
  }
};

/// Each returns NPP's ways to do the job, or none if the stage is not of its kind.
std::vector<DeviceCall> npp_spatial_calls(const NppJob& job);
std::vector<DeviceCall> npp_point_calls(const NppJob& job);
std::vector<DeviceCall> npp_color_calls(const NppJob& job);

}  // namespace pixlane::bench
