// The input under a tile's windows, in local memory, as values of the type CELL. It moves in
// pieces of 16 bytes, which start at the same samples as the aligned pieces of the input's rows.

#define BEFORE (ANCHOR_X * CHANNELS)
#define AFTER ((WINDOW_WIDTH - 1 - ANCHOR_X) * CHANNELS)
#define LEAD ROUND_UP(BEFORE, PIECE)
#define PITCH (LEAD + TILE_WIDTH + ROUND_UP(AFTER, PIECE))
#define CELL_COUNT (PITCH * (TILE_HEIGHT + WINDOW_HEIGHT - 1))
#define LOCAL_ARRAY(type, name, count) LOCAL type name[count] __attribute__((aligned(64)))

INLINE void load_piece(LOCAL CELL* to, GLOBAL const IN* from, bool is_aligned) {
#if PIECE > 4
  *(LOCAL uint4*)to =
      is_aligned ? *(GLOBAL const uint4*)from : as_uint4(JOIN(vload, PIECE)(0, from));
#else
  const JOIN(IN, 4) samples = is_aligned ? *(GLOBAL const JOIN(IN, 4)*)from : vload4(0, from);
  *(LOCAL JOIN(CELL, 4)*)to = JOIN(convert_, JOIN(CELL, 4))(samples);
#endif
}

// The cells that no output depends on keep whatever they held. Ends with a barrier.
INLINE void load_tile(LOCAL CELL* cells, Plane in, struct WindowArgs window, Tile tile,
                      int output_samples) {
  const int origin = tile.left - LEAD;
  const int rows = tile.rows + WINDOW_HEIGHT - 1;
  const int inner_first = max(origin, 0);
  const int inner_end = max(min(origin + PITCH, row_samples(in)) & -PIECE, inner_first);
  const bool is_aligned = rows_are_aligned(in, PIECE * sizeof(IN));
  for (u32 piece = LOCAL_ID; piece < rows * (PITCH / PIECE); piece += GROUP_ITEMS) {
    const int x = origin + (int)(piece % (PITCH / PIECE)) * PIECE;
    const int y = tap_y(in, window, tile.top, piece / (PITCH / PIECE));
    if (x < inner_first || x >= inner_end) continue;
    LOCAL CELL* const to = cells + piece * PIECE;
    if (y >= 0) {
      load_piece(to, (GLOBAL const IN*)row_of(in, y) + x, is_aligned);
    } else {
      for (int k = 0; k < PIECE; ++k) to[k] = (CELL)window.fill;
    }
  }

  // The samples on either side of those go one by one, through the border rule.
  const int first = tile.left - BEFORE;
  const int end = min(tile.left + TILE_WIDTH, output_samples) + AFTER;
  const int on_left = max(inner_first - first, 0);
  const u32 columns = on_left + max(end - inner_end, 0);
  for (u32 cell = LOCAL_ID; cell < rows * columns; cell += GROUP_ITEMS) {
    const int row = cell / columns;
    const int column = cell - row * columns;
    const int place = column < on_left ? first + column : inner_end + column - on_left;
    const u32 tap = place + BEFORE;
    const int x = tap_x(in, window, tap / CHANNELS, 0);
    const int y = tap_y(in, window, tile.top, row);
    cells[row * PITCH + place - origin] =
        (x | y) < 0 ? (CELL)window.fill
                    : (CELL)((GLOBAL const IN*)row_of(in, y))[x * CHANNELS + tap % CHANNELS];
  }
  BARRIER();
}

// A span is the part of a row of cells that lies under a work-item's windows, in whole vectors.
// Tap i of its first sample is span[SPAN_START + i * CHANNELS].
#define SPAN_START (ROUND_UP(BEFORE, LANES) - BEFORE)
#define SPAN ROUND_UP(SPAN_START + BEFORE + ITEM_SAMPLES + AFTER, LANES)
#define LOAD_SPAN(type, span, cell_type, row)                                                    \
  UNROLL for (int k = 0; k < SPAN; k += LANES) {                                                 \
    LOCAL const cell_type* const from = (row) + LEAD + OWN_COLUMN - ROUND_UP(BEFORE, LANES) + k; \
    const VECTOR(type) values = CONVERT(type)(*(LOCAL const VECTOR(cell_type)*)from);            \
    SPREAD(values, (span) + k);                                                                  \
  }
