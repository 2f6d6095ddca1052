#include "backends/cpu/targets.hpp"

#include <bit>
#include <cstring>

#include "backends/cpu/distant_rows.hpp"
#include "backends/cpu/geometry/loops.hpp"
#include "backends/cpu/linear/loops.hpp"
#include "primitives/arithmetic.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/geometry/geometry_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "backends/cpu/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pixlane::cpu::geometry::HWY_NAMESPACE {
namespace {
#if PIXLANE_HAS_SIMD

using namespace cpu::HWY_NAMESPACE;
using linear::block_start;
using primitives::SampleTaps;

constexpr hn::Full128<std::uint8_t> block_tag;
constexpr hn::Full128<float> group_tag;
using Block = hn::Vec<hn::Full128<std::uint8_t>>;
using GroupSums = hn::Vec<hn::Full128<float>>;
static_assert(lanes<std::uint8_t> <= GeometryLoops::least_samples && lanes<float> <= block_bytes);

HWY_INLINE Block load_block(const void* bytes) {
  return hn::LoadU(block_tag, static_cast<const std::uint8_t*>(bytes));
}

HWY_INLINE void copy_line(MovedRow row, int x) {
  for (int part = 0; part < int{cache_line_bytes}; part += lanes<std::uint8_t>) {
    hn::StoreU(hn::LoadU(du8, reinterpret_cast<const std::uint8_t*>(row.in) + x + part), du8,
               reinterpret_cast<std::uint8_t*>(row.out) + x + part);
  }
}

void copy_rows(std::span<const MovedRow> rows, int bytes) {
  constexpr int line = cache_line_bytes;
  const int count = static_cast<int>(rows.size());
  // With AVX-512, rows of under a page are too short to foresee.
  if (foresees_streams() && (lanes<std::uint8_t> < line || bytes >= 4096)) {
    const DistantRows distant({0, count});
    for (int pair = 0; pair < distant.pairs(); ++pair) {
      const Distant<MovedRow> both{rows[distant[pair][0]], rows[distant[pair][1]]};
      for (int x = 0; x < bytes - line; x += line) {
        for (const MovedRow row : both) copy_line(row, x);
      }
      for (const MovedRow row : both) copy_line(row, bytes - line);
    }
    return;
  }
  for (int k = 0; k < count; ++k) {
    const MovedRow row = rows[k];
    const MovedRow upcoming = rows[std::min(k + group_rows, count - 1)];
    for (int next = 0; next < bytes; next += line) {
      const int x = block_start(next, line, bytes);
      prefetch<line>(upcoming.in + x);
      prefetch<line>(upcoming.out + x);
      copy_line(row, x);
    }
  }
}

HWY_INLINE Block merge_picked(Block merged, Block source, Block places) {
  return hn::Or(merged, hn::TableLookupBytesOr0(source, places));
}

#if HWY_TARGET == HWY_AVX3_DL
constexpr int widest_pick = lanes<std::uint8_t>;

HWY_INLINE Bytes merge_picked(Bytes merged, Bytes source, Bytes places) {
  const auto taken = hn::Ne(places, hn::Set(du8, RowPicks::no_byte));
  return Bytes{_mm512_mask_permutexvar_epi8(merged.raw, taken.raw, places.raw, source.raw)};
}

void mirror_row(const RowMirror& mirror, MovedRow row, MovedRow upcoming) {
  const Bytes places = hn::LoadU(du8, mirror.places.data());
  const auto* last = reinterpret_cast<const std::uint8_t*>(row.in) + mirror.row_bytes - widest_pick;
  auto* out = reinterpret_cast<std::uint8_t*>(row.out);
  const std::ptrdiff_t step = mirror.step_bytes;
  for (std::ptrdiff_t x = 0, end = mirror.steps * step; x < end; x += step) {
    __builtin_prefetch(upcoming.in + x);
    __builtin_prefetch(upcoming.out + x);
    hn::StoreU(Bytes{_mm512_permutexvar_epi8(places.raw, hn::LoadU(du8, last - x).raw)}, du8,
               out + x);
  }
}
#else
constexpr int widest_pick = block_bytes;
constexpr std::nullptr_t mirror_row = nullptr;
#endif

template <int PieceBytes>
void pick_pieces(const RowPicks& table, const MovedRows& given, const MovedRows& upcoming) {
  const hn::FixedTag<std::uint8_t, PieceBytes> d;
  const MovedRows rows = given;  // The stores cannot alias a copy.
  const int* source = table.sources.data();
  const std::uint8_t* pattern = table.patterns.data();
  // Where a line holds several pieces, the rows take turns to be prefetched.
  constexpr int fetches = group_rows * PieceBytes / cache_line_bytes;
  const bool fetches_output = !foresees_streams();
  unsigned in_turn = 0;
  unsigned out_turn = 0;
  for (const RowPicks::Piece piece : std::span(table.pieces)) {
    hn::Vec<decltype(d)> merged[group_rows];
    for (auto& row : merged) row = hn::LoadU(d, pattern);
    pattern += PieceBytes;
    for (const int* end = source + piece.picks; source != end; ++source, pattern += PieceBytes) {
      const auto places = hn::LoadU(d, pattern);
      for (int i = 0; i < fetches; ++i) fetch_later(upcoming[in_turn++ % group_rows].in + *source);
      for (int k = 0; k < group_rows; ++k) {
        const auto* from = reinterpret_cast<const std::uint8_t*>(rows[k].in + *source);
        merged[k] = merge_picked(merged[k], hn::LoadU(d, from), places);
      }
    }
    for (int i = 0; i < fetches && fetches_output; ++i) {
      fetch_later(upcoming[out_turn++ % group_rows].out + piece.target);
    }
    for (int k = 0; k < group_rows; ++k)
      hn::StoreU(merged[k], d, reinterpret_cast<std::uint8_t*>(rows[k].out + piece.target));
  }
}

void pick_rows(const RowPicks& table, const MovedRows& rows, const MovedRows& upcoming) {
  (table.piece_bytes == block_bytes ? pick_pieces<block_bytes>
                                    : pick_pieces<widest_pick>)(table, rows, upcoming);
}

/// Transposes the square of `Side` by `Side` lanes that `rows` hold.
template <int Side>
HWY_INLINE void transpose(Block (&rows)[Side]) {
  if constexpr (Side > 1) {
    const hn::Full128<hwy::UnsignedFromSize<block_bytes / Side>> tag;
    constexpr int rounds = std::countr_zero(unsigned{Side});
#pragma GCC unroll 4
    for (int round = 0; round < rounds; ++round) {
      Block mixed[Side];
      for (int i = 0; i < Side / 2; ++i) {
        const auto a = hn::BitCast(tag, rows[i]);
        const auto b = hn::BitCast(tag, rows[i + Side / 2]);
        mixed[2 * i] = hn::BitCast(block_tag, hn::InterleaveLower(tag, a, b));
        mixed[2 * i + 1] = hn::BitCast(block_tag, hn::InterleaveUpper(tag, a, b));
      }
#pragma GCC unroll 16
      for (int i = 0; i < Side; ++i) rows[i] = mixed[i];
    }
  }
}

/// One row of a square of pixels of `Size` bytes, each in a lane whose size is a power of two.
/// Pixels of three channels fill three quarters of their lanes, and so 12 bytes of memory.
template <int Size>
struct SquareRow {
  static constexpr int lane = std::bit_ceil(unsigned{Size});
  static constexpr int side = block_bytes / lane;

