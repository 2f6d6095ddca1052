// The speeds that transfers are meant to reach, and how they hold up when cores are short.
#include <algorithm>

#include "bench/cpu_load.hpp"
#include "bench/transfers.hpp"
#include "core/fail.hpp"

namespace pixlane::bench {
namespace {

constexpr double ordinary_target = 5;
constexpr double pooled_target = 7;
constexpr double bilateral_target = 4;
constexpr double stream_target = 0.85;

constexpr const char* bilateral_stage =
    "bilateral:d=9,sigma_color=30,sigma_space=3,border=replicate";
constexpr const char* gaussian_stage = "gaussian:ksize=5";

constexpr Schedule frame_schedule{
    .rounds = 15, .batch_seconds = 0.008, .budget_seconds = 0.22, .contestant_seconds = 0.3};
/// Turns are long, so that filling and draining the stream count for little.
constexpr Schedule stream_schedule{
    .rounds = 3, .batch_seconds = 0.05, .budget_seconds = 0.3, .contestant_seconds = 0.3};
constexpr double settling_seconds = 0.3;

enum class Cores { free, busy, two };

/// One of pixlane's contestants.
struct Goal {
  std::string case_name;
  Contestant contestant;
  std::optional<double> target;
};

class TargetRun {
 public:
  /// `usual_transfer` is timed unless --transfer names others.
  TargetRun(TransferRun& run, const std::string& name, const std::string& usual_transfer)
      : run_(run), table_(run.make_table(name)), transfers_(run.settings().transfers) {
    if (transfers_.empty()) transfers_ = {usual_transfer};
    table_.facts.emplace_back("frames", "RGB u8 noise, host to host, with no machine profile");
    table_.columns = {{"case", "Case"},
                      {"transfer", run.settings().transfers.empty() ? "" : "Transfer"},
                      {"bytes", ""},
                      {"median_us", "pixlane us"},
                      {"spread_percent", "+-", 0, "%"},
                      {"slowest_us", "Slowest", 0},
                      {"gb_per_second", "GB/s"},
                      {"cpu_us", "CPU us", 0},
                      {"rival_us", "Rival us"},
                      {"rival_spread_percent", "+-", 0, "%"},
                      {"ratio", "Ratio", 2, "x"},
                      {"target", "Target", 2, "x"},
                      {"met", "Met"},
                      {"trials", "Trials", 0},
                      {"worst_trial_us", ""},
                      {"first_frame_us", ""},
                      {"rival", "Rival"},
                      {"route", "Route"},
                      {"fault", ""}};
  }

  void run_targets() {
    for_each_size([&] {
      run_.attempt("targets " + size_.name, [&] { round_trips(Cores::free); });
      run_.attempt("targets bilateral " + size_.name, [&] { bilateral(); });
      run_.attempt("targets stream " + size_.name, [&] { stream(); });
    });
  }

  void run_short_of_cores() {
    for_each_size([&] {
      run_.attempt("targets busy " + size_.name, [&] { round_trips(Cores::busy); });
      run_.attempt("targets two-cores " + size_.name, [&] { round_trips(Cores::two); });
    });
  }

 private:
  void for_each_size(FunctionRef<void()> run_cases) {
    for (const FrameSize& size : run_.sizes({full_hd, ultra_hd})) {
      size_ = size;
      run_cases();
      course_.reset();
    }
    if (any_wanted_) run_.report.tables.push_back(table_);
  }

  void round_trips(Cores cores) {
    const char* suffix = cores == Cores::free ? "" : cores == Cores::busy ? " busy" : " two-cores";
    const auto case_name = [&](HostMemory memory) {
      return fmt::format("round-trip {} {}{}", name_of(memory), size_.name, suffix);
    };
    std::vector memories{HostMemory::ordinary, HostMemory::pooled};
    std::erase_if(memories, [&](HostMemory memory) { return !wants(case_name(memory)); });
    if (memories.empty()) return;

    const std::vector rivals{course().baseline(Direction::round_trip)};
    // The limit comes before the pipelines, as it does for a program that is started under one.
    std::optional<CoreLimit> limit;
    if (cores == Cores::two) limit.emplace(2);
    std::vector<Goal> goals;
    for (const HostMemory memory : memories) {
      const double target = memory == HostMemory::ordinary ? ordinary_target : pooled_target;
      for (const std::string& transfer : transfers_) {
        const Pipeline copy("copy", run_.options(transfer));
        goals.push_back({case_name(memory),
                         course().runs(transfer, copy, Direction::round_trip, memory),
                         target_if(cores == Cores::free, target)});
      }
    }
    std::optional<BusyCores> busy;
    if (cores == Cores::busy) busy.emplace();
    compete(goals, rivals, frame_schedule);
    if (!busy) return;
    // The spinners' time would be counted as pixlane's.
    for (Row& row : std::span(table_.rows).last(goals.size())) row.erase("cpu_us");
  }

