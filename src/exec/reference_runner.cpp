#include <cstring>

#include "exec/host_runners.hpp"
#include "primitives/footprint.hpp"
#include "primitives/reference.hpp"

namespace pixlane {
namespace {

class ReferenceRunner final : public Runner {
 public:
  explicit ReferenceRunner(std::shared_ptr<const Graph> graph) : graph_(std::move(graph)) {}

  std::vector<std::string> kernel_names() const override {
    std::vector<std::string> names;
    for (const Node& node : graph_->nodes()) names.push_back(node_name(node) + "/plain");
    return names;
  }

  TransferReport run(std::span<const Operand> inputs, std::span<const Operand> outputs) override {
    std::vector<HostPlane> planes;
    std::vector<OwnedHostPlane> results;
    for (const Operand& input : inputs) planes.push_back(input.plane);
    for (const Node& node : graph_->nodes()) {
      const HostPlane result = results.emplace_back(node.shape).plane;
      if (accumulates(node)) std::memset(result.data, 0, node.shape.bytes());
      std::vector<HostPlane> arguments;
      for (const ValueId input : node.inputs) arguments.push_back(planes[input]);
      for (const Constant& constant : node.constants) arguments.push_back(constant.plane);
      reference::run(node, arguments, result, {0, work_rows(node)});
      planes.push_back(result);
    }
    for (std::size_t index = 0; index < outputs.size(); ++index) {
      const HostPlane& result = planes[graph_->outputs()[index]];
      copy_rows(result, outputs[index].plane, {0, result.shape.height});
    }
    return {};
  }

 private:
  std::shared_ptr<const Graph> graph_;
};

}  // namespace

std::unique_ptr<Runner> make_reference_runner(std::shared_ptr<const Graph> graph) {
  return std::make_unique<ReferenceRunner>(std::move(graph));
}

}  // namespace pixlane
