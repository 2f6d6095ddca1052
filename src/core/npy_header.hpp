#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/function_ref.hpp"

namespace pixlane {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

/// What the start of a .npy file says about the array that follows it.
struct NpyHeader {
  char kind = 'u';  ///< NumPy's letter: 'b' bool, 'i' signed, 'u' unsigned, 'f' float, and so on.
  std::size_t item_bytes = 1;
  bool swapped = false;  ///< The items' byte order is not this machine's.
  bool fortran_order = false;
  std::vector<std::int64_t> shape;

  /// The size of the array's data, or the largest uint64 if it is more than that.
  std::uint64_t data_bytes() const;
  /// As NumPy names it: "float64".
  std::string type_name() const;
  /// As NumPy prints it: "(480, 640)".
  std::string shape_text() const;
};

/// Reads up to the array's data. `read` fills its buffer or throws. `name` starts each message.
NpyHeader read_npy_header(FunctionRef<void(void* buffer, std::size_t bytes)> read,
                          std::string_view name);

}  // namespace pixlane
