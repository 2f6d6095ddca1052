#include "ops/fields.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace pixlane::ops {
namespace {

constexpr std::int64_t max_kernel_taps = 1 << 24;

/// How one type of field is read, checked and shown. `read` returns nothing on a bad spelling.
template <class T>
struct Codec;

template <>
struct Codec<double> {
  static std::string values() { return "a number"; }
  static std::optional<double> read(std::string_view text) { return parse_number(text); }
  static std::string show(double value) { return fmt::format("{}", value); }
  static void check(std::string_view name, double value) {
    require(std::isfinite(value), "{} must be a finite number, not {}", name, value);
  }
};

template <>
struct Codec<int> {
  static std::string values() { return "an integer"; }
  static std::optional<int> read(std::string_view text) {
    const auto number = parse_number(text);
    const bool fits = number && std::abs(*number) <= std::numeric_limits<int>::max();
    if (!fits || *number != std::trunc(*number)) return std::nullopt;
    return static_cast<int>(*number);
  }
  static std::string show(int value) { return std::to_string(value); }
  static void check(std::string_view /*name*/, int /*value*/) {}
};

template <>
struct Codec<bool> {
  static std::string values() { return "true|false"; }
  static std::optional<bool> read(std::string_view text) {
    if (text == "true" || text == "1") return true;
    if (text == "false" || text == "0") return false;
    return std::nullopt;
  }
  static std::string show(bool value) { return value ? "true" : "false"; }
  static void check(std::string_view /*name*/, bool /*value*/) {}
};

template <class T>
struct Codec<Pair<T>> {
  static std::string values() { return Codec<T>::values() + " or XxY"; }
  static std::optional<Pair<T>> read(std::string_view text) {
    const std::size_t cross = text.find_first_of("xX");
    const auto x = Codec<T>::read(text.substr(0, cross));
    const auto y = cross == std::string_view::npos ? x : Codec<T>::read(text.substr(cross + 1));
    if (!x || !y) return std::nullopt;
    return Pair<T>(*x, *y);
  }
  static std::string show(Pair<T> value) {
    return Codec<T>::show(value.x) + (value.x == value.y ? "" : "x" + Codec<T>::show(value.y));
  }
  static void check(std::string_view name, Pair<T> value) {
    Codec<T>::check(name, value.x);
    Codec<T>::check(name, value.y);
  }
};

template <>
struct Codec<Amount> {
  static std::string values() { return "a number or a percentage"; }
  static std::optional<Amount> read(std::string_view text) {
    const bool is_percent = text.ends_with('%');
    const auto number = parse_number(text.substr(0, text.size() - (is_percent ? 1 : 0)));
    if (!number) return std::nullopt;
    return is_percent ? Amount::percent(*number) : Amount(*number);
  }
  static std::string show(Amount amount) {
    return Codec<double>::show(amount.value) + (amount.is_percent ? "%" : "");
  }
  static void check(std::string_view name, Amount amount) {
    Codec<double>::check(name, amount.value);
  }
};

template <>
struct Codec<Kernel> {
  static std::string values() { return "a .npy, .csv or .txt file"; }
  static std::optional<Kernel> read(std::string_view path) {
    if (path.empty()) return std::nullopt;
    return Kernel::load(std::string(path));
  }
  static std::string show(const Kernel& /*kernel*/) { return ""; }
  static void check(std::string_view name, const Kernel& kernel) {
    require(kernel.width > 0 && kernel.height > 0, "{} is empty", name);
    const std::int64_t taps = std::int64_t{kernel.width} * kernel.height;
    require(taps <= max_kernel_taps, "{} has {} weights; the limit is {}", name, taps,
            max_kernel_taps);
    require(taps == std::ssize(kernel.weights), "{} is {}x{} but holds {} weights", name,
            kernel.width, kernel.height, kernel.weights.size());
    for (const double weight : kernel.weights) {
      require(std::abs(weight) <= std::numeric_limits<float>::max(),
              "{} must hold finite numbers that fit f32, not {}", name, weight);
    }
  }
};

template <>
struct Codec<std::string> {
  static std::string values() { return "text"; }
  static std::optional<std::string> read(std::string_view text) { return std::string(text); }
  static std::string show(const std::string& text) { return text; }
  static void check(std::string_view name, const std::string& text) {
    require(!text.empty() && text.find('\0') == std::string::npos,
            "{} must not be empty or hold a null character", name);
  }
};

template <>
struct Codec<PerChannel> {
  static std::string values() { return "a number or AxBxC"; }
  static std::optional<PerChannel> read(std::string_view text) {
    PerChannel list{};
    for (std::size_t start = 0; start <= text.size();) {
      const std::size_t end = std::min(text.find_first_of("xX,", start), text.size());
      const auto number = read_fraction(text.substr(start, end - start));
      if (!number) return std::nullopt;
      list.values.push_back(*number);
      start = end + 1;
    }
    return list;
  }
  /// So that a scale can be 1/255.
  static std::optional<double> read_fraction(std::string_view text) {
    const std::size_t slash = text.find('/');
    const auto above = parse_number(text.substr(0, slash));
    const auto below = slash == std::string_view::npos ? 1.0 : parse_number(text.substr(slash + 1));
    return above && below ? std::optional(*above / *below) : std::nullopt;
  }
  static std::string show(const PerChannel& list) {
    std::vector<std::string> numbers;
    for (const double value : list.values) numbers.push_back(Codec<double>::show(value));
    return join(numbers, "x");
  }
  static void check(std::string_view name, const PerChannel& list) {
    require(list.values.size() <= 4, "{} has {} numbers, but a frame has at most 4 channels", name,
            list.values.size());
    for (const double value : list.values) Codec<double>::check(name, value);
  }
};

/// assign_value reads the files.
template <>
struct Codec<With> {
  static std::string values() { return "@name, a number or an image file"; }
  static std::optional<With> read(std::string_view text) {
    if (text.starts_with('@')) return std::string(text.substr(1));
    if (const auto number = parse_number(text)) return *number;
    return std::nullopt;
  }
  static std::string show(const With& with) {
    if (const auto* name = std::get_if<std::string>(&with)) return "@" + *name;
    return std::holds_alternative<double>(with) ? Codec<double>::show(std::get<double>(with)) : "";
  }
  static void check(std::string_view name, const With& with) {
    if (const auto* number = std::get_if<double>(&with)) Codec<double>::check(name, *number);
    if (const auto* frame = std::get_if<Frame>(&with)) frame->format().validate();
  }
};

/// In the order of the enumerators.
std::vector<std::string> names_of(Border /*unused*/) {
  return {"reflect101", "reflect", "replicate", "wrap", "constant"};
}
std::vector<std::string> names_of(On /*unused*/) { return {"channels", "luma"}; }
std::vector<std::string> names_of(ConvolveMode /*unused*/) { return {"same", "full", "valid"}; }
std::vector<std::string> names_of(Interpolation /*unused*/) {
  return {"nearest", "bilinear", "area", "antialiased"};
}
std::vector<std::string> names_of(FlipDirection /*unused*/) {
  return {"horizontal", "vertical", "both"};
}
std::vector<std::string> names_of(ChannelLayout /*unused*/) { return {"interleaved", "planar"}; }
std::vector<std::string> names_of(ColorForm /*unused*/) {
  return {"gray", "rgb", "bgr", "rgba", "bgra", "yuv", "yuv444", "yuv422", "yuv420", "nv12"};
}
std::vector<std::string> names_of(ColorMatrix /*unused*/) {
  return {"auto", "bt601", "bt709", "bt2020"};
}
std::vector<std::string> names_of(ColorRange /*unused*/) { return {"full", "limited"}; }
std::vector<std::string> names_of(ThresholdType /*unused*/) {
  return {"binary", "binary_inv", "trunc", "tozero", "tozero_inv"};
}
std::vector<std::string> names_of(Over /*unused*/) { return {"frame", "stack"}; }
std::vector<std::string> names_of(ColormapName /*unused*/) {
  return {"viridis", "magma", "inferno", "plasma", "cividis", "turbo", "jet", "hot", "gray"};
}
std::vector<std::string> names_of(SampleType /*unused*/) { return {"u8", "u16", "s16", "f32"}; }

template <class T>
struct Codec {
  static_assert(std::is_enum_v<T>);

