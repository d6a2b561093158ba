// Abstract interpretation of integer expressions over `Linear`. It follows only what cannot change:
// lets, parameters, variables that are never assigned, and the counters of simple for loops.

#include <algorithm>
#include <unordered_map>
#include <variant>

#include "rewrite/passes.hpp"
#include "syntax/walk.hpp"

namespace quire::rewrite {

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
/// A builtin vector, or with a parameter set, the struct that brings the builtins in.
struct Ids {
  std::string_view builtin;
  const Decl* parameter = nullptr;
};
using Abstract = std::variant<Unknown, Linear, Length, Ids>;

/// Keeps every product of two terms within 64 bits.
constexpr i64 largest_term = i64{1} << 31;

Abstract bounded(const Linear& v) {
  const auto [least, most] = std::minmax({v.per_group, v.per_thread, v.low, v.high});
  return least >= -largest_term && most <= largest_term ? Abstract(v) : Unknown{};
}

Abstract between(i64 low, i64 high) { return bounded({0, 0, low, high}); }

std::optional<i64> constant(const Abstract& value) {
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

bool is_word(const syntax::Type* type) {
  return type != nullptr && type->is(syntax::Type::Kind::scalar) &&
         (type->scalar == syntax::Scalar::u32 || type->scalar == syntax::Scalar::i32 ||
          type->scalar == syntax::Scalar::abstract_int);
}

/// An integer literal that initializes a float or a wider integer is no longer a word.
Abstract as_type(const Abstract& value, const syntax::Type* type) {
  return std::holds_alternative<Linear>(value) && !is_word(type) ? Unknown{} : value;
}

Abstract arithmetic(const Expr& expr, const Abstract& left, const Abstract& right) {
  const std::optional a = constant(left);
  const std::optional b = constant(right);
  const std::string_view op = expr.kind == Expr::Kind::call ? expr.builtin() : expr.text;
  const bool is_unsigned = expr.type->scalar == syntax::Scalar::u32;
  if (op == "+") return sum(left, right);
  if (op == "-") return sum(left, scaled(right, -1));
  if (op == "*" && a) return scaled(right, *a);
  if (op == "*" && b) return scaled(left, *b);
  // What follows does not hold modulo 2^32, so it needs constants that have not wrapped.
  if (!b || *b < 0 || *b > INT32_MAX) return Unknown{};
  if (op == "<<" && *b < 31) return scaled(left, i64{1} << *b);
  if (op == "&" || (op == "min" && is_unsigned)) return between(0, *b);
  if (op == "%" && *b > 0) return between(is_unsigned ? 0 : 1 - *b, *b - 1);
  return Unknown{};
}

class IndexAnalysis {
 public:
  IndexAnalysis(const Module& module, const Entry& entry, Facts& facts)
      : entry_(entry), facts_(facts), inputs_(inputs_of(module, entry)) {
    for (const Input& input : inputs_) {
      values_[input.parameter->symbol] = input.parameter == input.declaration
                                             ? builtin(input.builtin)
                                             : Ids{.builtin = {}, .parameter = input.parameter};
    }
  }

  /// Callers must have been analysed.
  void statement(Stmt& stmt) {
    std::span children = stmt.children;
    if (stmt.kind == Stmt::Kind::for_loop) statement(children[0]);
    Abstract last;
    for (Expr& expr : own_expressions(stmt)) last = expression(expr);
    if (!stmt.declared.empty() && stmt.declared[0].symbol->mutations == 0) {
      values_[stmt.declared[0].symbol] = as_type(last, stmt.declared[0].symbol->type);
    }
    if (stmt.kind == Stmt::Kind::for_loop) {
      statement(children[1]);
      if (const std::optional counter = counter_of(stmt))
        values_[counter->symbol] = between(counter->first, counter->last);
      children = children.last(1);
    }
    for (Stmt& child : children) statement(child);
  }

 private:
  [[nodiscard]] u32 width() const { return entry_.size[0]; }

  [[nodiscard]] Abstract builtin(std::string_view name) const {
    if (name != "local_invocation_index") return Ids{name};
    return Linear{0, 1, 0, i64{width()} * (entry_.size[1] * entry_.size[2] - 1)};
  }

  [[nodiscard]] Abstract part(const Abstract& whole, std::string_view name) const {
    const auto* ids = std::get_if<Ids>(&whole);
    if (ids == nullptr) return Unknown{};
    for (const Input& input : inputs_) {
      if (input.parameter == ids->parameter && input.declaration->name == name) {
        return builtin(input.builtin);
      }
    }
    const std::size_t axis = name.size() == 1 ? std::string_view("xyzwrgb").find(name) % 4 : 3;
    if (ids->builtin == "local_invocation_id" && axis < 3) {
      return axis == 0 ? Linear{0, 1, 0, 0} : between(0, entry_.size[axis] - 1);
    }
    if (ids->builtin == "global_invocation_id" && axis == 0) return Linear{width(), 1, 0, 0};
    if (ids->builtin == "workgroup_id" && axis == 0) return Linear{1, 0, 0, 0};
    return Unknown{};
  }

  Abstract expression(Expr& expr) {
    if (expr.stage != syntax::Stage::runtime) {
      const auto known = is_word(expr.type) ? evaluate_integer(expr) : std::nullopt;
      return known ? between(*known, *known) : Unknown{};
    }
    if (expr.kind == Expr::Kind::name) {
      const auto found = values_.find(expr.symbol);
      return found == values_.end() ? Unknown{} : found->second;
    }
    if (expr.kind == Expr::Kind::call) return call(expr);
    const Abstract left = expression(expr.operands[0]);
    if (expr.kind == Expr::Kind::member) return part(left, expr.text);
    if (expr.kind == Expr::Kind::unary) return expr.text == "-" ? scaled(left, -1) : Unknown{};
    const Abstract right = expression(expr.operands[1]);
    if (expr.kind == Expr::Kind::index) {
      if (is_element(expr)) record_access(expr, right);
      return constant(right) == 0 ? part(left, "x") : Unknown{};
    }
    if (is_word(expr.type)) return arithmetic(expr, left, right);
    if (expr.text == "<" || expr.text == ">=")
      mark_length_test(expr, left, right, expr.text == "<");
    else if (expr.text == ">" || expr.text == "<=")
      mark_length_test(expr, right, left, expr.text == ">");
    return Unknown{};
  }

  Abstract call(Expr& expr) {
    std::vector<Abstract> arguments;
    for (Expr& argument : std::span(expr.operands).subspan(1)) {
      arguments.push_back(expression(argument));
    }
    if (const Symbol* called = syntax::callee(expr)) {
      for (std::size_t i = 0; i < arguments.size(); ++i) {
        const Abstract given = as_type(arguments[i], called->parameters[i]->type);
        const auto [place, added] = values_.try_emplace(called->parameters[i], given);
        if (!added) place->second = join(place->second, given);
      }
      return Unknown{};
    }
    if (expr.builtin() == "arrayLength") {
      return Length{entry_.resource_of(expr.operands[1].operands[0]).value()};
    }
    if (!is_word(expr.type) || arguments.empty()) return Unknown{};
    if (arguments.size() == 2) return arithmetic(expr, arguments[0], arguments[1]);
    // Between i32 and u32 the bits stay. A length's meaning in a comparison would not.
    const bool converts = expr.operands[0].type != nullptr || expr.builtin() == "bitcast";
    return converts && std::holds_alternative<Linear>(arguments[0]) ? arguments[0] : Unknown{};
  }

  [[nodiscard]] Abstract join(const Abstract& left, const Abstract& right) const {
    const auto* a = std::get_if<Linear>(&left);
    const auto* b = std::get_if<Linear>(&right);
    const auto both = a != nullptr && b != nullptr ? hull(*a, *b, width()) : std::nullopt;
    return both ? bounded(*both) : Unknown{};
  }

  void record_access(const Expr& element, const Abstract& index) {
    ResourceFacts& facts = facts_.resources[entry_.resource_of(element).value()];
    facts.signed_index |= element.operands[1].type->scalar == syntax::Scalar::i32;
    if (facts.free_access) return;
    const Abstract reach = facts.reach ? join(*facts.reach, index) : index;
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
  void mark_length_test(Expr& test, const Abstract& index, const Abstract& length, bool in_range) {
    const auto* linear = std::get_if<Linear>(&index);
    const auto* of = std::get_if<Length>(&length);
    if (linear == nullptr || of == nullptr || linear->per_group <= 0 || may_have_effect(test))
      return;
    facts_.length_tests.push_back({of->resource, linear->by_group(width())});
    Expr interior = make_name("quire_interior");
    test = in_range ? make_binary("||", std::move(interior), std::move(test))
                    : make_binary("&&", make_unary("!", std::move(interior)), std::move(test));
  }

  const Entry& entry_;
  Facts& facts_;
  std::vector<Input> inputs_;
  std::unordered_map<const Symbol*, Abstract> values_;
};

}  // namespace

void analyze_indices(Module& module, const Entry& entry, Facts& facts) {
  IndexAnalysis analysis(module, entry, facts);
  const std::vector<std::size_t>& order = module.semantics->order;
  for (auto place = order.rbegin(); place != order.rend(); ++place) {
    for (Stmt& block : module.decls[*place].body) analysis.statement(block);
  }
}

}  // namespace quire::rewrite