  void bilateral() {
    const std::string case_name = "bilateral ordinary " + size_.name;
    if (!wants(case_name)) return;
    FilterCase filter;
    filter.stages = parse_stages(bilateral_stage);
    filter.format = size_.format;
    const Pipeline expected(filter.stages, {.device = "cpu"});
    std::vector<Goal> goals;
    for (const std::string& transfer : transfers_) {
      const Pipeline pipeline(filter.stages, run_.options(transfer));
      goals.push_back(
          {case_name,
           course().runs(transfer, pipeline, Direction::round_trip, HostMemory::ordinary, expected),
           target_if(size_.format == ultra_hd.format, bilateral_target)});
    }
    const auto rivals =
        find_rivals(case_name, [&] { return course().peers_between_copies(filter, expected); });
    add_note(rivals.empty() ? "bilateral is d=9. Its rival needs pixlane-bench with NPP, on CUDA."
                            : "bilateral is d=9. NPP documents a square window of 81 taps, where "
                              "pixlane's is a disc of 49.");
    compete(goals, rivals, frame_schedule);
  }

  void stream() {
    const std::string case_name = "stream pooled " + size_.name;
    if (!wants(case_name)) return;
    const Pipeline expected(gaussian_stage, {.device = "cpu"});
    std::vector<Goal> goals;
    for (const std::string& transfer : transfers_) {
      const Pipeline pipeline(gaussian_stage, run_.options(transfer));
      goals.push_back({case_name, course().stream(transfer, pipeline, expected),
                       target_if(true, stream_target)});
    }
    const auto rivals = find_rivals(case_name, [&] { return course().duplex_probes(); });
    add_note(rivals.empty() ? "stream is Gaussian 5x5. Its rival needs pixlane-bench, on CUDA."
                            : "stream is Gaussian 5x5. Its rival is the link's duplex rate: the "
                              "fastest way found to copy as many bytes both ways at once.");
    compete(goals, rivals, stream_schedule);
  }

  std::vector<Contestant> find_rivals(const std::string& case_name,
                                      FunctionRef<std::vector<Contestant>()> find) {
    try {
      return find();
    } catch (const Error& error) {
      add_note(fmt::format("{}: the rival is left out: {}", case_name, error.what()));
      return {};
    }
  }

  /// Adds a row for each goal, against the fastest of `contestants`.
  void compete(std::span<const Goal> goals, std::vector<Contestant> contestants,
               Schedule schedule) {
    const std::size_t rival_count = contestants.size();
    for (const Goal& goal : goals) contestants.push_back(goal.contestant);
    schedule.budget_seconds *= static_cast<double>(transfers_.size());
    if (run_.settings().quick) schedule.rounds = schedule.quickened().rounds;
    const std::vector<Placing> placings = hold_contest(contestants, schedule, settling_seconds);

    const auto rivals = std::span(placings).first(rival_count);
    for (const Placing& rival : rivals) run_.note(table_, goals.front().case_name, rival);
    for (std::size_t index = 0; index < goals.size(); ++index) {
      add_row(goals[index], placings[rival_count + index], fastest_of(rivals));
    }
  }

  void add_row(const Goal& goal, const Placing& ours, const Placing* rival) {
    run_.note(table_, goal.case_name, ours);
    Row& row = table_.rows.emplace_back(placing_row(ours, size_.format));
    row["case"] = goal.case_name;
    if (rival == nullptr) return;
    row["rival"] = rival->name;
    row["rival_us"] = rival->timing->median * microseconds;
    row["rival_spread_percent"] = rival->timing->spread * 100;
    const double ratio = ours.timing ? rival->timing->median / ours.timing->median : 0;
    if (ours.timing) row["ratio"] = ratio;
    if (!goal.target) return;
    row["target"] = *goal.target;
    row["met"] = ratio >= *goal.target;
  }

  /// The targets are CUDA's, at the usual sizes.
  std::optional<double> target_if(bool applies, double target) const {
    if (!applies || !run_.on_cuda() || run_.settings().width != 0) return std::nullopt;
    return target;
  }

  bool wants(const std::string& case_name) {
    const bool wanted = run_.wants("targets " + case_name);
    any_wanted_ |= wanted;
    return wanted;
  }

  Course& course() {
    if (!course_) course_ = run_.make_course(size_.format);
    return *course_;
  }

  void add_note(const std::string& note) {
    if (std::ranges::count(table_.notes, note) == 0) table_.notes.push_back(note);
  }

  TransferRun& run_;
  Table table_;
  std::vector<std::string> transfers_;
  bool any_wanted_ = false;
  FrameSize size_;
  std::unique_ptr<Course> course_;
};

}  // namespace

void run_transfer_targets(TransferRun& run) {
  TargetRun(run, "transfer targets", "auto").run_targets();
}

void run_transfers_short_of_cores(TransferRun& run) {
  // The same as "auto" before the sweep made a profile.
  TargetRun(run, "transfers short of cores", "online").run_short_of_cores();
}

}  // namespace pixlane::bench
