// What the tuned kernels share. Each is compiled by itself, with the capitals that its plan
// defines. A work-group is ACROSS by DOWN work-items, and each of those makes ROWS rows of
// ITEM_SAMPLES neighbouring samples, in vectors of LANES. Nothing depends on the width of a warp.

#undef KERNEL
#define KERNEL(name)                                                                             \
  __kernel __attribute__((reqd_work_group_size(GROUP_ITEMS, 1, 1))) void pixlane_tuned(          \
      GLOBAL u8* restrict input0, GLOBAL u8* restrict input1, GLOBAL u8* restrict input2,        \
      GLOBAL u8* restrict input3, GLOBAL u8* restrict output, GLOBAL const u8* restrict weights, \
      const struct LaunchArgs args)
#define GROUP_ITEMS (ACROSS * DOWN)
#define TILE_WIDTH (ACROSS * ITEM_SAMPLES)
#define TILE_HEIGHT (DOWN * ROWS)
#define ROUND_UP(value, multiple) (((value) + (multiple)-1) / (multiple) * (multiple))
#define JOIN_WORDS(first, second) first##second
#define JOIN(first, second) JOIN_WORDS(first, second)

// PICK makes a vector of the values from `from` on, and SPREAD does the reverse. They go element by
// element, so that a private array can stay in registers.
#define PICK_4(from) (from)[0], (from)[1], (from)[2], (from)[3]
#define SPREAD_4(vector, to) \
  (to)[0] = (vector).x, (to)[1] = (vector).y, (to)[2] = (vector).z, (to)[3] = (vector).w
#if LANES == 1
#define VECTOR(type) type
#define PICK(type, from) (from)[0]
#define SPREAD(vector, to) (to)[0] = (vector)
#elif LANES == 4
#define VECTOR(type) JOIN(type, 4)
#define PICK(type, from) (VECTOR(type))(PICK_4(from))
#define SPREAD SPREAD_4
#else
#define VECTOR(type) JOIN(type, 16)
#define PICK(type, from) \
  (VECTOR(type))(PICK_4(from), PICK_4((from) + 4), PICK_4((from) + 8), PICK_4((from) + 12))
#define SPREAD(vector, to)                                          \
  SPREAD_4((vector).s0123, to), SPREAD_4((vector).s4567, (to) + 4), \
      SPREAD_4((vector).s89ab, (to) + 8), SPREAD_4((vector).scdef, (to) + 12)
#endif
#define CONVERT(type) JOIN(convert_, VECTOR(type))
#define AS(type) JOIN(as_, VECTOR(type))

// Adding this rounds a float to a whole number, which its low bits then hold. GPUs add several
// times as fast as they convert.
#define ROUNDER 12582912.0f
#define ROUNDER_BITS 0x4B400000

// Where a work-item's samples start, within its work-group's tile.
#define OWN_COLUMN (LOCAL_ID % ACROSS * ITEM_SAMPLES)
#define OWN_ROW (LOCAL_ID / ACROSS * ROWS)

typedef struct {
  int left;  // In samples.
  int top;
  int rows;
} Tile;

INLINE Tile tile_of(int first_row, int end_row, u32 across) {
  const int top = first_row + (int)(GROUP_ID / across) * TILE_HEIGHT;
  const Tile tile = {(int)(GROUP_ID % across) * TILE_WIDTH, top, min(TILE_HEIGHT, end_row - top)};
  return tile;
}
#define OWN_TILE tile_of(args.first_row, args.end_row, args.groups_per_row)

INLINE int row_samples(Plane plane) { return plane.width * plane.channels; }

INLINE Plane plane_of_bytes(Plane plane, int pixel_bytes) {
  plane.width *= pixel_bytes;
  plane.channels = 1;
  return plane;
}

INLINE bool rows_are_aligned(Plane plane, int bytes) {
  return (((size_t)plane.data | (size_t)plane.stride) & (bytes - 1)) == 0;
}

// From a row of `plane` that has `room` samples left. Lanes beyond those repeat the last.
#define LOAD_LANES(samples, type, from, room, plane)                         \
  if (room >= LANES && rows_are_aligned(plane, sizeof(VECTOR(type)))) {      \
    samples = *(GLOBAL const VECTOR(type)*)from;                             \
  } else {                                                                   \
    type each[LANES];                                                        \
    UNROLL for (int k = 0; k < LANES; ++k) each[k] = from[min(k, room - 1)]; \
    samples = PICK(type, each);                                              \
  }

// LANES whole pixels. With a branch for each sample, compilers would put off its sum until then,
// and hold all the operands in registers.
INLINE void store_pixels(Plane out, int index, int y, const OUT* samples) {
  GLOBAL OUT* const to = (GLOBAL OUT*)row_of(out, y) + index;
  const int room = row_samples(out) - index;
  if (room >= ITEM_SAMPLES && rows_are_aligned(out, sizeof(VECTOR(OUT)))) {
    UNROLL for (int k = 0; k < ITEM_SAMPLES; k += LANES) {
      *(GLOBAL VECTOR(OUT)*)(to + k) = PICK(OUT, samples + k);
    }
    return;
  }
  UNROLL for (int k = 0; k < ITEM_SAMPLES; ++k) {
    if (k - k % CHANNELS < room) to[k] = samples[k];
  }
}

// `index` is a multiple of LANES. What would pass the end of the row is dropped.
INLINE void store_lanes(Plane out, int index, int y, VECTOR(OUT) samples) {
  GLOBAL OUT* const to = (GLOBAL OUT*)row_of(out, y) + index;
  const int room = row_samples(out) - index;
  if (room >= LANES && rows_are_aligned(out, sizeof samples)) {
    *(GLOBAL VECTOR(OUT)*)to = samples;
    return;
  }
  OUT each[LANES];
  SPREAD(samples, each);
  UNROLL for (int k = 0; k < LANES; ++k) {
    if (k < room) to[k] = each[k];
  }
}

// As store_float.
INLINE VECTOR(OUT) stored(VECTOR(float) values, int lowest, int highest) {
#if OUT_IS_FLOAT
  return values;
#else
  const VECTOR(float) numbers = values == values ? values : (VECTOR(float))0.0f;
  const VECTOR(float) clamped = fmin(fmax(numbers, (float)lowest), (float)highest);
  return CONVERT(OUT)(AS(int)(clamped + ROUNDER) - ROUNDER_BITS);
#endif
}
