#include "transfer/navigator.hpp"

#include <algorithm>
#include <chrono>

#include "core/fail.hpp"

namespace pixlane::transfer {

namespace {

using Mode = Routing::Mode;

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace

Navigator::Navigator(Port& port, Policy policy, std::string work)
    : port_(port),
      policy_(std::move(policy)),
      work_(std::move(work)),
      trip_(port, policy_.trace.get()) {}

Cargo Navigator::cargo(const HostPlane& host, const DevicePlane& device) {
  const Route& forced = policy_.routing.forced;
  const bool insist = policy_.routing.mode == Mode::forced &&
                      (forced.up->uses_pinned_frames || forced.down->uses_pinned_frames);
  return {host, device, port_.memory_of(host, insist)};
}

Situation Navigator::situation_of(std::span<const Cargo> uploads,
                                  std::span<const Cargo> downloads) const {
  Situation situation{.threads = policy_.threads};
  const auto survey = [&](std::span<const Cargo> cargoes) {
    MemoryKind memory = cargoes.empty() ? MemoryKind::device : MemoryKind::pinned;
    std::size_t bytes = 0;
    for (const Cargo& each : cargoes) {
      bytes += each.host.shape.bytes();
      if (each.memory == MemoryKind::ordinary) memory = each.memory;
    }
    situation.bytes = std::max(situation.bytes, bytes);
    return memory;
  };
  situation.source = survey(uploads);
  situation.destination = survey(downloads);
  return situation;
}

OnlineSelector& Navigator::selector_for(const Situation& situation) {
  for (const auto& [known, selector] : selectors_) {
    if (known == situation) return *selector;
  }
  const auto tree = policy_.routing.mode == Mode::automatic ? policy_.tree : nullptr;
  return *selectors_.emplace_back(situation, port_.selector_for(situation, work_, tree)).second;
}

Route Navigator::fixed_route(const Situation& situation) const {
  if (policy_.routing.mode == Mode::forced) return policy_.routing.forced_route(situation);
  const DecisionTree::Leaf* leaf = policy_.tree ? policy_.tree->find(situation) : nullptr;
  return leaf != nullptr ? leaf->routes[0] : standard_route(port_.methods(), situation);
}

TransferReport Navigator::travel(std::span<const Cargo> uploads, std::span<const Cargo> downloads,
                                 FunctionRef<int(Route&)> plan, Trip::Kernels kernels,
                                 const std::optional<Route>& route) {
  const Situation situation = situation_of(uploads, downloads);
  const Mode mode = route ? Mode::forced : policy_.routing.mode;
  const bool learns = (mode == Mode::automatic || mode == Mode::online) && situation.bytes != 0;
  OnlineSelector* selector = learns ? &selector_for(situation) : nullptr;
  OnlineSelector::Pick pick =
      learns ? selector->pick() : OnlineSelector::Pick{route ? *route : fixed_route(situation)};
  const auto prepare = [&] {
    const int steps = plan(pick.route);
    trip_.prepare(pick.route, uploads, downloads, steps);
  };
  try {
    prepare();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::out_of_memory) throw;
    if (mode == Mode::forced)
      fail(error.code(), "transfer {}: {}", pixlane::to_string(pick.route.report()), error.what());
    if (selector != nullptr) std::exchange(selector, nullptr)->report_failure(pick);
    pick.route = standard_route(port_.methods(), situation);
    prepare();
  }
  if (selector != nullptr) selector->start(pick, now());
  try {
    trip_.run(kernels);
  } catch (...) {
    if (selector != nullptr) selector->finish(pick, now(), false);
    throw;
  }
  if (selector != nullptr) selector->finish(pick, now());
  TransferReport report = pick.route.report();
  report.is_trial = pick.is_trial;
  return report;
}

}  // namespace pixlane::transfer
