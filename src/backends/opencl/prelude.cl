// The OpenCL spelling of what the portable bodies use.
#pragma OPENCL FP_CONTRACT OFF

typedef uchar u8;
typedef ushort u16;
typedef short i16;
typedef uint u32;
typedef ulong u64;
typedef long i64;

#define KERNEL(name)                                                                    \
  __kernel __attribute__((reqd_work_group_size(group_size, 1, 1))) void pixlane_##name( \
      GLOBAL u8* input0, GLOBAL u8* input1, GLOBAL u8* input2, GLOBAL u8* input3,       \
      GLOBAL u8* output, GLOBAL const u8* weights, const struct LaunchArgs args)
#define FUNCTION static inline
#define INLINE static inline __attribute__((always_inline))
#define GLOBAL __global
#define LOCAL __local
#define LOCAL_POINTER __local
#define TEAM_POINTER __local
#define GROUP_ID ((u32)get_group_id(0))
#define LOCAL_ID ((int)get_local_id(0))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define ATOMIC_ADD atomic_add
#define LOCAL_ATOMIC_ADD atomic_add
#define FLOAT_AS_BITS as_uint
#define BITS_AS_FLOAT as_float
#define UNROLL _Pragma("unroll")
