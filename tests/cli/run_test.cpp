#include <csignal>

#include <pixlane/pipeline.hpp>

#include "cli/tool.hpp"

namespace pixlane::test {
namespace {

std::string noisy_video(int frames) {
  const Format format{.width = 161, .height = 91, .channels = 3, .layout = Layout::yuv420};
  std::string video = "YUV4MPEG2 W161 H91 F30:1 Ip A1:1 C420mpeg2 XCOLORRANGE=FULL\n";
  for (int frame = 1; frame <= frames; ++frame)
    video += "FRAME\n" + random_bytes(format.bytes(), frame);
  return video;
}

class RunCommand : public ToolTest {
 protected:
  RunCommand() {
    io::write_image(folder_ / "in.png", picture_);
    file("in.y4m", noisy_video(3));
  }

  Frame picture_ = frame_of_noise({.width = 67, .height = 53, .channels = 3});
};

TEST_F(RunCommand, GivesTheLibrarysResultWithOptionsAnywhere) {
  const Outcome outcome = shell(
      "pixlane run --threads 2 in.png --device=cpu out.NPY gaussian:sigma=1.5 -y clahe:clip=2 "
      "--reproducible");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(samples_in("out.NPY"), bytes_of(Pipeline("gaussian:sigma=1.5 clahe:clip=2",
                                                     {.device = "reference"})(picture_)));
  EXPECT_EQ(outcome.out, "");
  EXPECT_TRUE(contains(outcome.err, "ran on cpu with "));
  EXPECT_TRUE(contains(outcome.err, "Mpixel/s"));
}

TEST_F(RunCommand, APhotoAndAVideoGetTheSameBytesOnEveryDevice) {
  SKIP_WITHOUT_DATA();
  const auto filter = [&](const std::string& device) {
    output_of(fmt::format(
        "set -- bilateral:d=9,sigma_color=30,sigma_space=3 clahe:clip=2 -y --device {}\n"
        "pixlane run \"$DATA/photos/retina.jpg\" out.png \"$@\" &&\n"
        "pixlane run \"$DATA/video-derived/odd_161x91_420.y4m\" out.y4m \"$@\"",
        device));
    return read_bytes(folder_ / "out.png") + read_bytes(folder_ / "out.y4m");
  };
  const std::string expected = filter("auto");
  EXPECT_TRUE(samples_in("out.png") !=
              bytes_of(io::read_image(data_folder() / "photos/retina.jpg").frame));
  for (const DeviceInfo& device : devices()) {
    EXPECT_TRUE(!device.available || filter(device.id) == expected) << device.id;
  }
}

TEST_F(RunCommand, HiddenColourBleedsOnlyThroughPlainChannels) {
  using Samples = std::vector<std::uint8_t>;
  const std::string pixels = bytes_of(Samples{255, 0, 0, 255, 0, 255, 0, 0});
  file("a.npy", npy_file("|u1", "(1, 2, 4)", pixels));
  io::write_image(
      folder_ / "a.png",
      FrameView({.width = 2, .height = 1, .channels = 4, .alpha = true}, pixels.data()));
  file("a, b.csv", "0.25,0.5,0.25\n");
  const auto smooth = [&](const std::string& input) {
    output_of("pixlane run -y " + input +
              " out.npy \"filter2d:kernel='a, b.csv',border=replicate\"");
    return samples_in("out.npy");
  };
  const std::string weighted = bytes_of(Samples{255, 0, 0, 191, 255, 0, 0, 64});
  EXPECT_EQ(smooth("a.png"), weighted);
  EXPECT_EQ(smooth("a.npy --alpha"), weighted);
  EXPECT_EQ(smooth("a.npy"), bytes_of(Samples{191, 64, 0, 191, 64, 191, 0, 64}));
}

TEST_F(RunCommand, VideoFlowsThroughPipesWithNothingElseOnStandardOutput) {
  output_of("pixlane run in.y4m out.y4m gaussian:sigma=1");
  const std::string expected = read_bytes(folder_ / "out.y4m");
  EXPECT_TRUE(expected != noisy_video(3));
  const Outcome piped =
      shell("cat in.y4m | pixlane run - - copy -q | pixlane run - - gaussian:sigma=1 --json");
  EXPECT_TRUE(piped.out == expected);
  EXPECT_TRUE(piped.err.starts_with('{') && contains(piped.err, "\"frames\":3")) << piped.err;
  EXPECT_TRUE(output_of("pixlane run in.y4m /dev/stdout copy --json") == noisy_video(3));
}

TEST_F(RunCommand, FramesInFlightTransfersAndTilesChangeNoByte) {
  file("long.y4m", noisy_video(20));
  const std::string run = "pixlane run long.y4m - gaussian:sigma=1 clahe ";
  const std::string expected = output_of(run + "--device reference --in-flight 1");
  EXPECT_EQ(expected.size(), noisy_video(20).size());
  const Outcome outcome = shell(run + "--in-flight 7");
  EXPECT_TRUE(outcome.out == expected);
  EXPECT_TRUE(contains(outcome.err, "fps with 7 in flight; latency p50 "));
  for (const DeviceInfo& device : devices()) {
    if (!device.available || device.memory_bytes == 0) continue;
    const Outcome forced =
        shell(run + "--transfer chunked --device-memory 1.5M --device " + device.id);
    EXPECT_TRUE(forced.out == expected) << forced.err;
    EXPECT_TRUE(contains(forced.err, "transfer: chunked"));
    expect_failure("pixlane run in.png out.png copy --transfer chunkd --device " + device.id, 2,
                   "chunked");
  }
}

TEST_F(RunCommand, LiveDropsTheOldestFramesWhileTheOutputIsStalled) {
  // Each frame is more than a pipe holds, and the output is not read until all have been sent.
  const auto frame = [](char value) { return "FRAME\n" + std::string(1500000, value); };
  std::string video = "YUV4MPEG2 W1500 H1000 F60:1 Cmono\n";
  const std::string start = video + frame('a') + frame('b');
  for (char value = 'a'; value <= 'j'; ++value) video += frame(value);
  file("camera.y4m", video);
  const Outcome outcome = shell(
      "mkfifo sent; { cat camera.y4m; echo >sent; } | pixlane run - - copy --live --in-flight 2 |"
      "{ read line <sent; cat; }");
  // The last frame may still be in the pipe then, and so come too late to replace the one before.
  const bool kept_both = outcome.out == start + frame('i') + frame('j');
  EXPECT_TRUE(kept_both || outcome.out == start + frame('j'));
  EXPECT_TRUE(contains(outcome.err, kept_both ? "; 6 dropped" : "; 7 dropped"));
}

TEST_F(RunCommand, APipeGetsTheWholeFramesBeforeADamagedOne) {
  file("cut.y4m", noisy_video(9) + "FRAME\nabc");
  const Outcome outcome = shell("pixlane run cut.y4m - copy");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(outcome.out == noisy_video(9));
}

TEST_F(RunCommand, ATraceReplacesNothingUnaskedAndNeverTheInputOrOutput) {
  const std::string run = "pixlane run in.y4m out.y4m copy --trace ";
  file("old.json", "old");
  expect_failure(run + "old.json", 1, "give -y");
  expect_failure(run + "./in.y4m -y", 2, "a file of its own");
  expect_failure(run + "./out.y4m -y", 2, "a file of its own");
  expect_failure(run + "-", 2, "a file of its own");
  expect_failure(run + "/dev/full", 1, "No space left");
  expect_failure("head -c 30000 in.y4m | pixlane run - out.y4m copy --trace t.json", 1, "frame 2");
  output_of(run + "old.json -y");
  EXPECT_TRUE(contains(read_bytes(folder_ / "old.json"), "traceEvents"));
}

TEST_F(RunCommand, PipesAndDevicesAreWrittenInPlace) {
  output_of("mkfifo pipe; timeout 60 cat pipe >got.png & pixlane run in.png pipe copy && wait");
  EXPECT_EQ(samples_in("got.png"), bytes_of(picture_));
  EXPECT_TRUE(std::filesystem::is_fifo(folder_ / "pipe"));
  output_of("cat in.png | pixlane run - - copy --format npy >got.npy");
  EXPECT_EQ(samples_in("got.npy"), bytes_of(picture_));
  EXPECT_TRUE(contains(output_of("pixlane run in.png /dev/null copy --json"), "\"frames\":1"));
}

TEST_F(RunCommand, AnExistingOutputIsKeptUnlessAskedAndIsNeverTheInput) {
  file("out.y4m", "older");
  expect_failure("pixlane run in.y4m out.y4m gaussian:sigma=1", 1, "-y");
  expect_failure("pixlane run in.y4m in.y4m equalize --overwrite", 1, "is the input");
  file("cut.y4m", noisy_video(2) + "FRAME\nabc");
  expect_failure("pixlane run cut.y4m in.y4m copy -y", 1, "truncated");
  EXPECT_TRUE(read_bytes(folder_ / "in.y4m") == noisy_video(3));
  output_of("pixlane run in.y4m out.y4m copy --overwrite");
  EXPECT_TRUE(read_bytes(folder_ / "in.y4m") == read_bytes(folder_ / "out.y4m"));
}

TEST_F(RunCommand, WrongUsageExitsWithTwo) {
  const std::string run = "pixlane run in.png out.png ";
  expect_failure(run + "gausian:sigma=1", 2, "did you mean 'gaussian'");
  expect_failure(run + "gaussian:sigam=1", 2, "did you mean 'sigma'");
  expect_failure(run + "gaussian:ksize=4", 2, "ksize");
  expect_failure(run + "gaussian:sigma=nan", 2, "sigma");
  expect_failure(run + "bilateral:d=5", 2, "sigma_color");
  expect_failure(run + "copy --devise cpu", 2, "did you mean '--device'");
  expect_failure(run + "copy --device abacus", 2, "abacus");
  expect_failure(run + "copy --threads -1", 2, "--threads");
  expect_failure(run + "copy --quality 101", 2, "--quality");
  expect_failure(run + "copy --in-flight 0", 2, "--in-flight");
  for (const char* bytes : {"16X", "M", "-1", "0.5", "nan", "1e30G"}) {
    expect_failure(run + "copy --device-memory=" + bytes, 2, "--device-memory takes bytes");
  }
  expect_failure(run, 2, "STAGE");
  expect_failure("pixlane run in.png out.gif copy", 2, "'gif'");
  expect_failure("pixlane histgram", 2, "did you mean 'histogram'");
  expect_failure("pixlane devices all", 2, "unexpected argument 'all'");
  expect_failure("pixlane", 2, "--help");
}

TEST_F(RunCommand, FailureExitsWithOneAndLeavesNoFile) {
  file("cut.png", read_bytes(folder_ / "in.png").substr(0, 5000));
  file("absurd.y4m", "YUV4MPEG2 W2000000000 H2000000000\nFRAME\n");
  expect_failure("pixlane run cut.png out.png copy", 1, "'cut.png' is truncated");
  expect_failure("head -c 30000 in.y4m | pixlane run - out.y4m copy", 1, "in frame 2");
  expect_failure("pixlane run absurd.y4m out.y4m copy", 1, "too large");
  expect_failure("pixlane run missing.png out.png copy", 1, "'missing.png': No such file");
  expect_failure("pixlane run in.png out.png filter2d:kernel=missing.csv", 1, "missing.csv");
  expect_failure("pixlane run in.y4m out.png copy", 1, "cannot write 3 frames");
  expect_failure("CUDA_VISIBLE_DEVICES= \"$PIXLANE\" run in.png out.png copy --device cuda", 1,
                 "cuda");
}

TEST_F(RunCommand, AWriteThatFailsIsReported) {
  for (const std::string type : {"png", "jpg", "npy"}) {
    expect_failure("pixlane run in.png /dev/full copy --format " + type, 1, "No space left");
    expect_failure("ulimit -f 2; pixlane run in.png out." + type + " copy --device cpu", 1,
                   "File too large");
  }
  expect_failure("pixlane ops >/dev/full", 1, "No space left");
  file("long.y4m", noisy_video(100));
  const Outcome closed = shell("{ pixlane run long.y4m - copy; echo \"status $?\" >&2; } | true");
  EXPECT_TRUE(contains(closed.err, "closed the pipe\nstatus 1"));
}

TEST_F(RunCommand, ASignalLeavesNoPartialOutput) {
  for (const int signal_number : {SIGINT, SIGTERM}) {
    // The tool runs in the foreground, since a shell makes background jobs ignore SIGINT.
    const auto inherited = std::signal(signal_number, SIG_DFL);
    const Outcome outcome = shell(fmt::format(
        "{{ cat in.y4m\n"
        "  for try in $(seq 3000); do [ -s .pixlane-*.part ] && break; sleep 0.01; done\n"
        "  kill -{} $(cat pid); rm pid\n"
        "}} | sh -c 'echo $$ >pid; exec \"$0\" run - out.y4m copy' \"$PIXLANE\"; exit $?",
        signal_number));
    std::signal(signal_number, inherited);
    EXPECT_EQ(outcome.status, 128 + signal_number) << outcome.err;
    EXPECT_EQ(file_count(), 2);
  }
}

}  // namespace
}  // namespace pixlane::test