  static std::string values() { return join(names_of(T{}), "|"); }
  static std::optional<T> read(std::string_view text) {
    if (std::is_same_v<T, Interpolation> && text == "linear") text = "bilinear";  // OpenCV's word.
    const std::vector<std::string> names = names_of(T{});
    const auto found = std::find(names.begin(), names.end(), text);
    if (found == names.end()) return std::nullopt;
    return static_cast<T>(found - names.begin());
  }
  static std::string show(T value) { return names_of(value).at(static_cast<std::size_t>(value)); }
  static void check(std::string_view name, T value) {
    require(static_cast<std::size_t>(value) < names_of(value).size(), "{} must be {}", name,
            values());
  }
};

template <class T>
struct Codec<std::optional<T>> : Codec<T> {
  static std::string show(std::optional<T> value) { return value ? Codec<T>::show(*value) : ""; }
  static void check(std::string_view name, std::optional<T> value) {
    if (value) Codec<T>::check(name, *value);
  }
};

}  // namespace

void assign(const Parameter& parameter, std::string_view text) {
  std::visit(
      [&]<class T>(T* field) {
        auto value = Codec<T>::read(text);
        require(value.has_value(), "{} must be {}, not {}", parameter.name, Codec<T>::values(),
                quote(text));
        *field = std::move(*value);
      },
      parameter.field);
}

