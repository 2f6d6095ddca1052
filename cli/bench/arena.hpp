#pragma once

#include <memory>
#include <string>
#include <vector>

#include <pixlane/error.hpp>
#include <pixlane/pipeline.hpp>

#include "bench/peers.hpp"
#include "bench/report.hpp"
#include "core/text.hpp"
#include "engine/engine.hpp"

namespace pixlane::bench {

/// Everyone who runs one case.
struct Field {
  std::vector<Entrant> entrants;  ///< pixlane comes first.
  std::vector<std::string> kernels;
  std::vector<std::string> absences;  ///< Why a peer could not enter.
};

/// A HostPeer, or why it could not start.
class OptionalPeer {
 public:
  void start(FunctionRef<std::unique_ptr<HostPeer>()> make) {
    try {
      peer_ = make();
    } catch (const Error& error) {
      absence_ = error.what();
    }
  }

  /// Lists it after the other peers' `names`.
  void describe(Table& table, std::vector<std::string> names = {}) const {
    if (peer_) names.push_back(peer_->name());
    if (!names.empty()) table.facts.emplace_back("peers", join(names, ", "));
    if (!absence_.empty()) table.notes.push_back(absence_);
  }

  void enter(const FilterCase& filter, const Frame& input, Field& field) const {
    if (!peer_) return;
    try {
      for (Entrant& entrant : peer_->enter(filter, input))
        field.entrants.push_back(std::move(entrant));
    } catch (const Error& error) {
      field.absences.emplace_back(error.what());
    }
  }

 private:
  std::unique_ptr<HostPeer> peer_;
  std::string absence_;
};

/// A device with its peers, and the buffers that they rotate through.
class Arena {
 public:
  virtual ~Arena() = default;

  /// Adds the facts and notes that say how this arena measures.
  virtual void describe(Table& table) const = 0;
  virtual Schedule schedule() const = 0;

  /// Makes `input` the frame of the cases that follow.
  virtual void load(const Frame& input) = 0;
  /// The field is valid until the next call of load() or enter().
  virtual Field enter(const FilterCase& filter) = 0;
  /// How far pixlane's `output` is from what another of its implementations gives.
  virtual Difference cross_check(const FilterCase& filter, const Output& output) const = 0;
};

/// Times the public API by the host's clock. `simd` is Settings::simd, which the caller has forced.
std::unique_ptr<Arena> make_host_arena(const Options& options, const std::string& simd,
                                       const Peers& peers);

/// Times kernels by the device's clock, on frames that stay in its memory.
std::unique_ptr<Arena> make_device_arena(engine::DeviceName name, const Peers& peers);

/// What the public API makes of a case.
inline Output compute(const FilterCase& filter, const FrameView& input, const Options& options) {
  if (filter.is_histogram()) return Output::of(histogram(input, {}, options));
  return {Pipeline(filter.stages, options)(input)};
}

}  // namespace pixlane::bench
