// A warp brings pieces of rows into shared memory, picks single samples there, and sends a piece of
// the output back. So global memory moves 16 bytes a lane, whatever the layout and alignment.
#include "backends/cuda/kernels/mix.cuh"

namespace pixlane::cuda::channels {
namespace {

extern __shared__ uint4 piece_memory[];

template <class T>
FUNCTION T& shared_at(int offset) {
  return *reinterpret_cast<T*>(reinterpret_cast<u8*>(piece_memory) + offset);
}

/// Part of a row, and its place in shared memory, which is as far from alignment as the row is.
struct Piece {
  u8* global;
  int bytes;
  int offset;

  /// Shares the piece out over the warp: aligned groups of 16 bytes, and single bytes at its ends.
  template <class MoveGroup, class MoveByte>
  FUNCTION void move(MoveGroup move_group, MoveByte move_byte) const {
    const int head = min(-offset & 15, bytes);
    const int tail = bytes - ((bytes - head) & 15);
    const int lane = lane_index();
#pragma unroll 1
    for (int at = head + 16 * lane; at < tail; at += 16 * warp_lanes) move_group(at);
    const int at = lane < 16 ? lane : tail + lane - 16;
    if (at < (lane < 16 ? head : bytes)) move_byte(at);
  }
};

/// One warp's share of the work, and of shared memory.
template <class T>
class WarpRow {
 public:
  FUNCTION explicit WarpRow(const TunedArgs& p) : p_(p), free_(warp_index() * p.tiling.pitch) {
    const Tile tile = tile_at(p, blockIdx.x);
    left = tile.left;
    y = tile.top + warp_index();
    count = min(p.tiling.width, p.args.output.width - left);
    output_ = place(output_of(p), left, y, p.tiling.width);
  }

  FUNCTION bool exists() const { return y < p_.args.end_row; }

  /// Starts to load up to `pixels` from (x, row). Returns where the first one goes.
  FUNCTION int fetch(const Plane& plane, int x, int row, int pixels) {
    const Piece piece = place(plane, x, row, pixels);
    piece.move(
        [&](int at) {
          start_copy<16>(shared_address(&shared_at<u8>(piece.offset + at)), piece.global + at);
        },
        [&](int at) { shared_at<u8>(piece.offset + at) = __ldg(piece.global + at); });
    return piece.offset;
  }

  /// Calls `make(x, pixel)` for each output pixel of the piece, then writes them out.
  template <int channels, class Make>
  FUNCTION void finish(Make make) const {
    finish_copies();
    __syncwarp();
#pragma unroll 4
    for (int x = lane_index(); x < count; x += warp_lanes) {
      T pixel[channels];
      make(x, pixel);
      UNROLL for (int c = 0; c < channels; ++c) {
        shared_at<T>(output_.offset + (x * channels + c) * size) = pixel[c];
      }
    }
    __syncwarp();
    output_.move(
        [&](int at) {
          *reinterpret_cast<uint4*>(output_.global + at) = shared_at<uint4>(output_.offset + at);
        },
        [&](int at) { output_.global[at] = shared_at<u8>(output_.offset + at); });
  }

  static constexpr int size = sizeof(T);

  int left;
  int y;
  int count;

 private:
  FUNCTION Piece place(const Plane& plane, int x, int row, int pixels) {
    const int pixel_bytes = plane.channels * size;
    u8* const first = row_of(plane, row) + x * pixel_bytes;
    const int offset = free_ + static_cast<int>(reinterpret_cast<std::uintptr_t>(first) % slack);
    free_ += pixels * pixel_bytes + slack;
    return {first, min(pixels, plane.width - x) * pixel_bytes, offset};
  }

  const TunedArgs& p_;
  int free_;
  Piece output_;
};

/// Where this lane finds its samples of each source in shared memory, one after another.
template <class T, int count>
class Sources {
 public:
  /// The inputs after the first have a pixel for every 2^shift_x by 2^shift_y of the output's.
  FUNCTION Sources(const TunedArgs& p, WarpRow<T>& row, int shift_x, int shift_y) {
#pragma unroll 1
    for (int input = 0; input < p.tiling.entries; ++input) {
      const Plane plane = input_of(p, input);
      const int across = input > 0 ? shift_x : 0;
      const int down = input > 0 ? shift_y : 0;
      const int first = row.fetch(plane, (row.left + p.args.left) >> across,
                                  (row.y + p.args.top) >> down, p.tiling.width >> across);
      UNROLL for (int k = 0; k < count; ++k) {
        if (p.args.source_input[k] != input) continue;
        const int sample = (lane_index() >> across) * plane.channels + p.args.source_channel[k];
        offsets_[k] = first + sample * row.size;
        steps_[k] = (warp_lanes >> across) * plane.channels * row.size;
      }
    }
  }

