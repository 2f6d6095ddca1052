#include "bench/command.hpp"
#include "cuda_peers.hpp"
#include "opencv_peer.hpp"

int main(int argc, char** argv) {
  using namespace pixlane::bench;
  Peers peers;
  peers.start_host_peer = start_opencv_peer;
#ifdef PIXLANE_BENCH_NPP
  peers.cuda.push_back(npp_peer());
#endif
#ifdef PIXLANE_BENCH_CUDA
  peers.cuda.push_back(cub_peer());
  peers.cuda.push_back(device_copy_peer());
  peers.cuda_delay = delay_queue;
  peers.cuda_copier = make_memcpy_copier;
  peers.cuda_duplex = duplex_probes;
#endif
  return run_command(argc, argv, peers);
}
