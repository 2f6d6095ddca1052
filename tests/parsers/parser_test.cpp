// Properties of every parser in fuzz/parsers.hpp, on seeded input.
#include <climits>

#include "parsers.hpp"
#include "support/frames.hpp"

namespace pixlane::fuzz {
namespace {

/// One slip of the kind that a cut, an editor or a careless program makes.
std::string damage(std::string bytes, Dice& dice) {
  const auto at = static_cast<std::size_t>(dice.between(0, static_cast<int>(bytes.size())));
  const auto length = static_cast<std::size_t>(dice.between(1, 8));
  switch (dice.between(0, 5)) {
    case 0:
      return bytes.substr(0, at);
    case 1:
      return bytes.erase(at, length);
    case 2:
      return bytes.insert(at, bytes.substr(at, length));
    case 3:
      return bytes.replace(at, 1, 1, static_cast<char>(dice.between(0, 255)));
    case 4:
      return bytes.insert(at, dice.pick({"\n", " ", ",", ";", "'", "\"", "#", "-", ":", "=", "x"}));
    default:
      const std::size_t digit = std::min(bytes.find_first_of("0123456789", at), bytes.size());
      return bytes.replace(digit, 1,
                           dice.pick({"0", "-1", "65536", "2147483647", "4294967296",
                                      "9223372036854775807", "1e308", "1e-320", "nan"}));
  }
}

class ParserProperty : public testing::TestWithParam<const Parser*> {
 protected:
  test::Random random_;
  Dice dice_{static_cast<unsigned>(random_.between(0, INT_MAX))};
};

INSTANTIATE_TEST_SUITE_P(, ParserProperty,
                         testing::ValuesIn(all_parsers().begin(), all_parsers().end()),
                         [](const auto& parser) { return parser.param->name; });

TEST_P(ParserProperty, ValidInputMeansWhatItWasMadeFrom) {
  for (int round = 0; round < 300; ++round) {
    const Sample sample = GetParam()->sample(dice_);
    SCOPED_TRACE(testing::PrintToString(sample.bytes));
    std::string meaning;
    ASSERT_NO_THROW(meaning = GetParam()->read(sample.bytes));
    ASSERT_EQ(meaning, sample.meaning);
  }
}

TEST_P(ParserProperty, DamagedInputGivesAResultOrAnErrorOfOneLine) {
  constexpr int samples = 150;
  constexpr int copies = 10;
  int accepted = 0;
  for (int round = 0; round < samples; ++round) {
    const std::string valid = GetParam()->sample(dice_).bytes;
    for (int copy = 0; copy < copies; ++copy) {
      std::string bytes = damage(valid, dice_);
      while (dice_.one_in(3)) bytes = damage(bytes, dice_);
      ASSERT_NO_THROW(accepted += accepts(*GetParam(), bytes) ? 1 : 0)
          << testing::PrintToString(bytes);
    }
  }
  EXPECT_GT(accepted, 0);
  EXPECT_LT(accepted, samples * copies);
}

}  // namespace
}  // namespace pixlane::fuzz
