// The stored machine profile.
#include <fmt/core.h>

#include <array>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "parsers.hpp"
#include "profile/profile.hpp"

namespace pixlane::fuzz {
namespace {

using transfer::DecisionTree;
using transfer::MemoryKind;

constexpr std::array<TransferMethod, 3> profile_methods{{
    {.name = "plain", .summary = ""},
    {.name = "staged", .summary = "", .staging = Staging::pinned, .threaded = true},
    {.name = "registered", .summary = "", .registers = true},
}};

/// The values that are stored, and what a user is shown.
std::string spell_tree(const DecisionTree& tree) {
  std::string text = tree.describe();
  for (const DecisionTree::Branch& branch : tree.branches) {
    expect(tree.find({branch.source, branch.destination, 1000}) != nullptr,
           "a branch has a leaf for any size");
    for (const DecisionTree::Leaf& leaf : branch.leaves) {
      for (const transfer::Route& route : leaf.routes) {
        const TransferReport names = route.report();
        text += fmt::format("\n{} {} {} {} {} {}", leaf.up_to_bytes, names.upload, names.download,
                            route.threads, route.strip_bytes, route.slices);
      }
    }
  }
  return text;
}

/// Each of these adds a part to the tree, and returns its JSON.
std::string add_route(Dice& dice, DecisionTree::Branch& branch) {
  const auto method = [&](MemoryKind memory) {
    return memory == MemoryKind::device ? nullptr : &profile_methods.at(dice.between(0, 1));
  };
  const transfer::Route route{method(branch.source), method(branch.destination),
                              dice.between(1, 16), std::size_t{1} << dice.between(12, 20),
                              dice.between(1, transfer::max_slices)};
  branch.leaves.back().routes.push_back(route);
  return fmt::format(
      R"({{"up": "{}", "down": "{}", "threads": {}, "strip_bytes": {}, "slices": {}}})",
      route.report().upload, route.report().download, route.threads, route.strip_bytes,
      route.slices);
}

std::string add_branch(Dice& dice, DecisionTree& tree) {
  DecisionTree::Branch& branch = tree.branches.emplace_back();
  branch.source = static_cast<MemoryKind>(dice.between(0, 2));
  branch.destination = static_cast<MemoryKind>(dice.between(1, 2));
  std::vector<std::string> leaves(dice.between(1, 2));
  for (std::size_t bytes = 1; std::string & leaf : leaves) {
    bytes <<= dice.between(6, 14);
    branch.leaves.push_back({bytes, {}});
    std::vector<std::string> routes(dice.between(1, 2));
    for (std::string& route : routes) route = add_route(dice, branch);
    leaf = fmt::format(R"({{"up_to_bytes": {}, "routes": [{}]}})", bytes, join(routes, ", "));
  }
  return fmt::format(R"({{"source": "{}", "destination": "{}", "sizes": [{}]}})",
                     to_string(branch.source), to_string(branch.destination), join(leaves, ",\n"));
}

Sample profile_sample(Dice& dice) {
  DecisionTree tree;
  std::vector<std::string> branches(dice.between(1, 2));
  for (std::string& branch : branches) branch = add_branch(dice, tree);
  return {fmt::format(R"({{"version": {}, "machines": {{{}"gpu": {{"transfers": [{}]}}}}}})",
                      profile::format_version, dice.pick({"", R"("other": [1.5, null], )"}),
                      join(branches, ",\n")),
          spell_tree(tree)};
}

std::string read_profile(std::string_view bytes) {
  const auto tree = profile::load_transfers(MemoryFile(bytes).path(), "gpu", profile_methods);
  require(tree.has_value(), "the profile is ignored");
  return spell_tree(*tree);
}

}  // namespace

const Parser profile_parser{"profile", profile_sample, read_profile};

}  // namespace pixlane::fuzz
