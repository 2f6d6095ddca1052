#include "exec/schedule.hpp"

#include <algorithm>
#include <cstring>
#include <set>

#include "primitives/footprint.hpp"

namespace pixlane {
namespace {

/// Repeating such a node in a later pass costs less than storing its result.
bool is_cheap(const Node& node) {
  if (const auto* formula = node.as<primitives::Formula>()) {
    const primitives::Formula::Op last =
        formula->steps.empty() ? primitives::Formula::Op::scale : formula->steps.back().op;
    return last == primitives::Formula::Op::key_high || last == primitives::Formula::Op::key_low;
  }
  return node.as<primitives::Shuffle>() != nullptr || node.as<primitives::Luma>() != nullptr;
}

bool are_cut_alike(const Node& a, const Node& b) {
  return a.primitive.index() == b.primitive.index() && work_rows(a) == work_rows(b) &&
         a.shape.height == b.shape.height;
}

class Scheduler {
 public:
  explicit Scheduler(const Graph& graph)
      : graph_(graph),
        stored_(graph.value_count()),
        written_in_(graph.value_count(), -1),
        last_read_(graph.value_count(), -1) {
    std::fill_n(stored_.begin(), graph.input_count(), true);
  }

  std::vector<Pass> band_passes() && {
    for (const Node& node : graph_.nodes()) {
      if (makes_table(node) && !stored_[node.output]) add_pass(tables_ready_with(node));
    }
    store({graph_.outputs().begin(), graph_.outputs().end()});
    return std::move(passes_);
  }

  Schedule schedule(bool in_place) && {
    for (const Node& node : graph_.nodes()) {
      if (transposes(node)) store({node.inputs[0]});
      if (!makes_table(node)) continue;
      store(ancestry(node.inputs, is_cheap).sources);
      store({node.output});
    }
    store({graph_.outputs().begin(), graph_.outputs().end()});
    return assign_homes(in_place);
  }

 private:
  Schedule assign_homes(bool in_place) {
    std::vector<Home> homes(graph_.value_count());
    std::vector<ValueId> tenants(graph_.outputs().size(), -1);
    for (ValueId input = 0; input < graph_.input_count(); ++input) {
      homes[input] = {Home::Kind::input, input};
      if (in_place) tenants[input] = input;
    }
    for (Pass& pass : passes_) {
      for (const ValueId target : pass.targets) {
        const int plane = plane_for(target, tenants);
        homes[target] = {plane < 0 ? Home::Kind::own : Home::Kind::output, plane};
        if (plane < 0) continue;
        if (std::count(pass.sources.begin(), pass.sources.end(), tenants[plane]) != 0) {
          pass.overwritten.push_back(tenants[plane]);
        }
        tenants[plane] = target;
      }
    }
    return {std::move(passes_), std::move(homes)};
  }

  struct Ancestry {
    std::set<ValueId> computed;
    std::set<ValueId> sources;
  };

  /// Walks up from `pending` through the unstored values whose nodes `passes` accepts.
  Ancestry ancestry(std::vector<ValueId> pending, bool (*passes)(const Node&) = nullptr) const {
    Ancestry found;
    while (!pending.empty()) {
      const ValueId value = pending.back();
      pending.pop_back();
      if (stored_[value] || (passes != nullptr && !passes(graph_.producer(value)))) {
        found.sources.insert(value);
      } else if (found.computed.insert(value).second) {
        const std::vector<ValueId>& inputs = graph_.producer(value).inputs;
        pending.insert(pending.end(), inputs.begin(), inputs.end());
      }
    }
    return found;
  }

  /// The tables that can be made in one pass with that of `first`, such as one for each channel.
  std::vector<ValueId> tables_ready_with(const Node& first) const {
    std::vector<ValueId> tables;
    for (const Node& node : graph_.nodes()) {
      if (stored_[node.output] || !are_cut_alike(node, first)) continue;
      const std::set<ValueId> needed = ancestry(node.inputs).computed;
      if (std::none_of(needed.begin(), needed.end(),
                       [&](ValueId value) { return graph_.is_table(value); })) {
        tables.push_back(node.output);
      }
    }
    return tables;
  }

  /// Images of one height share a pass, and so their common work, unless one needs another.
  void store(const std::set<ValueId>& values) {
    std::vector<ValueId> group;
    for (const ValueId value : values) {
      if (stored_[value]) continue;
      const std::set<ValueId> needed = ancestry({value}).computed;
      if (std::any_of(group.begin(), group.end(), [&](ValueId member) {
            return needed.contains(member) ||
                   graph_.shape(member).height != graph_.shape(value).height;
          })) {
        add_pass(group);
        group.clear();
      }
      group.push_back(value);
    }
    if (!group.empty()) add_pass(group);
  }

  void add_pass(const std::vector<ValueId>& targets) {
    const auto index = static_cast<int>(passes_.size());
    const Ancestry found = ancestry(targets);
    Pass& pass = passes_.emplace_back();
    pass.targets = targets;
    pass.sources.assign(found.sources.begin(), found.sources.end());
    for (const ValueId value : found.computed) pass.nodes.push_back(graph_.node_index(value));
    for (const ValueId source : pass.sources) last_read_[source] = index;
    for (const ValueId target : targets) {
      stored_[target] = true;
      written_in_[target] = index;
    }
  }

  /// The output plane that is `value`'s own, or that is free for as long as it is needed; or -1.
  int plane_for(ValueId value, const std::vector<ValueId>& tenants) const {
    const std::vector<ValueId>& outputs = graph_.outputs();
    const auto own = std::find(outputs.begin(), outputs.end(), value);
    if (own != outputs.end()) return static_cast<int>(own - outputs.begin());
    if (graph_.is_table(value) || moves_rows(graph_)) return -1;
    for (int plane = 0; plane < std::ssize(outputs); ++plane) {
      const bool vacant = tenants[plane] < 0 || last_read_[tenants[plane]] <= written_in_[value];
      if (vacant && graph_.shape(outputs[plane]) == graph_.shape(value) &&
          last_read_[value] <= written_in_[outputs[plane]]) {
        return plane;
      }
    }
    return -1;
  }

  const Graph& graph_;
  std::vector<Pass> passes_;
  std::vector<bool> stored_;     ///< By value, as are the next two.
  std::vector<int> written_in_;  ///< A pass.
  std::vector<int> last_read_;
};

}  // namespace

Schedule make_schedule(const Graph& graph, bool in_place) {
  return Scheduler(graph).schedule(in_place);
}

std::vector<Pass> make_band_passes(const Graph& graph) { return Scheduler(graph).band_passes(); }

RowRange rows_of(const Graph& graph, const Pass& pass) {
  return {0, work_rows(graph.producer(pass.targets.back()))};
}

void clear_counts(const Graph& graph, const Pass& pass, RowRange band,
                  std::span<const HostPlane> planes) {
  for (const ValueId target : pass.targets) {
    const Node& node = graph.producer(target);
    if (!accumulates(node)) continue;
    const RowRange rows = table_rows_used(node, band);
    std::memset(planes[target].row(rows.begin), 0, rows.size() * node.shape.row_bytes());
  }
}

}  // namespace pixlane
