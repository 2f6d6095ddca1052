#include "core/npy_header.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <limits>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace pixlane {
namespace {

constexpr std::size_t longest_header = 1 << 16;

/// Picks the three entries out of the Python dictionary that a header spells.
class Dictionary {
 public:
  Dictionary(std::string_view text, std::string_view name) : text_(text), name_(name) {}

  void read_type(NpyHeader& header) const {
    std::string_view type = value_of("descr");
    if (type.starts_with('[')) {
      fail(ErrorCode::unsupported, "{} holds a structured array; save one of its fields", name_);
    }
    type = type.substr(1, type.find(type.front(), 1) - 1);
    if (type.size() < 2) damaged("descr");
    header.swapped = type[0] == (std::endian::native == std::endian::little ? '>' : '<');
    header.kind = type[1];
    header.item_bytes = 0;  // Python objects have no size.
    std::from_chars(type.data() + 2, type.data() + type.size(), header.item_bytes);
  }

  bool fortran_order() const {
    const std::string_view order = value_of("fortran_order");
    if (!order.starts_with("True") && !order.starts_with("False")) damaged("fortran_order");
    return order.starts_with("True");
  }

  std::vector<std::int64_t> shape() const {
    std::string_view rest = value_of("shape");
    if (!rest.starts_with('(')) damaged("shape");
    std::vector<std::int64_t> sizes;
    // Python 2 wrote an L after a long integer.
    while (rest = skip(rest, "(, L"), !rest.starts_with(')')) {
      std::int64_t size = 0;
      const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), size);
      if (error != std::errc{} || size < 0 || sizes.size() == 64) damaged("shape");
      sizes.push_back(size);
      rest.remove_prefix(static_cast<std::size_t>(end - rest.data()));
    }
    return sizes;
  }

 private:
  static std::string_view skip(std::string_view text, std::string_view letters) {
    return text.substr(std::min(text.find_first_not_of(letters), text.size()));
  }

  /// The text from the start of a key's value on; never empty.
  std::string_view value_of(std::string_view key) const {
    const std::size_t colon = text_.find(':', text_.find(key));
    if (colon == std::string_view::npos) damaged(key);
    const std::string_view value = skip(text_.substr(colon + 1), " ");
    if (value.empty()) damaged(key);
    return value;
  }

  [[noreturn]] void damaged(std::string_view key) const {
    fail(ErrorCode::io, "{} has a damaged NPY header: no valid '{}'", name_, key);
  }

  std::string_view text_;
  std::string_view name_;
};

}  // namespace

std::uint64_t NpyHeader::data_bytes() const {
  if (std::find(shape.begin(), shape.end(), 0) != shape.end()) return 0;
  std::uint64_t bytes = item_bytes;
  for (const std::int64_t size : shape) {
    if (__builtin_mul_overflow(bytes, size, &bytes)) {
      return std::numeric_limits<std::uint64_t>::max();
    }
  }
  return bytes;
}

std::string NpyHeader::type_name() const {
  switch (kind) {
    case 'b':
      return "bool";
    case 'i':
      return fmt::format("int{}", 8 * item_bytes);
    case 'u':
      return fmt::format("uint{}", 8 * item_bytes);
    case 'f':
      return fmt::format("float{}", 8 * item_bytes);
    case 'c':
      return fmt::format("complex{}", 8 * item_bytes);
    case 'O':
      return "object";
    default:
      return "dtype " + quote(fmt::format("{}{}", kind, item_bytes));
  }
}

std::string NpyHeader::shape_text() const {
  std::vector<std::string> sizes;
  sizes.reserve(shape.size());
  for (const std::int64_t size : shape) sizes.push_back(std::to_string(size));
  return fmt::format("({}{})", join(sizes, ", "), shape.size() == 1 ? "," : "");
}

NpyHeader read_npy_header(FunctionRef<void(void* buffer, std::size_t bytes)> read,
                          std::string_view name) {
  std::string start(npy_magic.size() + 2, '\0');
  read(start.data(), start.size());
  if (!start.starts_with(npy_magic)) fail(ErrorCode::io, "{} is not an NPY file", name);
  const int version = static_cast<unsigned char>(start[npy_magic.size()]);
  if (version < 1 || version > 3) {
    fail(ErrorCode::io, "{} has NPY version {}; versions 1 to 3 can be read", name, version);
  }

  std::array<std::uint8_t, 4> length_bytes{};
  read(length_bytes.data(), version == 1 ? 2 : 4);
  std::size_t length = 0;
  for (int index = 3; index >= 0; --index) length = length << 8 | length_bytes[index];
  if (length > longest_header) {
    fail(ErrorCode::io, "{} has a damaged NPY header: it claims {} bytes", name, length);
  }
  std::string text(length, '\0');
  read(text.data(), length);

  const Dictionary dictionary(text, name);
  NpyHeader header;
  dictionary.read_type(header);
  header.fortran_order = dictionary.fortran_order();
  header.shape = dictionary.shape();
  return header;
}

}  // namespace pixlane
