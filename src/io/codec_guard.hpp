#pragma once

#include <csetjmp>
#include <exception>

#include "core/function_ref.hpp"

namespace pixlane::io {

/// Carries exceptions across libpng and libjpeg, which are C and can only be left by longjmp.
class CodecGuard {
 public:
  /// Runs calls into the codec, and throws what a callback caught. The jump skips destructors, so
  /// `calls` may hold no object that has one across such a call.
  void run(FunctionRef<void()> calls) {
    if (setjmp(exit_) != 0) std::rethrow_exception(error_);
    calls();
  }

  /// Runs the body of a callback. If it throws, control returns to run().
  void callback(FunctionRef<void()> body) {
    try {
      body();
      return;
    } catch (...) {
      error_ = std::current_exception();
    }
    std::longjmp(exit_, 1);
  }

 private:
  std::jmp_buf exit_{};
  std::exception_ptr error_;
};

}  // namespace pixlane::io
