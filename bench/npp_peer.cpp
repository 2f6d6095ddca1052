#include <array>
#include <cmath>

#include "cuda_peers.hpp"
#include "npp_calls.hpp"
#include "primitives/tables.hpp"

namespace pixlane::bench {
namespace {

/// What the integer filters' weights sum to.
constexpr int divisor = 1 << 16;

/// NPP's filters for one sample type and channel count. All but the last three take float weights.
/// Those that NPP lacks are null.
template <class T>
struct Filters {
  template <class... Middle>
  using Function = NppStatus (*)(const T*, int, NppiSize, NppiPoint, T*, int, NppiSize, Middle...,
                                 NppiBorderType, NppStreamContext);

  Function<int, int, float, float> bilateral = nullptr;
  Function<NppiMaskSize> fixed_gaussian = nullptr;
  Function<int, const float*> gaussian = nullptr;
  Function<const float*, NppiSize, NppiPoint> dense = nullptr;
  Function<const float*, int, int> rows = nullptr;
  Function<const float*, int, int> columns = nullptr;
  Function<const int*, NppiSize, NppiPoint, int> integer_dense = nullptr;
  Function<const int*, int, int, int> integer_rows = nullptr;
  Function<const int*, int, int, int> integer_columns = nullptr;
};

// WEIGHTS is what NPP adds to a name when float weights meet integer samples.
#define LINEAR_FILTERS(KIND, WEIGHTS)                                                        \
  nppiFilterGaussBorder_##KIND##_Ctx, nppiFilterGaussAdvancedBorder_##KIND##_Ctx,            \
      nppiFilterBorder##WEIGHTS##_##KIND##_Ctx, nppiFilterRowBorder##WEIGHTS##_##KIND##_Ctx, \
      nppiFilterColumnBorder##WEIGHTS##_##KIND##_Ctx
#define FLOAT_FILTERS(KIND, WEIGHTS) \
  nppiFilterBilateralGaussBorder_##KIND##_Ctx, LINEAR_FILTERS(KIND, WEIGHTS)
#define INTEGER_FILTERS(KIND)                                      \
  nppiFilterBorder_##KIND##_Ctx, nppiFilterRowBorder_##KIND##_Ctx, \
      nppiFilterColumnBorder_##KIND##_Ctx

constexpr Filters<Npp8u> u8_gray{FLOAT_FILTERS(8u_C1R, 32f), INTEGER_FILTERS(8u_C1R)};
constexpr Filters<Npp8u> u8_rgb{FLOAT_FILTERS(8u_C3R, 32f), INTEGER_FILTERS(8u_C3R)};

/// By channel count, from 1.
constexpr std::array<Filters<Npp16u>, 4> u16_filters{{{FLOAT_FILTERS(16u_C1R, 32f)},
                                                      {},
                                                      {FLOAT_FILTERS(16u_C3R, 32f)},
                                                      {nullptr, LINEAR_FILTERS(16u_C4R, 32f)}}};
constexpr std::array<Filters<Npp32f>, 4> f32_filters{{{FLOAT_FILTERS(32f_C1R, )},
                                                      {.dense = nppiFilterBorder_32f_C2R_Ctx},
                                                      {FLOAT_FILTERS(32f_C3R, )},
                                                      {nullptr, LINEAR_FILTERS(32f_C4R, )}}};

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
    const auto require_call = [](auto function) {
      if (function == nullptr) fail(ErrorCode::unsupported, "it has no call for this");
    };
    if (const auto* stage = filter_.only<Bilateral>()) {
      require_call(npp.bilateral);
      return {bilateral(npp, *stage)};
    }
    if (const auto* stage = filter_.only<Filter2d>()) {
      require_call(npp.dense);
      return dense(npp, stage->kernel);
    }
    if (const auto* stage = filter_.only<Gaussian>()) {
      require_call(npp.gaussian);
      return gaussian(npp, *stage);
    }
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
    const auto enqueue = [=, size = size_, context = context_](DevicePlanes from,
                                                               DevicePlanes to) mutable {
      const DevicePlane& input = from[0];
      const auto* source = samples<Npp8u>(input);
      int* counts = samples<int>(to[0]);
      if (input.shape.channels == 1) {
        check_npp(nppiHistogramEven_8u_C1R_Ctx(source, step(input), size, counts, bins + 1, 0, bins,
                                               scratch, context));
        return;
      }
      std::array tables{counts, counts + bins, counts + bins + bins};
      Three lowest{};
      Three beyond{bins, bins, bins};
      check_npp(nppiHistogramEven_8u_C3R_Ctx(source, step(input), size, tables.data(),
                                             levels.data(), lowest.data(), beyond.data(), scratch,
                                             context));
    };
    return {{"NPP HistogramEven"}, enqueue};
  }

 private:
  /// NPP's border filters differ only in the arguments between the images and the border.
  template <class T, class Function, class... Middle>
  Enqueue bind(Function function, Middle... middle) const {
    return [=, size = size_, context = context_](DevicePlanes from, DevicePlanes to) {
      check_npp(function(samples<T>(from[0]), step(from[0]), size, {0, 0}, samples<T>(to[0]),
                         step(to[0]), size, middle..., NPP_BORDER_REPLICATE, context));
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
    const Difference tolerance = gaussian_tolerance(taps, two_passes);
    std::vector<DeviceCall> calls{
        {{"NPP GaussAdvanced", tolerance}, bind<T>(npp.gaussian, taps, floats)},
        {{"NPP Row+Column, float", tolerance},
         in_turn(device_, shape_, bind<T>(npp.rows, floats, taps, taps / 2),
                 bind<T>(npp.columns, floats, taps, taps / 2))}};
    if (npp.integer_rows != nullptr) {
      const auto integers = upload<int>(weights);
      calls.push_back(
          {{"NPP Row+Column, integer", tolerance},
           in_turn(device_, shape_, bind<T>(npp.integer_rows, integers, taps, taps / 2, divisor),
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

std::vector<DeviceCall> npp_stage_calls(const FilterCase& filter, const CudaPlace& place) {
  const NppJob job{filter, place.device, make_context(place), plane_shape(filter.format, 0),
                   plane_shape(filter.output_format(), 0)};
  for (const auto kind : {npp_spatial_calls, npp_point_calls, npp_color_calls}) {
    if (std::vector<DeviceCall> calls = kind(job); !calls.empty()) return calls;
  }
  fail(ErrorCode::unsupported, "it has no call for this");
}

std::vector<DeviceCall> npp_calls(const FilterCase& filter, const CudaPlace& place) {
  if (!filter.word.text.empty()) return npp_stage_calls(filter, place);
  const Calls calls(filter, place);
  const Format& format = filter.format;
  if (format.type == SampleType::u16) return calls.filters(u16_filters.at(format.channels - 1));
  if (format.type == SampleType::f32) return calls.filters(f32_filters.at(format.channels - 1));
  if (filter.is_histogram()) return {calls.histogram()};
  return calls.filters(format.channels == 1 ? u8_gray : u8_rgb);
}

}  // namespace

CudaPeer npp_peer() {
  const NppLibraryVersion* found = nppGetLibVersion();
  return {fmt::format("NPP {}.{}.{}", found->major, found->minor, found->build), npp_calls};
}

}  // namespace pixlane::bench
