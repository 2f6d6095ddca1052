// FixedDense, with weights of 32 bits unless PAIRS is set, and FloatDense. In a small window the
// rows are unrolled too, and a span then serves every output row that it lies under.

#if PIECE == 16
#define VALUE int
#define START args.bias
#define WEIGH(sums, weight, samples) sums += (weight) * (samples)
#else
#define VALUE float
#define START args.delta
#define WEIGH(sums, weight, samples) \
  if (!HAS_ZEROS || (weight) != 0.0f) sums = fma((VECTOR(float))(weight), samples, sums)
#endif

#if PAIRS
// On a device with dot products of bytes, a weight is two taps of 16 bits. One word holds the bytes
// under them for two neighbouring outputs.
#define ROW_WEIGHTS ((WINDOW_WIDTH + 1) / 2)

INLINE void add_row(VECTOR(int) * sums, LOCAL const uchar* cells, GLOBAL const int* taps) {
  u32 words[SPAN / 4 + 2];
  UNROLL for (int k = 0; k < SPAN; k += LANES) {
    LOCAL const uchar* const from = cells + LEAD + OWN_COLUMN - ROUND_UP(BEFORE, LANES) + k;
#if LANES == 4
    words[k / 4] = *(LOCAL const u32*)from;
#else
    const uint4 four = *(LOCAL const uint4*)from;
    SPREAD_4(four, words + k / 4);
#endif
  }
  words[SPAN / 4] = words[SPAN / 4 + 1] = 0;
  int each[LANES];
  SPREAD(*sums, each);
  UNROLL for (int pair = 0; pair < ROW_WEIGHTS; ++pair) {
    UNROLL for (int k = 0; k < LANES; ++k) {
      const int at = SPAN_START + k + 2 * pair * CHANNELS;
      u32 bytes;
      asm("prmt.b32 %0, %1, %2, %3;"
          : "=r"(bytes)
          : "r"(words[at / 4]), "r"(words[at / 4 + 1]),
            "r"(0x1111 * (at & 2) + 0x1010 * CHANNELS + 0x1100));
      if (at % 2 == 0) {
        asm("dp2a.lo.s32.u32 %0, %1, %2, %0;" : "+r"(each[k]) : "r"(taps[pair]), "r"(bytes));
      } else {
        asm("dp2a.hi.s32.u32 %0, %1, %2, %0;" : "+r"(each[k]) : "r"(taps[pair]), "r"(bytes));
      }
    }
  }
  *sums = PICK(int, each);
}
#else
#define ROW_WEIGHTS WINDOW_WIDTH

INLINE void add_row(VECTOR(VALUE) * sums, LOCAL const CELL* cells, GLOBAL const VALUE* taps) {
  VALUE span[SPAN];
  LOAD_SPAN(VALUE, span, CELL, cells)
  UNROLL for (int i = 0; i < WINDOW_WIDTH; ++i) {
    WEIGH(*sums, taps[i], PICK(VALUE, span + SPAN_START + i * CHANNELS));
  }
}
#endif

KERNEL(dense) {
  LOCAL_ARRAY(CELL, cells, CELL_COUNT);
  const Plane out = OUTPUT;
  const Tile tile = OWN_TILE;
  load_tile(cells, INPUT(0), args.window, tile, row_samples(out));
  if (tile.left + OWN_COLUMN >= row_samples(out) || OWN_ROW >= tile.rows) return;

  VECTOR(VALUE) sums[ROWS];
  UNROLL for (int row = 0; row < ROWS; ++row) sums[row] = START;
#if WINDOW_WIDTH * WINDOW_HEIGHT <= 81
#pragma unroll
#else
#pragma unroll 1
#endif
  for (int j = 0; j < WINDOW_HEIGHT; ++j) {
    UNROLL for (int row = 0; row < ROWS; ++row) {
      add_row(&sums[row], cells + (OWN_ROW + row + j) * PITCH,
              (GLOBAL const VALUE*)weights + j * ROW_WEIGHTS);
    }
  }

  UNROLL for (int row = 0; row < ROWS; ++row) {
#if PIECE == 16
    const int odd_mask = args.shift > 0 ? 1 : 0;
    const int below_half = (1 << args.shift >> 1) - odd_mask;
    const VECTOR(int) rounded = sums[row] + below_half + (sums[row] >> args.shift & odd_mask);
    const VECTOR(OUT) samples = CONVERT(OUT)(
        clamp(rounded >> args.shift, (VECTOR(int))args.lowest, (VECTOR(int))args.highest));
#else
    const VECTOR(OUT) samples = stored(sums[row], args.lowest, args.highest);
#endif
    if (OWN_ROW + row < tile.rows)
      store_lanes(out, tile.left + OWN_COLUMN, tile.top + OWN_ROW + row, samples);
  }
}
