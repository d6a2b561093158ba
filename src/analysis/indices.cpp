// Abstract interpretation of 32-bit integers over `Linear`. It follows only what cannot change:
// values, parameters, variables that are never written, and the counters of simple loops.

#include <algorithm>
#include <ranges>
#include <variant>

#include "analysis/parts.hpp"
#include "analysis/variables.hpp"

namespace quire::analysis {

using ir::Input;
using ir::Op;

Linear Linear::by_group(u32 width) const {
  const i64 last = per_thread * (width - 1);
  return {per_group, 0, low + std::min<i64>(last, 0), high + std::max<i64>(last, 0)};
}

std::optional<Linear> hull(const Linear& a, const Linear& b, u32 width) {
  if (a.per_group != b.per_group) return std::nullopt;
  if (a.per_thread != b.per_thread) return hull(a.by_group(width), b.by_group(width), width);
  return Linear{a.per_group, a.per_thread, std::min(a.low, b.low), std::max(a.high, b.high)};
}

namespace {

struct Unknown {};
struct Length {
  u32 resource;
};
/// An id of three axes, or a `construct` that has an operand for each part.
struct Composite {
  const ir::Instruction* made;
};
/// Of a value, or of what a pointer points to.
using Abstract = std::variant<Unknown, Linear, Length, Composite>;

/// Keeps every product of two terms within 64 bits.
constexpr i64 largest_term = i64{1} << 31;

Abstract bounded(const Linear& v) {
  const auto [least, most] = std::minmax({v.per_group, v.per_thread, v.low, v.high});
  return least >= -largest_term && most <= largest_term ? Abstract(v) : Unknown{};
}

Abstract between(i64 low, i64 high) { return bounded({0, 0, low, high}); }

std::optional<i64> exactly(const Abstract& value) {
  const auto* v = std::get_if<Linear>(&value);
  if (v == nullptr || v->per_group != 0 || v->per_thread != 0 || v->low != v->high) return {};
  return v->low;
}

Abstract scaled(const Abstract& value, i64 factor) {
  const auto* v = std::get_if<Linear>(&value);
  if (v == nullptr) return Unknown{};
  const auto [low, high] = std::minmax({v->low * factor, v->high * factor});
  return bounded({v->per_group * factor, v->per_thread * factor, low, high});
}

Abstract sum(const Abstract& left, const Abstract& right) {
  const auto* a = std::get_if<Linear>(&left);
  const auto* b = std::get_if<Linear>(&right);
  if (a == nullptr || b == nullptr) return Unknown{};
  return bounded({a->per_group + b->per_group, a->per_thread + b->per_thread, a->low + b->low,
                  a->high + b->high});
}

bool is_word(const ir::Type* type) {
  return type != nullptr && type->is(ir::Type::Kind::scalar) && is_integer(type->scalar) &&
         type->bytes == 4;
}

Abstract arithmetic(const ir::Instruction& result, const Abstract& left, const Abstract& right) {
  const std::optional a = exactly(left);
  const std::optional b = exactly(right);
  if (result.is(Op::add)) return sum(left, right);
  if (result.is(Op::subtract)) return sum(left, scaled(right, -1));
  if (result.is(Op::multiply) && a) return scaled(right, *a);
  if (result.is(Op::multiply) && b) return scaled(left, *b);
  // What follows does not hold modulo 2^32, so it needs constants that have not wrapped.
  if (!b || *b < 0 || *b > INT32_MAX) return Unknown{};
  const bool has_sign = is_signed(result.type->scalar);
  if (result.is(Op::shift_left) && *b < 31) return scaled(left, i64{1} << *b);
  if (result.is(Op::bit_and) || (result.is(Op::min) && !has_sign)) return between(0, *b);
  if (result.is(Op::remainder) && *b > 0) return between(has_sign ? 1 - *b : 0, *b - 1);
  return Unknown{};
}

class IndexAnalysis {
 public:
  IndexAnalysis(const ir::Module& module, Facts& facts)
      : size_(module.workgroup_size), facts_(facts), values_(module.instruction_count()) {
    for (ir::Value parameter : module.entry->parameters) {
      values_[parameter->id] = Composite{parameter};
      if (parameter->input() == Input::local_invocation_index)
        values_[parameter->id] = Linear{0, 1, 0, i64{width()} * (size_[1] * size_[2] - 1)};
    }
  }

  /// Its callers must have been analysed.
  void interpret(const ir::Function& function) { interpret(function.body, Variables(function)); }

 private:
  [[nodiscard]] u32 width() const { return size_[0]; }

  [[nodiscard]] Abstract of(ir::Value value) const {
    if (!value->is(Op::constant)) return values_[value->id].value_or(Unknown{});
    const auto known = is_word(value->type) ? ir::known_integer(*value) : std::nullopt;
    return known ? between(*known, *known) : Unknown{};
  }

  void interpret(std::span<ir::Instruction* const> code, const Variables& variables) {
    for (const ir::Instruction* instruction : code) {
      if (instruction->blocks.empty()) {
        note(*instruction, variables);
      } else if (!instruction->is(Op::loop) || !interpret_counted(*instruction, variables)) {
        for (const ir::Block& inner : instruction->blocks) interpret(inner, variables);
      }
    }
  }

