// Dense and separable filters. A thread makes a run of neighbouring outputs of one channel, and
// slides their window through registers. Eight neighbouring lanes take eight rows, which keeps
// their 16-byte loads in different memory banks.
#include "backends/cuda/kernels/planar.cuh"

namespace pixlane::cuda::planar {
namespace {

template <class Cell>
struct alignas(16) Quad {
  Cell cells[taps_at_once];
};

template <class Cell>
FUNCTION Quad<Cell> load_weights(const Quad<Cell>* weights) {
  using Vector = std::conditional_t<std::is_same_v<Cell, float>, float4, uint4>;
  const Vector four = __ldg(reinterpret_cast<const Vector*>(weights));
  return {{four.x, four.y, four.z, four.w}};
}

FUNCTION int own_row() { return LOCAL_ID % step; }

/// Where this thread's run starts in a row of planes.
FUNCTION int own_offset(const TunedArgs& p, int run) {
  const int runs = p.tiling.width / run;
  const int index = LOCAL_ID / step;
  return index / runs * p.tiling.plane_pitch + index % runs * run * 4;
}

/// Adds one row of `taps` weights, from left to right, and moves `weights` past them.
template <bool skips_zeros, class Cell, class Sum, int run>
FUNCTION void add_row(const u8* row, const Quad<Cell>*& weights, int taps, Sum (&sums)[run]) {
  constexpr int quads = run / taps_at_once + 1;
  const auto* cells = reinterpret_cast<const Quad<Cell>*>(row);
  // The window is a ring, so that no register moves when it slides.
  Quad<Cell> window[quads];
  UNROLL for (int quad = 0; quad < quads - 1; ++quad) window[quad] = *cells++;
  const auto add_taps = [&](int phase, int padding) {
    window[(phase + quads - 1) % quads] = *cells++;
    const Quad<Cell> four = load_weights(weights++);
    UNROLL for (int tap = 0; tap < taps_at_once; ++tap) {
      if (skips_zeros ? four.cells[tap] == 0 : tap < padding) continue;
      UNROLL for (int x = 0; x < run; ++x) {
        const int at = phase * taps_at_once + tap + x;
        sums[x] = multiply_add(four.cells[tap],
                               window[at / taps_at_once % quads].cells[at % taps_at_once], sums[x]);
      }
    }
  };
  add_taps(0, padding_taps(taps));
  int left = (taps - 1) / taps_at_once;
#pragma unroll 1
  for (; left >= quads; left -= quads) {
    UNROLL for (int phase = 1; phase <= quads; ++phase) add_taps(phase, 0);
  }
  UNROLL for (int phase = 1; phase < quads; ++phase) {
    if (phase > left) break;
    add_taps(phase, 0);
  }
}

template <class Sum, int run, class Finish>
FUNCTION void keep_results(const TunedArgs& p, u8* results, const Sum (&sums)[run], Finish finish) {
  auto* to = reinterpret_cast<float4*>(results + own_row() * p.tiling.planes_pitch);
  UNROLL for (int x = 0; x < run; x += 4) {
    *to++ = {finish(sums[x]), finish(sums[x + 1]), finish(sums[x + 2]), finish(sums[x + 3])};
  }
}

template <bool has_zeros>
__global__ __launch_bounds__(most_threads, 3) void dense(const __grid_constant__ TunedArgs p) {
  extern __shared__ __align__(16) u8 shared[];
  const Memory memory(p, shared);
  const int offset = own_offset(p, dense_run);
  walk_windows(p, memory, own_row(), [&](RingRow rows) {
    const auto* weights = reinterpret_cast<const Quad<float>*>(p.weights);
    float sums[dense_run];
    UNROLL for (float& sum : sums) sum = p.args.delta;
#pragma unroll 1
    for (int j = 0; j < p.args.window.height; ++j) {
      add_row<has_zeros>(memory.planes + offset + rows.take(), weights, p.args.window.width, sums);
    }
    keep_results(p, memory.results + offset, sums, [](float sum) { return sum; });
  });
}

/// Sums each column of the windows of a step's rows, from `top` in the ring of pixels down.
template <class Sample, class Cell>
FUNCTION void sum_columns(const TunedArgs& p, const Memory& memory, RingRow top) {
  for_each_input_column<Sample>(p, [&](int from, int to) {
    RingRow rows = top.moved(from);
    const auto next_cell = [&] {
      return cell_of<Cell>(*reinterpret_cast<const Sample*>(memory.pixels + rows.take()));
    };
    const auto* weights = reinterpret_cast<const Quad<Cell>*>(p.weights);
    Cell sums[step] = {};
    Cell window[step];
    UNROLL for (int row = 0; row < step - 1; ++row) window[row] = next_cell();
    const auto add_taps = [&](int count) {
      Quad<Cell> four;
      UNROLL for (int tap = 0; tap < step; ++tap) {
        if (tap >= count) break;
        if (tap % taps_at_once == 0) four = load_weights(weights++);
        window[(tap + step - 1) % step] = next_cell();
        UNROLL for (int row = 0; row < step; ++row) {
          sums[row] =
              multiply_add(four.cells[tap % taps_at_once], window[(tap + row) % step], sums[row]);
        }
      }
    };
    int taps = p.args.window.height;
#pragma unroll 1
    for (; taps >= step; taps -= step) add_taps(step);
    add_taps(taps);
    UNROLL for (int row = 0; row < step; ++row) {
      *reinterpret_cast<Cell*>(memory.planes + row * p.tiling.planes_pitch + to) = sums[row];
    }
  });
}

/// The weights are the taps for y and then those for x.
template <class Cell, class Sum>
__global__ __launch_bounds__(most_threads, 4) void separable(const __grid_constant__ TunedArgs p) {
  extern __shared__ __align__(16) u8 shared[];
  constexpr bool is_fixed = !std::is_same_v<Cell, float>;
  const Memory memory(p, shared);
  const Ring ring{0, p.tiling.pitch, p.tiling.stages * step};
  const int offset = own_offset(p, separable_run);
  const int type = p.args.inputs[0].type;
  const auto prepare = [&](int first, int stage, int /*plane_stage*/) {
    if (first < 0) return;
    const RingRow top = ring.row(stage * step - halo_rows(p));
    with_sample_type(type, [&](auto sample) {
      using Sample = decltype(sample);
      if constexpr (!is_fixed || std::is_unsigned_v<Sample>)
        sum_columns<Sample, Cell>(p, memory, top);
    });
  };
  walk(p, memory, prepare, [&](int /*plane_stage*/) {
    const auto* weights = reinterpret_cast<const Quad<Cell>*>(p.weights) +
                          (p.args.window.height + taps_at_once - 1) / taps_at_once;
    const int shift = type == type_u8 ? 16 : 32;
    Sum sums[separable_run];
    UNROLL for (Sum& sum : sums) sum = is_fixed ? 1U << (shift - 1) : 0;
    add_row<false>(memory.planes + own_row() * p.tiling.planes_pitch + offset, weights,
                   p.args.window.width, sums);
    keep_results(p, memory.results + offset, sums, [&](Sum sum) {
      if constexpr (is_fixed) {
        return cell_of<float>(static_cast<u32>(sum >> shift));
      } else {
        return sum;
      }
    });
  });
}

}  // namespace

KernelAddress dense_kernel(bool has_zeros) {
  return reinterpret_cast<KernelAddress>(has_zeros ? dense<true> : dense<false>);
}

KernelAddress separable_kernel(bool fixed_point) {
  return reinterpret_cast<KernelAddress>(fixed_point ? separable<u32, u64>
                                                     : separable<float, float>);
}

}  // namespace pixlane::cuda::planar
