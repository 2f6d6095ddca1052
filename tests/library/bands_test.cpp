// A frame filtered in separate bands, each given only the rows that it asks for, has no seams.
#include <algorithm>
#include <cstring>
#include <map>

#include "engine/band_plan.hpp"
#include "library/random_cases.hpp"
#include "support/devices.hpp"

namespace pixlane::test {
namespace {

using engine::BandPlan;
using engine::ValueRows;
using Bytes = std::vector<std::byte>;

/// Keeps the values that a plan's passes store, and runs bands on copies of their rows.
class BandStore {
 public:
  BandStore(BandPlan& plan, const FrameView& input) : plan_(plan) {
    for (ValueId plane = 0; plane < plan.graph().input_count(); ++plane) {
      const Shape shape = plan.graph().shape(plane);
      for (int y = 0; y < shape.height; ++y) {
        std::memcpy(row(plane, y), input.row<std::byte>(y, plane), shape.row_bytes());
      }
    }
  }

  void run(int pass, RowRange band) {
    std::vector<Bytes> sources;
    for (const ValueRows& read : plan_.reads(pass, band)) {
      Bytes& packed = sources.emplace_back();
      for (const RowRange run : read.runs) {
        packed.insert(packed.end(), row(read.value, run.begin), row(read.value, run.end));
      }
    }
    const std::vector<ValueRows> writes = plan_.writes(pass, band);
    std::vector<Bytes> targets;
    for (const auto& [value, runs] : writes) {
      targets.emplace_back(row(value, runs[0].end) - row(value, runs[0].begin), std::byte{0xA5});
    }
    plan_.run(pass, band, std::vector<std::span<const std::byte>>(sources.begin(), sources.end()),
              std::vector<std::span<std::byte>>(targets.begin(), targets.end()));
    for (std::size_t index = 0; index < writes.size(); ++index) keep(writes[index], targets[index]);
  }

  Frame result(const Format& format) {
    Frame frame(format);
    for (int plane = 0; plane < format.plane_count(); ++plane) {
      for (int y = 0; y < format.plane_size(plane).height; ++y) {
        std::memcpy(frame.row<std::byte>(y, plane), row(plan_.graph().outputs()[plane], y),
                    format.row_bytes(plane));
      }
    }
    return frame;
  }

 private:
  std::byte* row(ValueId value, int y) {
    const Shape shape = plan_.graph().shape(value);
    return values_.try_emplace(value, shape.bytes()).first->second.data() + y * shape.row_bytes();
  }

  template <class Counter>
  static void add(const Bytes& part, std::byte* total) {
    const auto* from = reinterpret_cast<const Counter*>(part.data());
    auto* to = reinterpret_cast<Counter*>(total);
    for (std::size_t i = 0; i < part.size() / sizeof(Counter); ++i) to[i] += from[i];
  }

  void keep(const ValueRows& written, const Bytes& bytes) {
    std::byte* home = row(written.value, written.runs[0].begin);
    const std::size_t counter = plan_.counter_bytes(written.value);
    if (counter == 0) std::copy(bytes.begin(), bytes.end(), home);
    if (counter == 4) add<std::uint32_t>(bytes, home);
    if (counter == 8) add<std::uint64_t>(bytes, home);
  }

  BandPlan& plan_;
  std::map<ValueId, Bytes> values_;
};

class Bands : public DeviceTest {
 protected:
  /// From the bottom up, so that no band can lean on the one above it.
  static void check(const RandomCase& test, const Options& options, Random& random) {
    SCOPED_TRACE(test.description);
    const Frame expected = run_reference(test.stages, test.input);
    BandPlan plan(test.stages, test.input.format(), options);
    BandStore store(plan, test.input);
    for (int pass = 0; pass < plan.pass_count(); ++pass) {
      for (int bottom = plan.rows(pass); bottom > 0;) {
        const int top = std::max(0, bottom - random.between(1, 1 + plan.rows(pass) / 2));
        store.run(pass, {top, bottom});
        bottom = top;
      }
    }
    EXPECT_TRUE(same_samples(store.result(expected.format()), expected));
  }
};
RUN_ON(all_implementations, Bands);

TEST_P(Bands, GiveTheWholeFramesSamples) {
  Random random;
  for (const Family family : {Family::gaussian, Family::dense, Family::contrast, Family::chain}) {
    for (int index = 0; index < 10 && !HasFailure(); ++index) {
      check(random_case(family, random), options(), random);
    }
  }
}

TEST_P(Bands, FollowRowsThatMove) {
  Random random;
  const Frame input = random_frame({61, 90, 3}, random);
  for (const char* text : {"flip:direction=vertical median rotate",
                           "resize:scale=0.4,interpolation=area pad:top=50,bottom=9",
                           "color:to=nv12 color:to=rgb convert:dtype=f32 stretch:dtype=u8"}) {
    check({text, parse_stages(text), Frame::copy_of(input)}, options(), random);
  }
}

TEST_P(Bands, AreSharedAmongThreadsOrCutIntoTiles) {
  Random random;
  Options tight = options();
  tight.device_memory_limit = 400 << 10;
  const Frame input = random_frame({400, 701, 3}, random, Pixels::smooth);
  for (const char* text : {"gaussian:ksize=5,border=wrap equalize:on=channels clahe:tiles=2x3",
                           "clahe:tiles=3x7,on=channels gaussian:ksize=3 equalize"}) {
    check({text, parse_stages(text), Frame::copy_of(input)}, tight, random);
  }
}

TEST(BandPlan, CountsAllChannelsInOnePassOfAFrameBeyondThePixelLimit) {
  const Format huge{1 << 20, 1 << 20, 3};
  const auto stages = parse_stages("gaussian:ksize=5,border=wrap equalize:on=channels");
  EXPECT_THROW(Pipeline(stages).output_format(huge), Error);
  const BandPlan plan(stages, huge, {});
  ASSERT_EQ(plan.pass_count(), 3);
  EXPECT_EQ(plan.writes(0, {0, 10}).size(), 3U);
  EXPECT_EQ(plan.reads(2, {0, 10})[0].runs,
            (std::vector<RowRange>{{0, 12}, {(1 << 20) - 2, 1 << 20}}));
  EXPECT_THROW(plan.reads(0, {5, 5}), Error);
  EXPECT_THROW(plan.rows(3), Error);
  EXPECT_THROW(BandPlan(stages, {1, max_frame_side + 1}, {}), Error);
}

}  // namespace
}  // namespace pixlane::test
