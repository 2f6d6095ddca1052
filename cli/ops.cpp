#include <fmt/core.h>

#include <algorithm>
#include <array>

#include <pixlane/stages.hpp>

#include "commands.hpp"
#include "console.hpp"
#include "json.hpp"

namespace pixlane::cli {
namespace {

constexpr std::array sample_types{SampleType::u8, SampleType::u16, SampleType::s16,
                                  SampleType::f32};

Table support_table(const std::vector<StageInfo>& stages) {
  Table table{{"Stage"}};
  for (const SampleType type : sample_types) table[0].emplace_back(to_string(type));
  for (const StageInfo& stage : stages) {
    table.push_back({stage.name});
    for (const SampleType type : sample_types) {
      table.back().emplace_back(std::ranges::count(stage.types, type) != 0 ? "yes" : "no");
    }
  }
  return table;
}

Table parameter_table(const StageInfo& stage) {
  Table table{{"Key", "Takes", "Default", "Meaning"}};
  for (const ParameterInfo& parameter : stage.parameters) {
    table.push_back({parameter.name, parameter.values,
                     parameter.required ? "required" : parameter.default_value, parameter.help});
  }
  return table;
}

/// The first row is the heading, and the first column is code.
std::string markdown_table(const Table& table) {
  std::string text;
  for (const std::vector<std::string>& row : table) {
    const bool is_heading = &row == table.data();
    for (const std::string& cell : row) {
      std::string escaped;
      for (const char letter : cell) escaped += letter == '|' ? "\\|" : std::string(1, letter);
      text += fmt::format("| {1}{0}{1} ", escaped, !is_heading && &cell == row.data() ? "`" : "");
    }
    text += "|\n";
    if (!is_heading) continue;
    for (std::size_t column = 0; column < row.size(); ++column) text += "|---";
    text += "|\n";
  }
  return text;
}

constexpr std::string_view support_caption = "On every device, with 1 to 4 channels:";

std::string as_markdown(const std::vector<StageInfo>& stages) {
  std::string text = fmt::format("## Sample types\n\n{}\n\n{}", support_caption,
                                 markdown_table(support_table(stages)));
  for (const StageInfo& stage : stages) {
    text += fmt::format("\n## {}\n\n{}\n", stage.name, stage.summary);
    if (!stage.parameters.empty()) text += '\n' + markdown_table(parameter_table(stage));
  }
  return text;
}

std::string as_text(const std::vector<StageInfo>& stages) {
  std::string text;
  for (const StageInfo& stage : stages) {
    text += fmt::format("{}: {}\n", stage.name, stage.summary);
    if (!stage.parameters.empty()) text += format_table(parameter_table(stage), "  ");
    text += '\n';
  }
  return fmt::format("{}{}\n{}", text, support_caption, format_table(support_table(stages), "  "));
}

}  // namespace

void execute(const OpsCommand& command, const Common& common) {
  const std::vector<StageInfo> stages =
      command.name.empty() ? describe_stages() : std::vector{describe_stage(command.name)};
  if (common.json) {
    print_result(to_json(stages));
  } else {
    print_result(command.markdown ? as_markdown(stages) : as_text(stages));
  }
}

}  // namespace pixlane::cli
