// One work-item a pixel. Loops over channels always run to 4, so that the arrays stay in registers.

// The weights are `space` and then `range`.
KERNEL(fixed_bilateral) {
  const Plane in = INPUT(0);
  const int x = ITEM_X;
  const int y = ITEM_Y;
  if (x >= in.width) return;
  GLOBAL const i16* space = (GLOBAL const i16*)weights;
  GLOBAL const i16* range = space + args.window.width * args.window.height;
  int centre[4];
  int sums[4] = {0, 0, 0, 0};
  int total = 0;
  UNROLL for (int c = 0; c < 4; ++c) {
    centre[c] = c < in.channels ? load_int(in, x * in.channels + c, y) : 0;
  }
  for (int j = 0; j < args.window.height; ++j) {
    const int row = tap_y(in, args.window, y, j);
    for (int i = 0; i < args.window.width; ++i, ++space) {
      if (*space == 0) continue;
      const int column = tap_x(in, args.window, x, i);
      int pixel[4];
      int distance = 0;
      UNROLL for (int c = 0; c < 4; ++c) {
        pixel[c] = c < in.channels ? tap_int(in, args.window, column, row, c) : 0;
        distance += (int)abs(pixel[c] - centre[c]);
      }
      const int weight = (range[distance] * *space + 16384) >> 15;
      UNROLL for (int c = 0; c < 4; ++c) sums[c] += weight * pixel[c];
      total += weight;
    }
  }
  UNROLL for (int c = 0; c < 4; ++c) {
    if (c < in.channels) store_int(OUTPUT, x * in.channels + c, y, (sums[c] + total / 2) / total);
  }
}

KERNEL(float_bilateral) {
  const Plane in = INPUT(0);
  const int x = ITEM_X;
  const int y = ITEM_Y;
  if (x >= in.width) return;
  GLOBAL const float* space = (GLOBAL const float*)weights;
  const int colors = in.channels - args.flag;
  float centre[4];
  float sums[4] = {0.0f, 0.0f, 0.0f, 0.0f};
  float total = 0.0f;
  UNROLL for (int c = 0; c < 4; ++c) {
    centre[c] = c < in.channels ? load_float(in, x * in.channels + c, y) : 0.0f;
  }
  for (int j = 0; j < args.window.height; ++j) {
    const int row = tap_y(in, args.window, y, j);
    for (int i = 0; i < args.window.width; ++i, ++space) {
      if (*space <= MIN_EXPONENT) continue;
      const int column = tap_x(in, args.window, x, i);
      float difference[4];
      float distance = 0.0f;
      UNROLL for (int c = 0; c < 4; ++c) {
        difference[c] = c < colors ? tap_float(in, args.window, column, row, c) - centre[c] : 0.0f;
        distance += fabs(difference[c]);
      }
      const float scaled = distance * args.scale;
      const float exponent = fma(-scaled, scaled, *space);
      if (!(exponent > MIN_EXPONENT)) continue;
      float weight = exp2_polynomial(exponent);
      if (args.flag) weight *= tap_float(in, args.window, column, row, colors);
      UNROLL for (int c = 0; c < 4; ++c) sums[c] = fma(weight, difference[c], sums[c]);
      total += weight;
    }
  }
  UNROLL for (int c = 0; c < 4; ++c) {
    if (c >= in.channels) break;
    const float value = c < colors && total != 0.0f ? centre[c] + sums[c] / total : centre[c];
    store_float(OUTPUT, x * in.channels + c, y, value, args.lowest, args.highest);
  }
}
