#include "backends/opencl/tuned_plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <span>

#include "backends/opencl/median_text.hpp"
#include "backends/opencl/sources.hpp"
#include "backends/portable/long_passes.hpp"
#include "backends/portable/recipe.hpp"
#include "core/integer_math.hpp"
#include "primitives/footprint.hpp"
#include "primitives/geometry_tables.hpp"

namespace pixlane::opencl {
namespace {

using namespace primitives;

const char* type_name(SampleType type) {
  constexpr std::array names{"uchar", "ushort", "short", "float"};
  return names.at(static_cast<std::size_t>(type));
}

bool is_all_bytes(const Node& node) {
  bool is_bytes = node.shape.type == SampleType::u8;
  for (const Shape& shape : node.input_shapes) is_bytes = is_bytes && shape.type == SampleType::u8;
  return is_bytes;
}

class TunedPlanner {
 public:
  TunedPlanner(const Node& node, int lanes, const GroupLimits& limits)
      : node_(node), input_(node.input_shapes[0]), limits_(limits), lanes_(lanes) {
    portable::Recipe recipe = portable::recipe_for(node);
    plan_.args = recipe.args;
    plan_.weights = std::move(recipe.weights);
    plan_.row_length = static_cast<int>(node.shape.row_samples());
  }

  std::optional<TunedPlan> run() {
    const std::optional<Gather> gather = as_gather(node_);
    const bool fits =
        gather ? plan_moves(*gather)
               : std::visit([this](const auto& each) { return plan(each); }, node_.primitive);
    return fits ? std::optional(std::move(plan_)) : std::nullopt;
  }

 private:
  /// The local memory of a stencil.
  struct Needs {
    SampleType cell;
    bool cells_are_integers = false;  ///< Of 32 bits, in place of floats.
    bool has_sums = false;
    std::int64_t table_bytes = 0;
  };

  template <class Other>
  static bool plan(const Other& /*primitive*/) {
    return false;
  }

  bool plan(const Shuffle& /*shuffle*/) {
    if (!is_plain_copy(node_)) return false;
    rows_ = 1;
    finish_as_bytes(sources::copy);
    return true;
  }

  bool plan(const FixedDense& filter) {
    plan_.weights.clear();
    const bool has_pairs = limits_.has_ptx_dots() && lanes_ > 1;
    define("PAIRS", has_pairs ? 1 : 0);
    const int width = filter.window.width;
    for (auto first = filter.weights.begin(); first != filter.weights.end(); first += width) {
      std::vector<std::int16_t> row(first, first + width);
      if (has_pairs) {
        row.resize(round_up(width, 2));
        append(row);
      } else {
        append(std::vector<int>(row.begin(), row.end()));
      }
    }
    // Its work-items need many registers, and smaller groups fill a compute unit more evenly.
    limits_.items = std::min(limits_.items, 128);
    across_ = std::min(across_, 32);
    return plan_stencil({SampleType::u8}, sources::dense);
  }

  bool plan(const FloatDense& filter) {
    define("PAIRS", 0);
    define("HAS_ZEROS", std::ranges::count(filter.weights, 0.0F) > 0 ? 1 : 0);
    return plan_stencil({SampleType::f32}, sources::dense);
  }

  bool plan(const FixedSeparable& filter) {
    if (lanes_ == 16 && family_of(node_) == Family::short_separable) return plan_short(filter);
    const bool is_u8 = input_.type == SampleType::u8;
    define("BITS", is_u8 ? 8 : 16);
    return plan_stencil({is_u8 ? SampleType::u8 : SampleType::f32, !is_u8, true},
                        sources::separable);
  }

  bool plan(const FloatSeparable& /*filter*/) {
    if (portable::has_long_window(node_)) return false;
    define("BITS", 0);
    return plan_stencil({.cell = SampleType::f32, .has_sums = true}, sources::separable);
  }

  bool plan(const FixedBilateral& filter) {
    // Sizes come in steps, so that a new sigma seldom needs a new program.
    const int entries = input_.channels == 1
                            ? 256
                            : std::min(255 * input_.channels + 1,
                                       static_cast<int>(std::bit_ceil(filter.curve.limit + 1U)));
    const int copies = table_copies(entries, limits_.local_bytes * 3 / 4);
    define("ENTRIES", entries);
    define("COPIES", copies);
    plan_.weights.clear();
    append(std::vector<int>(filter.space.begin(), filter.space.end()));
    append(std::vector<int>(filter.range.begin(), filter.range.end()));
    item_vectors_ = input_.channels;
    rows_ = 8;
    return plan_stencil({.cell = SampleType::u8, .table_bytes = 4 * entries * copies},
                        sources::bilateral);
  }

