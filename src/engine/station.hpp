#pragma once

#include <map>
#include <memory>
#include <mutex>

#include <pixlane/transfer.hpp>

#include "engine/engine.hpp"
#include "transfer/port.hpp"

namespace pixlane::engine {

/// A started device with its port and its calibrations. Safe to use from several threads at once.
class Station {
 public:
  explicit Station(Device& device) : port_(device) {}

  transfer::Port& port() { return port_; }

  /// The calibration that `mode` follows, from this process or from the profile, or null.
  /// Mode::calibrated measures if there is none.
  std::shared_ptr<const transfer::DecisionTree> tree_for(transfer::Routing::Mode mode, int threads);
  Calibration calibrate(int threads);

 private:
  std::string hardware(int threads) const;
  Calibration calibrate_locked(int threads);

  transfer::Port port_;
  std::mutex mutex_;
  /// By the number of threads. Null where the profile has been read and had none.
  std::map<int, std::shared_ptr<const transfer::DecisionTree>> trees_;
};

/// Made on first use. It lives as long as its device.
Station& station_of(Device& device);

/// The device of a StandInDevice of that name, or null.
Device* stand_in_for(DeviceName name);

}  // namespace pixlane::engine