  FUNCTION T next(int k) {
    const T sample = shared_at<T>(offsets_[k]);
    offsets_[k] += steps_[k];
    return sample;
  }

 private:
  int offsets_[count]{};
  int steps_[count]{};
};

template <class T, int channels>
__global__ __launch_bounds__(threads) void shuffle(const __grid_constant__ TunedArgs p) {
  WarpRow<T> row(p);
  await_earlier_kernels();
  if (!row.exists()) return;
  Sources<T, channels> sources(p, row, 0, 0);
  row.template finish<channels>([&](int /*x*/, T* pixel) {
    UNROLL for (int c = 0; c < channels; ++c) pixel[c] = sources.next(c);
  });
}

template <class T, int channels>
__global__ __launch_bounds__(threads) void mix_pixels(const __grid_constant__ TunedArgs p) {
  const Matrix matrix = *reinterpret_cast<const Matrix*>(p.weights);
  WarpRow<T> row(p);
  await_earlier_kernels();
  if (!row.exists()) return;
  Sources<T, 3> sources(p, row, p.args.step_x - 1, p.args.step_y - 1);
  row.template finish<channels>([&](int /*x*/, T* pixel) {
    float values[3];
    UNROLL for (int k = 0; k < 3; ++k) values[k] = to_float(sources.next(k));
    matrix.apply<channels>(p.args, values, pixel);
  });
}

template <class T, int channels>
__global__ __launch_bounds__(threads) void mix_blocks(const __grid_constant__ TunedArgs p) {
  const Matrix matrix = *reinterpret_cast<const Matrix*>(p.weights);
  const Plane in = input_of(p);
  WarpRow<T> row(p);
  await_earlier_kernels();
  if (!row.exists()) return;
  const auto fetch = [&](int y) { return row.fetch(in, 2 * row.left, y, 2 * p.tiling.width); };
  const bool is_square = p.args.step_y == 2;
  const int upper = fetch(row.y * p.args.step_y);
  const int lower = is_square ? fetch(min(2 * row.y + 1, in.height - 1)) : upper;
  const int last = in.width - 1 - 2 * row.left;
  row.template finish<channels>([&](int x, T* pixel) {
    const int left = 2 * x * in.channels * row.size;
    const int right = min(2 * x + 1, last) * in.channels * row.size;
    float values[3];
    UNROLL for (int k = 0; k < 3; ++k) {
      const auto at = [&](int offset) {
        return shared_at<T>(offset + p.args.source_channel[k] * row.size);
      };
      auto sum = T{0} + at(upper + left) + at(upper + right);
      if (is_square) sum = sum + at(lower + left) + at(lower + right);
      values[k] = to_float(sum);
    }
    matrix.apply<channels>(p.args, values, pixel);
  });
}

template <class T>
KernelAddress shuffle_for(int channels) {
  const decltype(&shuffle<T, 1>) kernels[] = {shuffle<T, 1>, shuffle<T, 2>, shuffle<T, 3>,
                                              shuffle<T, 4>};
  return reinterpret_cast<KernelAddress>(kernels[channels - 1]);
}

template <class T>
KernelAddress mix_for(int channels, bool gathers) {
  if (gathers) {
    return reinterpret_cast<KernelAddress>(channels == 1 ? mix_blocks<T, 1> : mix_blocks<T, 2>);
  }
  return reinterpret_cast<KernelAddress>(channels == 1 ? mix_pixels<T, 1> : mix_pixels<T, 3>);
}

}  // namespace

KernelAddress shuffle_kernel(int sample_bytes, int channels) {
  if (sample_bytes == 1) return shuffle_for<u8>(channels);
  return sample_bytes == 2 ? shuffle_for<u16>(channels) : shuffle_for<u32>(channels);
}

KernelAddress mix_kernel(int sample_bytes, int channels, bool gathers) {
  if (sample_bytes == 1) return mix_for<u8>(channels, gathers);
  return sample_bytes == 2 ? mix_for<u16>(channels, gathers) : mix_for<float>(channels, gathers);
}

}  // namespace pixlane::cuda::channels
