// Results of OpenCV itself, and real photos.
#include <fmt/core.h>

#include <fstream>
#include <map>
#include <sstream>

#include "io/files.hpp"
#include "support/devices.hpp"
#include "support/environment.hpp"
#include "support/frames.hpp"

namespace pixlane::test {
namespace {

std::string golden(const std::string& name) { return data_folder() / "opencv-golden" / name; }
Frame photo(const std::string& name) {
  return io::read_image(data_folder() / "photos" / name).frame;
}

using Settings = std::map<std::string, std::string>;

Settings settings_of(const std::string& text) {
  Settings settings;
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    if (word != "-") settings[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
  }
  return settings;
}

/// From the list's spelling to ours.
std::string stage_for(const std::string& name, Settings settings) {
  if (name == "filter2d") {
    const std::string anchor = settings.extract("anchor").mapped();
    settings["anchor_x"] = anchor.substr(0, anchor.find(','));
    settings["anchor_y"] = anchor.substr(anchor.find(',') + 1);
    settings["kernel"] = "'" + golden(settings["kernel"]) + "'";
  }
  if (name == "clahe") {
    return fmt::format("clahe:clip={},tiles={}x{}", settings["clip"], settings["tiles_x"],
                       settings["tiles_y"]);
  }
  std::string stage = name + ":";
  for (const auto& [key, value] : settings) stage += fmt::format("{}={},", key, value);
  return stage;
}

class Golden : public DeviceTest {};
RUN_ON(all_implementations, Golden);

TEST_P(Golden, MatchesOpenCv) {
  SKIP_WITHOUT_DATA();
  std::ifstream list(golden("cases.tsv"));
  std::string line;
  std::getline(list, line);
  int cases = 0;
  for (; std::getline(list, line); ++cases) {
    SCOPED_TRACE(line);
    std::istringstream cells(line);
    std::array<std::string, 5> row;
    for (std::string& cell : row) std::getline(cells, cell, '\t');
    const auto& [name, input_file, parameters, tolerance, expected_file] = row;
    const Frame input = io::read_image(golden(input_file)).frame;
    Settings settings = settings_of(parameters);
    if (name == "hist") {
      const ValueRange range{std::stod(settings["lo"]), std::stod(settings["hi"])};
      const auto counts =
          histogram(input, {std::stoi(settings["bins"]), range}, options()).channels[0].counts;
      EXPECT_EQ(std::vector<double>(counts.begin(), counts.end()),
                Kernel::load(golden(expected_file)).weights);
    } else {
      const Frame result =
          Pipeline(stage_for(name, settings), {.device = GetParam().device})(input);
      EXPECT_TRUE(
          same_samples(result, io::read_image(golden(expected_file)).frame, std::stod(tolerance)));
    }
  }
  EXPECT_EQ(cases, 100);
}

TEST_P(Golden, PhotoIsTheSameOnAnyNumberOfThreads) {
  SKIP_WITHOUT_DATA();
  const Frame camera = photo("camera.png");
  for (const char* text :
       {"gaussian:ksize=5,sigma=0.5", "gaussian:ksize=7 clahe:clip=2 gaussian:sigma=2 equalize"}) {
    const Frame expected = run_reference(parse_stages(text), camera);
    for (const int threads : {1, 2, 5, 16}) {
      EXPECT_TRUE(same_samples(Pipeline(text, {GetParam().device, threads})(camera), expected))
          << text << " on " << threads << " threads";
    }
  }
}

TEST_P(Golden, HotPixelMovesOnlyItsOwnBilateralWindow) {
  SKIP_WITHOUT_DATA();
  std::vector<double> samples = samples_of(photo("camera.png").region({200, 100, 96, 96}));
  for (double& sample : samples) sample /= 255;
  const Format format{96, 96, 1, SampleType::f32};
  const char* stage = "bilateral:d=5,sigma_color=0.1,sigma_space=2";
  const std::vector<double> plain = samples_of(run(stage, frame_of(format, samples)));
  samples[40 * 96 + 50] = 1e6;
  const std::vector<double> hot = samples_of(run(stage, frame_of(format, samples)));
  for (int index = 0; index < 96 * 96; ++index) {
    if (std::abs(index % 96 - 50) <= 2 && std::abs(index / 96 - 40) <= 2) continue;
    ASSERT_EQ(hot[index], plain[index]) << index;
  }
  EXPECT_EQ(hot[40 * 96 + 50], 1e6);
}

TEST_P(Golden, ClaheOnTwelveBitsResemblesEightBits) {
  SKIP_WITHOUT_DATA();
  const Frame camera = photo("camera.png");
  std::vector<double> samples = samples_of(camera);
  for (double& sample : samples) sample *= 16;
  const Frame deep = frame_of({512, 512, 1, SampleType::u16}, samples);
  const std::vector<double> result = samples_of(run("clahe:clip=4,bits=12", deep));
  const std::vector<double> shallow = samples_of(run("clahe:clip=4", camera));
  double difference = 0;
  for (std::size_t index = 0; index < result.size(); ++index) {
    ASSERT_LE(result[index], 4095);
    difference += std::abs(result[index] / 16 - shallow[index]);
  }
  EXPECT_LT(difference / static_cast<double>(result.size()), 2);
  EXPECT_NE(result, samples_of(run("clahe:clip=2,bits=12", deep)));
}

}  // namespace
}  // namespace pixlane::test
