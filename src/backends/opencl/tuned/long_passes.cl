// The two passes of a separable filter that no tile holds, for all ROWS rows of a work-item at
// once. The rows share each tap and its border rule, and in the column pass the samples too. The
// sums are those of the portable bodies, in the same order.

#if IS_FIXED
#define CELL u32
#define ROW_SUM u64
#define ADD_PRODUCT(sum, tap, cell, Sum) sum += (Sum)(tap) * (cell)
#else
#define CELL float
#define ROW_SUM float
#define ADD_PRODUCT(sum, tap, cell, Sum) sum = fma(tap, cell, sum)
#endif

FUNCTION CELL cell_under(Plane in, struct WindowArgs window, int index, int y, int tap) {
  const int row = tap_y(in, window, y, tap);
#if IS_FIXED
  return (u32)(row < 0 ? window.fill : load_int(in, index, row));
#else
  return row < 0 ? 0.0f : load_float(in, index, row);
#endif
}

FUNCTION void column_pass(Plane in, Plane out, GLOBAL const CELL* taps,
                          const struct LaunchArgs* known, int index, int y) {
  if (index >= in.width * in.channels) return;
  CELL cells[ROWS];
  CELL sums[ROWS] = {0};
  UNROLL for (int row = 1; row < ROWS; ++row) cells[row] =
      cell_under(in, known->window, index, y, row - 1);
#pragma unroll 8
  for (int j = 0; j < known->window.height; ++j) {
    UNROLL for (int row = 1; row < ROWS; ++row) cells[row - 1] = cells[row];
    cells[ROWS - 1] = cell_under(in, known->window, index, y, j + ROWS - 1);
    UNROLL for (int row = 0; row < ROWS; ++row) ADD_PRODUCT(sums[row], taps[j], cells[row], CELL);
  }
  UNROLL for (int row = 0; row < ROWS; ++row)((GLOBAL CELL*)row_of(out, y + row))[index] =
      sums[row];
}

FUNCTION void row_pass(Plane in, Plane out, GLOBAL const CELL* taps, const struct LaunchArgs* known,
                       int index, int y) {
  if (index >= out.width * out.channels) return;
  taps += known->window.height;
  const int bits = out.type == type_u8 ? 8 : 16;
  const CELL fill = IS_FIXED ? (u32)known->window.fill << bits : 0;
  ROW_SUM sums[ROWS];
  UNROLL for (int row = 0; row < ROWS; ++row) sums[row] = IS_FIXED ? 1u << (2 * bits - 1) : 0;
  for (int i = 0; i < known->window.width; ++i) {
    const int x = tap_x(in, known->window, index / out.channels, i);
    const int source = x * in.channels + index % out.channels;
    UNROLL for (int row = 0; row < ROWS; ++row) {
      const CELL cell = x < 0 ? fill : ((GLOBAL const CELL*)row_of(in, y + row))[source];
      ADD_PRODUCT(sums[row], taps[i], cell, ROW_SUM);
    }
  }
  UNROLL for (int row = 0; row < ROWS; ++row) {
#if IS_FIXED
    store_int(out, index, y + row, (int)(sums[row] >> (2 * bits)));
#else
    store_float(out, index, y + row, sums[row], known->lowest, known->highest);
#endif
  }
}
