// OME-XML is edited as text, so that all that needs no change stays as it is, byte for byte.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/function_ref.hpp"
#include "core/text.hpp"
#include "io/tiff/description.hpp"

namespace pixlane::io {
namespace {

/// An element of a kind that does not nest in itself.
struct XmlElement {
  std::string prefix;  ///< Of its namespace, such as "ome:".
  std::string start;   ///< Its start tag.
  std::string content;
  std::string end;

  void erase() { *this = {}; }

  /// Where an attribute's value starts, and its length. Both are 0 if there is none.
  std::pair<std::size_t, std::size_t> locate(std::string_view name) const {
    for (std::size_t at = start.find_first_of("\"'"); at != std::string::npos;) {
      const std::size_t close = start.find(start[at], at + 1);
      if (close == std::string::npos) break;
      const std::size_t last = start.find_last_not_of("= \t\r\n", at - 1);
      const std::size_t space = start.find_last_of(" \t\r\n", last);
      if (start.compare(space + 1, last - space, name) == 0) return {at + 1, close - at - 1};
      at = start.find_first_of("\"'", close + 1);
    }
    return {};
  }

  std::string get(std::string_view name) const {
    const auto [at, length] = locate(name);
    return start.substr(at, length);
  }

  double number(std::string_view name) const { return parse_number(get(name)).value_or(1); }

  /// Changes an attribute if it is there.
  void set(std::string_view name, std::string_view value) {
    if (const auto [at, length] = locate(name); at != 0) start.replace(at, length, value);
  }

  void set(std::string_view name, double value) {
    if (number(name) != value) set(name, fmt::format("{:.12g}", value));
  }
};

/// One past the '>' of the tag at `open`, which a quoted value may also contain.
std::size_t end_of_tag(const std::string& xml, std::size_t open) {
  std::size_t at = xml.find_first_of("\"'>", open);
  while (at != std::string::npos && xml[at] != '>') {
    at = xml.find(xml[at], at + 1);
    if (at != std::string::npos) at = xml.find_first_of("\"'>", at + 1);
  }
  return at == std::string::npos ? xml.size() : at + 1;
}

void edit_elements(std::string& xml, std::string_view name, FunctionRef<void(XmlElement&)> edit) {
  std::string edited;
  std::size_t copied = 0;
  for (std::size_t open = xml.find('<'); open != std::string::npos;
       open = xml.find('<', std::max(open + 1, copied))) {
    const std::string full =
        xml.substr(open + 1, xml.find_first_of(" \t\r\n/<>", open + 1) - open - 1);
    const std::size_t local = full.find(':') + 1;
    if (full.compare(local, std::string::npos, name) != 0) continue;
    const std::size_t inside = end_of_tag(xml, open);
    const std::string end = xml[inside - 2] == '/' ? "" : "</" + full + ">";
    const std::size_t close = xml.find(end, inside);
    if (close == std::string::npos) break;
    XmlElement element{full.substr(0, local), xml.substr(open, inside - open),
                       xml.substr(inside, close - inside), end};
    edit(element);
    edited += xml.substr(copied, open - copied) + element.start + element.content + element.end;
    copied = close + end.size();
  }
  xml = edited + xml.substr(copied);
}

void update_pixel_size(XmlElement& pixels, const Resampling& resampling) {
  if (resampling.transposed) {
    // Swapping the names also serves where only one of a pair is given.
    constexpr std::string_view stem = "PhysicalSize";
    for (std::size_t at = pixels.start.find(stem); at != std::string::npos;
         at = pixels.start.find(stem, at + 1)) {
      char& axis = pixels.start[at + stem.size()];
      if (axis == 'X' || axis == 'Y') axis = axis == 'X' ? 'Y' : 'X';
    }
  }
  pixels.set("PhysicalSizeX", pixels.number("PhysicalSizeX") / resampling.scale_x);
  pixels.set("PhysicalSizeY", pixels.number("PhysicalSizeY") / resampling.scale_y);
}

void update_samples(XmlElement& pixels, const Format& before, const Format& after) {
  constexpr std::array<std::string_view, 4> type_names{"uint8", "uint16", "int16", "float"};
  const std::string_view type = type_names[static_cast<std::size_t>(after.type)];
  if (pixels.get("Type") != type) pixels.set("SignificantBits", after.depth());
  pixels.set("Type", type);
  pixels.set("BigEndian", "false");
  pixels.set("SizeX", static_cast<double>(after.width));
  pixels.set("SizeY", static_cast<double>(after.height));
  if (after.channels > 1) pixels.set("Interleaved", after.plane_count() > 1 ? "false" : "true");
  if (before.channels == after.channels) return;
  pixels.set("SizeC", pixels.number("SizeC") / before.channels * after.channels);
  edit_elements(pixels.content, "Channel", [&](XmlElement& channel) {
    if (channel.locate("SamplesPerPixel").first == 0) {
      channel.start.insert(channel.start.find_first_of(" \t\r\n/>"), " SamplesPerPixel=\"1\"");
    }
    channel.set("SamplesPerPixel", after.channels);
  });
}

/// Makes the pages one series in time, for when it is not known which planes they were.
void flatten_planes(XmlElement& pixels, const WrittenStack& stack) {
  pixels.set("SizeC", stack.format.channels);
  pixels.set("SizeZ", 1);
  pixels.set("SizeT", static_cast<double>(stack.pages));
  if (pixels.end.empty()) return;
  pixels.content =
      fmt::format(R"(<{0}Channel ID="Channel:0:0" SamplesPerPixel="{1}"/><{0}TiffData/>)",
                  pixels.prefix, stack.format.channels);
}

}  // namespace

std::string updated_ome(const Description& source, const WrittenStack& stack) {
  std::string xml = source.text;
  // These name the files that hold the planes, and would send a reader to the unfiltered ones.
  edit_elements(xml, "UUID", [](XmlElement& file) { file.erase(); });
  edit_elements(xml, "BinaryOnly", [](XmlElement& companion) { companion.erase(); });
  double planes = 0;
  edit_elements(xml, "Pixels", [&](XmlElement& pixels) {
    planes += pixels.number("SizeZ") * pixels.number("SizeT") * pixels.number("SizeC") /
              source.format.channels;
    update_pixel_size(pixels, stack.resampling);
    update_samples(pixels, source.format, stack.format);
  });
  if (planes == static_cast<double>(stack.pages)) return xml;
  int images = 0;
  edit_elements(xml, "Image", [&](XmlElement& image) {
    if (images++ > 0) image.erase();
  });
  edit_elements(xml, "Pixels", [&](XmlElement& pixels) { flatten_planes(pixels, stack); });
  return xml;
}

}  // namespace pixlane::io
