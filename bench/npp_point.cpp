// NPP's calls for the stages that treat each sample by itself.
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "bench/arena.hpp"
#include "npp_calls.hpp"

namespace pixlane::bench {
namespace {

/// For outputs of 16 bits or more.
constexpr Difference last_bits = at_most(0.02);

Enqueue scale_and_offset(const NppJob& job, SampleType type, double scale, double offset) {
  const Twist twist{{{static_cast<float>(scale), 0, 0, static_cast<float>(offset)}}};
  return type == SampleType::u8 ? job.bind(nppiColorTwist32f_8u_C1R_Ctx, as_gray, twist)
                                : job.bind(nppiColorTwist32f_16u_C1R_Ctx, as_gray, twist);
}

/// From [0, 1) to all of u16.
Enqueue float_to_u16(const NppJob& job) {
  return job.bind(nppiConvert_32f16u_C1RSfs_Ctx, as_gray, NPP_RND_NEAR, -16);
}

std::vector<DeviceCall> convert_calls(const NppJob& job) {
  const double scale = job.filter.word.number("scale", 1);
  const double offset = job.filter.word.number("offset");
  const bool to_float = job.output.type == SampleType::f32;
  if (job.input.type == SampleType::f32) return {{{"NPP Convert", last_bits}, float_to_u16(job)}};
  if (job.input.type == SampleType::u16) {
    if (to_float) return {{{"NPP Convert"}, job.bind(nppiConvert_16u32f_C1R_Ctx, as_gray)}};
    return {
        {{"NPP Scale", one_pass}, job.bind(nppiScale_16u8u_C1R_Ctx, as_gray, NPP_ALG_HINT_NONE)}};
  }
  if (to_float) {
    return {{{"NPP Scale", last_bits},
             job.bind(nppiScale_8u32f_C1R_Ctx, as_gray, static_cast<float>(offset),
                      static_cast<float>(offset + 255 * scale))}};
  }
  return {{{"NPP ColorTwist", one_pass}, scale_and_offset(job, SampleType::u8, scale, offset)}};
}

/// What pixlane makes of each sample value. NPP has no such tables, and only applies them.
DeviceArray<const Npp8u> upload_table(const NppJob& job) {
  const bool is_deep = job.input.type == SampleType::u16;
  const Frame ramp({is_deep ? 65536 : 256, 1, 1, job.input.type});
  if (is_deep) {
    std::iota(ramp.row<Npp16u>(0), ramp.row<Npp16u>(1), 0);
  } else {
    std::iota(ramp.row<Npp8u>(0), ramp.row<Npp8u>(1), 0);
  }
  const Frame table = compute(job.filter, ramp, {.device = "cpu"}).image;
  std::vector<std::byte> bytes(table.row(0), table.row(1));
  // The header does not say whether an entry of 24 bits takes three bytes or four.
  bytes.resize(bytes.size() * 2);
  return {upload_bytes(job.device, bytes)};
}

std::vector<DeviceCall> table_calls(const NppJob& job) {
  const auto table = upload_table(job);
  if (job.input.type == SampleType::u16) {
    return {{{"NPP LUTPalette"}, job.bind(nppiLUTPalette_16u24u_C1R_Ctx, pixels, table, 16)}};
  }
  return {{{"NPP LUTPalette"},
           job.input.channels == job.output.channels
               ? job.bind(nppiLUTPalette_8u_C1R_Ctx, as_gray, table, 8)
               : job.bind(nppiLUTPalette_8u24u_C1R_Ctx, pixels, table, 8)}};
}

std::vector<DeviceCall> threshold_calls(const NppJob& job) {
  const auto level = static_cast<Npp8u>(job.filter.word.number("thresh"));
  const auto compare = [level, context = job.context](DevicePlanes from, DevicePlanes to) {
    check_npp(nppiCompareC_8u_C1R_Ctx(samples<Npp8u>(from[0]), step(from[0]), level,
                                      samples<Npp8u>(to[0]), step(to[0]), as_gray(to[0]),
                                      NPP_CMP_GREATER, context));
  };
  return {{{"NPP CompareC"}, compare}};
}

/// A histogram and a linear map, on integers. The first call, which is not timed, waits for the
/// histogram and finds the map.
class PercentileStretch {
 public:
  PercentileStretch(const NppJob& job, SampleType type)
      : job_(job), type_(type), counts_(job.scratch<int>(bins())) {
    const NppiSize size{job.input.row_samples(), job.input.height};
    const auto measure = type == SampleType::u8 ? nppiHistogramEvenGetBufferSize_8u_C1R_Ctx
                                                : nppiHistogramEvenGetBufferSize_16u_C1R_Ctx;
    std::size_t bytes = 0;
    check_npp(measure(size, bins() + 1, &bytes, job.context));
    scratch_ = job.scratch<Npp8u>(bytes);
  }

  void operator()(DevicePlanes from, DevicePlanes to) {
    const DevicePlane& image = from[0];
    check_npp(type_ == SampleType::u8
                  ? nppiHistogramEven_8u_C1R_Ctx(samples<Npp8u>(image), step(image), as_gray(image),
                                                 counts_, bins() + 1, 0, levels(), scratch_,
                                                 job_.context)
                  : nppiHistogramEven_16u_C1R_Ctx(samples<Npp16u>(image), step(image),
                                                  as_gray(image), counts_, bins() + 1, 0, levels(),
                                                  scratch_, job_.context));
    if (!*map_) *map_ = find_map();
    (*map_)(from, to);
  }

