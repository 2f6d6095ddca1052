#pragma once

#include <stdexcept>
#include <string>

namespace pixlane {

enum class ErrorCode {
  invalid_argument,    ///< A stage, parameter, option or frame makes no sense.
  unsupported,         ///< It makes sense, but not for this kind of frame or on this device.
  device_unavailable,  ///< A forced device is missing.
  device_failure,      ///< A driver call failed.
  out_of_memory,       ///< Host or device memory ran out.
  io,                  ///< A file could not be read, understood or written.
};

/// What pixlane throws. The message is one line that names the cause.
class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

  ErrorCode code() const noexcept { return code_; }

 private:
  ErrorCode code_;
};

}  // namespace pixlane