  bool plan(const FloatBilateral& filter) {
    // Only where native_exp2 is known to be as exact as CUDA's.
    const bool approximates = filter.may_approximate && limits_.ptx_generation > 0;
    define("EXP2", approximates ? "native_exp2" : "exp2_polynomial");
    define("COLORS", input_.channels - (filter.alpha ? 1 : 0));
    item_vectors_ = input_.channels;
    across_ = 32;
    return plan_stencil({SampleType::f32}, sources::float_bilateral);
  }

  bool plan(const WindowMedian& median) {
    const bool is_signed = input_.type == SampleType::s16;
    item_vectors_ = 4 / static_cast<int>(sample_bytes(input_.type));
    rows_ = 8;
    across_ = 32;
    limits_.items = std::min(limits_.items, 128);
    define("HALVES", is_signed ? "short2" : "ushort2");
    if (limits_.has_ptx_halves()) define("HALVES_IN_PTX", is_signed ? R"("s16x2")" : R"("u16x2")");
    define("NETWORK", median_text(median.window.width, rows_));
    const bool fits = plan_stencil({input_.type}, sources::median);
    plan_.name = "network";
    return fits && rows_ == 8;
  }

  bool plan(const Histogram& /*histogram*/) {
    plan_.args.grid = {1, 1, input_.width, input_.height};
    return plan_counts(false);
  }

  bool plan(const TileCounts& /*counts*/) { return plan_counts(true); }

  bool plan(const Formula& formula) {
    for (std::size_t input = 0; input < node_.input_shapes.size(); ++input)
      define(fmt::format("IN{}", input), type_name(node_.input_shapes[input].type));
    std::string steps;
    for (int index = 0; const Formula::Step& step : formula.steps) {
      const int op = static_cast<int>(step.op);
      steps += step.reads_image() || step.reads_limits()
                   ? fmt::format("STEP_WITH_{}({}, {}, {}) ",
                                 step.reads_image() ? "IMAGE" : "LIMITS", index, op, step.operand)
                   : fmt::format("STEP({}, {}) ", index, op);
      ++index;
    }
    define("STEPS", steps);
    define("RUNS", is_all_bytes(node_) && lanes_ > 1 ? node_.input_shapes.size() : 0);
    finish(is_all_bytes(node_) ? "uchar" : "float", node_.shape.type, sources::formula);
    return true;
  }

  bool plan(const Mix& mix) {
    if (!is_all_bytes(node_)) return false;
    const auto define_list = [this](const char* name, const auto& items, auto member) {
      std::string list;
      for (const auto& item : items) list += fmt::format("{}, ", item.*member);
      define(name, list);
    };
    define("INPUTS", node_.input_shapes.size());
    define_list("INPUT_CHANNELS", node_.input_shapes, &Shape::channels);
    define_list("SOURCE_INPUTS", mix.sources, &Shuffle::Source::input);
    define_list("SOURCE_CHANNELS", mix.sources, &Shuffle::Source::channel);
    define("OUT_CHANNELS", node_.shape.channels);
    define("STEP_X", mix.step_x);
    define("STEP_Y", mix.step_y);
    define("GATHERS", mix.gathers ? 1 : 0);
    // Eight pixels share at least a word of chroma.
    lanes_ = 4;
    item_vectors_ = 2;
    across_ = 32;
    rows_ = 1;
    plan_.row_length = node_.shape.width;
    finish("", SampleType::u8, sources::mix);
    plan_.name = "words";
    return true;
  }

  bool plan(const Resample& resample) {
    // With more, the two passes of the portable bodies save work.
    if (resample.x.taps > 4 || resample.y.taps > 4) return false;
    define("X_TAPS", resample.x.taps);
    define("Y_TAPS", resample.y.taps);
    // With more taps, a vector's samples take too many registers.
    if (resample.x.taps * resample.y.taps <= 4) lanes_ = 4;
    if (node_.shape.height > input_.height) {
      rows_ = 8;
      limits_.items = std::min(limits_.items, 128);
    }
    finish("", node_.shape.type, sources::resample);
    plan_.name = "direct";
    return true;
  }

