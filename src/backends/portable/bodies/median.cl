// One work-item a sample. It keeps the lower half of what it has seen, in order.
KERNEL(median) {
  const Plane in = INPUT(0);
  const int index = ITEM_X;
  const int y = ITEM_Y;
  if (index >= in.width * in.channels) return;
  const float infinity = BITS_AS_FLOAT(0x7F800000u);
  float lowest[13];
  UNROLL for (int k = 0; k < 13; ++k) lowest[k] = infinity;
  for (int j = 0; j < args.window.height; ++j) {
    const int row = tap_y(in, args.window, y, j);
    for (int i = 0; i < args.window.width; ++i) {
      const int column = tap_x(in, args.window, index / in.channels, i);
      // fmin takes the number over a NaN.
      float sample = fmin(tap_float(in, args.window, column, row, index % in.channels), infinity);
      UNROLL for (int k = 0; k < 13; ++k) {
        const float lower = fmin(lowest[k], sample);
        sample = fmax(lowest[k], sample);
        lowest[k] = lower;
      }
    }
  }
  store_float(OUTPUT, index, y, args.window.width == 3 ? lowest[4] : lowest[12], args.lowest,
              args.highest);
}
