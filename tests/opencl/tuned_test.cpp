// The tuned OpenCL kernels. Each case is a program to compile, so they are few, and each runs on
// several frames.
#include <sys/stat.h>

#include <fstream>

#include "backends/opencl/kernel.hpp"
#include "backends/opencl/opencl_device.hpp"
#include "backends/opencl/program_cache.hpp"

#include "library/kernel_check.hpp"
#include "library/random_cases.hpp"
#include "ops/lower.hpp"
#include "support/devices.hpp"
#include "support/environment.hpp"

namespace pixlane::test {
namespace {

using enum KernelChoice;

/// The first OpenCL device, even Oclgrind's, which does not claim to divide exactly.
Device* first_device() {
  static Device* const device = []() -> Device* {
    try {
      const std::vector<cl_device_id> found = opencl::find_devices();
      return opencl::start_device(found.at(0), opencl::describe(found[0], 0)).release();
    } catch (const Error& error) {
      if (error.code() != ErrorCode::device_unavailable) throw;
      return nullptr;
    }
  }();
  return device;
}

class TunedOpencl : public testing::Test {
 protected:
  void SetUp() override {
    if (first_device() != nullptr) return;
    const char* required = std::getenv("PIXLANE_REQUIRE_DEVICES");
    ASSERT_TRUE(required == nullptr || std::string(required).find("opencl") == std::string::npos);
    GTEST_SKIP() << "there is no OpenCL device";
  }

  /// `stages` makes a chain for a border. None stands for a histogram.
  void check(const std::function<std::vector<Stage>(Border)>& stages, Format format,
             KernelChoice choice, const std::string& variant) {
    const bool is_slow = first_device()->info().name.starts_with("Oclgrind");
    constexpr std::array borders{Border::reflect101, Border::constant, Border::wrap,
                                 Border::reflect, Border::replicate};
    const std::array<std::pair<int, int>, 5> sizes{{{261 / format.channels, is_slow ? 2 : 37},
                                                    {18, is_slow ? 18 : 35},
                                                    {2, 2},
                                                    {592, 70},
                                                    {16, 4}}};
    for (int index = 0; index < (is_slow ? 2 : 5) && !HasFailure(); ++index) {
      std::tie(format.width, format.height) = sizes.at(index);
      SCOPED_TRACE(to_string(format));
      const std::vector<Stage> chain = stages(borders.at(index));
      const Graph graph = chain.empty()
                              ? ops::lower_histogram(format, ops::Bins::resolve({}, format), false)
                              : ops::lower_pipeline(chain, format, true).graph;
      const std::vector<std::string> ran = check_kernels(
          *first_device(), graph, {random_frame(format, random_)}, {&choice, 1}, random_);
      EXPECT_TRUE(index > 0 || std::ranges::count(ran, variant) > 0) << testing::PrintToString(ran);
    }
  }

  void check(const std::string& words, const Format& format, KernelChoice choice,
             const std::string& variant) {
    SCOPED_TRACE(words);
    const auto stages = [&](Border border) {
      constexpr std::array names{"reflect101", "reflect", "replicate", "wrap", "constant"};
      if (words.empty()) return std::vector<Stage>();
      return parse_stages(words.ends_with("border=") ? words + names.at(static_cast<int>(border))
                                                     : words);
    };
    check(stages, format, choice, variant);
  }

  void check_dense(int width, int height, const Format& format, KernelChoice choice,
                   const std::string& variant) {
    Kernel kernel{width, height, {}};
    for (int tap = 0; tap < width * height; ++tap)
      kernel.weights.push_back(tap == 1 ? 0 : random_.real(-1, 3) / (width * height));
    const auto stages = [&](Border border) {
      return std::vector<Stage>{Filter2d{.kernel = kernel, .border = border}};
    };
    check(stages, format, choice, variant);
  }

