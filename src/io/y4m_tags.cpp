#include "io/y4m_tags.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace pixlane::io {
namespace {

constexpr std::string_view color_codes_key = "XCICP=";

struct MatrixCode {
  int code;
  ColorMatrix matrix;
};

constexpr std::array<MatrixCode, 5> matrix_codes{{{1, ColorMatrix::bt709},
                                                  {6, ColorMatrix::bt601},
                                                  {5, ColorMatrix::bt601},
                                                  {9, ColorMatrix::bt2020},
                                                  {2, ColorMatrix::unspecified}}};

/// The numbers in "1:2:3", or none if there is anything else.
std::vector<int> colon_separated(std::string_view text) {
  std::vector<int> numbers;
  while (true) {
    const std::string_view part = text.substr(0, text.find(':'));
    const char* const end = part.data() + part.size();
    const auto [stop, error] = std::from_chars(part.data(), end, numbers.emplace_back());
    if (error != std::errc{} || stop != end || numbers.back() < 0) return {};
    if (part.size() == text.size()) return numbers;
    text.remove_prefix(part.size() + 1);
  }
}

}  // namespace

std::string_view tag_value(const Y4mTags& tags, std::string_view key) {
  for (const std::string_view tag : tags) {
    if (tag.starts_with(key)) return tag.substr(key.size());
  }
  return {};
}

void set_tag(Y4mTags& tags, std::string_view key, std::string_view value) {
  const auto old =
      std::ranges::find_if(tags, [&](const auto& tag) { return tag.starts_with(key); });
  (old != tags.end() ? *old : tags.emplace_back()) = fmt::format("{}{}", key, value);
}

std::optional<video::Ratio> ratio_tag(const Y4mTags& tags, std::string_view key) {
  const std::vector<int> terms = colon_separated(tag_value(tags, key));
  if (terms.size() != 2 || terms[0] == 0 || terms[1] == 0) return std::nullopt;
  return video::Ratio{terms[0], terms[1]};
}

void set_ratio_tag(Y4mTags& tags, std::string_view key, video::Ratio ratio) {
  set_tag(tags, key, fmt::format("{}:{}", ratio.numerator, ratio.denominator));
}

Y4mTags tags_to_write(const Metadata& metadata) {
  Y4mTags tags = metadata.y4m_tags;
  const std::optional<video::Ratio> aspect = ratio_tag(tags, aspect_key);
  if (aspect && metadata.resampling.transposed) {
    set_ratio_tag(tags, aspect_key, {aspect->denominator, aspect->numerator});
  }
  return tags;
}

ColorMatrix ColorCodes::known_matrix() const {
  const auto* const found = std::ranges::find(matrix_codes, matrix, &MatrixCode::code);
  return found != matrix_codes.end() ? found->matrix : ColorMatrix::unspecified;
}

ColorCodes ColorCodes::fitted_to(const Format& format) const {
  constexpr int identity = 0;  // The code of RGB.
  ColorCodes fitted = *this;
  if (!format.is_yuv()) {
    fitted.matrix = unspecified;
  } else if (matrix == identity || known_matrix() != format.matrix) {
    fitted.matrix = std::ranges::find(matrix_codes, format.matrix, &MatrixCode::matrix)->code;
  }
  return fitted;
}

ColorCodes color_codes(const Y4mTags& tags) {
  const std::vector<int> codes = colon_separated(tag_value(tags, color_codes_key));
  if (codes.size() != 3 || std::ranges::max(codes) > 255) return {};
  return {codes[0], codes[1], codes[2]};
}

void set_color_codes(Y4mTags& tags, const ColorCodes& codes) {
  if (codes == color_codes(tags)) return;
  // FFmpeg refuses a header of over 96 bytes, and this tag only repeats the C tag.
  std::erase_if(tags, [](const std::string& tag) { return tag.starts_with("XYSCSS="); });
  set_tag(tags, color_codes_key,
          fmt::format("{}:{}:{}", codes.primaries, codes.transfer, codes.matrix));
}

}  // namespace pixlane::io
