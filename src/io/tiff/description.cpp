#include "io/tiff/description.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "core/text.hpp"

namespace pixlane::io {
namespace {

constexpr std::size_t nowhere = std::string::npos;

/// ImageJ's description has a `key=value` on each line.
void erase_keys(std::string& text, std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    const std::size_t start = text.find(fmt::format("\n{}=", key));
    if (start != nowhere) text.erase(start, text.find('\n', start + 1) - start);
  }
}

std::string updated_imagej(const Description& source, const WrittenStack& stack) {
  std::string text = source.text;
  if (stack.pages != source.pages) {
    erase_keys(text, {"images", "channels", "slices", "frames", "hyperstack", "mode"});
    if (stack.pages > 1) {
      text.insert(std::min(text.find('\n'), text.size()),
                  fmt::format("\nimages={0}\nslices={0}", stack.pages));
    }
  }
  if (stack.format.type != source.format.type || stack.format.channels != source.format.channels) {
    // The display range and the calibration of values.
    erase_keys(text, {"min", "max", "cf", "c0", "c1", "c2", "c3", "c4", "vunit"});
  }
  if (stack.has_gaps) erase_keys(text, {"images"});
  return text;
}

/// The list in tifffile's `{"shape": [5, 480, 640]}` or its older `shape=(5,480,640)`.
struct ShapeList {
  std::size_t start = 0;
  std::size_t length = 0;
  double samples = 1;
};

std::optional<ShapeList> find_shape(const std::string& text) {
  const std::size_t key = text.starts_with('{') ? text.find("\"shape\":") : nowhere;
  if (key == nowhere && !text.starts_with("shape=(")) return std::nullopt;
  const std::size_t open = text.find_first_of("[(", key == nowhere ? 0 : key);
  const std::size_t close = text.find_first_of("])", open);
  if (close == nowhere) return std::nullopt;
  ShapeList shape{open + 1, close - open - 1};
  for (std::size_t at = open; at < close; at = text.find(',', at + 1)) {
    shape.samples *= static_cast<double>(std::strtoll(&text[at + 1], nullptr, 10));
  }
  return shape;
}

/// Removes a member that follows another, and whose value has no comma.
void erase_member(std::string& json, std::string_view key) {
  const std::size_t start = json.find(fmt::format(", \"{}\":", key));
  if (start != nowhere) json.erase(start, json.find_first_of(",}", start + 1) - start);
}

std::string updated_shape(const Description& source, const ShapeList& shape,
                          const WrittenStack& stack) {
  const Format& before = source.format;
  const Format& after = stack.format;
  const bool is_planar = after.plane_count() > 1;
  const auto samples = static_cast<double>(after.width * after.height * after.channels);
  std::string text = source.text;
  if (before.width != after.width || before.height != after.height ||
      before.channels != after.channels || (before.layout == Layout::planar) != is_planar ||
      shape.samples != samples * static_cast<double>(stack.pages)) {
    std::vector<std::string> axes{std::to_string(after.height), std::to_string(after.width)};
    if (after.channels > 1) {
      axes.insert(is_planar ? axes.begin() : axes.end(), std::to_string(after.channels));
    }
    if (stack.pages > 1) axes.insert(axes.begin(), std::to_string(stack.pages));
    text.replace(shape.start, shape.length, join(axes, ", "));
    erase_member(text, "axes");
  }
  erase_member(text, "truncated");
  return text;
}

}  // namespace

std::int64_t described_pages(const std::string& description, std::int64_t samples_in_page) {
  constexpr std::string_view key = "\nimages=";
  double pages = 1;
  if (const std::size_t at = description.find(key); is_imagej(description) && at != nowhere) {
    pages = static_cast<double>(std::strtoll(&description[at + key.size()], nullptr, 10));
  } else if (const std::optional<ShapeList> shape = find_shape(description);
             shape && description.find("\"truncated\": true") != nowhere) {
    pages = shape->samples / static_cast<double>(samples_in_page);
  }
  return pages > 1 ? static_cast<std::int64_t>(std::min(pages, 0x1p40)) : 1;
}

std::string updated_description(const Description& source, const WrittenStack& stack) {
  if (is_imagej(source.text)) return updated_imagej(source, stack);
  if (const auto shape = find_shape(source.text)) return updated_shape(source, *shape, stack);
  if (source.text.find("OME>") != nowhere) return updated_ome(source, stack);
  return source.text;
}

}  // namespace pixlane::io
