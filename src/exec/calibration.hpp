#pragma once

#include "transfer/decision_tree.hpp"
#include "transfer/port.hpp"

namespace pixlane {

/// Times bare copies to and from a device, from each kind of memory that it can tell apart. With
/// `holds_frames`, callers can keep frames on it, so each direction is also timed by itself.
transfer::DecisionTree calibrate(transfer::Port& port, int threads, bool holds_frames);

}  // namespace pixlane
