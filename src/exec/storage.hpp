#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "exec/runner.hpp"
#include "exec/schedule.hpp"

namespace pixlane {

/// The host planes that hold a graph's values between its passes.
class Storage {
 public:
  explicit Storage(const Graph& graph)
      : graph_(graph), planes_(graph.value_count()), own_(graph.value_count()) {}

  /// Gives each stored value its plane for one run, and returns the schedule that this follows.
  const Schedule& assign(std::span<const Operand> inputs, std::span<const Operand> outputs);
  /// By value.
  std::span<const HostPlane> planes() const { return planes_; }

 private:
  const Graph& graph_;
  std::array<std::optional<Schedule>, 2> schedules_;  ///< Apart, and in place.
  std::vector<HostPlane> planes_;
  std::vector<std::optional<OwnedHostPlane>> own_;
};

}  // namespace pixlane
