// The link is fast only for whole, aligned lines, so vectors are aligned to the host's side. The
// device's side falls back to bytes where it must, which its cache absorbs.
#include "backends/cuda/kernels/prelude.cuh"

namespace pixlane::cuda::mover {
namespace {

constexpr int vector_bytes = 16;
constexpr int line_bytes = 128;
constexpr int vectors_in_flight = 2;

/// One vector's place in both planes, and which of its bytes lie within the row.
struct Piece {
  const u8* from;
  u8* to;
  int first;
  int end;

  __device__ bool is_whole_at(const u8* address) const {
    return end - first == vector_bytes &&
           reinterpret_cast<std::uintptr_t>(address) % vector_bytes == 0;
  }
};

FUNCTION Piece piece_at(const MoveArgs& move, i64 row_vectors, i64 index) {
  const i64 y = move.rows == 1 ? 0 : index / row_vectors;
  const u8* from = reinterpret_cast<const u8*>(move.from) + y * move.from_stride;
  u8* to = reinterpret_cast<u8*>(move.to) + y * move.to_stride;
  const i64 skew = reinterpret_cast<std::uintptr_t>(move.reads_host ? from : to) % line_bytes;
  const i64 x = (index - y * row_vectors) * vector_bytes - skew;
  const auto within = [](i64 bytes) {
    return static_cast<int>(min(max(bytes, i64{0}), i64{vector_bytes}));
  };
  return {from + x, to + x, within(-x), y < move.rows ? within(move.row_bytes - x) : 0};
}

FUNCTION uint4 load(const Piece& piece) {
  if (piece.is_whole_at(piece.from)) return __ldcs(reinterpret_cast<const uint4*>(piece.from));
  u32 words[4] = {};
  UNROLL for (int i = 0; i < vector_bytes; ++i) {
    if (i >= piece.first && i < piece.end) words[i / 4] |= u32{piece.from[i]} << (i % 4 * 8);
  }
  return {words[0], words[1], words[2], words[3]};
}

FUNCTION void store(const Piece& piece, uint4 vector) {
  if (piece.is_whole_at(piece.to)) {
    *reinterpret_cast<uint4*>(piece.to) = vector;
    return;
  }
  const u32 words[] = {vector.x, vector.y, vector.z, vector.w};
  UNROLL for (int i = 0; i < vector_bytes; ++i) {
    if (i >= piece.first && i < piece.end)
      piece.to[i] = static_cast<u8>(words[i / 4] >> (i % 4 * 8));
  }
}

__global__ __launch_bounds__(threads) void move_rows(const __grid_constant__ MoveArgs move) {
  const i64 row_vectors =
      (move.row_bytes + 2 * line_bytes - 2) / line_bytes * (line_bytes / vector_bytes);
  const i64 step = i64{gridDim.x} * threads;
  for (i64 index = i64{blockIdx.x} * threads + threadIdx.x; index < row_vectors * move.rows;
       index += vectors_in_flight * step) {
    Piece pieces[vectors_in_flight];
    uint4 vectors[vectors_in_flight];
    UNROLL for (int i = 0; i < vectors_in_flight; ++i) {
      pieces[i] = piece_at(move, row_vectors, index + i * step);
      if (pieces[i].first < pieces[i].end) vectors[i] = load(pieces[i]);
    }
    UNROLL for (int i = 0; i < vectors_in_flight; ++i) {
      if (pieces[i].first < pieces[i].end) store(pieces[i], vectors[i]);
    }
  }
}

}  // namespace

KernelAddress kernel() { return reinterpret_cast<KernelAddress>(move_rows); }

}  // namespace pixlane::cuda::mover
