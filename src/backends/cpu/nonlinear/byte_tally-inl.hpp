// Counts the values in a stream of bytes. The limit is how fast the processor can increment memory,
// so long streams are counted two bytes an increment.
#if defined(PIXLANE_NONLINEAR_BYTE_TALLY_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PIXLANE_NONLINEAR_BYTE_TALLY_INL
#undef PIXLANE_NONLINEAR_BYTE_TALLY_INL
#else
#define PIXLANE_NONLINEAR_BYTE_TALLY_INL
#endif

#include <utility>

#include "backends/cpu/nonlinear/vectors-inl.hpp"

#if PIXLANE_HAS_SIMD
HWY_BEFORE_NAMESPACE();
namespace pixlane::cpu::nonlinear::HWY_NAMESPACE {

/// Batcher's merge sort of 16 values, as the pairs to put in order.
inline constexpr auto sorting_network = [] {
  std::array<std::pair<int, int>, 63> pairs{};
  std::size_t count = 0;
  for (int run = 1; run < 16; run *= 2) {
    for (int gap = run; gap >= 1; gap /= 2) {
      for (int i = gap % run; i + gap < 16; ++i) {
        const bool leads = (i - gap % run) / gap % 2 == 0;
        if (leads && i / (2 * run) == (i + gap) / (2 * run)) pairs[count++] = {i, i + gap};
      }
    }
  }
  return pairs;
}();

/// Holds fewer than 2^32 bytes.
class ByteTally {
 public:
  static constexpr int values = 256;
  static constexpr int block_vectors = 16;
  static constexpr int block_bytes = block_vectors * byte_lanes;

  ByteTally() = default;
  explicit ByteTally(Scratch& scratch)
      : singles_(scratch.take<std::uint32_t>(single_entries)),
        pairs_(scratch.take<std::uint32_t>(pair_entries)) {}

  void start(std::int64_t expected_bytes) {
    paired_ = expected_bytes >= least_for_pairs;
    std::fill_n(singles_, single_entries, 0);
    if (paired_) std::fill_n(pairs_, pair_entries, 0);
  }

  /// How many of `count` bytes add() takes at its full speed.
  int efficient_part(int count) const { return paired_ ? count & -block_bytes : count; }

  /// Meanwhile, fetches about as many bytes from `upcoming` into the cache.
  HWY_NOINLINE void add(const std::uint8_t* bytes, int count, std::uintptr_t upcoming) {
    for (; count >= block_bytes; count -= block_bytes, bytes += block_bytes) {
      prefetch<block_bytes>(std::bit_cast<const std::byte*>(upcoming));
      upcoming += block_bytes;
      if (is_flat(bytes, block_bytes)) {
        singles_[bytes[0]] += block_bytes;
      } else if (paired_) {
        add_pairs(bytes);
      } else {
        add_singles(bytes, block_bytes);
      }
    }
    if (count >= byte_lanes && is_flat(bytes, count)) {
      singles_[bytes[0]] += count;
    } else {
      add_singles(bytes, count);
    }
  }

  /// The count of each value. Ends the tally.
  HWY_NOINLINE std::uint32_t* finish() {
    for (std::ptrdiff_t copy = 1; copy < copies; ++copy) {
      add_counts(singles_ + copy * single_stride, singles_);
    }
    if (!paired_) return singles_;
    alignas(64) std::array<std::uint32_t, std::size_t{2} * values> partners{};
    for (std::ptrdiff_t row = 0; row < pair_rows; ++row) {
      const std::ptrdiff_t gap = std::max<std::ptrdiff_t>(row - (equal_rows - 1), 0);
      add_counts(pairs_ + row * values, singles_);
      add_counts(pairs_ + row * values, &partners[gap]);
    }
    add_counts(&partners[0], singles_);
    add_counts(&partners[values], singles_);
    return singles_;
  }

