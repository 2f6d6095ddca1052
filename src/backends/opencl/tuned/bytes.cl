// A Gather that does not transpose, or a crop, with rows taken as bytes. The weights are
// ints: the source of each output row; of each vector, where its bytes follow each other in the
// input; and of each byte, as primitives::byte_sources. A row of fill bytes follows them.

KERNEL(bytes) {
  const Plane in = INPUT(0);
  const Plane out = plane_of_bytes(OUTPUT, PIXEL_BYTES);
  const Tile tile = OWN_TILE;
  const int x = tile.left + OWN_COLUMN;
  if (x >= out.width) return;
  const int vectors = (out.width + LANES - 1) / LANES;
  GLOBAL const int* const row_sources = (GLOBAL const int*)weights;
  GLOBAL const int* const runs = row_sources + args.count;
  GLOBAL const int* const sources = runs + vectors + x;
  GLOBAL const u8* const fill = (GLOBAL const u8*)(runs + vectors * (1 + LANES)) + x;
  const int run = runs[x / LANES];
  const bool is_aligned = run >= 0 && run % LANES == 0 && rows_are_aligned(in, LANES);

  VECTOR(uchar) moved[ROWS];
  UNROLL for (int row = 0; row < ROWS; ++row) {
    const int y = row_sources[tile.top + min(OWN_ROW + row, tile.rows - 1)];
    GLOBAL const u8* const from = row_of(in, y);
    if (y < 0) {
      moved[row] = PICK(uchar, fill);
    } else if (is_aligned) {
      moved[row] = *(GLOBAL const VECTOR(uchar)*)(from + run);
    } else if (run >= 0) {
      moved[row] = PICK(uchar, from + run);
    } else {
      uchar each[LANES];
      UNROLL for (int k = 0; k < LANES; ++k) {
        each[k] = sources[k] >= 0 ? from[sources[k]] : (uchar)~sources[k];
      }
      moved[row] = PICK(uchar, each);
    }
  }
  UNROLL for (int row = 0; row < ROWS; ++row) {
    if (OWN_ROW + row < tile.rows) store_lanes(out, x, tile.top + OWN_ROW + row, moved[row]);
  }
}
