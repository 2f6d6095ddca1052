#include "ops/definition.hpp"
#include "ops/lowering.hpp"

namespace pixlane::ops {

Definition define(Tee& stage) {
  return {
      .name = "tee",
      .summary = "Names the current image, for from and with=@name.",
      .types = all_sample_types(),
      .parameters = {{"name", &stage.name, "The name.", Need::required}},
      .check = [] {},
      .lower = [&stage](Lowering& lowering) { lowering.name_picture(stage.name); },
  };
}

Definition define(From& stage) {
  return {
      .name = "from",
      .summary = "Returns to an image that tee has named.",
      .types = all_sample_types(),
      .parameters = {{"name", &stage.name, "The name.", Need::required}},
      .check = [] {},
      .lower = [&stage](Lowering& lowering) { lowering.set_picture(lowering.named(stage.name)); },
  };
}

Definition define(Write& stage) {
  return {
      .name = "write",
      .summary = "Saves the current image, or stack, as a side output.",
      .types = all_sample_types(),
      .parameters = {{"path", &stage.path, "The file.", Need::required},
                     {"overwrite", &stage.overwrite,
                      "Whether it may replace a file, as with the tool's -y."}},
      .check = [] {},
      .lower =
          [&stage](Lowering& lowering) { lowering.add_side_output(stage.path, stage.overwrite); },
  };
}

}  // namespace pixlane::ops
