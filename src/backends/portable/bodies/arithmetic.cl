// The scalar rules of primitives/arithmetic.hpp, for the portable bodies and the tuned kernels.

// As primitives::exp2_polynomial.
FUNCTION float exp2_polynomial(float t) {
  const float shifted = t + 12582912.0f;
  const float fraction = t - (shifted - 12582912.0f);
  float power = fma(0.00132647273f, fraction, 0.00967151299f);
  power = fma(power, fraction, 0.0555073358f);
  power = fma(power, fraction, 0.240222424f);
  power = fma(power, fraction, 0.693147004f);
  power = fma(power, fraction, 1.0f);
  return BITS_AS_FLOAT(FLOAT_AS_BITS(power) + (FLOAT_AS_BITS(shifted) << 23));
}

// As primitives::FloatBilateral::min_exponent.
#define MIN_EXPONENT (-40.0f)

typedef struct {
  int first;
  int second;
  float weight;
} TilePosition;

// As primitives::tile_position.
FUNCTION TilePosition tile_position(int coordinate, float inverse_tile_size, int tiles) {
  const float position = (float)coordinate * inverse_tile_size - 0.5f;
  const float whole = floor(position);
  const TilePosition found = {max((int)whole, 0), min((int)whole + 1, tiles - 1), position - whole};
  return found;
}

FUNCTION float blend(float first, float second, float weight) {
  return first * (1.0f - weight) + second * weight;
}

// As primitives::float_key.
FUNCTION u32 float_key(float value) {
  const u32 bits = FLOAT_AS_BITS(value);
  if ((bits & 0x7F800000u) == 0x7F800000u) return 0xFFFFFFFFu;
  return bits >> 31 ? ~bits : bits | 0x80000000u;
}

// As primitives::float_of_key.
FUNCTION float float_of_key(u32 key) { return BITS_AS_FLOAT(key >> 31 ? key & 0x7FFFFFFFu : ~key); }

// As primitives::percentile_rank.
FUNCTION u64 percentile_rank(u64 total, u32 millionths) {
  const u64 last = total > 0 ? total - 1 : 0;
  return last / 1000000 * millionths + (last % 1000000 * millionths + 500000) / 1000000;
}

// As primitives::power_polynomial.
FUNCTION float power_polynomial(float value, float exponent) {
  if (value < 0x1p-126f) return 0.0f;
  if (!(value <= 0x1.fffffep127f)) return value;
  const int bits = (int)FLOAT_AS_BITS(value);
  const int octave = (bits - 0x3F3504F3) >> 23;
  const float mantissa = BITS_AS_FLOAT((u32)(bits - octave * (1 << 23)));
  const float s = (mantissa - 1.0f) / (mantissa + 1.0f);
  float series = fma(0.3205989f, s * s, 0.412198583f);
  series = fma(series, s * s, 0.577078016f);
  series = fma(series, s * s, 0.961796694f);
  series = fma(series, s * s, 2.88539008f);
  return exp2_polynomial(fmin(fmax(exponent * fma(series, s, (float)octave), -125.0f), 125.0f));
}

// As primitives::apply_step. `op` is the step's, and apart so that a caller can make it a constant.
// `low` and `high` are the values of the step's table. Choices between values that are already at
// hand compile to no branch.
FUNCTION float apply_step(int op, GLOBAL const struct StepArgs* step, float v, float w, int channel,
                          float low, float high) {
  const float a = step->a[0];
  switch (op) {
    case op_scale:
      return fma(v, step->a[channel], step->b[channel]);
    case op_mix:
      return fma(w, step->a[1], fma(v, a, step->a[2]));
    case op_multiply:
      return v * w * a;
    case op_divide:
      return w == 0.0f && step->a[1] != 0.0f ? 0.0f : v * a / w;
    case op_threshold: {
      const float above = step->a[1];
      const float below = step->a[2];
      const bool keeps = ((v > a) & (step->b[1] != 0.0f)) | (!(v > a) & (step->b[2] != 0.0f));
      const float fixed = v > a ? above : below;
      return keeps ? v : fixed;
    }
    case op_round:
      return fmin(fmax(v == v ? v : 0.0f, a), step->a[1]) + 12582912.0f - 12582912.0f;
    case op_power:
      return power_polynomial(v, a);
    case op_stretch: {
      const float span = high - low < 1e-30f ? 1e-30f : high - low;
      const float mapped = fma(v - low, (step->a[1] - a) / span, a);
      const float white = step->a[1];
      const float capped = mapped > white ? white : mapped;
      return mapped < a ? a : capped;
    }
    case op_key_high:
      return (float)(float_key(v) >> 16);
    default: {
      const u32 first = (u32)(a != 0.0f ? high : low) << 16;
      return (float)min(max(float_key(v), first) - first, 65535u);
    }
  }
}