  const Format gray_{};
  const Format rgb_{.channels = 3};
  const Format deep_{.type = SampleType::u16};
  const Format real_{.type = SampleType::f32};
  Random random_;
};

TEST_F(TunedOpencl, DenseBytes) {
  check_dense(3, 2, gray_, scalar, "scalar");
  check_dense(7, 7, gray_, lanes_4, "uchar4");
  check_dense(3, 3, rgb_, lanes_16, "uchar16");
  check_dense(4, 2, {.channels = 4}, lanes_4, "uchar4");
}

TEST_F(TunedOpencl, DenseMatrices) {
  check_dense(10, 9, deep_, lanes_4, "float4");
  const Kernel kernel{3, 2, {1, -2, 3, 0.5, 4, -1}};
  const auto full = [&](Border /*border*/) {
    return std::vector<Stage>{Convolve{.kernel = kernel, .mode = ConvolveMode::full}};
  };
  check(full, real_, lanes_4, "float4");
}

TEST_F(TunedOpencl, Separable) {
  check("gaussian:ksize=5,sigma=1.1,border=", gray_, lanes_4, "uchar4");
  check("gaussian:ksize=5x7,sigma=2,border=", rgb_, lanes_16, "uchar16");
  check("gaussian:ksize=5,sigma=2,border=", deep_, lanes_4, "uint4");
  check("sobel:dx=1,dtype=s16,border=", gray_, scalar, "scalar");
}

TEST_F(TunedOpencl, ShortSeparable) {
  check("gaussian:ksize=7x5,sigma=2,border=", gray_, lanes_16, "uchar16");
  check("gaussian:ksize=3x5,sigma=2,border=", rgb_, lanes_16, "uchar16");
}

TEST_F(TunedOpencl, SeparableWithNoTile) {
  check("gaussian:ksize=47x5,sigma=9,border=", rgb_, lanes_4, "long-passes");
  check("gaussian:ksize=131x11,sigma=20,border=", deep_, lanes_4, "long-passes");
  check("gaussian:ksize=131x19,sigma=20,border=", real_, lanes_4, "long-passes");
}

TEST_F(TunedOpencl, Bilateral) {
  check("bilateral:d=5,sigma_color=30,sigma_space=3,border=", gray_, lanes_4, "uchar4");
  check("bilateral:d=3,sigma_color=20,sigma_space=2,border=", rgb_, scalar, "scalar");
}

TEST_F(TunedOpencl, FloatBilateral) {
  check("bilateral:d=5,sigma_color=10%,sigma_space=3,border=", deep_, lanes_4, "float4");
  check("bilateral:d=11,sigma_color=10%,sigma_space=3,border=", real_, scalar, "scalar");
  check("bilateral:d=3,sigma_color=20%,sigma_space=2,border=", {.channels = 4, .alpha = true},
        scalar, "scalar");
}

TEST_F(TunedOpencl, Counts) {
  check("", gray_, lanes_16, "uchar16");
  check("", rgb_, lanes_4, "uchar4");
  check("clahe:tiles=2,clip=3", gray_, lanes_16, "specialised");
}

TEST_F(TunedOpencl, Median) {
  check("median:ksize=3,border=", real_, scalar, "network");
  check("median:ksize=3,border=", rgb_, scalar, "network");
  check("median:ksize=5,border=", deep_, scalar, "network");
  check("median:ksize=3,border=", {.type = SampleType::s16}, scalar, "network");
}

TEST_F(TunedOpencl, PointsAndMoves) {
  check("tee:name=a flip add:with=@a", rgb_, lanes_16, "uchar16");
  check("threshold:thresh=50%", gray_, lanes_4, "uchar4");
  check("stretch:dtype=u16", gray_, lanes_4, "float4");
  check("pad:left=4,top=3,right=1,value=9", deep_, lanes_4, "uchar4");
  check("copy", deep_, lanes_16, "uchar16");
  check("resize:scale=1.5", rgb_, scalar, "direct");
}

TEST_F(TunedOpencl, Turns) {
  check("rotate:angle=90", rgb_, scalar, "tiles");
  check("rotate:angle=270", {.channels = 3, .type = SampleType::f32}, scalar, "tiles");
}

TEST_F(TunedOpencl, ColorMatrices) {
  check("color:to=nv12", rgb_, scalar, "words");
  check("color:to=rgb", {.channels = 3, .layout = Layout::yuv420}, scalar, "words");
}

TEST(OpenclPlans, KeepWithinTheDevicesLimits) {
  const auto plan = [](const char* words, std::int64_t local_bytes) {
    const Graph graph =
        ops::lower_pipeline(parse_stages(words), {999, 999, 1, SampleType::f32}, true).graph;
    return opencl::plan_tuned(graph.nodes().at(0), 4, {128, local_bytes});
  };
  const auto area = [](const opencl::TunedPlan& each) {
    return each.tile_width * each.tile_height;
  };
  EXPECT_LT(area(plan("gaussian:ksize=9", 12 << 10).value()),
            area(plan("gaussian:ksize=9", 48 << 10).value()));
  EXPECT_FALSE(plan("gaussian:ksize=99", 16 << 10));
}

TEST(OpenclPlans, TheFastestMeasuredVariantIsChosen) {
  using opencl::Family;
  profile::DeviceSurvey survey;
  for (const auto& [lanes, seconds] : {std::pair(0, 9.0), {1, 2.0}, {4, 3.0}})
    survey.measurements.push_back(
        {opencl::variant_key(Family::bilateral, lanes), "", "", seconds, "s"});
  EXPECT_EQ(opencl::choices_in(survey), (opencl::VariantChoices{{Family::bilateral, 1}}));
}

TEST_F(TunedOpencl, FollowsTheProbesChoice) {
  const Graph graph = ops::lower_histogram(rgb_, ops::Bins::resolve({}, rgb_), false);
  for (const auto& [lanes, variant] : {std::pair(4, "uchar4"), {0, "portable"}}) {
    opencl::prefer_variants(*first_device(), {{opencl::Family::counts, lanes}});
    EXPECT_EQ(first_device()->make_kernel(graph.nodes().at(0), fastest)->variant(), variant);
  }
}

class OpenclCache : public TunedOpencl {
 protected:
  OpenclCache() { setenv("PIXLANE_CACHE_DIR", folder_.path().c_str(), 1); }
  ~OpenclCache() override {
    if (earlier_.empty()) unsetenv("PIXLANE_CACHE_DIR");
    if (!earlier_.empty()) setenv("PIXLANE_CACHE_DIR", earlier_.c_str(), 1);
  }

