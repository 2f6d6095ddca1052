#include "exec/storage.hpp"

namespace pixlane {

const Schedule& Storage::assign(std::span<const Operand> inputs, std::span<const Operand> outputs) {
  const bool in_place = inputs[0].plane.data == outputs[0].plane.data;
  std::optional<Schedule>& schedule = schedules_[in_place ? 1 : 0];
  if (!schedule) schedule = make_schedule(graph_, in_place);
  for (ValueId value = 0; value < graph_.value_count(); ++value) {
    const Home home = schedule->homes[value];
    if (home.kind == Home::Kind::input) planes_[value] = inputs[home.plane].plane;
    if (home.kind == Home::Kind::output) planes_[value] = outputs[home.plane].plane;
    if (home.kind == Home::Kind::own) {
      if (!own_[value]) own_[value].emplace(graph_.shape(value));
      planes_[value] = own_[value]->plane;
    }
  }
  return *schedule;
}

}  // namespace pixlane