  bool plan_short(const FixedSeparable& filter) {
    // dp2a takes the taps as bytes.
    define("PAIRS", limits_.has_ptx_dots() && std::ranges::max(filter.x_taps) < 256 ? 1 : 0);
    define_window(filter.window);
    rows_ = 4;
    limits_.items = std::min(limits_.items, 128);
    finish("uchar", SampleType::u8, sources::short_separable);
    return true;
  }

  bool plan_turn() {
    lanes_ = 4;
    across_ = 16;
    const auto pixel_bytes = static_cast<int>(node_.shape.pixel_bytes());
    const auto local_bytes = [&] {
      constexpr int most_padding = 12;
      return across_ * lanes_ * (limits_.items / across_ * rows_ * pixel_bytes + most_padding);
    };
    // A work-item's share of the tile passes through its registers.
    while (local_bytes() > std::min<std::int64_t>(limits_.local_bytes, 80 * limits_.items)) {
      if (rows_ == 1) return false;
      rows_ /= 2;
    }
    plan_.row_length = node_.shape.width;
    define("PIXEL_BYTES", pixel_bytes);
    finish("", SampleType::u8, sources::turn);
    plan_.name = "tiles";
    return true;
  }

  bool plan_moves(const Gather& gather) {
    if (is_turn(gather)) return plan_turn();
    constexpr std::size_t longest_row =
        1 << 20;  // The tables take up to 9 bytes for each of its own.
    if (gather.transposes || node_.shape.row_bytes() > longest_row) return false;
    const int padded = round_up(static_cast<int>(node_.shape.row_bytes()), lanes_);
    std::vector<int> bytes = byte_sources(gather, node_.shape);
    bytes.resize(padded, -1);
    std::vector<int> runs;
    for (auto first = bytes.begin(); first != bytes.end(); first += lanes_) {
      const auto is_gap = [](int source, int next) { return next != source + 1; };
      const bool is_run = std::adjacent_find(first, first + lanes_, is_gap) == first + lanes_;
      runs.push_back(is_run ? std::max(*first, -1) : -1);
    }
    std::vector<std::uint8_t> fill = fill_bytes(gather, node_.shape);
    fill.resize(padded);
    plan_.weights.clear();
    append(gather.y_sources);
    append(runs);
    append(bytes);
    append(fill);
    plan_.args.count = static_cast<int>(gather.y_sources.size());
    rows_ = 4;
    finish_as_bytes(sources::bytes);
    return true;
  }

  bool plan_counts(bool has_tiles) {
    if (family_of(node_) != Family::counts) return false;
    define("TILES", has_tiles ? 1 : 0);
    define("COPIES", table_copies(256 * input_.channels, limits_.local_bytes));
    finish("uchar", SampleType::u8, sources::counts);
    return true;
  }

  /// Makes the tile narrower, and then lower, until it fits.
  bool plan_stencil(const Needs& needs, const char* source) {
    constexpr int longest_reach = 128;  // A work-item holds about this many samples in registers.
    const Window& window = *window_of(node_);
    const int before = window.anchor_x * input_.channels;
    const int after = (window.width - 1 - window.anchor_x) * input_.channels;
    if (std::min(before, after) < 0 || before + after > longest_reach) return false;
    const int piece = 16 / static_cast<int>(sample_bytes(needs.cell));
    const auto local_bytes = [&] {
      const std::int64_t pitch =
          round_up(before, piece) + across_ * item_samples() + round_up(after, piece);
      const int height = limits_.items / across_ * rows_;
      return pitch *
                 ((height + window.height - 1) * (16 / piece) + (needs.has_sums ? 4 * height : 0)) +
             needs.table_bytes;
    };
    while (local_bytes() > limits_.local_bytes) {
      if (across_ == 16 && rows_ == 1) return false;
      (across_ > 32 || rows_ == 1 ? across_ : rows_) /= 2;
    }
    define_window(window);
    define("PIECE", piece);
    const char* const cell = needs.cells_are_integers ? "uint" : type_name(needs.cell);
    define("CELL", cell);
    finish(cell, node_.shape.type, std::string(sources::tile) + source);
    return true;
  }

  /// As many as a memory is likely to have banks, or as fit.
  int table_copies(int words, std::int64_t room) const {
    if (!limits_.has_banks) return 1;
    return static_cast<int>(std::bit_floor(
        static_cast<std::uint64_t>(std::clamp<std::int64_t>(room / 4 / words, 1, 32))));
  }

