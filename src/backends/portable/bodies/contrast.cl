// A table is made by one work-group, each work-item taking a run of neighbouring bins.

// The sum of `value` over the work-items before this one. `sums[group_size]` is left as the total.
FUNCTION u64 sum_before(LOCAL_POINTER u64* sums, u64 value) {
  BARRIER();
  sums[LOCAL_ID] = value;
  BARRIER();
  if (LOCAL_ID == 0) {
    u64 running = 0;
    for (int item = 0; item < group_size; ++item) {
      const u64 own = sums[item];
      sums[item] = running;
      running += own;
    }
    sums[group_size] = running;
  }
  BARRIER();
  return sums[LOCAL_ID];
}

FUNCTION int scaled_count(u64 count, float scale, int bins) {
  return min((int)rint((float)count * scale), bins - 1);
}

// The output's type is that of its entries.
KERNEL(equalize_table) {
  LOCAL u64 sums[group_size + 1];
  LOCAL u64 darkest;
  const Plane table = OUTPUT;
  GLOBAL const u64* counts = (GLOBAL const u64*)row_of(INPUT(0), 0);
  const int run = (table.type == type_u8 ? 256 : 65536) / group_size;
  const int first = LOCAL_ID * run;
  u64 own = 0;
  for (int value = first; value < first + run; ++value) own += counts[value];
  const u64 before = sum_before(sums, own);
  const u64 total = sums[group_size];

  // The running count at the first level that has any pixels. One work-item finds it.
  u64 running = before;
  for (int value = first; value < first + run && value <= args.highest; ++value) {
    const bool none_yet = running == 0 || value == args.lowest;
    running = value == args.highest ? total : running + counts[value];
    if (none_yet && running != 0 && value >= args.lowest) darkest = running;
  }
  BARRIER();

  const int bins = args.highest - args.lowest + 1;
  const float scale = (float)(bins - 1) / (float)(total - darkest);
  running = before;
  for (int value = first; value < first + run; ++value) {
    running += counts[value];
    const u64 reached = value >= args.highest ? total : running;
    int mapped = clamp_int(value, args.lowest, args.highest);
    if (total != darkest) {
      mapped = args.lowest + scaled_count(reached > darkest ? reached - darkest : 0, scale, bins);
    }
    store_int(table, value, 0, mapped);
  }
}

// One work-item a pixel.
KERNEL(lookup) {
  const Plane in = INPUT(0);
  const Plane out = OUTPUT;
  Plane table = INPUT(1);
  table.type = out.type;
  const int x = ITEM_X;
  const int y = ITEM_Y;
  if (x >= in.width) return;
  for (int c = 0; c < out.channels; ++c) {
    const int value = load_int(in, x * in.channels + min(c, in.channels - 1), y);
    copy_sample(table, value * args.count + min(c, args.count - 1), 0, out, x * out.channels + c,
                y);
  }
}

// One work-item an entry. The output's type is that of its entries.
KERNEL(smooth_table) {
  Plane table = INPUT(0);
  table.type = args.entry_type;
  const int index = ITEM_X;
  const int y = ITEM_Y;
  if (index >= table.width / (table.type == type_u8 ? 1 : table.type == type_f32 ? 4 : 2)) return;
  float entry = load_float(table, index, y);
  if (args.flag)
    entry = fma(args.scale, ((GLOBAL float*)row_of(INPUT(1), y))[index] - entry, entry);
  store_float(OUTPUT, index, y, entry, args.lowest, args.highest);
}

FUNCTION u64 count_in_slot(Plane counts, int channels, int slot) {
  u64 count = 0;
  for (int c = 0; c < channels; ++c) count += ((GLOBAL const u64*)row_of(counts, c))[slot];
  return count;
}