  bool interpret_counted(const ir::Instruction& loop, const Variables& variables) {
    const std::optional counter = variables.counter_of(loop);
    if (!counter) return false;
    values_[counter->variable->id] = between(counter->first, counter->last);
    interpret(counter->work, variables);
    values_[counter->variable->id].reset();
    return true;
  }

  // Kept out of the recursion above, whose frames must be small.
  [[gnu::noinline]] void note(const ir::Instruction& instruction, const Variables& variables) {
    if (instruction.is(Op::call)) {
      pass_arguments(instruction);
    } else if (instruction.is(Op::element) &&
               instruction.operands[0]->type->element->runtime_sized) {
      record_access(instruction);
    } else if (is_comparison(instruction.op)) {
      record_length_test(instruction);
    } else if (!instruction.is(Op::var) || !variables.is_written(instruction)) {
      values_[instruction.id] = result_of(instruction);
    }
  }

  [[nodiscard]] Abstract result_of(const ir::Instruction& instruction) const {
    const ir::Values& operands = instruction.operands;
    if (operands.empty()) return Unknown{};
    const Abstract first = of(operands[0]);
    switch (instruction.op) {
      case Op::let:
      case Op::var:
      case Op::load: return first;
      case Op::member: return part(first, instruction.index());
      case Op::element: return part(first, exactly(of(operands[1])).value_or(-1));
      case Op::construct:
        if (operands.size() != instruction.type->part_count()) return Unknown{};
        return Composite{&instruction};
      case Op::array_length: return Length{ir::binding_of(operands[0]).value()};
      default: break;
    }
    if (!is_word(instruction.type)) return Unknown{};
    if (operands.size() == 2) return arithmetic(instruction, first, of(operands[1]));
    if (instruction.is(Op::negate)) return scaled(first, -1);
    // Between i32 and u32 the bits stay. A length's meaning in a comparison would not.
    const bool keeps_bits = instruction.is(Op::convert) || instruction.is(Op::bitcast);
    return keeps_bits && std::holds_alternative<Linear>(first) ? first : Unknown{};
  }

  [[nodiscard]] Abstract part(const Abstract& whole, i64 index) const {
    const auto* composite = std::get_if<Composite>(&whole);
    if (composite == nullptr || index < 0 || index >= composite->made->type->part_count())
      return Unknown{};
    const auto place = static_cast<std::size_t>(index);
    if (composite->made->is(Op::construct)) return of(composite->made->operands[place]);
    const Input input = composite->made->input();
    if (input == Input::local_invocation_id)
      return place == 0 ? Linear{0, 1, 0, 0} : between(0, size_[place] - 1);
    if (input == Input::global_invocation_id && place == 0) return Linear{width(), 1, 0, 0};
    if (input == Input::workgroup_id && place == 0) return Linear{1, 0, 0, 0};
    return Unknown{};
  }

  void pass_arguments(const ir::Instruction& call) {
    for (std::size_t i = 0; i < call.operands.size(); ++i) {
      std::optional<Abstract>& parameter = values_[call.callee().parameters[i]->id];
      parameter = parameter ? join(*parameter, of(call.operands[i])) : of(call.operands[i]);
    }
  }

  [[nodiscard]] Abstract join(const Abstract& left, const Abstract& right) const {
    const auto* a = std::get_if<Linear>(&left);
    const auto* b = std::get_if<Linear>(&right);
    const auto both = a != nullptr && b != nullptr ? hull(*a, *b, width()) : std::nullopt;
    return both ? bounded(*both) : Unknown{};
  }

  void record_access(const ir::Instruction& element) {
    ResourceFacts& facts = facts_.resources[ir::binding_of(element.operands[0]).value()];
    ir::Value index = element.operands[1];
    facts.signed_index |= index->type->scalar == ir::Scalar::i32;
    if (facts.free_access) return;
    const Abstract reach = facts.reach ? join(*facts.reach, of(index)) : of(index);
    const auto* linear = std::get_if<Linear>(&reach);
    facts.reach.reset();
    if (linear != nullptr && linear->per_group >= 0) {
      facts.reach = *linear;
    } else {
      facts.free_access = element.span;
    }
  }

  /// The usual `if i >= arrayLength(&a) { return; }` keeps the compiler from overlapping the loads
  /// of one repeat with the next, so the interior does without it.
  void record_length_test(const ir::Instruction& test) {
    if (test.is(Op::equal) || test.is(Op::not_equal)) return;
    const bool length_is_last = test.is(Op::less) || test.is(Op::greater_equal);
    const Abstract index = of(test.operands[length_is_last ? 0 : 1]);
    const Abstract length = of(test.operands[length_is_last ? 1 : 0]);
    const auto* linear = std::get_if<Linear>(&index);
    const auto* array = std::get_if<Length>(&length);
    if (linear == nullptr || array == nullptr || linear->per_group <= 0) return;
    facts_.length_tests.push_back({array->resource, linear->by_group(width()), test.id,
                                   test.is(Op::less) || test.is(Op::greater)});
  }

  std::array<u32, 3> size_;
  Facts& facts_;
  /// By id. A parameter has nothing until its first call.
  std::vector<std::optional<Abstract>> values_;
};

}  // namespace

void find_indices(const ir::Module& module, Functions functions, Facts& facts) {
  IndexAnalysis analysis(module, facts);
  for (const ir::Function* function : std::views::reverse(functions)) analysis.interpret(*function);
}

}  // namespace quire::analysis
