// Runs of a row's bytes, held as words. Compilers take a vector of bytes apart as soon as it is
// loaded, so that the next load waits for it. A run's length is a constant and a multiple of 4,
// and it starts at a multiple of that length.

INLINE u32 byte_of(const u32* words, int index) {
  return words[index / 4] >> 8 * (index % 4) & 0xFF;
}

// The byte must have been 0.
INLINE void put_byte(u32* words, int index, u32 byte) {
  words[index / 4] |= byte << 8 * (index % 4);
}

// For a whole number under 2^22.
INLINE float small_float(u32 value) { return as_float(value + ROUNDER_BITS) - ROUNDER; }

// As store_float. `lowest` is not negative, so it is what a NaN becomes.
INLINE u32 stored_byte(float value, int lowest, int highest) {
  return as_uint(fmin(fmax(value, (float)lowest), (float)highest) + ROUNDER) & 0xFF;
}

INLINE int widest_access(int length) { return length % 16 == 0 ? 16 : length % 8 == 0 ? 8 : 4; }

// `bytes` is a plane_of_bytes. Past the end of the row, its last pixel repeats.
INLINE void load_run(u32* words, Plane bytes, int pixel_bytes, int first, int y, int length) {
  GLOBAL const u8* const from = row_of(bytes, y) + first;
  const int room = bytes.width - first;
  const int access = widest_access(length);
  if (room >= length && rows_are_aligned(bytes, access)) {
    UNROLL for (int k = 0; k < length; k += access) {
      if (access == 16) {
        const uint4 four = *(GLOBAL const uint4*)(from + k);
        SPREAD_4(four, words + k / 4);
      } else if (access == 8) {
        const uint2 two = *(GLOBAL const uint2*)(from + k);
        words[k / 4] = two.x;
        words[k / 4 + 1] = two.y;
      } else {
        words[k / 4] = *(GLOBAL const u32*)(from + k);
      }
    }
    return;
  }
  UNROLL for (int k = 0; k < length / 4; ++k) words[k] = 0;
  UNROLL for (int k = 0; k < length; ++k) {
    put_byte(words, k, from[min(k, room - pixel_bytes + k % pixel_bytes)]);
  }
}

// What would pass the end of the row is dropped.
INLINE void store_run(Plane bytes, int first, int y, const u32* words, int length) {
  GLOBAL u8* const to = row_of(bytes, y) + first;
  const int room = bytes.width - first;
  const int access = widest_access(length);
  if (room >= length && rows_are_aligned(bytes, access)) {
    UNROLL for (int k = 0; k < length; k += access) {
      if (access == 16) {
        *(GLOBAL uint4*)(to + k) = (uint4)(PICK_4(words + k / 4));
      } else if (access == 8) {
        *(GLOBAL uint2*)(to + k) = (uint2)(words[k / 4], words[k / 4 + 1]);
      } else {
        *(GLOBAL u32*)(to + k) = words[k / 4];
      }
    }
    return;
  }
  UNROLL for (int k = 0; k < length; ++k) {
    if (k < room) to[k] = byte_of(words, k);
  }
}
