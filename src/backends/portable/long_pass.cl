// One pass of a separable filter of any length. It filters down the columns of its input and writes
// each as a row, so a second pass filters along the image's rows and turns it back. Both then read
// neighbouring samples in neighbouring work-items, and neither needs its window in local memory.
//
// The back end supplies the types SAMPLE, CELL and SUM, and multiply_add. The sums are those of the
// portable bodies, in the same order. long_passes.cpp says what the arguments hold.

// The samples of one channel down one column.
typedef struct {
  GLOBAL const u8* start;
  i64 step;
  int size;
  int last;  // The rows after those under the windows may not exist.
  int border;
  CELL fill;
} Line;

INLINE CELL cell_at(GLOBAL const u8* sample) { return (CELL)((GLOBAL const SAMPLE*)sample)[0]; }

INLINE void load_chunk(CELL* cells, Line line, int first) {
  if (first >= 0 && first + pass_chunk - 1 <= min(line.last, line.size - 1)) {
    GLOBAL const u8* from = line.start + first * line.step;
    UNROLL for (int k = 0; k < pass_chunk; ++k, from += line.step) cells[k] = cell_at(from);
    return;
  }
  UNROLL for (int k = 0; k < pass_chunk; ++k) {
    const int index = border_index(min(first + k, line.last), line.size, line.border);
    cells[k] = index < 0 ? line.fill : cell_at(line.start + index * line.step);
  }
}

INLINE void add_chunk(SUM* sums, const CELL* cells, GLOBAL const CELL* taps, int count) {
  UNROLL for (int k = 0; k < pass_chunk; ++k) {
    if (k >= count) break;
    const CELL tap = taps[k];
    UNROLL for (int i = 0; i < pass_run; ++i) sums[i] = multiply_add(tap, cells[k + i], sums[i]);
  }
}

// The run of sums whose first window starts at `first`.
INLINE void sum_run(SUM* sums, Line line, int first, GLOBAL const CELL* taps, int tap_count) {
  CELL cells[pass_run + pass_chunk] = {0};
  UNROLL for (int i = 0; i < pass_run; ++i) sums[i] = 0;
  // The first rounds only fill the cells.
#pragma unroll 1
  for (int tap = -pass_run; tap < tap_count; tap += pass_chunk) {
    UNROLL for (int i = 0; i < pass_run; ++i) cells[i] = cells[i + pass_chunk];
    load_chunk(cells + pass_run, line, first + tap + pass_run);
    if (tap < 0) continue;
    if (tap + pass_chunk <= tap_count) {
      add_chunk(sums, cells, taps + tap, pass_chunk);
    } else {
      add_chunk(sums, cells, taps + tap, tap_count - tap);
    }
  }
}

INLINE CELL result_of(SUM sum, int shift) {
  return shift == 0 ? (CELL)sum : (CELL)(u32)(((u64)sum + ((u64)1 << (shift - 1))) >> shift);
}

// A work-group takes `pass_columns` columns, and as many runs of each channel as it has room for.
INLINE void long_pass(Plane in, Plane out, GLOBAL const CELL* taps, const struct LaunchArgs* args,
                      LOCAL_POINTER CELL* results) {
  const int channels = args->count;
  const int runs = pass_runs / channels;
  const int left = (int)(GROUP_ID % args->groups_per_row) * pass_columns;
  const int top = args->first_row + (int)(GROUP_ID / args->groups_per_row) * runs * pass_run;
  const int columns = min(in.width * in.channels - left, (int)pass_columns);
  const int rows = min(args->end_row - top, runs * pass_run);

  const int column = LOCAL_ID % pass_columns;
  const int channel = LOCAL_ID / pass_columns % channels;
  const int row = LOCAL_ID / pass_columns / channels * pass_run;
  if (column < columns && row < rows) {
    const struct WindowArgs window = args->window;
    const int first = top + row - window.anchor_y;
    const Line line = {row_of(in, channel) + (left + column) * sizeof(SAMPLE),
                       channels * in.stride,
                       in.height,
                       first + min(rows - row, (int)pass_run) + window.height - 2,
                       window.border,
                       (CELL)(u32)window.fill};
    SUM sums[pass_run];
    sum_run(sums, line, first, taps, window.height);
    LOCAL_POINTER CELL* const to = results + column * pass_pitch + row * channels + channel;
    UNROLL for (int i = 0; i < pass_run; ++i) to[i * channels] = result_of(sums[i], args->shift);
  }
  BARRIER();

  if (LOCAL_ID >= rows * channels) return;
  const int index = top * channels + LOCAL_ID;
#pragma unroll 4
  for (int k = 0; k < columns; ++k) {
    const CELL result = results[k * pass_pitch + LOCAL_ID];
    if (out.type == type_f32) {
      ((GLOBAL CELL*)row_of(out, left + k))[index] = result;
    } else {
      store_float(out, index, left + k, (float)result, args->lowest, args->highest);
    }
  }
}
