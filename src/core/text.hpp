#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace pixlane {

/// The number that all of `text` spells, in any locale. "nan" and "inf" count.
std::optional<double> parse_number(std::string_view text);

/// The end of a message about an unknown word: "did you mean 'x'?", or the list of `known` words.
std::string suggest(std::string_view word, std::span<const std::string> known);

std::string join(std::span<const std::string> words, std::string_view separator);

/// `text` in single quotes, cut short and with control characters escaped, so that a message that
/// repeats it stays one line.
std::string quote(std::string_view text);

}  // namespace pixlane
