#include <npp.h>

#include <array>
#include <cmath>

#include "cuda_calls.hpp"
#include "cuda_peers.hpp"
#include "primitives/tables.hpp"

namespace pixlane::bench {
namespace {

using Enqueue = decltype(DeviceCall::enqueue);

/// NPP may truncate where pixlane rounds, and does so after each of two passes.
constexpr Difference one_pass = at_most(2);
constexpr Difference two_passes = at_most(3);

/// What the integer filters' weights sum to.
constexpr int divisor = 1 << 16;

/// Positive statuses are warnings; the output's check catches any that matter.
void check_npp(NppStatus status) {
  if (status < 0) {
    cudaGetLastError();
    fail(ErrorCode::device_failure, "NPP returned status {}", static_cast<int>(status));
  }
}

NppStreamContext make_context(const CudaPlace& place) {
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

/// NPP's filters for one sample type and channel count. All but the last three take float weights.
template <class T>
struct Filters {
  template <class... Middle>
  using Function = NppStatus (*)(const T*, int, NppiSize, NppiPoint, T*, int, NppiSize, Middle...,
                                 NppiBorderType, NppStreamContext);

  Function<int, int, float, float> bilateral;
  Function<NppiMaskSize> fixed_gaussian;
  Function<int, const float*> gaussian;
  Function<const float*, NppiSize, NppiPoint> dense;
  Function<const float*, int, int> rows;
  Function<const float*, int, int> columns;
  Function<const int*, NppiSize, NppiPoint, int> integer_dense = nullptr;
  Function<const int*, int, int, int> integer_rows = nullptr;
  Function<const int*, int, int, int> integer_columns = nullptr;
};

// WEIGHTS is what NPP adds to a name when float weights meet integer samples.
#define FLOAT_FILTERS(KIND, WEIGHTS)                                                        \
  nppiFilterBilateralGaussBorder_##KIND##_Ctx, nppiFilterGaussBorder_##KIND##_Ctx,          \
      nppiFilterGaussAdvancedBorder_##KIND##_Ctx, nppiFilterBorder##WEIGHTS##_##KIND##_Ctx, \
      nppiFilterRowBorder##WEIGHTS##_##KIND##_Ctx, nppiFilterColumnBorder##WEIGHTS##_##KIND##_Ctx
#define INTEGER_FILTERS(KIND)                                      \
  nppiFilterBorder_##KIND##_Ctx, nppiFilterRowBorder_##KIND##_Ctx, \
      nppiFilterColumnBorder_##KIND##_Ctx

constexpr Filters<Npp8u> u8_gray{FLOAT_FILTERS(8u_C1R, 32f), INTEGER_FILTERS(8u_C1R)};
constexpr Filters<Npp8u> u8_rgb{FLOAT_FILTERS(8u_C3R, 32f), INTEGER_FILTERS(8u_C3R)};
constexpr Filters<Npp16u> u16_gray{FLOAT_FILTERS(16u_C1R, 32f)};
constexpr Filters<Npp32f> f32_gray{FLOAT_FILTERS(32f_C1R, )};

/// Makes the calls for one case.
class Calls {
 public:
  Calls(const FilterCase& filter, const CudaPlace& place)
      : filter_(filter),
        device_(place.device),
        context_(make_context(place)),
        shape_(plane_shape(filter.format, 0)),
        size_{shape_.width, shape_.height} {}

  template <class T>
  std::vector<DeviceCall> filters(const Filters<T>& npp) const {
    if (const auto* stage = filter_.only<Bilateral>()) return {bilateral(npp, *stage)};
    if (const auto* stage = filter_.only<Filter2d>()) return dense(npp, stage->kernel);
    if (const auto* stage = filter_.only<Gaussian>()) return gaussian(npp, *stage);
    return {};
  }

  DeviceCall histogram() const {
    constexpr int bins = peer_histogram_bins;
    using Three = std::array<int, 3>;
    Three levels{bins + 1, bins + 1, bins + 1};
    std::size_t bytes = 0;
    check_npp(
        shape_.channels == 1
            ? nppiHistogramEvenGetBufferSize_8u_C1R_Ctx(size_, bins + 1, &bytes, context_)
            : nppiHistogramEvenGetBufferSize_8u_C3R_Ctx(size_, levels.data(), &bytes, context_));
    const DeviceArray<Npp8u> scratch{device_.allocate(std::max<std::size_t>(bytes, 1))};
    const auto enqueue = [=, size = size_, context = context_](const DevicePlane& input,
                                                               const DevicePlane& output) mutable {
      const auto* pixels = samples<Npp8u>(input);
      const int step = static_cast<int>(input.stride);
      int* counts = samples<int>(output);
      if (input.shape.channels == 1) {
        check_npp(nppiHistogramEven_8u_C1R_Ctx(pixels, step, size, counts, bins + 1, 0, bins,
                                               scratch, context));
        return;
      }
      std::array tables{counts, counts + bins, counts + bins + bins};
      Three lowest{};
      Three beyond{bins, bins, bins};
      check_npp(nppiHistogramEven_8u_C3R_Ctx(pixels, step, size, tables.data(), levels.data(),
                                             lowest.data(), beyond.data(), scratch, context));
    };
    return {{"NPP HistogramEven"}, enqueue};
  }

 private:
  /// NPP's border filters differ only in the arguments between the images and the border.
  template <class T, class Function, class... Middle>
  Enqueue bind(Function function, Middle... middle) const {
    return [=, size = size_, context = context_](const DevicePlane& from, const DevicePlane& to) {
      check_npp(function(samples<T>(from), static_cast<int>(from.stride), size, {0, 0},
                         samples<T>(to), static_cast<int>(to.stride), size, middle...,
                         NPP_BORDER_REPLICATE, context));
    };
  }

  Enqueue in_turn(const Enqueue& first, const Enqueue& second) const {
    const auto between = std::make_shared<OwnedDevicePlane>(allocate_image(device_, shape_));
    return [=](const DevicePlane& from, const DevicePlane& to) {
      first(from, between->plane);
      second(between->plane, to);
    };
  }

  /// In reverse order, since NPP convolves. Integer weights are scaled to the divisor.
  template <class Weight>
  DeviceArray<const Weight> upload(std::span<const double> weights) const {
    std::vector<Weight> reversed;
    for (auto weight = weights.rbegin(); weight != weights.rend(); ++weight) {
      const double value = std::is_integral_v<Weight> ? std::round(*weight * divisor) : *weight;
      reversed.push_back(static_cast<Weight>(value));
    }
    return {upload_bytes(device_, std::as_bytes(std::span(reversed)))};
  }

  template <class T>
  DeviceCall bilateral(const Filters<T>& npp, const Bilateral& stage) const {
    const auto squared = [](double sigma) { return static_cast<float>(sigma * sigma); };
    return {{"NPP BilateralGauss", similar,
             "NPP documents a square bilateral window, where pixlane's and OpenCV's is a disc: "
             "25 taps to 13 at d=5, 81 to 49 at d=9, and 225 to 149 at d=15."},
            bind<T>(npp.bilateral, stage.d / 2, 1, squared(stage.sigma_color.value),
                    squared(stage.sigma_space))};
  }

  template <class T>
  std::vector<DeviceCall> dense(const Filters<T>& npp, const Kernel& kernel) const {
    const NppiSize size{kernel.width, kernel.height};
    const NppiPoint anchor{kernel.width / 2, kernel.height / 2};
    std::vector<DeviceCall> calls{
        {{"NPP Filter, float", one_pass},
         bind<T>(npp.dense, upload<float>(kernel.weights), size, anchor)}};
    if (npp.integer_dense != nullptr) {
      calls.push_back(
          {{"NPP Filter, integer", one_pass},
           bind<T>(npp.integer_dense, upload<int>(kernel.weights), size, anchor, divisor)});
    }
    return calls;
  }

  template <class T>
  std::vector<DeviceCall> gaussian(const Filters<T>& npp, const Gaussian& stage) const {
    const int taps = stage.ksize.x;
    const std::vector<double> weights = primitives::gaussian_weights(taps, stage.sigma.x);
    const auto floats = upload<float>(weights);
    std::vector<DeviceCall> calls{
        {{"NPP GaussAdvanced", two_passes}, bind<T>(npp.gaussian, taps, floats)},
        {{"NPP Row+Column, float", two_passes},
         in_turn(bind<T>(npp.rows, floats, taps, taps / 2),
                 bind<T>(npp.columns, floats, taps, taps / 2))}};
    if (npp.integer_rows != nullptr) {
      const auto integers = upload<int>(weights);
      calls.push_back({{"NPP Row+Column, integer", two_passes},
                       in_turn(bind<T>(npp.integer_rows, integers, taps, taps / 2, divisor),
                               bind<T>(npp.integer_columns, integers, taps, taps / 2, divisor))});
    }
    if (taps == 5) {
      calls.push_back({{"NPP Gauss", similar, "NPP Gauss has fixed weights, and takes no sigma."},
                       bind<T>(npp.fixed_gaussian, NPP_MASK_SIZE_5_X_5)});
    }
    return calls;
  }

  const FilterCase& filter_;
  Device& device_;
  NppStreamContext context_;
  Shape shape_;
  NppiSize size_;
};

std::vector<DeviceCall> npp_calls(const FilterCase& filter, const CudaPlace& place) {
  const Calls calls(filter, place);
  const Format& format = filter.format;
  if (format.type == SampleType::u16) return calls.filters(u16_gray);
  if (format.type == SampleType::f32) return calls.filters(f32_gray);
  if (filter.is_histogram()) return {calls.histogram()};
  return calls.filters(format.channels == 1 ? u8_gray : u8_rgb);
}

}  // namespace

CudaPeer npp_peer() {
  const NppLibraryVersion* found = nppGetLibVersion();
  return {fmt::format("NPP {}.{}.{}", found->major, found->minor, found->build), npp_calls};
}

}  // namespace pixlane::bench
