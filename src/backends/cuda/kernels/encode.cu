// From RGB or BGR to a plane of YUV. Each plane reads the whole picture again, so these take whole
// words straight from memory and do as little else as they can.
#include "backends/cuda/kernels/mix.cuh"

namespace pixlane::cuda::encode {
namespace {

constexpr int threads_across = threads / tile_height;

/// A thread's pixels in one row.
struct Run {
  static constexpr int word_count = 3 * run_pixels / 4;

  u32 words[word_count];

  FUNCTION void load(const Plane& in, int x, int y) {
    const u8* row = row_of(in, y);
    if (rows_aligned(in, 8) && x + run_pixels <= in.width) {
      UNROLL for (int i = 0; i < word_count; i += 2) {
        const uint2 pair = __ldg(reinterpret_cast<const uint2*>(row + 3 * x + 4 * i));
        words[i] = pair.x;
        words[i + 1] = pair.y;
      }
      return;
    }
    UNROLL for (int i = 0; i < word_count; ++i) {
      words[i] = load_word(row, 3 * x + 4 * i, 3 * in.width, rows_aligned(in, 4));
    }
  }

  /// `sum` plus one channel of `step` pixels from `first`.
  template <int step>
  FUNCTION u32 add(u32 sum, int first, int channel) const {
    const int at = 3 * first + channel;
    const u64 ones = u64{step == 2 ? 0x01000001U : 1U} << 8 * (at % 4);
    sum = __dp4a(words[at / 4], static_cast<u32>(ones), sum);
    return ones >> 32 == 0 ? sum : __dp4a(words[at / 4 + 1], static_cast<u32>(ones >> 32), sum);
  }
};

/// Writes 4 or 8 bytes from `x`, a multiple of as many.
template <int count>
FUNCTION void store_bytes(const Plane& out, int x, int y, const u8 (&bytes)[count]) {
  const auto word = [&](int i) {
    return __byte_perm(__byte_perm(bytes[i], bytes[i + 1], 0x40),
                       __byte_perm(bytes[i + 2], bytes[i + 3], 0x40), 0x5410);
  };
  u8* const row = row_of(out, y);
  const int end = out.width * out.channels;
  if (count == 8 && rows_aligned(out, 8) && x + count <= end) {
    *reinterpret_cast<uint2*>(row + x) = {word(0), word(count - 4)};
    return;
  }
  UNROLL for (int i = 0; i < count; i += 4) {
    store_word(row, x + i, end, rows_aligned(out, 4), word(i));
  }
}

/// An output pixel comes from `step` by `step` input pixels.
template <int channels, int step>
__global__ __launch_bounds__(threads) void plane(const __grid_constant__ TunedArgs p) {
  constexpr int pixels = run_pixels / step;
  const Matrix matrix = *reinterpret_cast<const Matrix*>(p.weights);
  const Plane in = input_of(p);
  const Plane out = output_of(p);
  const Tile tile = tile_at(p, blockIdx.x);
  const int x = tile.left + LOCAL_ID % threads_across * pixels;
  const int y = tile.top + LOCAL_ID / threads_across;
  await_earlier_kernels();
  if (x >= out.width || y >= p.args.end_row) return;
  Run runs[step];
  UNROLL for (int j = 0; j < step; ++j) runs[j].load(in, step * x,
                                                     min(step * y + j, in.height - 1));

  const bool reversed = p.args.source_channel[0] != 0;
  u8 bytes[pixels * channels];
  UNROLL for (int pixel = 0; pixel < pixels; ++pixel) {
    u32 sums[3]{};
    UNROLL for (int k = 0; k < 3; ++k) {
      UNROLL for (const Run& run : runs) sums[k] = run.add<step>(sums[k], step * pixel, k);
    }
    const float values[] = {to_float(reversed ? sums[2] : sums[0]), to_float(sums[1]),
                            to_float(reversed ? sums[0] : sums[2])};
    matrix.apply<channels>(p.args, values, bytes + pixel * channels);
  }
  store_bytes(out, x * channels, y, bytes);
}

}  // namespace

KernelAddress kernel(int channels, bool gathers) {
  if (!gathers) return reinterpret_cast<KernelAddress>(plane<1, 1>);
  return reinterpret_cast<KernelAddress>(channels == 1 ? plane<1, 2> : plane<2, 2>);
}

}  // namespace pixlane::cuda::encode
