// A Mix from u8 to u8. A work-item makes ITEM_SAMPLES pixels of a row. The weights are the matrix,
// row by row, and then the offsets.

#define INPUT_ROWS (GATHERS ? STEP_Y : 1)

// The pixel of `input` from which the output's pixel `x` takes its samples, or the first of them.
INLINE int source_of(int input, int x, int step) {
  return GATHERS ? x * step : input > 0 ? x / step : x;
}

KERNEL(mix) {
  const int channels[INPUTS] = {INPUT_CHANNELS};
  const int source_inputs[3] = {SOURCE_INPUTS};
  const int source_channels[3] = {SOURCE_CHANNELS};
  const Tile tile = OWN_TILE;
  const int x = tile.left + OWN_COLUMN;
  const int y = tile.top + OWN_ROW;
  if (x >= args.output.width || OWN_ROW >= tile.rows) return;

  u32 words[INPUTS][INPUT_ROWS][ITEM_SAMPLES * STEP_X];
  UNROLL for (int input = 0; input < INPUTS; ++input) {
    const Plane in = plane_of_bytes(INPUT_AT(input), channels[input]);
    UNROLL for (int j = 0; j < INPUT_ROWS; ++j) {
      load_run(words[input][j], in, channels[input], source_of(input, x, STEP_X) * channels[input],
               min(source_of(input, y, STEP_Y) + j, in.height - 1),
               source_of(input, ITEM_SAMPLES, STEP_X) * channels[input]);
    }
  }

  GLOBAL const float* const matrix = (GLOBAL const float*)weights;
  u32 results[ITEM_SAMPLES * OUT_CHANNELS / 4] = {0};
  UNROLL for (int pixel = 0; pixel < ITEM_SAMPLES; ++pixel) {
    float values[3];
    UNROLL for (int k = 0; k < 3; ++k) {
      const int input = source_inputs[k];
      u32 sum = 0;
      UNROLL for (int j = 0; j < INPUT_ROWS; ++j) {
        UNROLL for (int i = 0; i < (GATHERS ? STEP_X : 1); ++i) {
          const int column = source_of(input, pixel, STEP_X) + i;
          sum += byte_of(words[input][j], column * channels[input] + source_channels[k]);
        }
      }
      values[k] = small_float(sum);
    }
    UNROLL for (int c = 0; c < OUT_CHANNELS; ++c) {
      float sum = matrix[9 + c];
      UNROLL for (int k = 0; k < 3; ++k) sum = fma(matrix[3 * c + k], values[k], sum);
      put_byte(results, pixel * OUT_CHANNELS + c, stored_byte(sum, args.lowest, args.highest));
    }
  }
  store_run(plane_of_bytes(OUTPUT, OUT_CHANNELS), x * OUT_CHANNELS, y, results,
            ITEM_SAMPLES * OUT_CHANNELS);
}
