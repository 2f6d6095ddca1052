// A thread's samples in registers, moved with the widest loads and stores that their plane allows.
#pragma once

#include <type_traits>

#include "backends/cuda/kernels/point_entries.hpp"
#include "backends/cuda/kernels/tiles.cuh"

namespace pixlane::cuda {

/// Where a patch starts, with `x` in samples, and how many rows from there may be touched.
struct Place {
  int x;
  int y;
  int rows;
};

/// Up to 16 bytes at any alignment. Inlined, these would crowd the common case out of registers.
inline __device__ __noinline__ uint4 load_piecewise(const u8* from, int bytes) {
  const bool aligned = reinterpret_cast<std::uintptr_t>(from) % 4 == 0;
  const auto word = [&](int x) { return load_word(from, x, bytes, aligned); };
  return {word(0), word(4), word(8), word(12)};
}

inline __device__ __noinline__ void store_piecewise(u8* to, int bytes, uint4 vector) {
  const bool aligned = reinterpret_cast<std::uintptr_t>(to) % 4 == 0;
  const u32 words[] = {vector.x, vector.y, vector.z, vector.w};
  UNROLL for (int i = 0; i < 4; ++i) store_word(to, 4 * i, bytes, aligned, words[i]);
}

/// `run` neighbouring samples of `size` bytes from each of `rows` rows. The place's `x` is a
/// multiple of `run`. What lies outside the plane or the place is unspecified, and is not stored.
template <int size, int run, int rows>
class Patch {
 public:
  static constexpr int count = run * rows;

  FUNCTION void load(const Plane& plane, Place place) {
    const int x = place.x * size;
    const int end = plane.width * plane.channels * size;
    if (x >= end || place.rows <= 0) return;
    const auto row = [&](int r) { return row_of(plane, place.y + min(r, place.rows - 1)); };
    if (rows_aligned(plane, sizeof(Vector)) && x + run * size <= end) {
      UNROLL for (int r = 0; r < rows; ++r) {
        const Vector vector = __ldg(reinterpret_cast<const Vector*>(row(r) + x));
        memcpy(words + r * row_words, &vector, sizeof vector);
      }
      return;
    }
    UNROLL for (int r = 0; r < rows; ++r) {
      const uint4 vector = load_piecewise(row(r) + x, min(end - x, run * size));
      memcpy(words + r * row_words, &vector, sizeof(Vector));
    }
  }

  FUNCTION void store(const Plane& plane, Place place) const {
    const int x = place.x * size;
    const int end = plane.width * plane.channels * size;
    if (x >= end) return;
    const bool is_whole = rows_aligned(plane, sizeof(Vector)) && x + run * size <= end;
    UNROLL for (int r = 0; r < rows; ++r) {
      if (r >= place.rows) break;
      u8* const row = row_of(plane, place.y + r);
      union {
        uint4 longest;
        Vector own;
      } vector{};
      memcpy(&vector, words + r * row_words, sizeof(Vector));
      if (is_whole) {
        *reinterpret_cast<Vector*>(row + x) = vector.own;
      } else {
        store_piecewise(row + x, min(end - x, run * size), vector.longest);
      }
    }
  }

  /// Sample `i`, under the higher bytes of `above`.
  FUNCTION u32 at(int i, u32 above = 0) const {
    if constexpr (size == 1) return __byte_perm(words[i / 4], above, 0x7650 + i % 4);
    if constexpr (size == 2) return __byte_perm(words[i / 2], above, 0x7610 + i % 2 * 0x22);
    return words[i];
  }

  /// Each sample becomes the low bytes of `sample(i)`.
  template <class Sample>
  FUNCTION void fill(Sample sample) {
    const auto two_bytes = [&](int i) { return __byte_perm(sample(i), sample(i + 1), 0x40); };
    UNROLL for (int i = 0; i < rows * row_words; ++i) {
      if constexpr (size == 1)
        words[i] = __byte_perm(two_bytes(4 * i), two_bytes(4 * i + 2), 0x5410);
      if constexpr (size == 2) words[i] = __byte_perm(sample(2 * i), sample(2 * i + 1), 0x5410);
      if constexpr (size == 4) words[i] = sample(i);
    }
  }

  u32 words[count * size / 4] = {};

 private:
  static constexpr int row_words = run * size / 4;
  using Vector =
      std::conditional_t<row_words == 4, uint4, std::conditional_t<row_words == 2, uint2, u32>>;
  static_assert(sizeof(Vector) == run * size);
};

namespace patches {

/// In a kernel whose widest samples have `widest` bytes.
template <int size, int widest>
using ThreadPatch = Patch<size, run<widest>, rows<widest>>;

template <int widest>
FUNCTION Place thread_place(const TunedArgs& p) {
  const Tile tile = tile_at(p, blockIdx.x);
  const int row = warp_index() * rows<widest>;
  return {tile.left + lane_index() * run<widest>, tile.top + row, tile.rows - row};
}

}  // namespace patches
}  // namespace pixlane::cuda