 private:
  int levels() const { return type_ == SampleType::u8 ? 256 : 65536; }
  int bins() const { return std::min(levels(), 4096); }

  Enqueue find_map() const {
    std::vector<int> counts(bins());
    check(cudaStreamSynchronize(job_.context.hStream));
    check(cudaMemcpy(counts.data(), counts_, counts.size() * sizeof(int), cudaMemcpyDeviceToHost));
    std::partial_sum(counts.begin(), counts.end(), counts.begin());
    const auto percentile = [&](const char* key) {
      const auto rank = static_cast<int>(job_.filter.word.number(key) / 100 * counts.back());
      const auto bin = std::ranges::lower_bound(counts, rank) - counts.begin();
      return static_cast<double>(bin) * levels() / bins();
    };
    const double scale = (levels() - 1) / std::max(percentile("high") - percentile("low"), 1.0);
    return scale_and_offset(job_, type_, scale, -percentile("low") * scale);
  }

  NppJob job_;
  SampleType type_;
  DeviceArray<int> counts_;
  DeviceArray<Npp8u> scratch_;
  std::shared_ptr<Enqueue> map_ = std::make_shared<Enqueue>();  ///< Copies share it.
};

std::vector<DeviceCall> stretch_calls(const NppJob& job) {
  const Entry entry{"NPP HistogramEven + ColorTwist", two_passes,
                    "NPP has no stretch. Its time leaves out the wait for the host, which would "
                    "have to find the percentiles between the two calls."};
  const Enqueue stretch = PercentileStretch(job, job.output.type);
  if (job.input.type != SampleType::f32) return {{entry, stretch}};
  return {{entry, in_turn(job.device, job.output, float_to_u16(job), stretch)}};
}

std::shared_ptr<OwnedDevicePlane> upload_operand(const NppJob& job) {
  auto operand = std::make_shared<OwnedDevicePlane>(allocate_image(job.device, job.input));
  const auto queue = job.device.make_queue();
  queue->upload(host_plane(job.filter.operand), operand->plane, {0, job.input.height});
  queue->finish();
  return operand;
}

/// NPP subtracts its first image from its second, and divides likewise.
template <class T, class... Declared, class... More>
Enqueue with_operand(const NppJob& job,
                     NppStatus (*function)(const T*, int, const T*, int, T*, int, NppiSize,
                                           Declared...),
                     More... more) {
  return [=, operand = upload_operand(job), context = job.context](DevicePlanes from,
                                                                   DevicePlanes to) {
    check_npp(function(samples<T>(operand->plane), step(operand->plane), samples<T>(from[0]),
                       step(from[0]), samples<T>(to[0]), step(to[0]), as_gray(to[0]), more...,
                       context));
  };
}

std::vector<DeviceCall> arithmetic_calls(const NppJob& job, const std::string& name) {
  if (job.input.type == SampleType::f32) {
    if (name == "subtract") return {{{"NPP Sub"}, with_operand(job, nppiSub_32f_C1R_Ctx)}};
    return {{{"NPP Div", last_bits}, with_operand(job, nppiDiv_32f_C1R_Ctx)}};
  }
  if (name == "add") return {{{"NPP Add"}, with_operand(job, nppiAdd_8u_C1RSfs_Ctx, 0)}};
  if (name == "subtract") return {{{"NPP Sub"}, with_operand(job, nppiSub_8u_C1RSfs_Ctx, 0)}};
  if (name == "multiply") return {{{"NPP Mul"}, with_operand(job, nppiMul_8u_C1RSfs_Ctx, 0)}};
  return {{{"NPP Div", {1, 0.5}}, with_operand(job, nppiDiv_8u_C1RSfs_Ctx, 0)}};
}

std::vector<DeviceCall> blend_calls(const NppJob& job) {
  const auto alpha = static_cast<Npp8u>(std::lround(255 * job.filter.word.number("weight")));
  const auto enqueue = [alpha, operand = upload_operand(job), context = job.context](
                           DevicePlanes from, DevicePlanes to) {
    check_npp(nppiAlphaCompC_8u_C1R_Ctx(samples<Npp8u>(operand->plane), step(operand->plane), alpha,
                                        samples<Npp8u>(from[0]), step(from[0]), 255 - alpha,
                                        samples<Npp8u>(to[0]), step(to[0]), as_gray(to[0]),
                                        NPPI_OP_ALPHA_PLUS, context));
  };
  return {{{"NPP AlphaCompC", two_passes}, enqueue}};
}

}  // namespace

std::vector<DeviceCall> npp_point_calls(const NppJob& job) {
  const StageWord& word = job.filter.word;
  const std::string name = word.name();
  if (name == "convert" && word.value("layout").empty()) return convert_calls(job);
  if (name == "lut" || name == "gamma" || name == "colormap") return table_calls(job);
  if (name == "threshold") return threshold_calls(job);
  if (name == "stretch") return stretch_calls(job);
  if (name == "blend") return blend_calls(job);
  if (!word.value("with").empty()) return arithmetic_calls(job, name);
  return {};
}

}  // namespace pixlane::bench
