#include <cmath>
#include <map>
#include <thread>

#include <nlohmann/json.hpp>

#include <pixlane/pipeline.hpp>

#include "cli/tool.hpp"

namespace pixlane::test {
namespace {

using Json = nlohmann::json;
using namespace std::string_literals;

class Reports : public ToolTest {
 protected:
  Reports() { file("four.npy", npy_file("|u1", "(1, 4)", "\0\x7F\x80\xFF"s)); }

  Json json_of(const std::string& command) const {
    return Json::parse(output_of(command + " --json"));
  }
};

TEST_F(Reports, RunSaysWhereItRan) {
  const Json report = json_of("pixlane run four.npy out.npy gaussian:ksize=3 --device reference");
  EXPECT_EQ(report["device"], "reference");
  EXPECT_FALSE(report["kernels"].empty());
  EXPECT_EQ(report["output"]["width"], 4);
  EXPECT_GE(report["total_seconds"], report["filter_seconds"]);
}

/// The names of a trace's spans, by the name of their track.
std::map<std::string, std::vector<std::string>> tracks_of(const Json& trace) {
  std::map<int, std::string> names;
  std::map<std::string, std::vector<std::string>> tracks;
  for (const Json& event : trace.at("traceEvents")) {
    if (event["name"] == "thread_name") names[event["tid"]] = event["args"]["name"];
    if (event["ph"] == "X") tracks[names.at(event["tid"])].push_back(event["name"]);
  }
  return tracks;
}

TEST(Trace, HasATrackForEachThreadAndQueueAndCountsWhatItLeftOut) {
  using namespace std::chrono_literals;
  constexpr const char* awkward = "a \"b\" \\ \n é";
  const Trace::Clock::time_point early = Trace::Clock::now();
  Trace trace(4);
  EXPECT_TRUE(tracks_of(Json::parse(trace.to_json())).empty());
  trace.record("inner", early, early + 1ns);
  trace.record("outer", early, early + 2ns);
  std::thread([&] { const Trace::Span span(&trace, awkward); }).join();
  trace.record("copy", early + 1h + 5ns, early + 1h + 1505ns, "upload");
  trace.record("too many", early, early);

  const Json json = Json::parse(trace.to_json());
  EXPECT_EQ(json["otherData"]["spans_left_out"], 1);
  EXPECT_EQ(Json(tracks_of(json)), (Json{{"thread 1", Json::array({"outer", "inner"})},
                                         {"thread 1, GPU upload", {"copy"}},
                                         {"thread 2", {awkward}}}));
  EXPECT_EQ(json["traceEvents"].back()["ts"], 3600000000.005);
  EXPECT_EQ(json["traceEvents"].back()["dur"], 1.5);
}

TEST_F(Reports, RunMeasuresAndTracesEveryFrame) {
  for (const int frames : {1, 9}) {
    file("stack.npy",
         npy_file("|u1", fmt::format("({}, 1, 1, 1)", frames), std::string(frames, 7)));
    const Json report =
        json_of("pixlane run -y stack.npy out.npy copy --in-flight 4 --trace trace.json");
    EXPECT_EQ(report["frames"], frames);
    EXPECT_EQ(report["in_flight"], frames == 1 ? 1 : 4);
    EXPECT_EQ(report["dropped"].dump() + report["failed"].dump(), "00");
    EXPECT_TRUE(report.at("transfer").is_null());
    EXPECT_GT(report["delivered_per_second"], 0);
    EXPECT_GT(report["latency_p50_seconds"], 0);
    EXPECT_GE(report["latency_p99_seconds"], report["latency_p50_seconds"]);

    std::map<std::string, int> spans;
    for (const auto& track : tracks_of(Json::parse(read_bytes(folder_ / "trace.json")))) {
      for (const std::string& name : track.second) ++spans[name];
    }
    for (const char* name : {"read", "filter", "write"}) EXPECT_EQ(spans[name], frames) << name;
  }
}

TEST_F(Reports, RunOverlapsFramesUnlessTheyAreTinyOrThreadsAreLimited) {
  file("tiny.npy", npy_file("|u1", "(2, 1, 1, 1)", "ab"));
  file("stack.npy", npy_file("|u1", "(2, 200, 200, 1)", std::string(80000, 7)));
  EXPECT_EQ(json_of("pixlane run stack.npy /dev/null copy")["in_flight"], 3);
  EXPECT_EQ(json_of("pixlane run stack.npy /dev/null copy --threads 1")["in_flight"], 1);
  EXPECT_EQ(json_of("pixlane run tiny.npy /dev/null copy")["in_flight"], 1);
}

TEST_F(Reports, CalibrateNeedsADeviceWithItsOwnMemory) {
  expect_failure("CUDA_VISIBLE_DEVICES= OCL_ICD_VENDORS=/none \"$PIXLANE\" calibrate", 1, "no GPU");
  expect_failure("pixlane calibrate --device cpu", 2, "cpu");
}

TEST_F(Reports, HistogramBinsAreHalfOpenAndOutliersAreCounted) {
  EXPECT_EQ(json_of("pixlane histogram four.npy --bins 2")["counts"].dump(), "[[2,2]]");
  EXPECT_EQ(json_of("pixlane histogram four.npy")["counts"][0].size(), 256U);
  file("floats.npy",
       npy_file("<f4", "(1, 7)", bytes_of<float>({0, 0.25, 0.5, 1, -0.1F, NAN, INFINITY})));
  const Json unit = json_of("pixlane histogram floats.npy --bins 4");
  EXPECT_EQ(unit["counts"].dump(), "[[1,1,1,0]]");
  EXPECT_EQ(unit["under"].dump() + unit["over"].dump() + unit["nan"].dump(), "[1][2][1]");
  const Json negative = json_of("pixlane histogram --range -1 -.05 floats.npy --bins 2");
  EXPECT_EQ(negative["counts"].dump(), "[[0,1]]");
  EXPECT_EQ(negative["range"].dump(), "[-1.0,-0.05]");
}

TEST_F(Reports, HistogramSumsFramesUnderAMask) {
  file("stack.npy", npy_file("|u1", "(2, 1, 2, 2)", "\0\1\2\3\0\2\3\3"s));
  file("mask.npy", npy_file("|u1", "(1, 2)", "\7\0"s));
  const Json report = json_of("pixlane histogram stack.npy --range 0 4 --bins 4 --mask mask.npy");
  EXPECT_EQ(report["counts"].dump(), "[[2,0,0,0],[0,1,1,0]]");
  EXPECT_EQ(report["frames"], 2);
}

TEST_F(Reports, HistogramDrawsCharts) {
  const std::string chart = output_of("pixlane histogram four.npy --bins 4 --plot plot.svg");
  EXPECT_TRUE(contains(chart, "[64, 128)   1     ####"));
  EXPECT_TRUE(contains(read_bytes(folder_ / "plot.svg"), "4 bins over [0, 256)"));
  expect_failure("pixlane histogram four.npy --plot plot.svg", 1, "give -y");
}

TEST_F(Reports, HistogramWritesATableOfAllBins) {
  EXPECT_EQ(output_of("pixlane histogram four.npy --bins 2 --csv -"),
            "low,high,gray\n0,128,2\n128,256,2\n");
  const Outcome part = shell("pixlane histogram four.npy --bins 2 --range 0 1 --csv -");
  EXPECT_EQ(part.out, "low,high,gray\n0,0.5,1\n0.5,1,0\n");
  EXPECT_TRUE(contains(part.err, "0 under, 3 over"));
  EXPECT_EQ(output_of("pixlane histogram four.npy --csv a.CSV --json >/dev/null; wc -l <a.CSV"),
            "257\n");
  expect_failure("pixlane histogram four.npy --csv - --json", 2, "only one");
  expect_failure("pixlane histogram four.npy --csv /dev/full --plot a.svg", 1, "No space");
  output_of("cp four.npy four.csv");
  expect_failure("pixlane histogram four.csv --csv ./four.csv -y", 2, "is an input");
}

TEST_F(Reports, AFileNameStaysTextInEachReport) {
  file("=<b>&\"é\n\x1b[2J\xff\xc2\x9b\xef\xbf\xbf.npy", read_bytes(folder_ / "four.npy"));
  const std::string escaped = R"("é\x0a\x1b[2J\xff\xc2\x9b\xef\xbf\xbf.npy')";
  EXPECT_TRUE(output_of("pixlane histogram =* --plot a.svg").starts_with("'=<b>&" + escaped));
  EXPECT_TRUE(contains(read_bytes(folder_ / "a.svg"), ">'=&#60;b&#62;&#38;" + escaped));
  EXPECT_EQ(json_of("pixlane histogram =*")["path"],
            "=<b>&\"é\n\x1b[2J\uFFFD\xc2\x9b\xef\xbf\xbf.npy");
  EXPECT_EQ(output_of("pixlane histogram =* --bins 1 --csv -"), "low,high,gray\n0,256,4\n");
}

TEST_F(Reports, HistogramRefusesBadOptions) {
  file("mask.npy", npy_file("|u1", "(1, 1)", "1"));
  expect_failure("pixlane histogram four.npy --mask mask.npy --plot a.svg", 1,
                 "must be 4x1 gray u8");
  expect_failure("pixlane histogram four.npy --bins 0", 2, "--bins");
  expect_failure("pixlane histogram four.npy --range 5 1", 2, "range");
  expect_failure("pixlane histogram four.npy --range 0 nan", 2, "range");
  expect_failure("pixlane histogram four.npy --range 5", 2, "--range");
  expect_failure("pixlane histogram four.npy --plot a.png", 2, ".svg");
}

TEST_F(Reports, DevicesSaysWhyABackEndIsMissing) {
  const Json report = json_of("CUDA_VISIBLE_DEVICES= \"$PIXLANE\" devices");
  const Json& list = report["devices"];
  const auto cuda = std::find_if(list.begin(), list.end(),
                                 [](const Json& device) { return device["id"] == "cuda"; });
  ASSERT_NE(cuda, list.end()) << list;
  EXPECT_EQ((*cuda)["available"], false);
  EXPECT_NE((*cuda)["detail"], "");
  EXPECT_TRUE(contains(output_of("pixlane devices | grep ^cpu"), "available"));
}

TEST_F(Reports, OpsDescribesOneStageOrAll) {
  EXPECT_EQ(json_of("pixlane ops")["stages"].size(), describe_stages().size());
  const std::string one = output_of("pixlane ops bilateral");
  EXPECT_TRUE(contains(one, "sigma_color"));
  EXPECT_FALSE(contains(one, "clahe"));
  expect_failure("pixlane ops bilaterl", 2, "did you mean 'bilateral'");
}

TEST_F(Reports, TheStagesPageIsCurrent) {
  if (!std::filesystem::exists(PIXLANE_STAGES_DOC)) GTEST_SKIP() << "the sources are not here";
  EXPECT_TRUE(read_bytes(PIXLANE_STAGES_DOC).ends_with(output_of("pixlane ops --markdown")))
      << "replace the end of docs/stages.md with the output of `pixlane ops --markdown`";
}

TEST_F(Reports, VersionAndHelpGoToStandardOutput) {
  EXPECT_EQ(output_of("pixlane --version"), fmt::format("pixlane {}\n", version()));
  EXPECT_TRUE(contains(output_of("pixlane --help"), "histogram"));
  EXPECT_TRUE(contains(output_of("pixlane run --help"), "--quality"));
}

TEST_F(Reports, DemoSavesBeforeAndAfterAndKeepsEarlierResults) {
  const Frame photo = frame_of_noise({.width = 64, .height = 48, .channels = 3});
  io::write_image(folder_ / "photo.png", photo);
  EXPECT_TRUE(contains(output_of("pixlane demo photo.png --output-dir shown"), "shown/after.png"));
  EXPECT_EQ(samples_in("shown/before.png"), bytes_of(photo));
  EXPECT_EQ(samples_in("shown/after.png"),
            bytes_of(Pipeline("bilateral:d=9,sigma_color=12%,sigma_space=3 clahe:clip=2")(photo)));
  EXPECT_EQ(json_of("pixlane demo photo.png --output-dir shown")["after"], "shown/after-2.png");

  const std::string video = file("video.y4m", "YUV4MPEG2 W2 H2 F25:1\nFRAME\nabcdefFRAME\nghijkl");
  EXPECT_TRUE(contains(output_of("pixlane demo video.y4m"), "2 frames"));
  EXPECT_EQ(read_bytes(folder_ / "pixlane-demo/after.y4m").size(), read_bytes(video).size());
}

}  // namespace
}  // namespace pixlane::test