 private:
  /// Increments of one counter wait for each other, so neighbours use different copies.
  static constexpr int copies = 4;
  static constexpr int single_stride = values + 16;
  static constexpr int single_entries = copies * single_stride;
  /// A pair's column is one of its values, and its row tells how far above, modulo 256, the other
  /// lies. A gap of 0 has several rows, which serve as copies.
  static constexpr int equal_rows = 4;
  static constexpr int pair_rows = equal_rows + values / 2;
  static constexpr int pair_entries = pair_rows * values;
  /// Clearing and summing the table of pairs costs what it saves on about this many bytes.
  static constexpr int least_for_pairs = 100'000;

  /// For at least one vector.
  static HWY_INLINE bool is_flat(const std::uint8_t* bytes, int count) {
    const Bytes first = hn::Set(du8, bytes[0]);
    for (std::ptrdiff_t i = count - byte_lanes; i > 0; i -= byte_lanes) {
      if (!hn::AllTrue(du8, hn::Eq(hn::LoadU(du8, bytes + i), first))) return false;
    }
    return hn::AllTrue(du8, hn::Eq(hn::LoadU(du8, bytes), first));
  }

  static HWY_INLINE void add_counts(const std::uint32_t* from, std::uint32_t* to) {
    const hn::ScalableTag<std::uint32_t> d;
    for (int i = 0; i < values; i += float_lanes) {
      hn::StoreU(hn::Add(hn::LoadU(d, from + i), hn::LoadU(d, to + i)), d, to + i);
    }
  }

  HWY_INLINE void add_singles(const std::uint8_t* bytes, int count) {
    std::uint32_t* singles = singles_;
    for (; count >= 8; count -= 8, bytes += 8) {
      std::uint64_t eight = 0;
      std::memcpy(&eight, bytes, sizeof(eight));
      PIXLANE_EACH for (std::size_t i = 0; i < 8; ++i) {
        ++singles[i % copies * single_stride + (eight >> (8 * i) & 0xFF)];
      }
    }
    for (int i = 0; i < count; ++i) ++singles[bytes[i]];
  }

  /// Sorting pairs each byte with one close to it, so that even noise uses few rows of the table,
  /// and those fit the first-level cache.
  HWY_INLINE void add_pairs(const std::uint8_t* block) {
    Bytes v[block_vectors];
    PIXLANE_EACH for (std::ptrdiff_t i = 0; i < block_vectors; ++i) {
      v[i] = hn::LoadU(du8, block + i * byte_lanes);
    }
    PIXLANE_EACH for (const auto& [low, high] : sorting_network) {
      const Bytes least = hn::Min(v[low], v[high]);
      v[high] = hn::Max(v[low], v[high]);
      v[low] = least;
    }
    alignas(64) std::array<std::uint8_t, block_bytes> places;
    PIXLANE_EACH for (std::size_t i = 0; i < block_vectors; i += 2) {
      const auto copies_by_lane = hn::Set(di32, i % 4 == 0 ? 0x03020100 : 0x01000302);
      store_places(v[i], v[i + 1], hn::BitCast(du8, copies_by_lane), &places[i * byte_lanes]);
    }
    // Going across the ranks keeps equal pairs apart.
    std::uint32_t* pairs = pairs_;
    _Pragma("GCC unroll 1") for (std::size_t lane = 0; lane < std::size_t{2} * byte_lanes;
                                 lane += 4) {
      PIXLANE_EACH for (std::size_t i = 0; i < block_vectors; i += 2) {
        std::uint32_t two = 0;
        std::memcpy(&two, &places[i * byte_lanes + lane], sizeof(two));
        ++pairs[two & 0xFFFF];
        ++pairs[two >> 16];
      }
    }
  }

  /// Writes each pair's 16-bit place in the table.
  static HWY_INLINE void store_places(Bytes low, Bytes high, Bytes copy, std::uint8_t* places) {
    const Bytes rise = hn::Sub(high, low);
    const Bytes gap = hn::Min(rise, hn::Sub(low, high));
    const Bytes column = hn::IfThenElse(hn::Eq(gap, rise), low, high);
    const Bytes row =
        hn::IfThenElse(hn::Eq(low, high), copy, hn::Add(gap, hn::Set(du8, equal_rows - 1)));
    hn::Store(hn::InterleaveLower(du8, column, row), du8, places);
    hn::Store(hn::InterleaveUpper(du8, column, row), du8, places + byte_lanes);
  }

