// One work-item a sample. A separable filter is two kernels with 32-bit column sums between them;
// its weights are the taps for y and then those for x.

KERNEL(fixed_columns) {
  const Plane in = INPUT(0);
  const int index = ITEM_X;
  const int y = ITEM_Y;
  if (index >= in.width * in.channels) return;
  GLOBAL const u32* taps = (GLOBAL const u32*)weights;
  u32 sum = 0;
  for (int j = 0; j < args.window.height; ++j) {
    const int row = tap_y(in, args.window, y, j);
    sum += taps[j] * (u32)(row < 0 ? args.window.fill : load_int(in, index, row));
  }
  ((GLOBAL u32*)row_of(OUTPUT, y))[index] = sum;
}

KERNEL(fixed_rows) {
  const Plane in = INPUT(0);
  const Plane out = OUTPUT;
  const int index = ITEM_X;
  const int y = ITEM_Y;
  if (index >= out.width * out.channels) return;
  GLOBAL const u32* taps = (GLOBAL const u32*)weights + args.window.height;
  GLOBAL const u32* columns = (GLOBAL const u32*)row_of(in, y) + index % out.channels;
  const int bits = out.type == type_u8 ? 8 : 16;
  u64 sum = (u64)1 << (2 * bits - 1);
  for (int i = 0; i < args.window.width; ++i) {
    const int x = tap_x(in, args.window, index / out.channels, i);
    sum += (u64)taps[i] * (x < 0 ? (u32)args.window.fill << bits : columns[x * in.channels]);
  }
  store_int(out, index, y, (int)(sum >> (2 * bits)));
}

KERNEL(float_columns) {
  const Plane in = INPUT(0);
  const int index = ITEM_X;
  const int y = ITEM_Y;
  if (index >= in.width * in.channels) return;
  GLOBAL const float* taps = (GLOBAL const float*)weights;
  float sum = 0.0f;
  for (int j = 0; j < args.window.height; ++j) {
    const int row = tap_y(in, args.window, y, j);
    sum = fma(taps[j], row < 0 ? 0.0f : load_float(in, index, row), sum);
  }
  ((GLOBAL float*)row_of(OUTPUT, y))[index] = sum;
}

KERNEL(float_rows) {
  const Plane in = INPUT(0);
  const Plane out = OUTPUT;
  const int index = ITEM_X;
  const int y = ITEM_Y;
  if (index >= out.width * out.channels) return;
  GLOBAL const float* taps = (GLOBAL const float*)weights + args.window.height;
  GLOBAL const float* columns = (GLOBAL const float*)row_of(in, y) + index % out.channels;
  float sum = 0.0f;
  for (int i = 0; i < args.window.width; ++i) {
    const int x = tap_x(in, args.window, index / out.channels, i);
    sum = fma(taps[i], x < 0 ? 0.0f : columns[x * in.channels], sum);
  }
  store_float(out, index, y, sum, args.lowest, args.highest);
}

KERNEL(fixed_dense) {
  const Plane in = INPUT(0);
  const Plane out = OUTPUT;
  const int index = ITEM_X;
  const int y = ITEM_Y;
  if (index >= out.width * out.channels) return;
  GLOBAL const i16* weight = (GLOBAL const i16*)weights;
  int sum = args.bias;
  for (int j = 0; j < args.window.height; ++j) {
    const int row = tap_y(in, args.window, y, j);
    for (int i = 0; i < args.window.width; ++i, ++weight) {
      const int x = tap_x(in, args.window, index / out.channels, i);
      sum += *weight * tap_int(in, args.window, x, row, index % out.channels);
    }
  }
  if (args.shift > 0) sum += (1 << (args.shift - 1)) - 1 + ((sum >> args.shift) & 1);
  store_int(out, index, y, clamp_int(sum >> args.shift, args.lowest, args.highest));
}

KERNEL(float_dense) {
  const Plane in = INPUT(0);
  const Plane out = OUTPUT;
  const int index = ITEM_X;
  const int y = ITEM_Y;
  if (index >= out.width * out.channels) return;
  GLOBAL const float* weight = (GLOBAL const float*)weights;
  float sum = args.delta;
  for (int j = 0; j < args.window.height; ++j) {
    const int row = tap_y(in, args.window, y, j);
    for (int i = 0; i < args.window.width; ++i, ++weight) {
      if (*weight == 0.0f) continue;
      const int x = tap_x(in, args.window, index / out.channels, i);
      sum = fma(*weight, tap_float(in, args.window, x, row, index % out.channels), sum);
    }
  }
  store_float(out, index, y, sum, args.lowest, args.highest);
}
