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
