// The two selectors against made-up machines, and the stored profile.
#include <algorithm>
#include <fstream>
#include <sstream>

#include "backends/cuda/cuda.hpp"
#include "profile/profile.hpp"
#include "support/environment.hpp"
#include "support/frames.hpp"
#include "transfer/online_selector.hpp"

namespace pixlane::test {
namespace {

using namespace transfer;

constexpr Situation large_frame{MemoryKind::ordinary, MemoryKind::ordinary, 24'883'200, 16};

/// A machine that disagrees with the estimates: its copy engines are faster than its kernels, and
/// when it is busy, threads cost more than they give.
struct Machine {
  bool is_busy = false;

  double seconds(const Route& route, const Situation& situation) const {
    const double link = route.up->link == Link::kernel ? 1.25 : 1;
    return estimate_seconds(route, situation) * link * (is_busy ? 1 + 0.7 * route.threads : 1);
  }
  double best_seconds(const Situation& situation) const {
    double best = 1e9;
    for (const Route& route : candidate_routes(cuda::methods, situation))
      best = std::min(best, seconds(route, situation));
    return best;
  }
};

class Online : public testing::Test {
 protected:
  struct Outcome {
    int trials = 0;
    double worst = 0;  ///< Relative to the machine's best, as is the next.
    double last = 0;
  };

  Outcome run_frames(int count) {
    Outcome outcome;
    for (int frame = 0; frame < count; ++frame) {
      OnlineSelector::Pick pick = selector_.pick();
      selector_.start(pick, now_);
      const double seconds = machine_.seconds(pick.route, large_frame);
      const double hiccup = random_.between(0, 30) == 0 ? 5 : 1;
      selector_.finish(pick, now_ += seconds * random_.real(1, 1.06) * hiccup);
      outcome.trials += pick.is_trial ? 1 : 0;
      outcome.last = seconds / machine_.best_seconds(large_frame);
      outcome.worst = std::max(outcome.worst, outcome.last);
    }
    return outcome;
  }

