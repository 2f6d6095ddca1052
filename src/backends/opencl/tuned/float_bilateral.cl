// FloatBilateral. A work-item takes LANES pixels. COLORS is one less than CHANNELS where there is
// alpha, and EXP2 is the exponential to use. The weights are `space`.

#define RADIUS ANCHOR_X

// Adds one tap to one pixel's sums.
INLINE void add_tap(float* sums, float* total, const float* tap, const float* centre,
                    float nearness, float color_scale) {
  float difference[COLORS];
  UNROLL for (int c = 0; c < COLORS; ++c) difference[c] = tap[c] - centre[c];
  float distance = fabs(difference[0]);
  UNROLL for (int c = 1; c < COLORS; ++c) distance += fabs(difference[c]);
  const float scaled = distance * color_scale;
  const float exponent = fma(-scaled, scaled, nearness);
  const float weight = EXP2(exponent) * (COLORS < CHANNELS ? tap[CHANNELS - 1] : 1.0f);
  // Choosing between finished values compiles to no branch.
  const bool counts = exponent > MIN_EXPONENT;
  UNROLL for (int c = 0; c < COLORS; ++c) {
    const float sum = fma(weight, difference[c], sums[c]);
    sums[c] = counts ? sum : sums[c];
  }
  const float grown = *total + weight;
  *total = counts ? grown : *total;
}

KERNEL(float_bilateral) {
  LOCAL_ARRAY(float, cells, CELL_COUNT);
  const Plane out = OUTPUT;
  const Tile tile = OWN_TILE;
  GLOBAL const float* const space = (GLOBAL const float*)weights + RADIUS * WINDOW_WIDTH + RADIUS;
  load_tile(cells, INPUT(0), args.window, tile, row_samples(out));
  if (tile.left + OWN_COLUMN >= row_samples(out)) return;

#pragma unroll 1
  for (int row = OWN_ROW; row < min(OWN_ROW + ROWS, tile.rows); ++row) {
    float middle[SPAN];
    LOAD_SPAN(float, middle, float, cells + (row + RADIUS) * PITCH)
    float* const centres = middle + SPAN_START + BEFORE;
    float sums[ITEM_SAMPLES] = {0};
    float totals[LANES] = {0};
#if RADIUS <= 4
#pragma unroll
#else
#pragma unroll 1
#endif
    for (int dy = -RADIUS; dy <= RADIUS; ++dy) {
      float span[SPAN];
      LOAD_SPAN(float, span, float, cells + (row + RADIUS + dy) * PITCH)
      UNROLL for (int dx = -RADIUS; dx <= RADIUS; ++dx) {
        if (dx * dx + dy * dy > RADIUS * RADIUS) continue;
        const float nearness = space[(int)abs(dy) * WINDOW_WIDTH + (int)abs(dx)];
        UNROLL for (int k = 0; k < ITEM_SAMPLES; k += CHANNELS) {
          add_tap(sums + k, totals + k / CHANNELS, span + SPAN_START + BEFORE + dx * CHANNELS + k,
                  centres + k, nearness, args.scale);
        }
      }
    }
    UNROLL for (int k = 0; k < ITEM_SAMPLES; ++k) {
      if (k % CHANNELS >= COLORS) continue;
      const float total = totals[k / CHANNELS];
      // A branch on the total would draw all the sums into it, and their operands would wait in
      // registers.
      centres[k] = bitselect(centres[k], centres[k] + sums[k] / total, as_float(-(total != 0.0f)));
    }
    OUT samples[ITEM_SAMPLES];
    UNROLL for (int k = 0; k < ITEM_SAMPLES; k += LANES) {
      const VECTOR(OUT) vector = stored(PICK(float, centres + k), args.lowest, args.highest);
      SPREAD(vector, samples + k);
    }
    store_pixels(out, tile.left + OWN_COLUMN, tile.top + row, samples);
  }
}