  /// The shuffle that takes pixels `From` bytes apart, and puts them `To` bytes apart.
  template <int From, int To>
  static HWY_INLINE Block respace(Block pixels) {
    static constexpr auto order = [] {
      std::array<std::uint8_t, block_bytes> sources{};
      for (int i = 0; i < side * Size; ++i)
        sources[i / Size * To + i % Size] = i / Size * From + i % Size;
      return sources;
    }();
    return hn::TableLookupBytes(pixels, load_block(order.data()));
  }

  static HWY_INLINE Block load(const std::byte* pixels) {
    if constexpr (Size == lane) return load_block(pixels);
    std::uint32_t last = 0;
    std::memcpy(&last, pixels + 8, sizeof(last));
    const Block first = hn::ZeroExtendVector(
        block_tag,
        hn::LoadU(hn::Full64<std::uint8_t>(), reinterpret_cast<const std::uint8_t*>(pixels)));
    const auto all = hn::InsertLane(hn::BitCast(hn::Full128<std::uint32_t>(), first), 2, last);
    return respace<Size, lane>(hn::BitCast(block_tag, all));
  }

  static HWY_INLINE void store(Block row, std::byte* pixels) {
    auto* bytes = reinterpret_cast<std::uint8_t*>(pixels);
    if constexpr (Size == lane) return hn::StoreU(row, block_tag, bytes);
    const Block packed = respace<lane, Size>(row);
    hn::StoreU(hn::LowerHalf(packed), hn::Full64<std::uint8_t>(), bytes);
    const std::uint32_t last =
        hn::ExtractLane(hn::BitCast(hn::Full128<std::uint32_t>(), packed), 2);
    std::memcpy(bytes + 8, &last, sizeof(last));
  }
};

template <int Size>
void move_squares(const std::byte* const* in, int width, std::span<const int> columns,
                  std::byte* const* out) {
  using Row = SquareRow<Size>;
  constexpr int side = Row::side;
  constexpr int rows_ahead = 32;
  constexpr int pixels_ahead = 2 * cache_line_bytes / Size;
  for (int next = 0; next < width; next += side) {
    const int x = block_start(next, side, width);
    const std::byte* const* upcoming = in + std::min(x + rows_ahead, width - side);
    const int later_byte = std::min(x + pixels_ahead, width - 1) * Size;
    const bool enters_line = x * Size % int{cache_line_bytes} < side * Size;
    std::byte* const* targets = out;
    for (const int column : columns) {
      Block square[side];
#pragma GCC unroll 16
      for (int i = 0; i < side; ++i) {
        fetch_later(upcoming[i] + column * Size);
        square[i] = Row::load(in[x + i] + column * Size);
      }
      transpose(square);
#pragma GCC unroll 16
      for (int i = 0; i < side; ++i) Row::store(square[i], targets[i] + x * Size);
      for (int i = 0; i < side && enters_line; ++i) fetch_later(targets[i] + later_byte);
      targets += side;
    }
  }
}

template <int... Sizes>
GeometryLoops::Transposer transposer_among(std::size_t pixel_bytes) {
  GeometryLoops::Transposer found{};
  ((found = pixel_bytes == Sizes ? decltype(found){SquareRow<Sizes>::side, move_squares<Sizes>}
                                 : found),
   ...);
  return found;
}

/// The means of a vector of words' worth of blocks of 2x2, with ties to even.
HWY_INLINE Words block_means(GeometryLoops::PairRows rows, int x) {
  const auto pair_sums = [&](int row) HWY_ATTR {
    return weigh_byte_pairs(
        hn::LoadU(du8, reinterpret_cast<const std::uint8_t*>(rows[row]) + 2 * x), hn::Set(du8, 1));
  };
  const Words sum = hn::Add(pair_sums(0), pair_sums(1));
  const Words one = hn::Set(di16, 1);
  return hn::ShiftRight<2>(hn::Add(hn::Add(sum, one), hn::And(hn::ShiftRight<2>(sum), one)));
}

void average_pairs(GeometryLoops::PairRows rows, GeometryLoops::PairRows upcoming, int count,
                   std::uint8_t* out) {
  constexpr int block = lanes<std::uint8_t>;
  for (int next = 0; next < count; next += block) {
    const int x = block_start(next, block, count);
    for (const std::byte* row : upcoming) {
      for (int at = 0; at < 2 * block; at += cache_line_bytes) fetch_later(row + 2 * x + at);
    }
    hn::StoreU(to_bytes(block_means(rows, x), block_means(rows, x + block / 2)), du8, out + x);
  }
}

void weigh_pairs(GeometryLoops::PairRows rows, const float* y_weights, const SampleTaps& taps,
                 int count, std::uint8_t* out) {
  constexpr int block = lanes<std::uint8_t>;
  const Floats upper_weight = hn::Set(df32, y_weights[0]);
  const Floats lower_weight = hn::Set(df32, y_weights[1]);
  const float* left_weights = taps.weights.data();
  const float* right_weights = left_weights + count;
  const Ints low_byte = hn::Set(di32, 0xFF);
  const Floats magic = hn::Set(df32, primitives::rounding_magic);
  const auto column = [&](Ints upper, Ints lower) HWY_ATTR {
    return hn::MulAdd(lower_weight, hn::ConvertTo(df32, lower),
                      hn::Mul(upper_weight, hn::ConvertTo(df32, upper)));
  };
  const auto samples = [&](int x) HWY_ATTR {
    const Ints upper = load_integers<std::uint16_t>(rows[0], x);
    const Ints lower = load_integers<std::uint16_t>(rows[1], x);
    const Floats left = column(hn::And(upper, low_byte), hn::And(lower, low_byte));
    const Floats right = column(hn::ShiftRight<8>(upper), hn::ShiftRight<8>(lower));
    const Floats sum = hn::MulAdd(hn::LoadU(df32, right_weights + x), right,
                                  hn::Mul(hn::LoadU(df32, left_weights + x), left));
    return hn::And(hn::BitCast(di32, hn::Add(sum, magic)), low_byte);
  };
  for (int next = 0; next < count; next += block) {
    const int x = block_start(next, block, count);
    constexpr int step = lanes<float>;
    hn::StoreU(
        to_bytes(samples(x), samples(x + step), samples(x + 2 * step), samples(x + 3 * step)), du8,
        out + x);
  }
}

template <class T>
HWY_INLINE Floats load_floats(const std::byte* row, int x) {
  if constexpr (std::is_same_v<T, float>) {
    return hn::LoadU(df32, reinterpret_cast<const float*>(row) + x);
  } else {
    return hn::ConvertTo(df32, load_integers<T>(row, x));
  }
}

template <class T>
void sum_columns_of(const std::byte* const* rows, const float* weights, int taps, int count,
                    float* sums, std::span<const std::byte* const> upcoming) {
  constexpr int block = lanes<float>;
  for (int next = 0; next < count; next += block) {
    const int x = block_start(next, block, count);
    if (next * sizeof(T) % cache_line_bytes == 0) {
      for (const std::byte* row : upcoming) fetch_later(row + next * sizeof(T));
    }
    Floats group[group_rows];
    for (Floats& sum : group) sum = hn::Zero(df32);
    for (int tap = 0; tap < taps; ++tap) {
      for (int k = 0; k < group_rows; ++k) {
        group[k] = hn::MulAdd(hn::Set(df32, weights[k * taps + tap]),
                              load_floats<T>(rows[k * taps + tap], x), group[k]);
      }
    }
    hn::StoreInterleaved4(group[0], group[1], group[2], group[3], df32, sums + x * group_rows);
  }
}

void sum_columns(const std::byte* const* rows, const float* weights, int taps, SampleType type,
                 int count, float* sums, std::span<const std::byte* const> upcoming) {
  const auto loop = type == SampleType::u8    ? sum_columns_of<std::uint8_t>
                    : type == SampleType::u16 ? sum_columns_of<std::uint16_t>
                    : type == SampleType::s16 ? sum_columns_of<std::int16_t>
                                              : sum_columns_of<float>;
  loop(rows, weights, taps, count, sums, upcoming);
}

void sum_rows(const float* sums, const SampleTaps& taps, std::array<float*, group_rows> out) {
  const std::size_t count = taps.first.size();
  const std::ptrdiff_t step = std::ptrdiff_t{taps.channels} * group_rows;
  for (std::size_t x = 0; x < count; x += group_rows) {
    GroupSums samples[group_rows];
    for (GroupSums& sample : samples) sample = hn::Zero(group_tag);
    const float* weights = &taps.weights[x];
    for (int tap = 0; tap < taps.taps; ++tap, weights += count) {
      for (int i = 0; i < group_rows; ++i) {
        const float* column = sums + std::ptrdiff_t{taps.first[x + i]} * group_rows + tap * step;
        samples[i] =
            hn::MulAdd(hn::Set(group_tag, weights[i]), hn::Load(group_tag, column), samples[i]);
      }
    }
    Block square[group_rows];
    for (int i = 0; i < group_rows; ++i) square[i] = hn::BitCast(block_tag, samples[i]);
    transpose(square);
    for (int k = 0; k < group_rows; ++k)
      hn::Store(hn::BitCast(group_tag, square[k]), group_tag, out[k] + x);
  }
}

const GeometryLoops* target_geometry_loops() {
  static constexpr GeometryLoops loops{HWY_TARGET,    widest_pick,
                                       pick_rows,     copy_rows,
                                       mirror_row,    transposer_among<1, 2, 3, 4, 6, 8, 12, 16>,
                                       average_pairs, weigh_pairs,
                                       sum_columns,   sum_rows};
  return &loops;
}

#else
const GeometryLoops* target_geometry_loops() { return nullptr; }
#endif
}  // namespace
}  // namespace pixlane::cpu::geometry::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pixlane::cpu::geometry {

HWY_EXPORT(target_geometry_loops);

const GeometryLoops* geometry_loops() { return HWY_DYNAMIC_DISPATCH(target_geometry_loops)(); }

}  // namespace pixlane::cpu::geometry
#endif
