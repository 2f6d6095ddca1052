#include <bit>
#include <numeric>

#include "backends/cpu/point/point.hpp"
#include "primitives/formula.hpp"

namespace pixlane::cpu {
namespace {

using primitives::Percentiles;

class ScalarKernel : public HostKernel {
 public:
  std::string variant() const final { return "scalar"; }
};

/// Copies an entry for each input sample: a sample, or a whole pixel where the input is gray.
/// Entries are padded to a power of two, so that each takes one load and one store.
class EntryCopyKernel final : public ScalarKernel {
 public:
  EntryCopyKernel(const Node& node, int columns)
      : channels_(node.input_shapes[0].channels),
        tables_(columns > 1 ? channels_ : 1),
        entry_bytes_(node.shape.pixel_bytes() / channels_) {
    const bool from_bytes = node.input_shapes[0].type == SampleType::u8;
    const std::size_t values = from_bytes ? 256 : 65536;
    const std::size_t padded = std::bit_ceil(entry_bytes_);
    const std::size_t size = sample_bytes(node.shape.type);
    copy_ = from_bytes ? copy_for<std::uint8_t>(padded) : copy_for<std::uint16_t>(padded);
    table_bytes_ = values * padded;
    entries_.resize(tables_ * table_bytes_);
    for (int c = 0; c < (channels_ == 1 ? node.shape.channels : tables_); ++c) {
      const std::byte* from = node.constants[0].plane.row(0) + std::min(c, columns - 1) * size;
      std::byte* to = entries_.data() + c * (channels_ == 1 ? size : table_bytes_);
      for (std::size_t value = 0; value < values; ++value) {
        std::memcpy(to + value * padded, from + value * columns * size, size);
      }
    }
  }

  void run(std::span<const HostPlane> inputs, const HostPlane& output, RowRange rows,
           Scratch& /*scratch*/) const override {
    for (int y = rows.begin; y < rows.end; ++y) {
      for (int c = 0; c < tables_; ++c) {
        (this->*copy_)(inputs[0].row(y), c, inputs[0].shape.row_samples(), output.row(y));
      }
    }
  }

 private:
  using Copy = void (EntryCopyKernel::*)(const std::byte*, int, int, std::byte*) const;

  /// Does the samples of a row that one table serves. An entry's padding lands where the next goes.
  template <class T, std::size_t Padded>
  void copy(const std::byte* row, int table, int samples, std::byte* out) const {
    const std::byte* entries = entries_.data() + table * table_bytes_;
    const std::ptrdiff_t step = tables_;
    const std::size_t out_step = step * entry_bytes_;
    const T* in = reinterpret_cast<const T*>(row) + table;
    out += table * entry_bytes_;
#pragma GCC unroll 4
    for (int left = samples / tables_; left > 1; --left, in += step, out += out_step) {
      std::memcpy(out, entries + *in * Padded, Padded);
    }
    std::memcpy(out, entries + *in * Padded, entry_bytes_);
  }

  template <class T>
  static Copy copy_for(std::size_t padded) {
    using Self = EntryCopyKernel;
    constexpr std::array copies{&Self::copy<T, 1>, &Self::copy<T, 2>, &Self::copy<T, 4>,
                                &Self::copy<T, 8>, &Self::copy<T, 16>};
    return copies[std::countr_zero(padded)];
  }

  int channels_;  ///< Of the input.
  int tables_;    ///< One for each of them, or one for all.
  std::size_t entry_bytes_;
  std::size_t table_bytes_ = 0;
  std::vector<std::byte> entries_;
  Copy copy_ = nullptr;
};

/// Finds ranks among the sums of 256 runs of slots first, and then within a run.
class RankSearch {
 public:
  RankSearch(const HostPlane& counts, const Percentiles& percentiles)
      : counts_(counts),
        channels_(percentiles.channels),
        run_(counts.shape.width / static_cast<int>(sizeof(std::uint64_t)) / runs),
        slots_(run_ * runs - (percentiles.round == Percentiles::Round::coarse ? 1 : 0)) {
    for (int i = 0; i < runs; ++i) before_[i + 1] = before_[i] + sum(i * run_, (i + 1) * run_);
  }

  std::uint64_t total() const { return before_.back(); }

  /// The last slot, for a rank beyond the total.
  int slot_of(std::uint64_t rank) const {
    const auto* found = std::upper_bound(&before_[0], &before_[runs], rank) - 1;
    int slot = static_cast<int>(found - before_.data()) * run_;
    for (std::uint64_t running = *found; slot < slots_ - 1; ++slot) {
      running += sum(slot, slot + 1);
      if (running > rank) break;
    }
    return slot;
  }

 private:
  static constexpr int runs = 256;

  std::uint64_t sum(int first, int end) const {
    std::uint64_t count = 0;
    for (int channel = 0; channel < channels_; ++channel) {
      const auto* row = counts_.row<std::uint64_t>(channel);
      count = std::accumulate(row + first, row + std::min(end, slots_), count);
    }
    return count;
  }

  const HostPlane& counts_;
  int channels_;
  int run_;
  int slots_;
  std::array<std::uint64_t, runs + 1> before_{};
};

class PercentilesKernel final : public ScalarKernel {
 public:
  explicit PercentilesKernel(const Percentiles& percentiles) : percentiles_(percentiles) {}

  void run(std::span<const HostPlane> inputs, const HostPlane& output, RowRange /*rows*/,
           Scratch& /*scratch*/) const override {
    auto& limits = *output.row<Percentiles::Limits>(0);
    if (percentiles_.round == Percentiles::Round::fine) {
      limits = *inputs[2].row<Percentiles::Limits>(0);
      for (int i = 0; i < 2; ++i) {
        const int slot = RankSearch(inputs[i], percentiles_).slot_of(limits.ranks[i]);
        limits.values[i] =
            primitives::float_of_key(static_cast<std::uint32_t>(limits.values[i]) << 16 | slot);
      }
      return;
    }
    const RankSearch search(inputs[0], percentiles_);
    for (int i = 0; i < 2; ++i) {
      limits.ranks[i] = primitives::percentile_rank(search.total(), percentiles_.millionths[i]);
      limits.values[i] = static_cast<float>(search.slot_of(limits.ranks[i]) + percentiles_.lowest);
    }
  }

 private:
  const Percentiles& percentiles_;
};

}  // namespace

std::unique_ptr<HostKernel> make_table_kernel(const Node& node) {
  if (const auto* percentiles = node.as<Percentiles>()) {
    return std::make_unique<PercentilesKernel>(*percentiles);
  }
  const auto* lookup = node.as<primitives::Lookup>();
  if (lookup == nullptr || node.constants.empty()) return nullptr;
  return std::make_unique<EntryCopyKernel>(node, lookup->columns);
}

}  // namespace pixlane::cpu
