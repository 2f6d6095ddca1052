#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "transfer/trip.hpp"

namespace pixlane::transfer {

/// How a runner moves its frames.
struct Policy {
  Routing routing;
  int threads = 1;
  std::shared_ptr<const DecisionTree> tree = nullptr;  ///< From calibration, if there was any.
  std::shared_ptr<Trace> trace = nullptr;
};

/// Chooses each frame's route as a policy says, falls back where the policy allows, and tells the
/// online selector how long the trip took. One thread uses it at a time.
class Navigator {
 public:
  /// `work` names what runs on the device; see Port::selector_for.
  Navigator(Port& port, Policy policy, std::string work);

  /// Finds out what memory the plane is in.
  Cargo cargo(const HostPlane& host, const DevicePlane& device);

  /// `plan` adapts the cargoes' steps to a route, whose slices it may reduce, and returns how many
  /// steps there are. With `route`, the policy is not asked.
  TransferReport travel(std::span<const Cargo> uploads, std::span<const Cargo> downloads,
                        FunctionRef<int(Route&)> plan, Trip::Kernels kernels,
                        const std::optional<Route>& route = std::nullopt);

 private:
  Situation situation_of(std::span<const Cargo> uploads, std::span<const Cargo> downloads) const;
  OnlineSelector& selector_for(const Situation& situation);
  /// The route for any mode but the online ones.
  Route fixed_route(const Situation& situation) const;

  Port& port_;
  Policy policy_;
  std::string work_;
  Trip trip_;
  std::vector<std::pair<Situation, std::shared_ptr<OnlineSelector>>> selectors_;
};

}  // namespace pixlane::transfer
