// FixedBilateral. A work-item takes LANES pixels. Neighbouring work-items read different copies of
// the range table, which keeps them in different memory banks. The table's ENTRIES end where it has
// become constant. The weights are ints: `space`, and then `range`.

#define RADIUS ANCHOR_X

INLINE int space_weight(GLOBAL const int* space, int dx, int dy) {
  // One address for equal distances, so that each weight is loaded once.
  const int across = abs(dx);
  const int down = abs(dy);
  return space[(RADIUS + min(across, down)) * WINDOW_WIDTH + RADIUS + max(across, down)];
}

KERNEL(bilateral) {
  LOCAL_ARRAY(uchar, cells, CELL_COUNT);
  LOCAL_ARRAY(int, range, ENTRIES* COPIES);
  const Plane out = OUTPUT;
  const Tile tile = OWN_TILE;
  GLOBAL const int* const space = (GLOBAL const int*)weights;
  for (u32 entry = LOCAL_ID; entry < ENTRIES * COPIES; entry += GROUP_ITEMS)
    range[entry] = space[WINDOW_WIDTH * WINDOW_HEIGHT + entry / COPIES];
  load_tile(cells, INPUT(0), args.window, tile, row_samples(out));
  if (tile.left + OWN_COLUMN >= row_samples(out)) return;

  LOCAL const int* const own_range = range + LOCAL_ID % COPIES;
#pragma unroll 1
  for (int row = OWN_ROW; row < min(OWN_ROW + ROWS, tile.rows); ++row) {
    uint middle[SPAN];
    LOAD_SPAN(uint, middle, uchar, cells + (row + RADIUS) * PITCH)
    const uint* const centres = middle + SPAN_START + BEFORE;
    uint sums[ITEM_SAMPLES] = {0};
    uint totals[LANES] = {0};
    UNROLL for (int dy = -RADIUS; dy <= RADIUS; ++dy) {
      uint span[SPAN];
      LOAD_SPAN(uint, span, uchar, cells + (row + RADIUS + dy) * PITCH)
      UNROLL for (int dx = -RADIUS; dx <= RADIUS; ++dx) {
        if (dx * dx + dy * dy > RADIUS * RADIUS) continue;
        const uint* const taps = span + SPAN_START + BEFORE + dx * CHANNELS;
        const int nearness = space_weight(space, dx, dy);
        UNROLL for (int k = 0; k < ITEM_SAMPLES; k += CHANNELS) {
          uint distance = 0;
          UNROLL for (int c = 0; c < CHANNELS; ++c) distance +=
              abs((int)(taps[k + c] - centres[k + c]));
          if (ENTRIES <= 255 * CHANNELS) distance = min(distance, ENTRIES - 1u);
          const uint weight = (uint)(own_range[distance * COPIES] * nearness + 16384) >> 15;
          UNROLL for (int c = 0; c < CHANNELS; ++c) sums[k + c] += weight * taps[k + c];
          totals[k / CHANNELS] += weight;
        }
      }
    }
    uchar samples[ITEM_SAMPLES];
    UNROLL for (int k = 0; k < ITEM_SAMPLES; ++k) {
      samples[k] = (uchar)((sums[k] + totals[k / CHANNELS] / 2) / totals[k / CHANNELS]);
    }
    store_pixels(out, tile.left + OWN_COLUMN, tile.top + row, samples);
  }
}
