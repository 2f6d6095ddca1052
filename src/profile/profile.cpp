#include "profile/profile.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <nlohmann/json.hpp>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "core/text.hpp"

namespace pixlane::profile {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;
using transfer::DecisionTree;
using transfer::MemoryKind;

constexpr std::uintmax_t largest_file = 16 << 20;
constexpr int deepest_nesting = 32;

/// Null unless the file holds an object with a version.
Json read_file(const fs::path& path) {
  std::error_code error;
  if (!fs::is_regular_file(path, error) || fs::file_size(path, error) > largest_file)
    return nullptr;
  const auto is_shallow = [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    return depth < deepest_nesting;
  };
  std::ifstream file(path);
  Json json = Json::parse(file, is_shallow, false);
  if (!json.is_object() || !json["version"].is_number_integer()) return nullptr;
  return json;
}

Json describe(const transfer::Route& route) {
  const TransferReport names = route.report();
  return {{"up", names.upload},
          {"down", names.download},
          {"threads", route.threads},
          {"strip_bytes", route.strip_bytes},
          {"slices", route.slices}};
}

Json describe(const DecisionTree& tree) {
  Json branches = Json::array();
  for (const DecisionTree::Branch& branch : tree.branches) {
    Json leaves = Json::array();
    for (const DecisionTree::Leaf& leaf : branch.leaves) {
      Json routes = Json::array();
      for (const transfer::Route& route : leaf.routes) routes.push_back(describe(route));
      leaves.push_back({{"up_to_bytes", leaf.up_to_bytes}, {"routes", routes}});
    }
    branches.push_back({{"source", to_string(branch.source)},
                        {"destination", to_string(branch.destination)},
                        {"sizes", leaves}});
  }
  return branches;
}

// The readers throw on anything that calibration would not have written.

MemoryKind read_memory(const Json& json) {
  for (const MemoryKind kind : {MemoryKind::device, MemoryKind::ordinary, MemoryKind::pinned}) {
    if (json.get<std::string>() == to_string(kind)) return kind;
  }
  fail(ErrorCode::io, "unknown kind of memory");
}

std::int64_t read_number(const Json& json, std::int64_t least, std::int64_t most) {
  require(json.is_number_integer() && json >= least && json <= most, "a number is out of range");
  return json.get<std::int64_t>();
}

transfer::Route read_route(const Json& json, const DecisionTree::Branch& branch,
                           transfer::Methods methods) {
  const auto method = [&](const char* key, MemoryKind memory) -> const TransferMethod* {
    if (memory == MemoryKind::device) return nullptr;
    const TransferMethod* found = transfer::find_method(methods, json.at(key).get<std::string>());
    require(found != nullptr && !found->registers, "unknown method");
    return found;
  };
  return {method("up", branch.source), method("down", branch.destination),
          static_cast<int>(read_number(json.at("threads"), 1, max_threads)),
          static_cast<std::size_t>(read_number(json.at("strip_bytes"), 0, 1 << 30)),
          static_cast<int>(read_number(json.at("slices"), 1, transfer::max_slices))};
}

DecisionTree read_tree(const Json& branches, transfer::Methods methods) {
  DecisionTree tree;
  for (const Json& entry : branches) {
    DecisionTree::Branch& branch = tree.branches.emplace_back();
    branch.source = read_memory(entry.at("source"));
    branch.destination = read_memory(entry.at("destination"));
    for (const Json& size : entry.at("sizes")) {
      DecisionTree::Leaf& leaf = branch.leaves.emplace_back();
      leaf.up_to_bytes = read_number(size.at("up_to_bytes"), 1, std::int64_t{1} << 48);
      for (const Json& route : size.at("routes"))
        leaf.routes.push_back(read_route(route, branch, methods));
      require(!leaf.routes.empty(), "a size has no route");
    }
  }
  require(!tree.branches.empty(), "there are no decisions");
  return tree;
}

void replace_file(const fs::path& path, std::string_view text) {
  std::error_code ignored;
  fs::create_directories(path.parent_path(), ignored);
  std::string temporary = path.string() + ".XXXXXX";
  const int file = mkstemp(temporary.data());
  bool written = file >= 0;
  while (written && !text.empty()) {
    const ssize_t count = write(file, text.data(), text.size());
    written = count > 0;
    if (written) text.remove_prefix(count);
  }
  written = written && fsync(file) == 0 && rename(temporary.c_str(), path.c_str()) == 0;
  const std::error_code cause(errno, std::generic_category());
  if (file >= 0) close(file);
  if (written) return;
  if (file >= 0) unlink(temporary.c_str());
  fail(ErrorCode::io, "cannot write {}: {}", quote(path.string()), cause.message());
}

}  // namespace

fs::path default_path() {
  for (const auto& [variable, below] : {std::pair("PIXLANE_CACHE_DIR", ""),
                                        {"XDG_CACHE_HOME", "pixlane"},
                                        {"HOME", ".cache/pixlane"}}) {
    const char* folder = std::getenv(variable);
    if (folder != nullptr && *folder != '\0') return fs::path(folder) / below / "profile.json";
  }
  return {};
}

std::optional<DecisionTree> load_transfers(const fs::path& path, const std::string& hardware,
                                           transfer::Methods methods) {
  try {
    const Json json = read_file(path);
    if (json.is_null() || json.at("version") != format_version) return std::nullopt;
    return read_tree(json.at("machines").at(hardware).at("transfers"), methods);
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

void store_transfers(const fs::path& path, const std::string& hardware, const DecisionTree& tree) {
  if (path.empty())
    fail(ErrorCode::io, "there is no folder for the profile: set PIXLANE_CACHE_DIR");
  Json json = read_file(path);
  if (!json.is_null() && json["version"] > format_version) {
    fail(ErrorCode::io, "{} was written by a newer pixlane, and is left as it is",
         quote(path.string()));
  }
  if (json.is_null() || !json["machines"].is_object()) json = {{"machines", Json::object()}};
  json["version"] = format_version;
  Json& machine = json["machines"][hardware];
  if (!machine.is_object()) machine = Json::object();
  machine["transfers"] = describe(tree);
  replace_file(path, json.dump(1, ' ', false, Json::error_handler_t::replace) + '\n');
}

}  // namespace pixlane::profile
