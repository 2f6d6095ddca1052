#include <algorithm>

#include "backends/cpu/geometry/geometry.hpp"

namespace pixlane::cpu::geometry {
namespace {

void add_piece(RowPicks& picks, std::span<const int> sources, int target, int input_bytes) {
  const int size = picks.piece_bytes;
  RowPicks::Piece piece{.target = target};
  std::array<int, linear::max_vector_bytes> room{};
  const auto missing = std::span(room).first(size);  // `input_bytes` once a byte is supplied.
  for (int i = 0; i < size; ++i) {
    const int source = sources[target + i];
    missing[i] = source < 0 ? input_bytes : source;
    picks.patterns.push_back(source < 0 ? static_cast<std::uint8_t>(~source) : 0);
  }
  for (int lowest = 0; (lowest = std::ranges::min(missing)) < input_bytes; ++piece.picks) {
    const int first = picks.sources.emplace_back(std::min(lowest, input_bytes - size));
    for (int& source : missing) {
      const int place = source - first;
      picks.patterns.push_back(place < size ? static_cast<std::uint8_t>(place) : RowPicks::no_byte);
      if (place < size) source = input_bytes;
    }
  }
  picks.pieces.push_back(piece);
}

}  // namespace

RowPicks make_picks(std::span<const int> sources, int input_bytes, int widest_piece, int gap_begin,
                    int gap_end) {
  const auto output_bytes = static_cast<int>(sources.size());
  RowPicks picks;
  if (std::min(input_bytes, output_bytes) >= widest_piece) picks.piece_bytes = widest_piece;
  for (const auto& [begin, end] : {std::pair(0, gap_begin), std::pair(gap_end, output_bytes)}) {
    for (int next = begin; next < end; next += picks.piece_bytes) {
      add_piece(picks, sources, linear::block_start(next, picks.piece_bytes, output_bytes),
                input_bytes);
    }
  }
  return picks;
}

}  // namespace pixlane::cpu::geometry
