// A Resample with few taps, X_TAPS by Y_TAPS, straight from the input. The weights are those of the
// portable bodies.

KERNEL(resample) {
  const Plane in = INPUT(0);
  const Plane out = OUTPUT;
  const Tile tile = OWN_TILE;
  const int index = tile.left + OWN_COLUMN;
  if (index >= row_samples(out) || OWN_ROW >= tile.rows) return;
  GLOBAL const int* const first_rows = (GLOBAL const int*)weights;
  GLOBAL const float* const y_taps = (GLOBAL const float*)weights + args.count;
  GLOBAL const int* const first_columns = first_rows + args.count * (1 + Y_TAPS);
  int firsts[LANES];
  float x_taps[LANES][X_TAPS];
  UNROLL for (int k = 0; k < LANES; ++k) {
    const u32 sample = min(index + k, row_samples(out) - 1);
    const u32 x = sample / CHANNELS;
    firsts[k] = first_columns[x] * CHANNELS + sample % CHANNELS;
    UNROLL for (int i = 0; i < X_TAPS; ++i) {
      x_taps[k][i] = ((GLOBAL const float*)first_columns)[out.width + x * X_TAPS + i];
    }
  }

  // No branch parts the rows, so that all of their loads can be in flight at once.
  float sums[ROWS][LANES];
  UNROLL for (int row = 0; row < ROWS; ++row) {
    const int y = tile.top + min(OWN_ROW + row, tile.rows - 1);
    UNROLL for (int k = 0; k < LANES; ++k) {
      sums[row][k] = 0.0f;
      UNROLL for (int i = 0; i < X_TAPS; ++i) {
        float column = 0.0f;
        UNROLL for (int j = 0; j < Y_TAPS; ++j) {
          GLOBAL const IN* const from = (GLOBAL const IN*)row_of(in, first_rows[y] + j);
          column = fma(y_taps[y * Y_TAPS + j], (float)from[firsts[k] + i * CHANNELS], column);
        }
        sums[row][k] = fma(x_taps[k][i], column, sums[row][k]);
      }
    }
  }
  UNROLL for (int row = 0; row < ROWS; ++row) {
    if (OWN_ROW + row < tile.rows) {
      store_lanes(out, index, tile.top + OWN_ROW + row,
                  stored(PICK(float, sums[row]), args.lowest, args.highest));
    }
  }
}
