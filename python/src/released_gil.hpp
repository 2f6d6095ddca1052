#pragma once

#include <nanobind/nanobind.h>

#include <chrono>
#include <thread>

namespace pixlane::python {

/// Lets other Python threads run for as long as it lives. Unlike nanobind's gil_scoped_release, it
/// is safe in a daemon thread that outlives the interpreter.
class ReleasedGil {
 public:
  ReleasedGil() = default;
  ReleasedGil(const ReleasedGil&) = delete;
  ReleasedGil& operator=(const ReleasedGil&) = delete;

  ~ReleasedGil() {
    try {
      PyEval_RestoreThread(thread_);
    } catch (...) {
      // An interpreter that is ending unwinds a thread that asks for the GIL. That would abort the
      // process here, and drop references without the GIL further up, so the thread awaits the end.
      for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
    }
  }

 private:
  PyThreadState* thread_ = PyEval_SaveThread();
};

}  // namespace pixlane::python
