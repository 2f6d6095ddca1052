// A plain copy, with rows taken as bytes. A work-item moves one vector. This is
// faster than NVIDIA's clEnqueueCopyBuffer.

KERNEL(copy) {
  const Plane in = INPUT(0);
  const Plane out = plane_of_bytes(OUTPUT, PIXEL_BYTES);
  const Tile tile = OWN_TILE;
  const int x = tile.left + OWN_COLUMN;
  const int room = out.width - x;
  if (room <= 0 || OWN_ROW >= tile.rows) return;
  const int y = tile.top + OWN_ROW;
  GLOBAL const u8* const from = row_of(in, y) + x;
  VECTOR(uchar) bytes;
  LOAD_LANES(bytes, uchar, from, room, in)
  store_lanes(out, x, y, bytes);
}
