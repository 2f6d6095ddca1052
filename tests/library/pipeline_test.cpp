// The text form, bad input, and what a pipeline promises besides its pixels.
#include <cmath>
#include <fstream>
#include <thread>

#include "core/cpu_limits.hpp"
#include "core/parallel.hpp"
#include "engine/engine.hpp"
#include "exec/schedule.hpp"
#include "ops/lower.hpp"
#include "support/devices.hpp"
#include "support/environment.hpp"
#include "support/frames.hpp"

namespace pixlane::test {
namespace {

TEST(StageText, ReadsPairsPercentagesAndQuotes) {
  const TemporaryFolder folder;
  std::ofstream(folder / "a, b.txt") << "1 2\n3 4\n";
  const std::vector<Stage> stages =
      parse_stages(" clahe:tiles=3x5\tbilateral:sigma_color=12%,sigma_space=+3 convolve:kernel='" +
                   folder / "a, b.txt" + "',mode=full");
  ASSERT_EQ(stages.size(), 3U);
  EXPECT_EQ(std::get<Clahe>(stages[0]).tiles, Pair(3, 5));
  EXPECT_TRUE(std::get<Bilateral>(stages[1]).sigma_color.is_percent);
  EXPECT_EQ(std::get<Convolve>(stages[2]).kernel.weights, (std::vector<double>{1, 2, 3, 4}));
  EXPECT_EQ(std::get<Convolve>(stages[2]).mode, ConvolveMode::full);
}

TEST(StageText, NamesTheCauseOfAnError) {
  for (const auto& test : std::initializer_list<std::pair<const char*, const char*>>{
           {"gausian:sigma=1", "did you mean 'gaussian'"},
           {"xyzzy", "the choices are copy, gaussian"},
           {"gaussian:sgima=1", "gaussian: unknown key 'sgima': did you mean 'sigma'"},
           {"gaussian:ksize=4", "ksize must be odd"},
           {"gaussian:ksize=3.5", "ksize must be an integer"},
           {"gaussian:ksize=99999999999", "ksize must be an integer"},
           {"gaussian:sigma=nan", "sigma must be a finite number"},
           {"gaussian:sigma=1e9", "the limit is"},
           {"gaussian:sigma=-1", "must not be negative"},
           {"gaussian", "give sigma or ksize"},
           {"gaussian:sigma", "expected key=value"},
           {"gaussian:sigma=1,sigma=2", "given twice"},
           {"gaussian:sigma=1,border=mirror", "reflect101|reflect|replicate|wrap|constant"},
           {"gaussian:sigma='1", "quote is not closed"},
           {"bilateral:sigma_color=3", "sigma_space is required"},
           {"bilateral:sigma_color=inf%,sigma_space=1", "finite"},
           {"bilateral:sigma_color=3,sigma_space=1e30", "the limit is"},
           {"clahe:tiles=0", "tiles must be 1 to"},
           {"equalize:bits=17", "bits must be"},
           {"filter2d:kernel=missing.csv", "missing.csv"}}) {
    EXPECT_TRUE(fails_with(test.second, [&] { parse_stages(test.first); })) << test.first;
  }
}

TEST(Pipeline, ChecksTypedStagesAndOptions) {
  EXPECT_TRUE(fails_with("finite", [] { Pipeline({Gaussian{.sigma = std::nan("")}}); }));
  EXPECT_TRUE(fails_with("holds 1 weights", [] { Pipeline({Filter2d{{2, 2, {1}}}}); }));
  EXPECT_TRUE(fails_with("anchor_x", [] { Pipeline({Filter2d{{1, 1, {1}}, 1}}); }));
  EXPECT_TRUE(fails_with("did you mean 'cuda'", [] { Pipeline("copy", {.device = "cudda"}); }));
  EXPECT_TRUE(fails_with("take a number", [] { Pipeline("copy", {.device = "cpu:1"}); }));
  EXPECT_TRUE(fails_with("threads", [] { Pipeline("copy", {.threads = -1}); }));
}

TEST(Pipeline, AForcedDeviceThatIsMissingIsAnError) {
  EXPECT_TRUE(
      fails_with("cuda:99 is not available: ", [] { Pipeline("copy", {.device = "cuda:99"}); }));
  EXPECT_TRUE(fails_with("opencl:99 is not available: ",
                         [] { Pipeline("copy", {.device = "opencl:99"}); }));
  for (const DeviceInfo& info : devices()) EXPECT_FALSE(info.detail.empty()) << info.id;
}

TEST(Pipeline, ChecksFrames) {
  const Pipeline blur("gaussian:ksize=3");
  const Frame frame({8, 8});
  EXPECT_TRUE(fails_with("the result is 8x8 gray u8", [&] { blur.run(frame, Frame({8, 9})); }));
  EXPECT_TRUE(fails_with("rows overlap", [&] { blur.run(frame, {{8, 8}, frame.row(0), 4}); }));
  EXPECT_TRUE(fails_with("is empty", [&] { blur(FrameView()); }));
  EXPECT_TRUE(fails_with("too large", [] { Frame({1 << 20, 1 << 20}); }));
  EXPECT_TRUE(fails_with("1 to 4 channels", [] { Frame({8, 8, 5}); }));
  EXPECT_TRUE(fails_with("leaves the 8x8 frame", [&] { frame.region({4, 4, 5, 1}); }));
  EXPECT_TRUE(fails_with("more than the frame's 8", [&] { Pipeline("equalize:bits=12")(frame); }));
  EXPECT_TRUE(fails_with("range", [&] { histogram(frame, {4, ValueRange{1, 1}}); }));
  EXPECT_TRUE(fails_with("mask must be 8x8", [&] {
    histogram(frame, {.mask = frame.region({0, 0, 2, 2})});
  }));
  EXPECT_TRUE(fails_with("cannot reach", [&] {
    Pipeline("copy", {.device = "cpu"})(FrameView({8, 8}, frame.row(0), Memory::cuda()));
  }));
}

TEST(Pipeline, AutoRunsAShortJobOnTheCpu) {
  Random random;
  const Frame frame = random_frame({64, 64}, random);
  EXPECT_EQ(Pipeline("gaussian:sigma=1").run(frame, frame).device, "cpu");
}

TEST(Schedule, AChainWithTablesKeepsNoFrameOfItsOwn) {
  const auto stages = parse_stages(
      "bilateral:sigma_color=9,sigma_space=2 clahe gaussian:sigma=2 equalize gaussian:ksize=3");
  for (const Layout layout : {Layout::interleaved, Layout::yuv420}) {
    const Graph graph =
        ops::lower_pipeline(stages, {640, 480, 3, SampleType::u8, layout}, false).graph;
    for (const bool in_place : {false, true}) {
      const Schedule schedule = make_schedule(graph, in_place);
      for (ValueId value = 0; value < graph.value_count(); ++value) {
        EXPECT_EQ(schedule.homes[value].kind == Home::Kind::own, graph.is_table(value));
      }
    }
  }
}

TEST(Threads, FollowTheTightestCgroupQuota) {
  const TemporaryFolder root;
  const auto write = [&](const std::string& path, const char* text) {
    std::filesystem::create_directories((root.path() / path).parent_path());
    std::ofstream(root / path) << text;
  };
  write("proc/self/cgroup", "0::/outer/inner\n");
  write("sys/fs/cgroup/outer/inner/cpu.max", "max 100000\n");
  EXPECT_EQ(cgroup_cpu_quota(root.path()), std::nullopt);
  write("sys/fs/cgroup/outer/cpu.max", "250000 100000\n");
  EXPECT_EQ(cgroup_cpu_quota(root.path()), 3);
  write("proc/self/cgroup", "5:memory:/outer\n4:cpu,cpuacct:/job\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(cgroup_cpu_quota(root.path()), 1);
}

TEST(Threads, FollowTheAffinityMask) {
  std::thread([] {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    EXPECT_EQ(usable_cpus(), 1);
  }).join();
}

TEST(Threads, PassOnAnException) {
  EXPECT_TRUE(fails_with("task 17", [] {
    parallel_for(40, 4, [](int index, int /*worker*/) {
      if (index == 17) throw Error(ErrorCode::io, "task 17");
    });
  }));
}

class Running : public DeviceTest {};
RUN_ON(fast_implementations, Running);

TEST_P(Running, AChainMakesOneTripAndSaysWhere) {
  Random random;
  const Frame frame = random_frame({90, 70, 3}, random);
  const RunReport report =
      Pipeline("bilateral:d=9,sigma_color=30,sigma_space=3 clahe:clip=2 gaussian:ksize=5",
               options())
          .run(frame, frame);
  EXPECT_EQ(report.device, GetParam().device);
  const int trips = report.device == "cpu" ? 0 : 1;
  EXPECT_EQ(report.uploads, trips);
  EXPECT_EQ(report.downloads, trips);
  const std::vector<DeviceInfo> known = devices();
  const bool is_gpu = std::ranges::find(known, report.device, &DeviceInfo::id)->is_gpu;
  std::string variant = is_gpu ? "scalar" : "portable";
  if (report.device.starts_with("cuda")) variant = "lane-tables";
  if (report.device == "cpu")
    variant = GetParam().simd_target.empty() ? "plain" : GetParam().simd_target;
  EXPECT_EQ(report.kernels->front(), "bilateral_u8/" + variant);
}

TEST_P(Running, TakesOverlappingMisalignedAndBroadcastFrames) {
  Random random;
  const auto stages = parse_stages("gaussian:sigma=1");
  const Pipeline pipeline(stages, options());
  const Frame frame = random_frame({50, 40, 1, SampleType::u16}, random);
  const FrameView broadcast(frame.format(), frame.row(3), 0);
  EXPECT_TRUE(same_samples(pipeline(broadcast), run_reference(stages, Frame::copy_of(broadcast))));

  std::vector<std::byte> bytes(101 * 40 + 1);
  const MutableFrameView misaligned(frame.format(), bytes.data() + 1, 101);
  copy_samples(frame, misaligned);
  pipeline.run(misaligned, misaligned);
  EXPECT_TRUE(same_samples(Frame::copy_of(misaligned), run_reference(stages, frame)));

  const Frame expected = run_reference(stages, frame.region({0, 0, 45, 30}));
  pipeline.run(frame.region({0, 0, 45, 30}), frame.region({2, 3, 45, 30}));
  EXPECT_TRUE(same_samples(frame.region({2, 3, 45, 30}), expected));
}

TEST_P(Running, SeveralThreadsMayCallAtOnce) {
  Random random;
  const auto stages = parse_stages("gaussian:sigma=1 clahe:tiles=2");
  const Pipeline shared(stages, options());
  std::vector<std::jthread> threads;
  for (int index = 0; index < 6; ++index) {
    const Frame input = random_frame({300 + index % 2, 200, 3}, random);
    const Stage own = Bilateral{3, 10.0 * (index + 1), 2};
    threads.emplace_back([&shared, input, own, chained = run_reference(stages, input),
                          alone = run_reference({own}, input),
                          counts = histogram(input, {}, {.device = "reference"})] {
      for (int round = 0; round < 5; ++round) {
        EXPECT_TRUE(same_samples(shared(input), chained));
        EXPECT_TRUE(same_samples(run(own, input), alone));
        EXPECT_TRUE(histogram(input, {}, options()) == counts);
      }
    });
  }
}

class CudaMemory : public DeviceTest {};
RUN_ON(cuda_implementations, CudaMemory);

TEST_P(CudaMemory, FramesStayOnTheDevice) {
  Random random;
  const auto name = engine::DeviceName::parse(GetParam().device);
  const Frame input = random_frame({333, 77, 3}, random);
  const auto buffer = engine::open_device(name).allocate(input.format().bytes());
  const MutableFrameView resident(input.format(), buffer->handle(), Memory::cuda(name.index));
  const Pipeline copy("copy");
  EXPECT_EQ(copy.run(input, resident).uploads, 1);
  const auto stages = parse_stages("gaussian:sigma=2");
  const RunReport report = Pipeline(stages).run(resident, resident);
  EXPECT_EQ(report.device, GetParam().device);
  EXPECT_EQ(report.uploads + report.downloads, 0);
  const Frame expected = run_reference(stages, input);
  EXPECT_TRUE(same_samples(copy(resident), expected));
  EXPECT_TRUE(histogram(resident) == histogram(expected));
}

}  // namespace
}  // namespace pixlane::test
