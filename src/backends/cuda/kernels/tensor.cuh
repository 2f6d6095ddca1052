// 8-bit integer matrix products, which are exact. With g = lane / 4 and t = lane % 4, a register of
// A holds 4 bytes of row g (or g + 8) from column 4t, one of B the same of column g, and the sums
// are rows g and g + 8 of columns 2t and 2t + 1.
#pragma once

#include "backends/cuda/kernels/tile_loader.cuh"

namespace pixlane::cuda {

/// Four 8x16-byte matrices. Lane 8m + r gives the address of row r of matrix m.
FUNCTION uint4 load_matrices(u32 row_address) {
  uint4 m;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(m.x), "=r"(m.y), "=r"(m.z), "=r"(m.w)
               : "r"(row_address));
  return m;
}

enum class Bytes { unsigned_bytes, signed_bytes };

#define PIXLANE_FOR_B(kind, before, after, ...)        \
  if constexpr ((kind) == Bytes::signed_bytes) {       \
    asm(before ".s32.u8.s8.s32 " after : __VA_ARGS__); \
  } else {                                             \
    asm(before ".s32.u8.u8.s32 " after : __VA_ARGS__); \
  }

/// sums += (16x16 unsigned bytes) x (16x8 bytes).
template <Bytes kind>
FUNCTION void multiply_16(int4& sums, uint2 a, u32 b) {
#if __CUDA_ARCH__ >= 800
  PIXLANE_FOR_B(kind, "mma.sync.aligned.m16n8k16.row.col",
                "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};", "+r"(sums.x), "+r"(sums.y),
                "+r"(sums.z), "+r"(sums.w)
                : "r"(a.x), "r"(a.y), "r"(b))
#else
  PIXLANE_FOR_B(kind, "mma.sync.aligned.m8n8k16.row.col", "{%0, %1}, {%2}, {%3}, {%0, %1};",
                "+r"(sums.x), "+r"(sums.y)
                : "r"(a.x), "r"(b))
  PIXLANE_FOR_B(kind, "mma.sync.aligned.m8n8k16.row.col", "{%0, %1}, {%2}, {%3}, {%0, %1};",
                "+r"(sums.z), "+r"(sums.w)
                : "r"(a.y), "r"(b))
#endif
}

/// sums += (16x32 unsigned bytes) x (32x8 bytes).
template <Bytes kind>
FUNCTION void multiply_32(int4& sums, uint4 a, u32 b0, u32 b1) {
#if __CUDA_ARCH__ >= 800
  PIXLANE_FOR_B(kind, "mma.sync.aligned.m16n8k32.row.col",
                "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};", "+r"(sums.x),
                "+r"(sums.y), "+r"(sums.z), "+r"(sums.w)
                : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b0), "r"(b1))
#else
  multiply_16<kind>(sums, {a.x, a.y}, b0);
  multiply_16<kind>(sums, {a.z, a.w}, b1);
#endif
}

#undef PIXLANE_FOR_B

}  // namespace pixlane::cuda