  Random random_;
  Machine machine_;
  double now_ = 1;
  OnlineSelector selector_{candidate_routes(cuda::methods, large_frame),
                           standard_route(cuda::methods, large_frame), large_frame};
};

TEST_F(Online, SettlesSoonWithoutASlowTrial) {
  const Outcome outcome = run_frames(200);
  EXPECT_LE(outcome.trials, 36);
  EXPECT_LT(outcome.worst, 2.5);
  EXPECT_LT(outcome.last, 1.1);
}

TEST_F(Online, MovesWhenTheLoadComesAndWhenItGoes) {
  run_frames(100);
  machine_.is_busy = true;
  EXPECT_LT(run_frames(70).last, 1.1);
  machine_.is_busy = false;
  EXPECT_LT(run_frames(400).last, 1.1);
}

TEST_F(Online, IsNotFooledByARouteThatSlowsTheOtherFramesInFlight) {
  // Three frames share the link. A kernel takes it from a copy engine, but then uses it less well.
  const auto greed = [](const Route& route) { return route.up->link == Link::kernel ? 4.0 : 1.0; };
  std::vector<std::pair<OnlineSelector::Pick, double>> flying;
  int trials = 0;
  for (int frame = 0; frame < 200;) {
    if (flying.size() < 3) {
      OnlineSelector::Pick pick = selector_.pick();
      selector_.start(pick, now_);
      flying.emplace_back(pick, machine_.seconds(pick.route, large_frame));
      trials += pick.is_trial ? 1 : 0;
      ++frame;
    }
    double total_greed = 0;
    for (const auto& [pick, left] : flying) total_greed += greed(pick.route);
    constexpr double tick = 1e-5;
    now_ += tick;
    for (auto& [pick, left] : flying) left -= tick * greed(pick.route) / total_greed;
    std::erase_if(flying, [&](const auto& each) {
      if (each.second <= 0) selector_.finish(each.first, now_);
      return each.second <= 0;
    });
  }
  EXPECT_EQ(selector_.pick().route.up->link, Link::driver);
  EXPECT_LE(trials, 64);
}

TEST_F(Online, SpendsFewFramesOnTrialsInTheLongRun) { EXPECT_LT(run_frames(20'000).trials, 600); }

DecisionTree calibrated_tree(const Machine& machine = {}) {
  const auto time = [&](const Route& route, const Situation& situation) {
    return machine.seconds(route, situation);
  };
  return {{calibrate_branch(cuda::methods, large_frame, time)}};
}

TEST(Calibrated, ChoosesWellBetweenTheSizesThatItTimed) {
  for (const Machine machine : {Machine{false}, Machine{true}}) {
    const DecisionTree tree = calibrated_tree(machine);
    for (Situation situation = large_frame; situation.bytes > 1000;
         situation.bytes = situation.bytes * 5 / 7) {
      const DecisionTree::Leaf* leaf = tree.find(situation);
      ASSERT_NE(leaf, nullptr);
      EXPECT_LT(machine.seconds(leaf->routes[0], situation), 1.15 * machine.best_seconds(situation))
          << situation.bytes;
    }
    EXPECT_LT(tree.find(large_frame)->routes.size(),
              candidate_routes(cuda::methods, large_frame).size());
    EXPECT_EQ(tree.find({MemoryKind::pinned, MemoryKind::device, 4096}), nullptr);
  }
}

class Profile : public testing::Test {
 protected:
  std::string text() const { return (std::stringstream() << std::ifstream(path_).rdbuf()).str(); }
  void write(const std::string& contents) const { std::ofstream(path_) << contents; }
  std::string loaded(const std::string& hardware = "here") const {
    return profile::load_transfers(path_, hardware, cuda::methods)
        .value_or(DecisionTree{})
        .describe();
  }

  TemporaryFolder folder_;
  std::string path_ = folder_ / "profile.json";
  DecisionTree tree_ = calibrated_tree();
};

TEST_F(Profile, KeepsEachMachinesOwnDecisionsAndWhatItDoesNotKnow) {
  EXPECT_EQ(loaded(), "");
  write(R"({"version": 1, "machines": {"here": {"notes": "kept"}}})");
  profile::store_transfers(path_, "here", tree_);
  profile::store_transfers(path_, "there", calibrated_tree({true}));
  EXPECT_EQ(loaded(), tree_.describe());
  EXPECT_EQ(loaded("there"), calibrated_tree({true}).describe());
  EXPECT_EQ(loaded("elsewhere"), "");
  EXPECT_NE(text().find("kept"), std::string::npos);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder_.path()), {}), 1);
}

TEST_F(Profile, OpensVersionOne) {
  write(
      R"({"version": 1, "machines": {"here": {"transfers": [{"source": "pinned", "destination": "device",
    "sizes": [{"up_to_bytes": 4096, "routes": [{"up": "mapped", "down": "", "threads": 1, "strip_bytes": 0,
    "slices": 2}]}]}]}}})");
  EXPECT_EQ(loaded(), "pinned to device memory\n  larger           mapped up, 2 slices\n");
}

TEST_F(Profile, IgnoresAndReplacesDamage) {
  profile::store_transfers(path_, "here", tree_);
  const std::string good = text();
  const auto with = [&](const std::string& from, const std::string& to) {
    return std::string(good).replace(good.find(from), from.size(), to);
  };
  for (const std::string& bad :
       {std::string(), good.substr(0, good.size() / 2), std::string("[1]"),
        std::string(100'000, '['), std::string(R"({"version": 1, "machines": 3})"),
        with("\"slices\": 1", "\"slices\": -1"), with("\"up\": \"", "\"up\": \"x"),
        with("\"threads\": 1", "\"threads\": 1e1")}) {
    write(bad);
    EXPECT_EQ(loaded(), "");
    profile::store_transfers(path_, "here", tree_);
    EXPECT_EQ(loaded(), tree_.describe());
  }
}

TEST_F(Profile, LeavesANewerVersionAlone) {
  write(R"({"version": 2})");
  EXPECT_EQ(loaded(), "");
  EXPECT_TRUE(fails_with("newer pixlane", [&] { profile::store_transfers(path_, "here", tree_); }));
  EXPECT_EQ(text(), R"({"version": 2})");
}

}  // namespace
}  // namespace pixlane::test
