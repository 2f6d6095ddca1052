#include "engine/knowledge.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "core/cpu_limits.hpp"
#include "core/fail.hpp"
#include "core/function_ref.hpp"
#include "core/per_process.hpp"
#include "core/printable.hpp"
#include "core/signals.hpp"
#include "core/text.hpp"
#include "profile/stored_survey.hpp"

namespace pixlane::engine {
namespace {

enum class GpuState { closed, starting, open, missing };

struct Learnt {
  std::mutex mutex;  ///< Guards all but reads of the atomics.
  std::condition_variable started;
  std::shared_ptr<const Knowledge> knowledge;
  std::atomic<int> generation{0};
  std::atomic<GpuState> gpu{GpuState::closed};
  double regret = 0;
};

Learnt& learnt() { return process_wide<Learnt>(); }

Knowledge read_knowledge() {
  const profile::FoundSurvey found = profile::find_own_survey(usable_cpus());
  if (found.survey) return Knowledge::from(*found.survey);
  Knowledge knowledge{{}, {"The times are estimates. `pixlane probe` measures this machine."}};
  if (!found.problem.empty())
    knowledge.notes.push_back("The profile is not used: " + found.problem);
  return knowledge;
}

/// Ends a start. `change` edits the knowledge, and says whether it has.
void settle_gpu(GpuState state, FunctionRef<bool(Knowledge&)> change) {
  Knowledge knowledge = *current_knowledge();
  const bool has_changed = change(knowledge);
  Learnt& all = learnt();
  const std::lock_guard lock(all.mutex);
  if (has_changed) {
    all.knowledge = std::make_shared<const Knowledge>(std::move(knowledge));
    ++all.generation;
  }
  all.gpu = state;
  all.started.notify_all();
}

bool forget_other_gpu(Knowledge& knowledge, const Device& device) {
  plan::Machine& machine = knowledge.machine;
  if (machine.gpu_hardware.empty() || machine.gpu_hardware == device.hardware_key()) return false;
  knowledge.notes.push_back(
      fmt::format("The GPU's times are estimates: the profile is for {}, and this is {}.",
                  quote(machine.gpu_hardware), quote(device.hardware_key())));
  machine.gpu = {};
  machine.gpu_hardware.clear();
  machine.gpu_name = device.info().name;
  return true;
}

void start_gpu() {
  try {
    const Device& device = open_device(DeviceName::parse(current_knowledge()->machine.gpu_id));
    settle_gpu(GpuState::open, [&](Knowledge& known) { return forget_other_gpu(known, device); });
  } catch (const std::exception& error) {
    give_up_gpu(error.what());
  }
}

bool claim_start() {
  GpuState expected = GpuState::closed;
  return learnt().gpu.compare_exchange_strong(expected, GpuState::starting);
}

/// A driver that is still starting when the process exits may crash it. A thread's own objects end
/// before any exit handler runs.
struct StartAwaiter {
  ~StartAwaiter() { await_gpu_start(); }
};

}  // namespace

Knowledge Knowledge::from(const profile::Survey& survey) {
  Knowledge knowledge{plan::Machine::from(survey), {}};
  knowledge.notes.push_back(
      fmt::format("The times come from a {} probe of {} with {} thread(s), on {}.",
                  survey.is_quick ? "quick" : "full", quote(survey.processor), survey.threads,
                  printable(survey.date)));
  if (survey.pixlane != version()) {
    knowledge.notes.push_back(
        fmt::format("It timed the kernels of pixlane {}; probe again for those of {}.",
                    quote(survey.pixlane), version()));
  }
  const profile::DeviceSurvey* gpu = survey.gpu();
  const auto is_a_variant = [](const profile::Measurement& each) {
    return each.key.starts_with("variant_");
  };
  if (gpu != nullptr && gpu->id.starts_with("opencl") &&
      std::ranges::none_of(gpu->measurements, is_a_variant)) {
    knowledge.notes.emplace_back(
        "It has few times, or none, for OpenCL's tuned kernels; a full probe takes them.");
  }
  return knowledge;
}

Knowledge Knowledge::from_other(const profile::Survey& survey) {
  Knowledge knowledge = from(survey);
  if (survey.gpu() == nullptr) knowledge.machine.gpu_id.clear();
  return knowledge;
}

std::shared_ptr<const Knowledge> current_knowledge() {
  Learnt& all = learnt();
  const std::lock_guard lock(all.mutex);
  if (!all.knowledge) all.knowledge = std::make_shared<const Knowledge>(read_knowledge());
  return all.knowledge;
}

int knowledge_generation() { return learnt().generation; }

void reset_knowledge(const std::optional<plan::Machine>& machine) {
  await_gpu_start();
  Learnt& all = learnt();
  const std::lock_guard lock(all.mutex);
  all.knowledge = machine ? std::make_shared<const Knowledge>(Knowledge{*machine, {}}) : nullptr;
  all.gpu = GpuState::closed;
  all.regret = 0;
  ++all.generation;
}

bool is_gpu_open() { return learnt().gpu == GpuState::open; }

bool open_gpu_now() {
  if (claim_start()) start_gpu();
  await_gpu_start();
  return is_gpu_open();
}

bool add_gpu_regret(double seconds) {
  Learnt& all = learnt();
  if (all.gpu != GpuState::closed) return false;
  const double price = current_knowledge()->machine.gpu_start_seconds;
  {
    const std::lock_guard lock(all.mutex);
    all.regret += seconds;
    if (all.regret < price) return false;
  }
  if (!claim_start()) return false;
  thread_local const StartAwaiter awaiter;
  try {
    const SignalsBlocked blocked;
    std::thread(start_gpu).detach();
  } catch (const std::system_error&) {
    start_gpu();
  }
  return true;
}

void await_gpu_start() {
  Learnt& all = learnt();
  std::unique_lock lock(all.mutex);
  all.started.wait(lock, [&] { return all.gpu != GpuState::starting; });
}

void give_up_gpu(const std::string& cause) {
  settle_gpu(GpuState::missing, [&](Knowledge& knowledge) {
    if (knowledge.machine.gpu_id.empty()) return false;
    knowledge.machine.gpu_id.clear();
    knowledge.notes.push_back("There is no GPU to use: " + cause);
    return true;
  });
}

}  // namespace pixlane::engine
