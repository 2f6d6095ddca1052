// The scene's coordinates are in picture heights, from the top left. Colours run from 0 to 1.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "core/cpu_limits.hpp"
#include "core/parallel.hpp"
#include "demo.hpp"

namespace pixlane::cli {
namespace {

constexpr int width = 3840;
constexpr int height = 2160;
constexpr int shore_row = 1500;
constexpr float pixel = 1.0F / height;
constexpr float shore = shore_row * pixel;

using Color = std::array<float, 3>;

Color mix(const Color& from, const Color& to, float amount) {
  const float part = std::clamp(amount, 0.0F, 1.0F);
  return {from[0] + (to[0] - from[0]) * part, from[1] + (to[1] - from[1]) * part,
          from[2] + (to[2] - from[2]) * part};
}

std::uint32_t hash(int x, int y) {
  std::uint32_t bits =
      static_cast<std::uint32_t>(x) * 0x9E3779B1U + static_cast<std::uint32_t>(y) * 0x85EBCA77U;
  bits = (bits ^ bits >> 16) * 0x7FEB352DU;
  bits = (bits ^ bits >> 15) * 0x846CA68BU;
  return bits ^ bits >> 16;
}

/// From 0 to 1.
float random_at(int x, int y) { return static_cast<float>(hash(x, y) >> 8) / (1 << 24); }

/// Smooth random hills from 0 to 1, about one unit apart, for coordinates that are not negative.
float hills(float x, float y) {
  const int column = static_cast<int>(x);
  const int row = static_cast<int>(y);
  const auto ease = [](float from, float to, float t) {
    return from + (to - from) * t * t * (3 - 2 * t);
  };
  const float across = x - static_cast<float>(column);
  return ease(ease(random_at(column, row), random_at(column + 1, row), across),
              ease(random_at(column, row + 1), random_at(column + 1, row + 1), across),
              y - static_cast<float>(row));
}

/// Hills upon smaller hills. Creased ones have sharp crests, like rock.
float fractal(float x, float y, int octaves, bool creased) {
  float sum = 0;
  float weight = 0.5F;
  for (int octave = 0; octave < octaves; ++octave) {
    const float value = hills(x, y);
    sum += weight * (creased ? 1 - std::abs(2 * value - 1) : value);
    x = 2.03F * x + 11.3F;
    y = 2.03F * y + 5.7F;
    weight /= 2;
  }
  return sum;
}

struct Ridge {
  float foot;       ///< Its lowest possible skyline.
  float relief;     ///< How far the peaks rise above that.
  float frequency;  ///< Peaks in a picture height.
  float snow_line;
  float tree_height;
  Color shaded;
  Color sunlit;
};

/// From near to far.
constexpr std::array<Ridge, 4> ridges{{
    {0.715F, 0.075F, 1.7F, 0, 0.060F, {0.02F, 0.07F, 0.07F}, {0.10F, 0.21F, 0.12F}},
    {0.660F, 0.150F, 1.3F, 0, 0.022F, {0.08F, 0.19F, 0.23F}, {0.22F, 0.36F, 0.29F}},
    {0.620F, 0.260F, 1.9F, 0, 0, {0.17F, 0.25F, 0.39F}, {0.52F, 0.45F, 0.46F}},
    {0.570F, 0.600F, 1.5F, 0.42F, 0, {0.25F, 0.30F, 0.48F}, {0.72F, 0.53F, 0.50F}},
}};

/// How far the spruces of a forest rise above the ground at `x`.
float forest(float x, float tree_height, int seed) {
  const float spacing = tree_height / 6;
  const int nearest = static_cast<int>(x / spacing);
  float tallest = 0;
  for (int tree = nearest - 2; tree <= nearest + 2; ++tree) {
    const float trunk = (static_cast<float>(tree) + random_at(tree, seed)) * spacing;
    const float away = std::abs(x - trunk);
    const float branches = 0.07F * tree_height * std::fmod(7 * away / spacing, 1.0F);
    const float top = tree_height * (0.45F + 0.55F * random_at(tree, seed + 50));
    tallest = std::max(tallest, top - 4.5F * away + branches);
  }
  return tallest;
}

using Skylines = std::array<float, ridges.size()>;

Skylines skylines_at(float x) {
  Skylines tops{};
  for (int index = 0; index < std::ssize(ridges); ++index) {
    const Ridge& ridge = ridges[index];
    const float rise = fractal(x * ridge.frequency + 3, 7.0F * static_cast<float>(index) + 2, 8,
                               ridge.tree_height == 0);
    tops[index] = ridge.foot - ridge.relief * rise * (ridge.tree_height == 0 ? rise : 1);
    if (ridge.tree_height > 0) tops[index] -= forest(x, ridge.tree_height, index);
  }
  return tops;
}

Color sky(float x, float y) {
  const float from_sun = std::sqrt((x - 1.32F) * (x - 1.32F) + (y - 0.2F) * (y - 0.2F));
  Color color = mix({0.16F, 0.36F, 0.70F}, {1.0F, 0.74F, 0.52F}, y * 2.3F);
  color = mix(color, {1.0F, 0.90F, 0.70F}, 0.9F / (1 + 30 * from_sun * from_sun));
  const float cloud = fractal(2.5F * x + 4 * y, 13 * y, 5, false);
  color = mix(color, mix({1.0F, 0.88F, 0.80F}, {0.62F, 0.52F, 0.62F}, (cloud - 0.58F) * 5),
              (cloud - 0.5F) * 5);
  return mix(color, {1.0F, 0.99F, 0.92F}, (0.028F - from_sun) * 300);
}

Color slope(const Ridge& ridge, float x, float y, float top) {
  const float scale = ridge.tree_height > 0 ? 3 / ridge.tree_height : 11;
  const float across = (x + 0.05F * hills(9 * x, 14 * y)) * scale;
  const float rock = fractal(across, 0.55F * y * scale, 5, true);
  const float light = 0.45F + 7 * (rock - fractal(across + 0.04F, 0.55F * y * scale, 5, true));
  Color color = mix(ridge.shaded, ridge.sunlit, light);
  if (ridge.snow_line > 0) {
    const Color snow = mix({0.56F, 0.63F, 0.84F}, {1.0F, 0.93F, 0.86F}, light);
    color = mix(color, snow, (ridge.snow_line - y + 0.35F * (0.62F - rock)) * 120);
  }
  const float mist = ridge.tree_height > 0.05F ? 0 : std::min((y - top) * 2.6F, 0.7F);
  return mix(color, {0.74F, 0.72F, 0.78F}, mist);
}

Color land_or_sky(float x, float y, const Skylines& tops) {
  for (std::size_t index = 0; index < ridges.size(); ++index) {
    if (y >= tops[index]) return slope(ridges[index], x, y, tops[index]);
  }
  return sky(x, y);
}

void store(const Color& color, std::uint8_t* samples) {
  for (int channel = 0; channel < 3; ++channel) {
    samples[channel] = static_cast<std::uint8_t>(255 * color[channel]);
  }
}

/// Mirrors the finished rows above the shore, with ripples that grow towards the viewer.
void paint_lake_row(const Frame& scene, int row) {
  const float near = static_cast<float>(row) * pixel - shore;
  for (int column = 0; column < width; ++column) {
    const float x = static_cast<float>(column) * pixel;
    const float ripple = fractal(x * 3 / (near + 0.2F) + 9, 30 / (near + 0.15F), 2, false) - 0.375F;
    const int mirrored = shore_row - 1 - static_cast<int>(near * height * (1.6F + 0.3F * ripple));
    const std::uint8_t* above = scene.row<std::uint8_t>(std::clamp(mirrored, 0, shore_row - 1)) +
                                std::ptrdiff_t{3} * column;
    Color color{};
    for (int channel = 0; channel < 3; ++channel)
      color[channel] = static_cast<float>(above[channel]) / 255;
    store(mix(color, {0.05F, 0.20F, 0.30F}, 0.2F + near + 0.2F * ripple),
          scene.row<std::uint8_t>(row) + std::ptrdiff_t{3} * column);
  }
}

/// Haze takes half the contrast, and the sensor adds noise with a deviation of about 6 levels.
void spoil_row(std::uint8_t* samples, int row) {
  for (int index = 0; index < 3 * width; ++index) {
    const std::uint32_t bits = hash(index, row);
    const auto bell =
        static_cast<int>((bits & 255) + (bits >> 8 & 255) + (bits >> 16 & 255) + (bits >> 24));
    samples[index] = static_cast<std::uint8_t>(62 + samples[index] / 2 + (bell + 2) / 25 - 20);
  }
}

}  // namespace

Frame make_demo_scene(int threads) {
  const int workers = threads_to_use(threads);
  Frame scene(Format{.width = width, .height = height, .channels = 3});
  std::vector<Skylines> skylines(width);
  for (int column = 0; column < width; ++column) {
    skylines[column] = skylines_at(static_cast<float>(column) * pixel);
  }
  parallel_for(shore_row, workers, [&](int row, int) {
    for (int column = 0; column < width; ++column) {
      store(land_or_sky(static_cast<float>(column) * pixel, static_cast<float>(row) * pixel,
                        skylines[column]),
            scene.row<std::uint8_t>(row) + std::ptrdiff_t{3} * column);
    }
  });
  parallel_for(height - shore_row, workers,
               [&](int row, int) { paint_lake_row(scene, shore_row + row); });
  parallel_for(height, workers,
               [&](int row, int) { spoil_row(scene.row<std::uint8_t>(row), row); });
  return scene;
}

}  // namespace pixlane::cli