  std::filesystem::path only_file() const {
    const std::vector<std::filesystem::directory_entry> files(
        std::filesystem::directory_iterator(folder_ / "opencl"), {});
    EXPECT_EQ(files.size(), 1U);
    return files.at(0);
  }

 private:
  static std::string setting() {
    const char* value = std::getenv("PIXLANE_CACHE_DIR");
    return value != nullptr ? value : "";
  }

  std::string earlier_ = setting();
  TemporaryFolder folder_;
};

TEST_F(OpenclCache, ADamagedOrForeignFileIsNotUsed) {
  opencl::store_binary("key", "binary");
  EXPECT_EQ(opencl::load_binary("key"), "binary");
  EXPECT_EQ(opencl::load_binary("other key"), "");
  std::filesystem::resize_file(only_file(), std::filesystem::file_size(only_file()) - 1);
  EXPECT_EQ(opencl::load_binary("key"), "");
}

TEST_F(OpenclCache, AProgramIsCompiledOnce) {
  cl_device_id id = opencl::find_devices().at(0);
  const auto context = opencl::create("create a context", opencl::api().clCreateContext, nullptr,
                                      1U, &id, nullptr, nullptr);
  const auto build = [&] {
    const auto program =
        opencl::build_program(context.get(), id, "__kernel void one(__global int* to) { *to = 1; }",
                              opencl::Keep::always);
    EXPECT_GT(opencl::Kernel(program.get(), "one", false).most_group_items(id), 0);
    struct stat file {};
    EXPECT_EQ(stat(only_file().c_str(), &file), 0);
    return file.st_ino;  // Storing makes a new file.
  };
  const auto first = build();
  EXPECT_EQ(build(), first);
  std::ofstream(only_file(), std::ios::app) << "damage";
  EXPECT_NE(build(), first);
}

}  // namespace
}  // namespace pixlane::test
