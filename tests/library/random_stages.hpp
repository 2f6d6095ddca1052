// Random stages of the families whose choices depend on the frame that reaches them.
#pragma once

#include "library/random_cases.hpp"

namespace pixlane::test {

/// Any type, and sometimes YUV.
Format random_stage_format(Random& random);

/// One stage of `family`, and often more of any kind.
void add_stages(Family family, RandomCase& test, Random& random);

}  // namespace pixlane::test
