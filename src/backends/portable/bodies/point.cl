// One work-item a pixel.

KERNEL(shuffle) {
  const Plane out = OUTPUT;
  const int x = ITEM_X;
  const int y = ITEM_Y;
  if (x >= out.width) return;
  UNROLL for (int c = 0; c < 4; ++c) {
    if (c >= out.channels) break;
    const int source = args.source_input[c];
    const Plane in = source == 0   ? INPUT(0)
                     : source == 1 ? INPUT(1)
                     : source == 2 ? INPUT(2)
                                   : INPUT(3);
    copy_sample(in, (x + args.left) * in.channels + args.source_channel[c], y + args.top, out,
                x * out.channels + c, y);
  }
}

KERNEL(luma) {
  const Plane in = INPUT(0);
  const int x = ITEM_X;
  const int y = ITEM_Y;
  if (x >= in.width) return;
  if (in.type == type_f32) {
    float sum = 0.0f;
    UNROLL for (int c = 0; c < 3; ++c) {
      sum =
          fma((float)args.luma_weights[c] * 0x1p-15f, load_float(in, x * in.channels + c, y), sum);
    }
    store_float(OUTPUT, x, y, sum, 0, 0);
  } else {
    int sum = 16384;
    UNROLL for (int c = 0; c < 3; ++c) {
      sum += args.luma_weights[c] * load_int(in, x * in.channels + c, y);
    }
    store_int(OUTPUT, x, y, sum >> 15);
  }
}

KERNEL(add_luma) {
  const Plane in = INPUT(0);
  const int x = ITEM_X;
  const int y = ITEM_Y;
  if (x >= in.width) return;
  const float change = load_float(INPUT(2), x, y) - load_float(INPUT(1), x, y);
  const int first = x * in.channels;
  for (int index = first; index < first + 3; ++index) {
    store_float(OUTPUT, index, y, load_float(in, index, y) + change, args.lowest, args.highest);
  }
  if (in.channels == 4) copy_sample(in, first + 3, y, OUTPUT, first + 3, y);
}

KERNEL(premultiply) {
  const Plane in = INPUT(0);
  const int x = ITEM_X;
  const int y = ITEM_Y;
  if (x >= in.width) return;
  const int last = (x + 1) * in.channels - 1;
  const float alpha = load_float(in, last, y) / args.scale;
  GLOBAL float* out = (GLOBAL float*)row_of(OUTPUT, y);
  for (int index = x * in.channels; index < last; ++index) {
    out[index] = load_float(in, index, y) * alpha;
  }
  out[last] = alpha;
}

KERNEL(unpremultiply) {
  const Plane out = OUTPUT;
  const int x = ITEM_X;
  const int y = ITEM_Y;
  if (x >= out.width) return;
  const int last = (x + 1) * out.channels - 1;
  GLOBAL const float* in = (GLOBAL const float*)row_of(INPUT(0), y);
  const float alpha = in[last];
  for (int index = x * out.channels; index <= last; ++index) {
    float value = alpha * args.scale;
    if (index < last) value = (alpha > 0.0f ? in[index] / alpha : 0.0f) + args.delta;
    if (args.flag && out.type != type_f32) value = floor(value + 0.5f);
    store_float(out, index, y, value, args.lowest, args.highest);
  }
}
