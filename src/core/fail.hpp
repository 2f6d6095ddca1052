#pragma once

#include <fmt/core.h>

#include <utility>

#include <pixlane/error.hpp>

namespace pixlane {

template <class... Args>
[[noreturn]] void fail(ErrorCode code, fmt::format_string<Args...> message, Args&&... args) {
  throw Error(code, fmt::format(message, std::forward<Args>(args)...));
}

/// Fails with ErrorCode::invalid_argument unless `condition` holds.
template <class... Args>
void require(bool condition, fmt::format_string<Args...> message, Args&&... args) {
  if (!condition) fail(ErrorCode::invalid_argument, message, std::forward<Args>(args)...);
}

}  // namespace pixlane
