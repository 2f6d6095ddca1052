// The formulas of one step whose result unsigned integers give exactly, in a quarter or half of the
// lanes that floats would take.
#if defined(PIXLANE_POINT_INTEGER_STEPS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PIXLANE_POINT_INTEGER_STEPS_INL
#undef PIXLANE_POINT_INTEGER_STEPS_INL
#else
#define PIXLANE_POINT_INTEGER_STEPS_INL
#endif

#include <limits>
#include <optional>

#include "backends/cpu/distant_rows.hpp"
#include "backends/cpu/point/block-inl.hpp"

#if PIXLANE_HAS_SIMD
HWY_BEFORE_NAMESPACE();
namespace pixlane::cpu::point::HWY_NAMESPACE {

template <class T>
class IntegerStepKernel final : public SimdKernel {
 public:
  /// Null unless the node is such a formula.
  static std::unique_ptr<HostKernel> make(const Node& node, const Formula& formula) {
    if (formula.steps.size() != 1 || node.shape.row_samples() < span) return nullptr;
    const Formula::Step& step = formula.steps[0];
    if (node.input_shapes[0] != node.shape || node.input_shapes[step.operand] != node.shape) {
      return nullptr;
    }
    const std::optional<Rule> rule = rule_for(step);
    if (!rule) return nullptr;
    return std::make_unique<IntegerStepKernel>(*rule, formula);
  }

  enum class Rule { add, subtract, multiply, offset, threshold };

  IntegerStepKernel(Rule rule, const Formula& formula)
      : rule_(rule), step_(formula.steps[0]), levels_(formula.levels) {}

  void run(std::span<const HostPlane> inputs, const HostPlane& output, RowRange rows,
           Scratch& /*scratch*/) const override {
    const Work work{inputs[0], inputs[step_.operand], output, rows};
    switch (rule_) {
      case Rule::add:
        return map(work, [](V v, V w) PIXLANE_INLINE_LAMBDA { return hn::SaturatedAdd(v, w); });
      case Rule::subtract:
        return map(work, [](V v, V w) PIXLANE_INLINE_LAMBDA { return hn::SaturatedSub(v, w); });
      case Rule::multiply:
        return map(work, [](V v, V w) PIXLANE_INLINE_LAMBDA { return saturated_product(v, w); });
      case Rule::offset:
        return map(work, [up = saturated(step_.b[0]), down = saturated(-step_.b[0])](
                             V v, V) PIXLANE_INLINE_LAMBDA {
          return hn::SaturatedSub(hn::SaturatedAdd(v, hn::Set(d, up)), hn::Set(d, down));
        });
      case Rule::threshold:
        return threshold(work);
    }
  }

 private:
  using V = Vector<T>;
  static constexpr hn::ScalableTag<T> d{};
  static constexpr int span = cache_line_bytes / sizeof(T);
  static constexpr T most = std::numeric_limits<T>::max();

  struct Row {
    const T* in;
    const T* operand;
    T* out;
  };

  struct Work {
    const HostPlane& input;
    const HostPlane& operand;
    const HostPlane& output;
    RowRange rows;

    Row row(int y) const { return {input.row<T>(y), operand.row<T>(y), output.row<T>(y)}; }
  };

  static std::optional<Rule> rule_for(const Formula::Step& step) {
    using enum Formula::Op;
    const auto& [op, operand, a, b] = step;
    if (op == mix && a[0] == 1 && a[2] == 0 && std::abs(a[1]) == 1) {
      return a[1] > 0 ? Rule::add : Rule::subtract;
    }
    if (op == multiply && a[0] == 1) return Rule::multiply;
    if (op == scale && a == std::array{1.0F, 1.0F, 1.0F, 1.0F} &&
        std::ranges::count(b, std::floor(b[0])) == 4) {
      return Rule::offset;
    }
    if (op == Formula::Op::threshold && a[0] >= 0) return Rule::threshold;
    return std::nullopt;
  }

  static T saturated(float value) { return primitives::store_as<T>(value, {0, most}); }

  static HWY_INLINE V saturated_product(V v, V w) {
    if constexpr (sizeof(T) == 1) {
      const auto product = [](auto a, auto b) PIXLANE_INLINE_LAMBDA {
        return hn::Min(hn::Mul(a, b), hn::Set(du16, most));
      };
      const auto a = hn::BitCast(du16, v);
      const auto b = hn::BitCast(du16, w);
      const auto low = hn::Set(du16, most);
      const auto odd = product(hn::ShiftRight<8>(a), hn::ShiftRight<8>(b));
      return hn::BitCast(d,
                         hn::Or(product(hn::And(a, low), hn::And(b, low)), hn::ShiftLeft<8>(odd)));
    } else {
      return hn::IfThenElse(hn::Eq(hn::MulHigh(v, w), hn::Zero(d)), hn::Mul(v, w),
                            hn::Set(d, most));
    }
  }

  void threshold(const Work& work) const {
    // Each side gives (v & kept) | fixed.
    const T kept_above = step_.b[1] != 0 ? most : 0;
    const T kept_below = step_.b[2] != 0 ? most : 0;
    const T above = kept_above != 0 ? 0 : saturated(step_.a[1]);
    const T below = kept_below != 0 ? 0 : saturated(step_.a[2]);
    const T limit = saturated(std::floor(step_.a[0]));
    map(work, [=](V v, V) PIXLANE_INLINE_LAMBDA {
      return hn::IfThenElse(hn::Eq(hn::Min(v, hn::Set(d, limit)), v),
                            hn::OrAnd(hn::Set(d, below), v, hn::Set(d, kept_below)),
                            hn::OrAnd(hn::Set(d, above), v, hn::Set(d, kept_above)));
    });
  }

  /// A row's last span overlaps the one before it.
  template <class Combine>
  HWY_INLINE void map(const Work& work, Combine combine) const {
    const V lowest = hn::Set(d, static_cast<T>(levels_.lowest));
    const V highest = hn::Set(d, static_cast<T>(levels_.highest));
    const bool prefetches = !foresees_streams();
    const int width = work.output.shape.row_samples();
    const DistantRows distant(work.rows);
    for (int pair = 0; pair < distant.pairs(); ++pair) {
      const Distant<Row> rows{work.row(distant[pair][0]), work.row(distant[pair][1])};
      const auto map_span = [&](std::ptrdiff_t x) PIXLANE_INLINE_LAMBDA {
        PIXLANE_EACH for (const auto [in, operand, out] : rows) {
          PIXLANE_EACH for (int i = 0; i < span; i += lanes<T>) {
            const V result = combine(hn::LoadU(d, in + x + i), hn::LoadU(d, operand + x + i));
            hn::StoreU(hn::Min(hn::Max(result, lowest), highest), d, out + x + i);
          }
        }
      };
      // The fewer instructions a line takes, the more lines the processor can wait for at once.
      if (prefetches) {
        for (std::ptrdiff_t x = 0; x < width - span; x += span) {
          PIXLANE_EACH for (const auto [in, operand, out] : rows) {
            __builtin_prefetch(in + x + fetch_distance / sizeof(T));
            __builtin_prefetch(operand + x + fetch_distance / sizeof(T));
            __builtin_prefetch(out + x + fetch_distance / sizeof(T));
          }
          map_span(x);
        }
      } else {
        for (std::ptrdiff_t x = 0; x < width - span; x += span) map_span(x);
      }
      map_span(width - span);
    }
  }

  Rule rule_;
  const Formula::Step& step_;
  primitives::Levels levels_;
};

}  // namespace pixlane::cpu::point::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
