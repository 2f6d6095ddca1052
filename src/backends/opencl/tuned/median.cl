// WindowMedian. The host writes out the sorting NETWORK for a column of ROWS windows. A work-item
// makes one word of each of its rows.

#if OUT_IS_FLOAT
typedef float Sorted;
#define lesser fmin
#define greater fmax
// fmin takes the number over a NaN.
#define SORTED(word) fmin(as_float(word), INFINITY)
#else
// Integers are compared two at a time, as the halves of a word.
typedef u32 Sorted;
#define SORTED(word) (word)
#ifdef HALVES_IN_PTX
#define COMPARE(order) asm(#order "." HALVES_IN_PTX " %0, %0, %1;" : "+r"(a) : "r"(b))
#else
#define COMPARE(order) a = as_uint(order(JOIN(as_, HALVES)(a), JOIN(as_, HALVES)(b)))
#endif

INLINE u32 lesser(u32 a, u32 b) {
  COMPARE(min);
  return a;
}

INLINE u32 greater(u32 a, u32 b) {
  COMPARE(max);
  return a;
}
#endif

INLINE u32 word_at(LOCAL const u32* words, int byte) {
  const int shift = 8 * (byte % 4);
  return shift == 0 ? words[byte / 4]
                    : words[byte / 4] >> shift | words[byte / 4 + 1] << 32 - shift;
}

// A half's order is that of its upper byte, so u8 needs no mask. One pass sorts the odd samples,
// and another, from a byte further left, the even ones.
#define PASSES (sizeof(CELL) == 1 ? 2 : 1)
#define TAP(row, tap) \
  SORTED(word_at(corner, ((row)*PITCH + LEAD - BEFORE + (tap)*CHANNELS) * sizeof(CELL) - pass))
#define MEDIAN(row, value) \
  medians[row] =           \
      pass == 0 ? as_uint(value) : bitselect(medians[row], as_uint(value) >> 8, 0x00FF00FFu)

KERNEL(median) {
  LOCAL_ARRAY(CELL, cells, CELL_COUNT);
  const Plane out = OUTPUT;
  const Tile tile = OWN_TILE;
  load_tile(cells, INPUT(0), args.window, tile, row_samples(out));
  if (tile.left + OWN_COLUMN >= row_samples(out) || OWN_ROW >= tile.rows) return;
  LOCAL const u32* const corner = (LOCAL const u32*)(cells + OWN_ROW * PITCH + OWN_COLUMN);
  u32 medians[ROWS];
  UNROLL for (int pass = 0; pass < PASSES; ++pass) { NETWORK; }
  UNROLL for (int row = 0; row < ROWS; ++row) {
    if (OWN_ROW + row >= tile.rows) continue;
    store_run(plane_of_bytes(out, CHANNELS * sizeof(CELL)), (tile.left + OWN_COLUMN) * sizeof(CELL),
              tile.top + OWN_ROW + row, medians + row, 4);
  }
}
