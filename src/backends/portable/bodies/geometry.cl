// One work-item a pixel. The weights are the fill, and the sources across and down.
KERNEL(gather) {
  const Plane in = INPUT(0);
  const Plane out = OUTPUT;
  const int x = ITEM_X;
  const int y = ITEM_Y;
  if (x >= out.width) return;
  GLOBAL const int* sources = (GLOBAL const int*)weights + 4;
  const int column = sources[args.flag ? out.width + y : x];
  const int row = sources[args.flag ? x : out.width + y];
  for (int c = 0; c < out.channels; ++c) {
    const int index = x * out.channels + c;
    if ((column | row) < 0) {
      store_float(out, index, y, ((GLOBAL const float*)weights)[c], args.lowest, args.highest);
    } else {
      copy_sample(in, column * in.channels + c, row, out, index, y);
    }
  }
}

// One work-item a sample. The weights are the first inputs and the taps down, and the same across.
KERNEL(resample_columns) {
  const Plane in = INPUT(0);
  const int index = ITEM_X;
  const int y = ITEM_Y;
  if (index >= in.width * in.channels) return;
  const int first = ((GLOBAL const int*)weights)[y];
  GLOBAL const float* taps = (GLOBAL const float*)weights + args.count + y * args.step_y;
  float sum = 0.0f;
  for (int tap = 0; tap < args.step_y; ++tap)
    sum = fma(taps[tap], load_float(in, index, first + tap), sum);
  ((GLOBAL float*)row_of(OUTPUT, y))[index] = sum;
}

KERNEL(resample_rows) {
  const Plane out = OUTPUT;
  const int index = ITEM_X;
  const int y = ITEM_Y;
  if (index >= out.width * out.channels) return;
  const int x = index / out.channels;
  GLOBAL const int* firsts = (GLOBAL const int*)weights + args.count * (1 + args.step_y);
  GLOBAL const float* taps = (GLOBAL const float*)firsts + out.width + x * args.step_x;
  GLOBAL const float* sums =
      (GLOBAL const float*)row_of(INPUT(0), y) + firsts[x] * out.channels + index % out.channels;
  float sum = 0.0f;
  for (int tap = 0; tap < args.step_x; ++tap) sum = fma(taps[tap], sums[tap * out.channels], sum);
  store_float(out, index, y, sum, args.lowest, args.highest);
}
