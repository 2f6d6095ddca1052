// The text form of a pipeline, and its lowering for small frames.
#include <fmt/core.h>

#include <array>
#include <sstream>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "ops/lower.hpp"
#include "ops/settings.hpp"
#include "parsers.hpp"

namespace pixlane::fuzz {
namespace {

constexpr int lowered_width = 9;
constexpr int lowered_height = 6;

/// Turns %kernel, %row and %table into paths. The text may name no other file outside the current
/// folder, since reading one could block.
std::string with_files(std::string_view text) {
  static const MemoryFile kernel("1 2 1\n0 0.5 0\n-1 -2 -1\n");
  static const MemoryFile row("0.25 0.5 0.25\n");
  static const MemoryFile table(join(std::vector<std::string>(256, "7"), " "));
  require(text.find('/') == std::string_view::npos, "the text names a folder");
  std::string result(text);
  for (const auto& [mark, file] : {std::pair<std::string, const MemoryFile*>{"%kernel", &kernel},
                                   {"%row", &row},
                                   {"%table", &table}}) {
    for (std::size_t at = 0; (at = result.find(mark, at)) != std::string::npos;) {
      result.replace(at, mark.size(), file->path());
    }
  }
  return result;
}

/// Stands for any image that `with=` names.
Frame small_operand(const std::string& /*path*/) {
  static const std::array<std::uint8_t, std::size_t{lowered_width} * lowered_height> samples{1, 2};
  return Frame::copy_of(FrameView({lowered_width, lowered_height}, samples.data()));
}

std::string spell_stage(const Stage& stage) {
  std::string text(ops::name_of(stage));
  for (const auto& [key, value] : ops::settings_of(stage)) {
    text += " " + key + "=";
    if (const auto* word = std::get_if<std::string>(&value)) text += *word;
    if (const auto* frame = std::get_if<Frame>(&value)) text += to_string(frame->format());
    if (const auto* kernel = std::get_if<Kernel>(&value)) {
      for (const double weight : kernel->weights) text += fmt::format("{},", weight);
    }
  }
  return text + "\n";
}

std::string guess_value(Dice& dice, const ParameterInfo& parameter) {
  std::vector<std::string> choices;
  std::istringstream listed(parameter.values);
  for (std::string choice; std::getline(listed, choice, '|');) choices.push_back(choice);
  if (choices.size() > 1) return dice.pick(choices);
  if (parameter.values.find("file") != std::string::npos) {
    return dice.pick({"%kernel", "%row", "%table", "@a", "2"});
  }
  if (parameter.name == "name" || parameter.name == "path") return dice.pick({"a", "a", "b, c"});
  return dice.pick(
      {"0", "1", "1", "2", "3", "3", "5", "-1", "0.5", "2.5e-1", "3x5", "1x2x3", "12%", "90"});
}

/// Tries values until the stage takes them. Its meaning comes from those values, not from the text.
Sample stage_sample(Dice& dice, const StageInfo& info) {
  for (int attempt = 0; attempt < 10000; ++attempt) {
    std::vector<ops::Setting> settings;
    std::vector<std::string> words;
    for (const ParameterInfo& parameter : info.parameters) {
      if (!parameter.required && dice.one_in(2)) continue;
      const std::string value = guess_value(dice, parameter);
      const char* mark = value.find(',') != std::string::npos || dice.one_in(5) ? "'" : "";
      settings.push_back({parameter.name, with_files(value)});
      words.insert(words.begin() + dice.between(0, static_cast<int>(words.size())),
                   parameter.name + "=" + mark + value + mark);
    }
    try {
      return {info.name + (words.empty() ? "" : ":") + join(words, ","),
              spell_stage(ops::make_stage(info.name, settings, small_operand))};
    } catch (const Error&) {
      continue;
    }
  }
  throw std::logic_error("guess_value has no valid values for " + info.name);
}

Sample pipeline_sample(Dice& dice) {
  static const std::vector<StageInfo> known = describe_stages();
  Sample pipeline;
  // So that the stages that refer to a branch get as far as lowering.
  if (dice.one_in(2)) pipeline = {"tee:name=a ", spell_stage(Tee{"a"})};
  for (int count = dice.between(1, 3); count > 0; --count) {
    const Sample stage =
        stage_sample(dice, known[dice.between(1, static_cast<int>(known.size())) - 1]);
    pipeline.bytes += stage.bytes + dice.pick({" ", " ", "  ", "\t", "\r\n"});
    pipeline.meaning += stage.meaning;
  }
  return pipeline;
}

void lower_for_small_frames(std::span<const Stage> stages) {
  constexpr std::array<Format, 5> formats{{
      {lowered_width, lowered_height, 1},
      {lowered_width, lowered_height, 3, SampleType::f32, Layout::planar},
      {lowered_width, lowered_height, 4, SampleType::u16, Layout::interleaved, true},
      {.width = lowered_width,
       .height = lowered_height,
       .channels = 3,
       .layout = Layout::nv12,
       .range = ColorRange::limited},
      {1, 1, 2, SampleType::s16},
  }};
  for (const Format& format : formats) {
    std::optional<ops::LoweredPipeline> lowered;
    try {
      lowered = ops::lower_pipeline(stages, format, false);
    } catch (const Error&) {
      continue;
    }
    for (int plane = 0; plane < lowered->output.plane_count(); ++plane) {
      expect(lowered->graph.shape(lowered->graph.outputs().at(plane)) ==
                 plane_shape(lowered->output, plane),
             "a graph's outputs are the planes of its format");
    }
  }
}

std::string read_pipeline(std::string_view text) {
  const std::vector<Stage> stages = parse_stages(with_files(text), small_operand);
  std::string meaning;
  for (const Stage& stage : stages) {
    const std::string spelled = spell_stage(stage);
    std::string again;
    try {
      again =
          spell_stage(ops::make_stage(ops::name_of(stage), ops::settings_of(stage), small_operand));
    } catch (const Error& error) {
      again = error.what();
    }
    expect(again == spelled,
           fmt::format("a stored stage comes back the same, but {} gave {}", spelled, again));
    meaning += spelled;
  }
  lower_for_small_frames(stages);
  return meaning;
}

}  // namespace

const Parser stage_parser{"stages", pipeline_sample, read_pipeline};

}  // namespace pixlane::fuzz
