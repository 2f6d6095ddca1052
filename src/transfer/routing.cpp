// The text of Options::transfer.
#include <array>
#include <cmath>
#include <string>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "core/text.hpp"
#include "transfer/route.hpp"

namespace pixlane::transfer {
namespace {

/// In the order of Routing::Mode.
constexpr std::array<std::string_view, 3> selector_names{"auto", "online", "calibrated"};

const TransferMethod* method_named(std::string_view name, Methods methods) {
  if (const TransferMethod* method = find_method(methods, name)) return method;
  std::vector<std::string> known(selector_names.begin(), selector_names.end());
  for (const TransferMethod& method : methods) known.emplace_back(method.name);
  fail(ErrorCode::invalid_argument, "unknown transfer method {} for this device: {}", quote(name),
       suggest(name, known));
}

void assign_setting(Route& route, std::string_view setting) {
  const std::size_t equals = setting.find('=');
  const std::string_view key = setting.substr(0, equals);
  const auto number_up_to = [&](int most) {
    const double value =
        equals == std::string_view::npos ? 0 : parse_number(setting.substr(equals + 1)).value_or(0);
    require(value >= 1 && value <= most && value == std::trunc(value),
            "transfer: {} takes a whole number from 1 to {}, as in {}=1", key, most, key);
    return static_cast<int>(value);
  };
  if (key == "threads") {
    route.threads = number_up_to(max_threads);
  } else if (key == "strip") {
    route.strip_bytes = number_up_to(1 << 30);
  } else if (key == "slices") {
    route.slices = number_up_to(max_slices);
  } else {
    fail(ErrorCode::invalid_argument, "transfer: unknown setting {}: {}", quote(key),
         suggest(key, std::vector<std::string>{"threads", "strip", "slices"}));
  }
}

}  // namespace

Routing Routing::parse(std::string_view text, Methods methods) {
  for (std::size_t index = 0; index < selector_names.size(); ++index) {
    if (text == selector_names[index]) return {static_cast<Mode>(index)};
  }
  Routing routing{Mode::forced};
  const std::string_view names = text.substr(0, text.find(':'));
  const std::size_t slash = names.find('/');
  routing.forced.up = method_named(names.substr(0, slash), methods);
  routing.forced.down = slash == std::string_view::npos
                            ? routing.forced.up
                            : method_named(names.substr(slash + 1), methods);
  for (std::string_view rest = text.substr(names.size()); !rest.empty();) {
    const std::string_view setting = rest.substr(1, rest.find(',', 1) - 1);
    assign_setting(routing.forced, setting);
    rest.remove_prefix(1 + setting.size());
  }
  return routing;
}

Route Routing::forced_route(const Situation& situation) const {
  Route route = default_route(*forced.up, *forced.down, situation);
  if (forced.slices != 0) route.slices = forced.slices;
  if (route.strip_bytes == 0) return route;
  if (forced.threads != 0) route.threads = forced.threads;
  if (forced.strip_bytes != 0) route.strip_bytes = forced.strip_bytes;
  return route;
}

}  // namespace pixlane::transfer