// One work-group. A table of limits is two floats and then two ranks.
KERNEL(percentiles) {
  LOCAL u64 sums[group_size + 1];
  GLOBAL u8* const limits = row_of(OUTPUT, 0);
  for (int limit = 0; limit < 2; ++limit) {
    const Plane counts = args.flag == round_fine && limit == 1 ? INPUT(1) : INPUT(0);
    const int slots = counts.width / 8 - (args.flag == round_coarse ? 1 : 0);
    const int run = counts.width / 8 / group_size;
    const int first = LOCAL_ID * run;
    const int end = min(first + run, slots);
    u64 own = 0;
    for (int slot = first; slot < end; ++slot) own += count_in_slot(counts, args.count, slot);
    u64 running = sum_before(sums, own);
    u64 rank = percentile_rank(sums[group_size], ((GLOBAL const u32*)weights)[limit]);
    if (args.flag == round_fine) rank = ((GLOBAL const u64*)row_of(INPUT(2), 0))[1 + limit];
    // One work-item holds the rank. Beyond the total, that is the last.
    if (running <= rank && (rank < running + own || end == slots)) {
      int slot = first;
      for (; slot < end - 1; ++slot) {
        running += count_in_slot(counts, args.count, slot);
        if (running > rank) break;
      }
      float value = (float)(slot + args.lowest);
      if (args.flag == round_fine) {
        const u32 key = (u32)((GLOBAL const float*)row_of(INPUT(2), 0))[limit] << 16 | (u32)slot;
        value = float_of_key(key);
      }
      ((GLOBAL float*)limits)[limit] = value;
      ((GLOBAL u64*)limits)[1 + limit] = rank;
    }
  }
}

FUNCTION u32 sum_of(GLOBAL const u32* counts, int first, int end) {
  u32 sum = 0;
  for (int bin = first; bin < end; ++bin) sum += counts[bin];
  return sum;
}

// One work-group a tile. The output's type is that of its entries.
KERNEL(clahe_tables) {
  LOCAL u64 sums[group_size + 1];
  const int bins = args.highest - args.lowest + 1;
  const int start = (int)(GROUP_ID % args.groups_per_row) * bins;
  GLOBAL const u32* counts = (GLOBAL const u32*)row_of(INPUT(0), ITEM_Y) + start;
  const u32 limit = args.limit != 0 ? args.limit : 0xffffffffu;
  const int group = args.bin_group;
  const int run = (bins + group * group_size - 1) / (group * group_size) * group;
  const int first = LOCAL_ID * run;
  const int end = min(first + run, bins);

  // What is kept goes in the low half, and what is cut off in the high half.
  u64 own = 0;
  for (int bin = first; bin < end; bin += group) {
    const u32 total = sum_of(counts, bin, min(bin + group, end));
    own += min(total, limit) + ((u64)(total - min(total, limit)) << 32);
  }
  u32 kept_before = (u32)sum_before(sums, own);
  const u32 excess = (u32)(sums[group_size] >> 32);
  const u32 rest = excess % bins;
  const u32 step = rest != 0 ? bins / rest : 1;
  for (int group_start = first; group_start < end; group_start += group) {
    const int group_end = min(group_start + group, end);
    const u32 total = sum_of(counts, group_start, group_end);
    u32 within = 0;
    for (int bin = group_start; bin < group_end; ++bin) {
      within += counts[bin];
      u32 kept = min(within, limit);
      if (total > limit && within < total) kept = (u32)((u64)within * limit / total);
      const u32 spread = excess / bins * (bin + 1) +
                         (group == 1 ? min(bin / step + 1, rest) : rest * (bin + 1) / bins);
      store_int(OUTPUT, start + bin, ITEM_Y,
                scaled_count(kept_before + kept + spread, args.scale, bins));
    }
    kept_before += min(total, limit);
  }
}

// One work-item a pixel.
KERNEL(clahe_blend) {
  const Plane in = INPUT(0);
  Plane tables = INPUT(1);
  tables.type = in.type;
  const int x = ITEM_X;
  const int y = ITEM_Y;
  if (x >= in.width) return;
  const TilePosition across = tile_position(x, args.scale, args.grid.tiles_x);
  const TilePosition down = tile_position(y, args.scale_y, args.grid.tiles_y);
  const int bins = args.highest - args.lowest + 1;
  const int bin = clamp_int(load_int(in, x, y), args.lowest, args.highest) - args.lowest;
  const int left = across.first * bins + bin;
  const int right = across.second * bins + bin;
  const float upper = blend(load_float(tables, left, down.first),
                            load_float(tables, right, down.first), across.weight);
  const float lower = blend(load_float(tables, left, down.second),
                            load_float(tables, right, down.second), across.weight);
  store_int(OUTPUT, x, y,
            min((int)rint(blend(upper, lower, down.weight)) + args.lowest, args.highest));
}
