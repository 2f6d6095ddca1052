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

/// In the order of the enumerators.
std::vector<std::string> names_of(Border /*unused*/) {
  return {"reflect101", "reflect", "replicate", "wrap", "constant"};
}
std::vector<std::string> names_of(On /*unused*/) { return {"channels", "luma"}; }
std::vector<std::string> names_of(ConvolveMode /*unused*/) { return {"same", "full", "valid"}; }
std::vector<std::string> names_of(SampleType /*unused*/) { return {"u8", "u16", "s16", "f32"}; }

template <class T>
struct Codec {
  static_assert(std::is_enum_v<T>);

  static std::string values() { return join(names_of(T{}), "|"); }
  static std::optional<T> read(std::string_view text) {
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

void assign_value(const Parameter& parameter, const SettingValue& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return assign(parameter, *text);
  Kernel* const* field = std::get_if<Kernel*>(&parameter.field);
  require(field != nullptr, "{} must be {}, not an array", parameter.name,
          describe(parameter).values);
  **field = std::get<Kernel>(value);
}

std::optional<SettingValue> value_of(const Parameter& parameter) {
  if (Kernel* const* field = std::get_if<Kernel*>(&parameter.field)) {
    return (*field)->weights.empty() ? std::nullopt : std::optional<SettingValue>(**field);
  }
  std::string text =
      std::visit([]<class T>(T* field) { return Codec<T>::show(*field); }, parameter.field);
  return text.empty() ? std::nullopt : std::optional<SettingValue>(std::move(text));
}

}  // namespace pixlane::ops
