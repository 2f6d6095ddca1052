// A u8 FixedSeparable with so few taps that it is bound by memory, where a tile would only add
// waits. A work-item loads 16 bytes of its rows and the word on either side, all at once, and
// filters in registers. The weights are the taps for y and then those for x.

#define WORDS 6
#define INPUT_ROWS (ROWS + WINDOW_HEIGHT - 1)

// The word from sample `x` of each of the rows `sources`.
INLINE void load_words(u32* words, Plane in, struct WindowArgs window, const int* sources, int x) {
  if (x >= 0 && x + 4 <= row_samples(in) && rows_are_aligned(in, 4)) {
    UNROLL for (int j = 0; j < INPUT_ROWS; ++j) {
      words[j] = sources[j] < 0 ? 0x01010101u * window.fill
                                : *(GLOBAL const u32*)(row_of(in, sources[j]) + x);
    }
    return;
  }
  UNROLL for (int j = 0; j < INPUT_ROWS; ++j) words[j] = 0;
  UNROLL for (int k = 0; k < 4; ++k) {
    const u32 place = x + k + 4 * CHANNELS;
    const int source = border_index((int)(place / CHANNELS) - 4, in.width, window.border);
    UNROLL for (int j = 0; j < INPUT_ROWS; ++j) {
      const u32 sample = (source | sources[j]) < 0
                             ? window.fill
                             : row_of(in, sources[j])[source * CHANNELS + place % CHANNELS];
      words[j] |= sample << 8 * k;
    }
  }
}

// All that lies under the windows of `rows` rows from `top`, of the 16 samples from `x`.
INLINE void load_rows(u32 words[WORDS][INPUT_ROWS], Plane in, struct WindowArgs window, int x,
                      int top, int rows) {
  const int first = top - window.anchor_y;
  if (x > 0 && x + 20 <= row_samples(in) && rows_are_aligned(in, 16) && rows >= ROWS &&
      first >= 0 && first + INPUT_ROWS <= in.height) {
    GLOBAL const u8* from = row_of(in, first) + x;
    UNROLL for (int j = 0; j < INPUT_ROWS; ++j, from += in.stride) {
      const uint4 four = *(GLOBAL const uint4*)from;
      words[0][j] = ((GLOBAL const u32*)from)[-1];
      words[1][j] = four.x;
      words[2][j] = four.y;
      words[3][j] = four.z;
      words[4][j] = four.w;
      words[5][j] = ((GLOBAL const u32*)from)[4];
    }
    return;
  }
  int sources[INPUT_ROWS];
  UNROLL for (int j = 0; j < INPUT_ROWS; ++j) {
    sources[j] = tap_y(in, window, top, min(j, rows + WINDOW_HEIGHT - 2));
  }
  UNROLL for (int word = 0; word < WORDS; ++word) {
    load_words(words[word], in, window, sources, x + 4 * (word - 1));
  }
}

// The taps are symmetric, so two values are added and multiplied once.
INLINE u32 weigh(u32 sum, const u32* values, GLOBAL const u32* taps, int count) {
  UNROLL for (int i = 0; i < count / 2; ++i) {
    sum += taps[i] * (values[i] + values[count - 1 - i]);
  }
  return sum + taps[count / 2] * values[count / 2];
}

// A column's sum fits 16 bits, so a word holds two: those of its even bytes, or of its odd ones.
#define COLUMN_OF(pair) ((pair) / 2 * 4 + (pair) % 2)

// Each of the low four digits of `choice` names a byte of `low`, or from 4 up one of `high`.
INLINE u32 pick_bytes(u32 low, u32 high, u32 choice) {
  u32 word = 0;
#if PAIRS
  asm("prmt.b32 %0, %1, %2, %3;" : "=r"(word) : "r"(low), "r"(high), "r"(choice));
#else
  const u32 both[2] = {low, high};
  UNROLL for (int k = 0; k < 4; ++k) put_byte(&word, k, byte_of(both, choice >> 4 * k & 7));
#endif
  return word;
}

// The rounded sum of the window whose first column is `first`, in the third byte.
INLINE u32 sum_row(const u32* pairs, int first, GLOBAL const u32* taps) {
  u32 sum = 1 << 15;
#if PAIRS
  UNROLL for (int pair = 0; pair < 2 * WORDS; ++pair) {
    u32 weights = 0;
    bool is_used = false;
    UNROLL for (int upper = 0; upper < 2; ++upper) {
      const int offset = COLUMN_OF(pair) + 2 * upper - first;
      if (offset < 0 || offset % CHANNELS != 0 || offset / CHANNELS >= WINDOW_WIDTH) continue;
      weights |= taps[min(offset / CHANNELS, WINDOW_WIDTH - 1 - offset / CHANNELS)] << 8 * upper;
      is_used = true;
    }
    if (is_used)
      asm("dp2a.lo.u32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(pairs[pair]), "r"(weights));
  }
  return sum;
#else
  u32 columns[WINDOW_WIDTH];
  UNROLL for (int i = 0; i < WINDOW_WIDTH; ++i) {
    const int column = first + i * CHANNELS;
    columns[i] = pairs[column / 4 * 2 + column % 2] >> 8 * (column & 2) & 0xFFFF;
  }
  return weigh(sum, columns, taps, WINDOW_WIDTH);
#endif
}

KERNEL(short_separable) {
  const Plane in = INPUT(0);
  const Tile tile = OWN_TILE;
  const int x = tile.left + OWN_COLUMN;
  const int top = tile.top + OWN_ROW;
  const int rows = tile.rows - OWN_ROW;
  if (x >= row_samples(in) || rows <= 0) return;
  u32 words[WORDS][INPUT_ROWS];
  load_rows(words, in, args.window, x, top, rows);

  GLOBAL const u32* const y_taps = (GLOBAL const u32*)weights;
  UNROLL for (int row = 0; row < ROWS; ++row) {
    u32 pairs[2 * WORDS];
    UNROLL for (int word = 0; word < WORDS; ++word) {
      u32 odd[WINDOW_HEIGHT];
      UNROLL for (int j = 0; j < WINDOW_HEIGHT; ++j) {
        odd[j] = pick_bytes(words[word][row + j], 0, 0x4341);
      }
      pairs[2 * word + 1] = weigh(0, odd, y_taps, WINDOW_HEIGHT);
      // The sum of the whole words, less their odd bytes' share, is right although it wraps.
      pairs[2 * word] =
          weigh(-(pairs[2 * word + 1] << 8), words[word] + row, y_taps, WINDOW_HEIGHT);
    }
    u32 results[4];
    UNROLL for (int word = 0; word < 4; ++word) {
      u32 sums[4];
      UNROLL for (int k = 0; k < 4; ++k) {
        sums[k] = sum_row(pairs, 4 + 4 * word + k - ANCHOR_X * CHANNELS, y_taps + WINDOW_HEIGHT);
      }
      results[word] = pick_bytes(pick_bytes(sums[0], sums[1], 0x62),
                                 pick_bytes(sums[2], sums[3], 0x62), 0x5410);
    }
    if (row < rows) store_run(plane_of_bytes(OUTPUT, CHANNELS), x, top + row, results, 16);
  }
}
