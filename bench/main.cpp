#include "bench/command.hpp"
#include "cuda_peers.hpp"
#include "opencv_peer.hpp"

int main(int argc, char** argv) {
  using namespace pixlane::bench;
  Peers peers;
  peers.start_host_peer = start_opencv_peer;
  peers.start_opencl_peer = start_opencv_on_opencl;
  peers.host_tasks = start_opencv_tasks;
#ifdef PIXLANE_BENCH_NPP
  peers.cuda.push_back(npp_peer());
#endif
#ifdef PIXLANE_BENCH_CUDA
  peers.cuda.push_back(cub_peer());
  peers.cuda.push_back(device_copy_peer());
  peers.start_cuda_peer = start_cvcuda_peer;
  peers.cuda_delay = delay_queue;
  peers.cuda_copier = make_memcpy_copier;
  peers.cuda_duplex = duplex_probes;
  peers.cuda_enter = enter_place;
  peers.cuda_graph = record_graph;
  peers.cuda_free_bytes = free_device_bytes;
#endif
  return run_command(argc, argv, peers);
}
