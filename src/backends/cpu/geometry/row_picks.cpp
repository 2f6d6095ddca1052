#include <algorithm>

#include "backends/cpu/geometry/geometry.hpp"

namespace pixlane::cpu::geometry {
namespace {

void add_block(RowPicks& picks, std::span<const int> sources, int target, int input_bytes) {
  RowPicks::Block block{.target = target};
  std::array<int, block_bytes> missing{};  // `input_bytes` once a byte is supplied.
  for (int i = 0; i < block_bytes; ++i) {
    const int source = sources[target + i];
    missing[i] = source < 0 ? input_bytes : source;
    if (source < 0) block.fill[i] = static_cast<std::uint8_t>(~source);
  }
  for (int lowest = 0; (lowest = std::ranges::min(missing)) < input_bytes; ++block.picks) {
    RowPicks::Pick pick{.source = std::min(lowest, input_bytes - block_bytes)};
    for (int i = 0; i < block_bytes; ++i) {
      const int place = missing[i] - pick.source;
      pick.order[i] = place < block_bytes ? static_cast<std::uint8_t>(place) : RowPicks::no_byte;
      if (place < block_bytes) missing[i] = input_bytes;
    }
    picks.picks.push_back(pick);
  }
  picks.blocks.push_back(block);
}

}  // namespace

void add_picks(RowPicks& picks, std::span<const int> sources, int begin, int end, int input_bytes) {
  for (int next = begin; next < end; next += block_bytes) {
    const int target = linear::block_start(next, block_bytes, static_cast<int>(sources.size()));
    add_block(picks, sources, target, input_bytes);
  }
}

}  // namespace pixlane::cpu::geometry
