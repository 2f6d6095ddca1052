// A Formula. IN0 to IN3 are its images' types, and STEPS lists what it does. Where vectors are all
// of bytes, RUNS is the number of images, and they are all loaded before any is used.

#if RUNS
#define LOAD_FLOATS(values, input) \
  UNROLL for (int k = 0; k < LANES; ++k) values[k] = small_float(byte_of(words[input], k));
#else
#define AS_FLOATS_float(samples) (samples)
#define AS_FLOATS_uchar(samples) (AS(float)(CONVERT(int)(samples) + ROUNDER_BITS) - ROUNDER)
#define AS_FLOATS_ushort AS_FLOATS_uchar
#define AS_FLOATS_short AS_FLOATS_uchar

#define LOAD_FLOATS(values, input)                                                   \
  {                                                                                  \
    const Plane in = INPUT(input);                                                   \
    GLOBAL const IN##input* const from = (GLOBAL const IN##input*)row_of(in, y) + x; \
    VECTOR(IN##input) samples;                                                       \
    LOAD_LANES(samples, IN##input, from, room, in)                                   \
    const VECTOR(float) floats = JOIN(AS_FLOATS_, IN##input)(samples);               \
    SPREAD(floats, values);                                                          \
  }
#endif

#define APPLY(index, op, w, low, high)                                               \
  UNROLL for (int k = 0; k < LANES; ++k) {                                           \
    v[k] = apply_step(op, (GLOBAL const struct StepArgs*)weights + (index), v[k], w, \
                      ((u32)x % CHANNELS + k % CHANNELS) % CHANNELS, low, high);     \
  }
#define STEP(index, op) APPLY(index, op, 0.0f, 0.0f, 0.0f)
#define STEP_WITH_IMAGE(index, op, input) LOAD_FLOATS(w, input) APPLY(index, op, w[k], 0.0f, 0.0f)
#define STEP_WITH_LIMITS(index, op, input)                            \
  APPLY(index, op, 0.0f, ((GLOBAL const float*)INPUT(input).data)[0], \
        ((GLOBAL const float*)INPUT(input).data)[1])

KERNEL(formula) {
  const Plane out = OUTPUT;
  const Tile tile = OWN_TILE;
  const int x = tile.left + OWN_COLUMN;
  const int room = row_samples(out) - x;
  if (room <= 0) return;
  // If this stayed a loop, compilers would hoist the addresses that only the end of a row needs.
  UNROLL for (int row = 0; row < ROWS; ++row) {
    if (OWN_ROW + row >= tile.rows) return;
    const int y = tile.top + OWN_ROW + row;
#if RUNS
    u32 words[RUNS][LANES / 4];
    UNROLL for (int input = 0; input < RUNS; ++input) {
      load_run(words[input], plane_of_bytes(INPUT_AT(input), CHANNELS), 1, x, y, LANES);
    }
#endif
    float v[LANES];
    float w[LANES];
    LOAD_FLOATS(v, 0)
    STEPS
#if RUNS
    u32 results[LANES / 4] = {0};
    UNROLL for (int k = 0; k < LANES; ++k) {
      put_byte(results, k, stored_byte(v[k], args.lowest, args.highest));
    }
    store_run(plane_of_bytes(out, CHANNELS), x, y, results, LANES);
#else
    store_lanes(out, x, y, stored(PICK(float, v), args.lowest, args.highest));
#endif
  }
}
