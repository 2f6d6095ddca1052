// Which tuned kernel suits a node, and what it needs from the host.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "backends/cuda/kernels/entry_points.hpp"
#include "backends/cuda/runtime.hpp"
#include "primitives/graph.hpp"

namespace pixlane::cuda {

struct Variant {
  std::string_view name;
  KernelAddress kernel = nullptr;
  int threads = 0;
  Tiling tiling;      ///< Without `across` and `count`.
  int row_units = 0;  ///< A row's length in the tiling's units.
  std::int64_t shared_bytes = 0;
  std::vector<std::byte> weights = {};
  bool blocks_stay = false;  ///< Each takes many tiles, so launch only as many as run at once.
  bool needs_cleared_table = false;
  KernelAddress aligned_kernel = nullptr;  ///< Takes the place of `kernel` in aligned_variant.
};

/// Nothing for a window too large for shared memory, or one that takes long passes.
std::optional<Variant> tuned_variant(const Node& node, const Gpu& gpu);

/// A variant that is faster still, but only for rows that start on multiples of 16 bytes.
std::optional<Variant> aligned_variant(const Node& node, const Variant& general);

/// The variants that work in registers alone, which need such rows.
std::optional<Variant> register_variant(const Node& node);

/// The variants that run on tensor cores.
std::optional<Variant> tensor_variant(const Node& node, const Gpu& gpu);

/// The variants for filters of any type.
std::optional<Variant> planar_variant(const Node& node, const Gpu& gpu);

/// The variants that move pixels: Gather, Resample and crops.
std::optional<Variant> geometry_variant(const Node& node, const Gpu& gpu);

/// For a Mix, and for a Shuffle that rearranges channels.
std::optional<Variant> channel_variant(const Node& node);
/// The variants for Formula, Lookup, Percentiles and a Histogram of 16-bit samples.
std::optional<Variant> point_variant(const Node& node);

template <class T>
std::vector<std::byte> bytes_of(const std::vector<T>& values) {
  const auto bytes = std::as_bytes(std::span(values));
  return {bytes.begin(), bytes.end()};
}

}  // namespace pixlane::cuda