  std::uint32_t* singles_ = nullptr;
  std::uint32_t* pairs_ = nullptr;
  bool paired_ = false;
};

/// Collects pieces of rows into a long run for each channel's ByteTally.
class PixelTally {
 public:
  PixelTally(int channels, Scratch& scratch)
      : channels_(channels),
        // The channels' tables push each other out of the cache, so they take long turns.
        capacity_(channels == 1 ? 2048 : max_capacity),
        split_(with_channels(channels,
                             [](auto count) { return &split_channels<count, std::uint8_t>; })),
        planes_(scratch.take<std::uint8_t>(channels * stride)) {
    for (int c = 0; c < channels; ++c) tallies_[c] = ByteTally(scratch);
  }

  void start(std::int64_t expected_pixels) {
    for (int c = 0; c < channels_; ++c) tallies_[c].start(expected_pixels);
    masked_ = 0;
  }

  /// `mask` may be null.
  HWY_NOINLINE void add(const std::uint8_t* pixels, const std::uint8_t* mask, int count) {
    std::ptrdiff_t done = 0;
    if (channels_ == 1 && mask == nullptr) {
      done = tallies_[0].efficient_part(count);
      tallies_[0].add(pixels, static_cast<int>(done),
                      std::bit_cast<std::uintptr_t>(pixels) + capacity_);
    }
    while (done < count) {
      const int piece = std::min(count - static_cast<int>(done), capacity_ - filled_);
      split(pixels + done * channels_, piece);
      if (mask != nullptr) apply_mask(mask + done, piece);
      done += piece;
      filled_ += piece;
      if (filled_ == capacity_) flush(pixels + done * channels_);
    }
  }

  /// The count of each value, for each channel. Ends the tally.
  std::array<const std::uint32_t*, 4> finish() {
    flush(planes_);
    std::array<const std::uint32_t*, 4> result{};
    for (int c = 0; c < channels_; ++c) {
      std::uint32_t* counts = tallies_[c].finish();
      counts[0] -= masked_;
      result[c] = counts;
    }
    return result;
  }

 private:
  static constexpr int max_capacity = 32768;
  static constexpr std::ptrdiff_t stride = max_capacity + 64;

  void split(const std::uint8_t* pixels, int count) {
    std::uint8_t* planes = planes_ + filled_;
    if (count < byte_lanes) {
      for (int c = 0; c < channels_; ++c) {
        for (int x = 0; x < count; ++x) planes[c * stride + x] = pixels[x * channels_ + c];
      }
      return;
    }
    const int last = count - byte_lanes;
    split_(pixels, last, planes, stride);
    split_(pixels + std::ptrdiff_t{last} * channels_, 1, planes + last, stride);
  }

  /// Masked pixels are counted as 0, and taken off again at the end.
  void apply_mask(const std::uint8_t* mask, int count) {
    std::uint8_t* planes = planes_ + filled_;
    std::size_t kept = 0;
    for (int x = 0; x < count; x += byte_lanes) {
      const auto keep = hn::Ne(load_first(du8, mask + x, count - x), hn::Zero(du8));
      kept += hn::CountTrue(du8, keep);
      for (int c = 0; c < channels_; ++c) {
        std::uint8_t* at = planes + c * stride + x;
        hn::StoreU(hn::IfThenElseZero(keep, hn::LoadU(du8, at)), du8, at);
      }
    }
    masked_ += static_cast<std::uint32_t>(count - kept);
  }

  /// Guesses that the coming pixels follow `next` in memory.
  void flush(const std::uint8_t* next) {
    for (int c = 0; c < channels_; ++c) {
      tallies_[c].add(planes_ + c * stride, filled_,
                      std::bit_cast<std::uintptr_t>(next) + c * capacity_);
    }
    filled_ = 0;
  }

  int channels_;
  int capacity_;  ///< Pixels.
  decltype(&split_channels<1, std::uint8_t>) split_;
  std::array<ByteTally, 4> tallies_;
  std::uint8_t* planes_;
  int filled_ = 0;
  std::uint32_t masked_ = 0;
};

}  // namespace pixlane::cpu::nonlinear::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
