// Seeded pipelines and frames that, between them, reach every kernel variant and its edge cases.
#pragma once

#include <string>
#include <vector>

#include <pixlane/pixlane.hpp>

#include "support/frames.hpp"

namespace pixlane::test {

struct RandomCase {
  std::string description;
  std::vector<Stage> stages;
  Frame input;
};

enum class Family {
  gaussian,
  dense,
  separable,
  bilateral,
  contrast,
  chain,
  median,
  geometry,
  point,
  color,
  branches
};

RandomCase random_case(Family family, Random& random);

/// From one pixel to a few tiles of a GPU kernel, in every type and channel count.
Format random_format(Random& random, std::initializer_list<SampleType> types);

Kernel random_kernel(int width, int height, Random& random);

}  // namespace pixlane::test