void check_value(const Parameter& parameter) {
  std::visit([&]<class T>(T* field) { Codec<T>::check(parameter.name, *field); }, parameter.field);
}

ParameterInfo describe(const Parameter& parameter) {
  const bool required = parameter.need == Need::required;
  return std::visit(
      [&]<class T>(T* field) {
        return ParameterInfo{std::string(parameter.name), Codec<T>::values(),
                             required ? "" : Codec<T>::show(*field), required,
                             std::string(parameter.help)};
      },
      parameter.field);
}

void assign_value(const Parameter& parameter, const SettingValue& value,
                  const ImageReader& read_image) {
  With* const* with = std::get_if<With*>(&parameter.field);
  Kernel* const* kernel = std::get_if<Kernel*>(&parameter.field);
  const auto* text = std::get_if<std::string>(&value);
  if (with != nullptr && text != nullptr && !text->empty() && !Codec<With>::read(*text)) {
    **with = read_image(*text);
  } else if (text != nullptr) {
    assign(parameter, *text);
  } else if (with != nullptr && std::holds_alternative<Frame>(value)) {
    **with = std::get<Frame>(value);
  } else {
    require(kernel != nullptr && std::holds_alternative<Kernel>(value),
            "{} must be {}, not an array", parameter.name, describe(parameter).values);
    **kernel = std::get<Kernel>(value);
  }
}

std::optional<SettingValue> value_of(const Parameter& parameter) {
  if (With* const* with = std::get_if<With*>(&parameter.field)) {
    if (const auto* frame = std::get_if<Frame>(*with)) return *frame;
  }
  if (Kernel* const* field = std::get_if<Kernel*>(&parameter.field)) {
    return (*field)->weights.empty() ? std::nullopt : std::optional<SettingValue>(**field);
  }
  std::string text =
      std::visit([]<class T>(T* field) { return Codec<T>::show(*field); }, parameter.field);
  return text.empty() ? std::nullopt : std::optional<SettingValue>(std::move(text));
}

}  // namespace pixlane::ops