  int item_samples() const { return lanes_ * item_vectors_; }

  template <class T>
  void define(std::string_view name, const T& value) {
    plan_.text += fmt::format("#define {} {}\n", name, value);
  }

  void define_window(const Window& window) {
    define("WINDOW_WIDTH", window.width);
    define("WINDOW_HEIGHT", window.height);
    define("ANCHOR_X", window.anchor_x);
  }

  template <class T>
  void append(const std::vector<T>& table) {
    const auto bytes = std::as_bytes(std::span(table));
    plan_.weights.insert(plan_.weights.end(), bytes.begin(), bytes.end());
  }

  void finish_as_bytes(const char* source) {
    plan_.row_length = static_cast<int>(node_.shape.row_bytes());
    define("PIXEL_BYTES", node_.shape.pixel_bytes());
    finish("uchar", SampleType::u8, source);
  }

  void finish(const char* element, SampleType output, const std::string& source) {
    plan_.name = lanes_ == 1 ? "scalar" : fmt::format("{}{}", element, lanes_);
    plan_.group_items = limits_.items;
    plan_.tile_width = across_ * item_samples();
    plan_.tile_height = limits_.items / across_ * rows_;
    define("LANES", lanes_);
    define("ITEM_SAMPLES", item_samples());
    define("ACROSS", across_);
    define("DOWN", limits_.items / across_);
    define("ROWS", rows_);
    define("CHANNELS", input_.channels);
    define("IN", type_name(input_.type));
    define("OUT", type_name(output));
    define("OUT_IS_FLOAT", output == SampleType::f32 ? 1 : 0);
    plan_.text.append(sources::common).append(sources::lanes).append(sources::runs).append(source);
  }

  const Node& node_;
  const Shape& input_;
  GroupLimits limits_;
  int lanes_;
  int across_ = lanes_ == 16 ? 16 : 64;
  int rows_ = lanes_ == 16 ? 1 : 4;
  int item_vectors_ = 1;  ///< Side by side in each of a work-item's rows.
  TunedPlan plan_;
};

}  // namespace

FamilyFacts facts_of(Family family) {
  constexpr std::array<FamilyFacts, 11> facts{{{"byte_dense", 16, 16},
                                               {"float_dense", 4, 4},
                                               {"byte_separable", 16, 4},
                                               {"short_separable", 16, 16},
                                               {"wide_separable", 4, 4},
                                               {"bilateral", 4, 4},
                                               {"color_bilateral", 4, 1},
                                               {"counts", 16, 16},
                                               {"byte_formula", 16, 16},
                                               {"wide_formula", 4, 4},
                                               {"moves", 16, 4}}};
  return facts.at(static_cast<std::size_t>(family));
}

std::optional<Family> family_of(const Node& node) {
  const bool reads_bytes = node.input_shapes[0].type == SampleType::u8;
  if (node.as<FixedDense>() != nullptr) return Family::byte_dense;
  if (node.as<FloatDense>() != nullptr) return Family::float_dense;
  if (const auto* filter = node.as<FixedSeparable>()) {
    if (!reads_bytes) return Family::wide_separable;
    const Window& window = filter->window;
    const bool is_short = window.anchor_x * node.shape.channels <= 4 && window.height <= 9;
    return is_short ? Family::short_separable : Family::byte_separable;
  }
  if (node.as<FloatSeparable>() != nullptr) return Family::wide_separable;
  if (node.as<FixedBilateral>() != nullptr || node.as<FloatBilateral>() != nullptr)
    return node.shape.channels == 1 ? Family::bilateral : Family::color_bilateral;
  if (accumulates(node) && reads_bytes && node.input_shapes.size() == 1) return Family::counts;
  if (is_plain_copy(node)) return Family::byte_formula;
  if (node.as<Formula>() != nullptr)
    return is_all_bytes(node) ? Family::byte_formula : Family::wide_formula;
  if (const std::optional<Gather> gather = as_gather(node); gather && !gather->transposes)
    return Family::moves;
  return std::nullopt;
}

std::optional<TunedPlan> plan_tuned(const Node& node, int lanes, const GroupLimits& limits) {
  const std::optional<Family> family = family_of(node);
  return TunedPlanner(node, family ? std::min(lanes, facts_of(*family).most_lanes) : 1, limits)
      .run();
}

}  // namespace pixlane::opencl
