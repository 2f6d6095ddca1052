#include "core/per_process.hpp"

#include <pthread.h>

namespace pixlane {

int fork_depth() {
  static int depth = pthread_atfork(nullptr, nullptr, [] { ++depth; });
  return depth;
}

}  // namespace pixlane
