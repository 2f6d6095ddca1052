#include "core/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <numeric>
#include <vector>

namespace pixlane {
namespace {

std::size_t edit_distance(std::string_view typed, std::string_view known) {
  std::vector<std::size_t> costs(known.size() + 1);
  std::iota(costs.begin(), costs.end(), std::size_t{0});
  for (const char letter : typed) {
    std::size_t diagonal = costs[0]++;
    for (std::size_t i = 0; i < known.size(); ++i) {
      const bool same = std::tolower(static_cast<unsigned char>(letter)) == known[i];
      const std::size_t substitution = diagonal + (same ? 0 : 1);
      diagonal = costs[i + 1];
      costs[i + 1] = std::min({substitution, costs[i] + 1, costs[i + 1] + 1});
    }
  }
  return costs.back();
}

}  // namespace

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::string suggest(std::string_view word, std::span<const std::string> known) {
  if (known.empty()) return "it takes none";
  const auto distance = [&](const std::string& candidate) {
    const bool shares_start =
        word.size() >= 3 && (candidate.starts_with(word) || word.starts_with(candidate));
    return std::min(edit_distance(word, candidate), shares_start ? 2 : std::string::npos);
  };
  const auto nearest = std::min_element(
      known.begin(), known.end(), [&](auto& a, auto& b) { return distance(a) < distance(b); });
  if (distance(*nearest) <= nearest->size() / 2) return "did you mean " + quote(*nearest) + "?";
  return "the choices are " + join(known, ", ");
}

std::string join(std::span<const std::string> words, std::string_view separator) {
  std::string text;
  for (const std::string& word : words) {
    if (&word != words.data()) text += separator;
    text += word;
  }
  return text;
}

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 200;
  std::string quoted = "'";
  for (const char letter : text.substr(0, longest)) {
    const auto code = static_cast<unsigned char>(letter);
    quoted += code < 0x20 || code == 0x7f ? fmt::format("\\x{:02x}", code) : std::string(1, letter);
  }
  return quoted + (text.size() > longest ? "...'" : "'");
}

}  // namespace pixlane
