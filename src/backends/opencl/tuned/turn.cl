// A Gather that is_turn, with pixels taken as bytes. A tile waits in local memory, so that both
// the input and the output move along their rows, in words. The weights are the portable body's.

// With an odd number of words, the cells of a column lie in different banks.
#define PITCH (((TILE_HEIGHT * PIXEL_BYTES + 3) / 4 + 1) | 1)
#define ROW_WORDS (TILE_WIDTH * PIXEL_BYTES / 4)

KERNEL(turn) {
  LOCAL u32 cells[TILE_WIDTH * PITCH];
  const Plane in = plane_of_bytes(INPUT(0), PIXEL_BYTES);
  const Plane out = plane_of_bytes(OUTPUT, PIXEL_BYTES);
  const Tile tile = OWN_TILE;
  const int width = min(TILE_WIDTH, args.output.width - tile.left);
  GLOBAL const int* const rows = (GLOBAL const int*)weights + 4 + tile.left;
  GLOBAL const int* const columns = (GLOBAL const int*)weights + 4 + args.output.width + tile.top;
  const int first_column = columns[0];
  const int last_column = columns[tile.rows - 1];
  const int origin = min(first_column, last_column) * PIXEL_BYTES & -4;
  const int end = (max(first_column, last_column) + 1) * PIXEL_BYTES;

  u32 words[(TILE_WIDTH * PITCH + GROUP_ITEMS - 1) / GROUP_ITEMS];
  UNROLL for (int k = 0; k * GROUP_ITEMS < TILE_WIDTH * PITCH; ++k) {
    const u32 cell = k * GROUP_ITEMS + LOCAL_ID;
    const int first = origin + cell % PITCH * 4;
    words[k] = 0;
    if (cell / PITCH < width && first < end)
      load_run(words + k, in, 1, first, rows[cell / PITCH], 4);
  }
  UNROLL for (int k = 0; k * GROUP_ITEMS < TILE_WIDTH * PITCH; ++k) {
    if (k * GROUP_ITEMS + LOCAL_ID < TILE_WIDTH * PITCH)
      cells[k * GROUP_ITEMS + LOCAL_ID] = words[k];
  }
  BARRIER();

  const int step = last_column < first_column ? -PIXEL_BYTES : PIXEL_BYTES;
  LOCAL const u8* const corner = (LOCAL const u8*)cells + first_column * PIXEL_BYTES - origin;
  UNROLL for (int done = 0; done < ROW_WORDS; done += ACROSS) {
    const u32 first = (done + LOCAL_ID % ACROSS) * 4;
    if (first >= width * PIXEL_BYTES) break;
    UNROLL for (int row = 0; row < ROWS; ++row) {
      if (OWN_ROW + row >= tile.rows) break;
      LOCAL const u8* const column = corner + (OWN_ROW + row) * step;
      u32 word = 0;
      UNROLL for (int k = 0; k < 4; ++k) {
        const u32 place = first + k;
        put_byte(&word, k, column[place / PIXEL_BYTES * PITCH * 4 + place % PIXEL_BYTES]);
      }
      store_run(out, tile.left * PIXEL_BYTES + first, tile.top + OWN_ROW + row, &word, 4);
    }
  }
}
