// Counts the values in a stream of bytes, or of pixels whose samples are bytes.
#if defined(PIXLANE_NONLINEAR_BYTE_TALLY_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PIXLANE_NONLINEAR_BYTE_TALLY_INL
#undef PIXLANE_NONLINEAR_BYTE_TALLY_INL
#else
#define PIXLANE_NONLINEAR_BYTE_TALLY_INL
#endif

#include "backends/cpu/nonlinear/pair_counts-inl.hpp"
#include "backends/cpu/nonlinear/sliced_counts-inl.hpp"

#if PIXLANE_HAS_SIMD
HWY_BEFORE_NAMESPACE();
namespace pixlane::cpu::nonlinear::HWY_NAMESPACE {

#if HWY_TARGET == HWY_AVX3_DL
using BlockCounts = SlicedCounts;
#else
using BlockCounts = PairCounts;
#endif

/// Holds fewer than 2^32 bytes.
class ByteTally {
 public:
  static constexpr int block_bytes = BlockCounts::block_bytes;

  ByteTally() = default;
  explicit ByteTally(Scratch& scratch)
      : singles_(scratch.take<std::uint32_t>(single_entries)), blocks_(scratch) {}

  void start(std::int64_t expected_bytes) {
    is_long_ = expected_bytes >= BlockCounts::least_bytes;
    std::fill_n(singles_, single_entries, 0);
    if (is_long_) blocks_.start();
  }

  /// How many of `count` bytes add() takes at its full speed.
  int efficient_part(int count) const { return is_long_ ? count & -block_bytes : count; }

  /// Meanwhile, fetches about as many bytes from `upcoming` into the cache.
  HWY_NOINLINE void add(const std::uint8_t* bytes, int count, std::uintptr_t upcoming) {
    for (; count >= block_bytes; count -= block_bytes, bytes += block_bytes) {
      prefetch<block_bytes>(std::bit_cast<const std::byte*>(upcoming));
      upcoming += block_bytes;
      if (is_flat(bytes, block_bytes)) {
        singles_[bytes[0]] += block_bytes;
      } else if (is_long_) {
        blocks_.add(bytes);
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
    if (is_long_) blocks_.finish(singles_);
    return singles_;
  }

 private:
  /// Increments of one counter wait for each other, so neighbours use different copies.
  static constexpr int copies = 4;
  static constexpr int single_stride = byte_values + 16;
  static constexpr int single_entries = copies * single_stride;

  /// For at least one vector.
  static HWY_INLINE bool is_flat(const std::uint8_t* bytes, int count) {
    const Bytes first = hn::Set(du8, bytes[0]);
    for (std::ptrdiff_t i = count - byte_lanes; i > 0; i -= byte_lanes) {
      if (!hn::AllTrue(du8, hn::Eq(hn::LoadU(du8, bytes + i), first))) return false;
    }
    return hn::AllTrue(du8, hn::Eq(hn::LoadU(du8, bytes), first));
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

  std::uint32_t* singles_ = nullptr;
  BlockCounts blocks_;
  bool is_long_ = false;
};

/// Collects pieces of rows into a long run for each channel's ByteTally.
class PixelTally {
 public:
  PixelTally(int channels, Scratch& scratch)
      : channels_(channels),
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
  static constexpr int max_capacity = BlockCounts::turn_bytes;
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
