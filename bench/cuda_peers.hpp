#pragma once

#include "bench/peers.hpp"

namespace pixlane::bench {

/// Each of NPP's ways to do a case.
CudaPeer npp_peer();
/// CUB's histogram.
CudaPeer cub_peer();
/// CV-CUDA's filters, in a Python process that times them as the harness does the others.
std::unique_ptr<HostPeer> start_cvcuda_peer(int ordinal);
/// The driver's copy: the rival of the copy stage, and the floor of the others.
CudaPeer device_copy_peer();

void delay_queue(const CudaPlace& place, double seconds);
void enter_place(const CudaPlace& place);
std::function<void()> record_graph(const CudaPlace& place, FunctionRef<void()> enqueue);
std::size_t free_device_bytes(int ordinal);

/// cudaMemcpy.
std::unique_ptr<PlainCopier> make_memcpy_copier(const CudaPlace& place);
/// The copy engines on two streams, and a kernel that copies mapped memory.
std::vector<DuplexProbe> duplex_probes(const CudaPlace& place, std::size_t bytes);

/// pixlane's u8 taps have 8 bits, as OpenCV's do. In a long Gaussian that shows against exact ones.
constexpr Difference gaussian_tolerance(int taps, Difference usual) {
  return taps > 31 ? at_most(6) : usual;
}

}  // namespace pixlane::bench
