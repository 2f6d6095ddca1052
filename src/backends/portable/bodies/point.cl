// One work-item a pixel.

KERNEL(shuffle) {
  const Plane out = OUTPUT;
  const int x = ITEM_X;
  const int y = ITEM_Y;
  if (x >= out.width) return;
  UNROLL for (int c = 0; c < 4; ++c) {
    if (c >= out.channels) break;
    const Plane in = INPUT_AT(args.source_input[c]);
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

// One work-item a sample.
KERNEL(formula) {
  const Plane out = OUTPUT;
  const int index = ITEM_X;
  const int y = ITEM_Y;
  if (index >= out.width * out.channels) return;
  float v = load_float(INPUT(0), index, y);
  GLOBAL const struct StepArgs* step = (GLOBAL const struct StepArgs*)weights;
  for (int done = 0; done < args.count; ++done, ++step) {
    const Plane operand = INPUT_AT(step->operand);
    const int op = step->op;
    const bool has_limits = op == op_stretch || op == op_key_low;
    const float w =
        op == op_mix || op == op_multiply || op == op_divide ? load_float(operand, index, y) : 0.0f;
    GLOBAL const float* limits = (GLOBAL const float*)row_of(operand, 0);
    v = apply_step(op, step, v, w, index % out.channels, has_limits ? limits[0] : 0.0f,
                   has_limits ? limits[1] : 0.0f);
  }
  store_float(out, index, y, v, args.lowest, args.highest);
}

// The weights are the matrix, row by row, and then the offsets.
KERNEL(mix) {
  const Plane out = OUTPUT;
  const int x = ITEM_X;
  const int y = ITEM_Y;
  if (x >= out.width) return;
  float values[3];
  UNROLL for (int k = 0; k < 3; ++k) {
    const Plane in = INPUT_AT(args.source_input[k]);
    const int channel = args.source_channel[k];
    if (!args.flag) {
      const bool is_chroma = args.source_input[k] > 0;
      values[k] = load_float(in, (is_chroma ? x / args.step_x : x) * in.channels + channel,
                             is_chroma ? y / args.step_y : y);
      continue;
    }
    values[k] = 0.0f;
    for (int j = 0; j < args.step_y; ++j) {
      for (int i = 0; i < args.step_x; ++i) {
        values[k] += load_float(in, min(x * args.step_x + i, in.width - 1) * in.channels + channel,
                                min(y * args.step_y + j, in.height - 1));
      }
    }
  }
  GLOBAL const float* matrix = (GLOBAL const float*)weights;
  for (int c = 0; c < out.channels; ++c) {
    float sum = matrix[9 + c];
    UNROLL for (int k = 0; k < 3; ++k) sum = fma(matrix[3 * c + k], values[k], sum);
    store_float(out, x * out.channels + c, y, sum, args.lowest, args.highest);
  }
}
