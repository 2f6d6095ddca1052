// Correlation of a square tile by Fourier transforms in doubles. A vector holds neighbouring
// columns, so a column's transform never mixes lanes, and the rows' follow a transposition. The
// forward transform leaves its frequencies out of order, which the inverse expects.
#include "backends/cpu/targets.hpp"

#include "backends/cpu/linear/loops.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/linear/fourier_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pixlane::cpu::linear::HWY_NAMESPACE {
namespace {
#if PIXLANE_HAS_SIMD

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<double> df64;
constexpr int double_lanes = hn::MaxLanes(df64);
static_assert(double_lanes <= FourierLoops::most_lanes);
/// A point is a vector of real parts and one of imaginary parts. A line is `side` points.
constexpr int point = 2 * double_lanes;

constexpr hn::Rebind<std::int32_t, decltype(df64)> ints;
constexpr hn::Rebind<std::uint8_t, decltype(df64)> bytes;

using Doubles = hn::Vec<decltype(df64)>;

struct Complex {
  // GCC gives implicit constructors no target attributes, which NEON's vectors need.
  HWY_INLINE Complex(Doubles real, Doubles imaginary) : re(real), im(imaginary) {}

  Doubles re;
  Doubles im;
};

HWY_INLINE Complex load(const double* from) {
  return {hn::Load(df64, from), hn::Load(df64, from + double_lanes)};
}

HWY_INLINE void store(Complex value, double* to) {
  hn::Store(value.re, df64, to);
  hn::Store(value.im, df64, to + double_lanes);
}

HWY_INLINE Complex broadcast(const std::array<double, 2>& value) {
  return {hn::Set(df64, value[0]), hn::Set(df64, value[1])};
}

HWY_INLINE Complex plus(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
HWY_INLINE Complex minus(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
HWY_INLINE Complex plus_i_times(Complex a, Complex b) { return {a.re - b.im, a.im + b.re}; }
HWY_INLINE Complex minus_i_times(Complex a, Complex b) { return {a.re + b.im, a.im - b.re}; }

HWY_INLINE Complex times(Complex a, Complex b) {
  return {hn::NegMulAdd(a.im, b.im, a.re * b.re), hn::MulAdd(a.im, b.re, a.re * b.im)};
}

HWY_INLINE Complex times_conjugate(Complex a, Complex b) {
  return {hn::MulAdd(a.im, b.im, a.re * b.re), hn::NegMulAdd(a.re, b.im, a.im * b.re)};
}

template <bool IsInverse>
HWY_INLINE void transform_four(Complex (&parts)[4]) {
  const Complex even_sum = plus(parts[0], parts[2]);
  const Complex even_gap = minus(parts[0], parts[2]);
  const Complex odd_sum = plus(parts[1], parts[3]);
  const Complex odd_gap = minus(parts[1], parts[3]);
  parts[0] = plus(even_sum, odd_sum);
  parts[2] = minus(even_sum, odd_sum);
  parts[IsInverse ? 3 : 1] = minus_i_times(even_gap, odd_gap);
  parts[IsInverse ? 1 : 3] = plus_i_times(even_gap, odd_gap);
}

/// One radix-4 level, on groups of 4 * `quarter` points. The last level's roots are all 1.
template <bool IsInverse, bool HasRoots>
HWY_INLINE void quarter_level(const FourierTile& tile, double* line, int quarter) {
  const int step = quarter * point;
  const int turn = tile.side / (4 * quarter);
  double* const end = line + tile.side * point;
  for (int k = 0; k < quarter; ++k) {
    const auto root = [&](int n) HWY_ATTR { return broadcast(tile.roots[n * k * turn]); };
    const Complex roots[3] = {root(1), root(2), root(3)};
    for (double* at = line + k * point; at < end; at += 4 * step) {
      Complex parts[4] = {load(at), load(at + step), load(at + 2 * step), load(at + 3 * step)};
      if constexpr (IsInverse && HasRoots) {
        for (int n = 1; n < 4; ++n) parts[n] = times_conjugate(parts[n], roots[n - 1]);
      }
      transform_four<IsInverse>(parts);
      if constexpr (!IsInverse && HasRoots) {
        for (int n = 1; n < 4; ++n) parts[n] = times(parts[n], roots[n - 1]);
      }
      for (int n = 0; n < 4; ++n) store(parts[n], at + n * step);
    }
  }
}

/// The one radix-2 level of a side that is no power of 4.
template <bool IsInverse>
HWY_INLINE void half_level(const FourierTile& tile, double* line) {
  const int half = tile.side / 2;
  for (int k = 0; k < half; ++k) {
    const Complex root = broadcast(tile.roots[k]);
    const Complex first = load(line + k * point);
    Complex second = load(line + (k + half) * point);
    if constexpr (IsInverse) second = times_conjugate(second, root);
    const Complex gap = minus(first, second);
    store(plus(first, second), line + k * point);
    store(IsInverse ? gap : times(gap, root), line + (k + half) * point);
  }
}

bool has_half_level(int side) { return (side & 0x55555555) == 0; }

/// All but the last level.
void start_forward(const FourierTile& tile, double* line) {
  const bool halves = has_half_level(tile.side);
  if (halves) half_level<false>(tile, line);
  for (int quarter = tile.side / (halves ? 8 : 4); quarter > 1; quarter /= 4)
    quarter_level<false, true>(tile, line, quarter);
}

/// All but the first level.
void finish_inverse(const FourierTile& tile, double* line) {
  for (int quarter = 4; 4 * quarter <= tile.side; quarter *= 4)
    quarter_level<true, true>(tile, line, quarter);
  if (has_half_level(tile.side)) half_level<true>(tile, line);
}

void forward(const FourierTile& tile, double* line) {
  start_forward(tile, line);
  quarter_level<false, false>(tile, line, 1);
}

/// Forward, times a line of the spectrum, and back. The three steps in the middle share a pass.
void correlate_line(const FourierTile& tile, const double* spectrum, double* line) {
  start_forward(tile, line);
  for (double *at = line, *end = line + tile.side * point; at < end; at += 4 * point) {
    Complex parts[4] = {load(at), load(at + point), load(at + 2 * point), load(at + 3 * point)};
    transform_four<false>(parts);
    for (int n = 0; n < 4; ++n, spectrum += point)
      parts[n] = times_conjugate(parts[n], load(spectrum));
    transform_four<true>(parts);
    for (int n = 0; n < 4; ++n) store(parts[n], at + n * point);
  }
  finish_inverse(tile, line);
}

/// Of as many points as there are lanes.
HWY_INLINE void transpose(const double* from, double* to) {
  const hn::CappedTag<double, 2> pair;
  for (int part = 0; part < point; part += double_lanes) {
    for (int row = 0; row < double_lanes; row += 2) {
      for (int column = 0; column < double_lanes; column += 2) {
        const auto upper = hn::Load(pair, from + part + row * point + column);
        const auto lower = hn::Load(pair, from + part + (row + 1) * point + column);
        double* const corner = to + part + column * point + row;
        hn::Store(hn::InterleaveLower(pair, upper, lower), pair, corner);
        hn::Store(hn::InterleaveUpper(pair, upper, lower), pair, corner + point);
      }
    }
  }
}

/// The padding keeps the lines of a plane out of each other's cache sets.
int line_pitch(int side) { return (side + double_lanes) * point; }

/// Leaves `plane` as lines that run along the rows.
template <class T>
void transform_columns(const FourierTile& tile, FourierLoops::Pair<const T> pair, double* line,
                       double* plane) {
  const auto widen = [](const T* samples) HWY_ATTR {
    const hn::Rebind<T, decltype(df64)> narrow;
    return hn::PromoteTo(df64, hn::PromoteTo(ints, hn::LoadU(narrow, samples)));
  };
  for (int x = 0; x < tile.side; x += double_lanes) {
    for (int y = 0, side = tile.side; y < side; ++y) {
      const std::ptrdiff_t at = y * pair.pitch + x;
      store({widen(pair.corners[0] + at), widen(pair.corners[1] + at)}, line + y * point);
    }
    forward(tile, line);
    for (int y = 0; y < tile.side; y += double_lanes)
      transpose(line + y * point, plane + y / double_lanes * line_pitch(tile.side) + x * point);
  }
}

void make_spectrum(const FourierTile& tile, FourierLoops::Pair<const std::int16_t> weights,
                   double* line, double* spectrum) {
  transform_columns(tile, weights, line, spectrum);
  for (int y = 0; y < tile.side; y += double_lanes)
    forward(tile, spectrum + y / double_lanes * line_pitch(tile.side));
}

void correlate(const FourierTile& tile, const primitives::FixedDense& filter,
               const double* spectrum, FourierLoops::Pair<const std::uint8_t> in,
               FourierLoops::Pair<std::uint8_t> out, int columns, double* line, double* plane) {
  transform_columns(tile, in, line, plane);
  for (int y = 0; y < tile.side; y += double_lanes) {
    const int first = y / double_lanes * line_pitch(tile.side);
    correlate_line(tile, spectrum + first, plane + first);
  }

  const Doubles scale = hn::Set(df64, 1.0 / (tile.side * tile.side));
  const Doubles bias = hn::Set(df64, filter.bias);
  const Doubles unit = hn::Set(df64, 1.0 / (1 << filter.shift));
  const Doubles lowest = hn::Set(df64, filter.levels.lowest);
  const Doubles highest = hn::Set(df64, filter.levels.highest);
  const int rows = tile.side - filter.window.height + 1;
  for (int x = 0; x < columns; x += double_lanes) {
    for (int y = 0; y < tile.side; y += double_lanes)
      transpose(plane + y / double_lanes * line_pitch(tile.side) + x * point, line + y * point);
    quarter_level<true, false>(tile, line, 1);
    finish_inverse(tile, line);
    for (int y = 0; y < rows; ++y) {
      for (int part = 0; part < 2; ++part) {
        const Doubles sum = hn::Round(
            hn::MulAdd(hn::Load(df64, line + y * point + part * double_lanes), scale, bias));
        const Doubles level = hn::Min(hn::Max(hn::Round(sum * unit), lowest), highest);
        hn::StoreU(hn::DemoteTo(bytes, hn::DemoteTo(ints, level)), bytes,
                   out.corners[part] + y * out.pitch + x);
      }
    }
  }
}

const FourierLoops* target_fourier_loops() {
  static constexpr FourierLoops loops{HWY_TARGET == HWY_AVX3_DL ? 220 : 170, make_spectrum,
                                      correlate};
  return &loops;
}

#else
const FourierLoops* target_fourier_loops() { return nullptr; }
#endif
}  // namespace
}  // namespace pixlane::cpu::linear::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pixlane::cpu::linear {

HWY_EXPORT(target_fourier_loops);

const FourierLoops* fourier_loops() { return HWY_DYNAMIC_DISPATCH(target_fourier_loops)(); }

}  // namespace pixlane::cpu::linear
#endif
