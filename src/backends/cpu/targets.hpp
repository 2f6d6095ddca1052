// Chooses the instruction sets that kernels are compiled for. Include it before any Highway header.
#pragma once

// Highway 1.0 compiles its VBMI and VNNI target only on request.
#define HWY_WANT_AVX3_DL

// All of these have fused multiply-add, which the f32 contracts need.
#ifdef PIXLANE_WITHOUT_AVX512
#define PIXLANE_SIMD_TARGETS (HWY_AVX2 | HWY_NEON)
#else
#define PIXLANE_SIMD_TARGETS (HWY_AVX3_DL | HWY_AVX3 | HWY_AVX2 | HWY_NEON)
#endif
#define HWY_DISABLED_TARGETS (~(PIXLANE_SIMD_TARGETS | HWY_EMU128 | HWY_SCALAR))

// False in the pass for Highway's fallback target, where the reference stands in for the kernels.
#define PIXLANE_HAS_SIMD ((HWY_TARGET & PIXLANE_SIMD_TARGETS) != 0)
