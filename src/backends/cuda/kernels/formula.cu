// An interpreter that decodes each step once for all of a thread's samples, and two shortcuts for
// u8, whose samples arrive faster than it can take them.
#include "backends/cuda/kernels/patches.cuh"

namespace pixlane::cuda::patches {
namespace {

constexpr int samples = 16;
using Values = float[samples];

/// Conversion instructions are slow. With an integer in its low bits, this is 2^23 plus that.
constexpr u32 bits_of_2_to_23 = 0x4B000000;

template <int size, int widest>
FUNCTION void load_as(const Plane& plane, Place place, Values& values) {
  ThreadPatch<size, widest> patch;
  static_assert(decltype(patch)::count == samples);
  patch.load(plane, place);
  const bool is_signed = size == 2 && plane.type == type_s16;
  UNROLL for (u32& word : patch.words) word ^= is_signed ? 0x80008000U : 0;
  const float zero = size == 4 ? 0.0f : is_signed ? 0x1p23f + 32768 : 0x1p23f;
  UNROLL for (int i = 0; i < samples; ++i) {
    values[i] = __uint_as_float(patch.at(i, bits_of_2_to_23)) - zero;
  }
}

/// The low bits hold the value as an integer type stores it, but NaN gives the lowest level.
FUNCTION u32 stored_bits(const TunedArgs& p, float value) {
  const auto lowest = static_cast<float>(p.args.lowest);
  const auto highest = static_cast<float>(p.args.highest);
  return __float_as_uint(fminf(fmaxf(value, lowest), highest) + 0x1.8p23f);
}

template <int size, int widest>
FUNCTION void store_as(const TunedArgs& p, Place place, Values& values) {
  if (size == 2 && p.args.lowest < 0) {
    UNROLL for (float& value : values) value = value == value ? value : 0.0f;
  }
  ThreadPatch<size, widest> patch;
  patch.fill([&](int i) {
    if constexpr (size == 4) return __float_as_uint(values[i]);
    return stored_bits(p, values[i]);
  });
  patch.store(output_of(p), place);
}

template <int value>
using Constant = std::integral_constant<int, value>;

/// Calls `visit` with the bytes of a sample as a Constant.
template <int widest, class Visitor>
FUNCTION void with_size(int type, Visitor visit) {
  if (type == type_u8) return visit(Constant<1>());
  if (widest == 2 || type != type_f32) return visit(Constant<2>());
  visit(Constant<widest>());
}

template <int widest>
FUNCTION void load(const Plane& plane, Place place, Values& values) {
  with_size<widest>(
      plane.type, [&](auto size) { load_as<decltype(size)::value, widest>(plane, place, values); });
}

/// Samples that lie `period` apart in a run are of one channel.
template <int widest, int period>
FUNCTION void scale(const StepArgs* step, int first_channel, int channels, Values& v) {
  StepArgs turned;
  UNROLL for (int i = 0; i < period; ++i) {
    const int channel = period == 3 ? (first_channel + i) % 3 : i & (channels - 1);
    turned.a[i] = step->a[channel];
    turned.b[i] = step->b[channel];
  }
  UNROLL for (int i = 0; i < samples; ++i) {
    v[i] = apply_step(op_scale, &turned, v[i], 0, i % run<widest> % period, 0, 0);
  }
}

template <int op>
FUNCTION void apply(const StepArgs* step, Values& v, float2 limits = {}, const float* w = nullptr) {
  const StepArgs held = *step;
  UNROLL for (int i = 0; i < samples; ++i) {
    v[i] = apply_step(op, &held, v[i], w != nullptr ? w[i] : 0, 0, limits.x, limits.y);
  }
}

template <int widest>
FUNCTION void take_step(const TunedArgs& p, int op, const StepArgs* step, Place place, Values& v) {
  const int channels = p.args.output.channels;
  if (op == op_scale) {
    if (channels == 3) return scale<widest, 3>(step, place.x % 3, 3, v);
    return scale<widest, 4>(step, 0, channels, v);
  }
  if (op == op_threshold) return apply<op_threshold>(step, v);
  if (op == op_round) return apply<op_round>(step, v);
  const Plane operand = input_of(p, step->operand);
  if (op == op_mix || op == op_multiply || op == op_divide) {
    Values w;
    load<widest>(operand, place, w);
    if (op == op_mix) return apply<op_mix>(step, v, {}, w);
    if (op == op_multiply) return apply<op_multiply>(step, v, {}, w);
    return apply<op_divide>(step, v, {}, w);
  }
  const auto* limits = reinterpret_cast<const float2*>(operand.data);
  if (op == op_stretch) return apply<op_stretch>(step, v, *limits);
  if constexpr (widest == 4) {
    if (op == op_power) return apply<op_power>(step, v);
    if (op == op_key_high) return apply<op_key_high>(step, v);
    apply<op_key_low>(step, v, *limits);
  }
}

/// As many blocks at once as leave a thread the registers that it needs.
template <int widest, int blocks = widest == 2 ? 4 : 3>
__global__ __launch_bounds__(threads, blocks) void formula(const __grid_constant__ TunedArgs p) {
  const Place place = thread_place<widest>(p);
  const auto* steps = reinterpret_cast<const StepArgs*>(p.weights);
  // Read now, so that the steps are in the cache by the time that the samples arrive.
  int op = p.args.count > 0 ? steps->op : op_scale;
  await_earlier_kernels();
  if (place.rows <= 0 || place.x >= p.args.output.width * p.args.output.channels) return;
  Values v;
  load<widest>(input_of(p), place, v);
#pragma unroll 1
  for (int done = 0; done < p.args.count;) {
    take_step<widest>(p, op, steps + done, place, v);
    if (++done < p.args.count) op = steps[done].op;
  }
  with_size<widest>(p.args.output.type,
                    [&](auto size) { store_as<decltype(size)::value, widest>(p, place, v); });
}

/// While its samples are on their way, a block works out the result for each of the 256 values.
__global__ __launch_bounds__(threads) void tabulated(const __grid_constant__ TunedArgs p) {
  __shared__ u8 results[256];
  static_assert(threads == 256);
  const Place place = thread_place<1>(p);
  await_earlier_kernels();
  ThreadPatch<1, 1> patch;
  patch.load(input_of(p), place);
  auto v = static_cast<float>(LOCAL_ID);
  const auto* step = reinterpret_cast<const StepArgs*>(p.weights);
#pragma unroll 1
  for (int left = p.args.count; left > 0; --left, ++step) {
    float2 limits{};
    if (step->operand > 0)
      limits = *reinterpret_cast<const float2*>(input_of(p, step->operand).data);
    v = apply_step(step->op, step, v, 0, 0, limits.x, limits.y);
  }
  results[LOCAL_ID] = static_cast<u8>(stored_bits(p, v));
  __syncthreads();
  ThreadPatch<1, 1> found;
  found.fill([&](int i) { return results[patch.at(i)]; });
  found.store(output_of(p), place);
}

/// What `/` does where no exponent is extreme, without its branch for the other cases.
FUNCTION float moderate_quotient(float dividend, float divisor) {
  float inverse = rough_reciprocal(divisor);
  inverse = fma(inverse, fma(-divisor, inverse, 1.0f), inverse);
  const float estimate = dividend * inverse;
  return fma(inverse, fma(-divisor, estimate, dividend), estimate);
}

template <int op>
__global__ __launch_bounds__(threads) void byte_pairs(const __grid_constant__ TunedArgs p) {
  const Place place = thread_place<1>(p);
  const StepArgs step = *reinterpret_cast<const StepArgs*>(p.weights);
  await_earlier_kernels();
  ThreadPatch<1, 1> first;
  ThreadPatch<1, 1> second;
  first.load(input_of(p), place);
  second.load(input_of(p, 1), place);
  ThreadPatch<1, 1> result;
  result.fill([&](int i) {
    const float v = __uint_as_float(first.at(i, bits_of_2_to_23)) - 0x1p23f;
    const float w = __uint_as_float(second.at(i, bits_of_2_to_23)) - 0x1p23f;
    // A divisor of 0 makes that quotient NaN, which is stored as 0 is.
    return stored_bits(p, op == op_divide ? moderate_quotient(v * step.a[0], w)
                                          : apply_step(op, &step, v, w, 0, 0, 0));
  });
  result.store(output_of(p), place);
}

}  // namespace

KernelAddress formula_kernel(int widest) {
  return reinterpret_cast<KernelAddress>(widest == 2 ? formula<2> : formula<4>);
}

KernelAddress tabulated_kernel() { return reinterpret_cast<KernelAddress>(tabulated); }

KernelAddress byte_pairs_kernel(int op) {
  return reinterpret_cast<KernelAddress>(op == op_mix        ? byte_pairs<op_mix>
                                         : op == op_multiply ? byte_pairs<op_multiply>
                                                             : byte_pairs<op_divide>);
}

}  // namespace pixlane::cuda::patches
