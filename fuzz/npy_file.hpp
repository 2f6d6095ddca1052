#pragma once

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "parsers.hpp"

namespace pixlane::fuzz {

/// The items of an array in C order, with the first axis varying fastest instead.
inline std::string in_fortran_order(const std::string& items, const std::vector<int>& shape,
                                    std::size_t item_bytes) {
  std::string reordered;
  for (std::size_t index = 0; index < items.size() / item_bytes; ++index) {
    std::size_t rest = index;
    std::size_t source = 0;
    for (const int size : shape) {
      source = source * size + rest % size;
      rest /= size;
    }
    reordered += items.substr(source * item_bytes, item_bytes);
  }
  return reordered;
}

/// An array in any version, byte order and axis order. `type` is such as "u2", and `items` are
/// little-endian and in C order.
inline std::string npy_file(Dice& dice, const std::string& type, const std::vector<int>& shape,
                            std::string items) {
  const int item_bytes = type[1] - '0';
  const bool is_big_endian = dice.one_in(3);
  const bool is_fortran = dice.one_in(3);
  if (is_fortran) items = in_fortran_order(items, shape, item_bytes);
  for (auto item = items.begin(); is_big_endian && item != items.end(); item += item_bytes) {
    std::reverse(item, item + item_bytes);
  }
  std::string sizes;
  for (const int size : shape) sizes += fmt::format("{},{}", size, dice.pick({"", " "}));
  std::vector<std::string> entries{
      fmt::format("'descr': '{}{}'", is_big_endian ? '>' : '<', type),
      fmt::format("'fortran_order': {}", is_fortran ? "True" : "False"),
      fmt::format("'shape': ({})", sizes)};
  std::rotate(entries.begin(), entries.begin() + dice.between(0, 2), entries.end());
  const std::string header =
      "{" + join(entries, ", ") + "}" + std::string(dice.between(0, 40), ' ') + "\n";
  const int version = dice.between(1, 3);
  return "\x93NUMPY" +
         std::string{static_cast<char>(version), '\0', static_cast<char>(header.size())} +
         std::string(version == 1 ? 1 : 3, '\0') + header + items;
}

}  // namespace pixlane::fuzz
