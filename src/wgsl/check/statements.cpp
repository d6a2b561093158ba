#include "wgsl/check/statements.hpp"

#include <algorithm>
#include <unordered_set>

#include "wgsl/check/assignments.hpp"
#include "wgsl/check/attributes.hpp"
#include "wgsl/check/calls.hpp"
#include "wgsl/check/cost.hpp"
#include "wgsl/check/directives.hpp"
#include "wgsl/check/expressions.hpp"
#include "wgsl/check/operands.hpp"
#include "wgsl/check/variables.hpp"

namespace quire::wgsl::check {

namespace {

/// The ways in which control can leave a statement, which the specification calls its behavior.
struct Exits {
  bool next = false;
  bool breaks = false;
  bool continues = false;
  bool returns = false;

  void operator|=(Exits other) {
    next |= other.next;
    breaks |= other.breaks;
    continues |= other.continues;
    returns |= other.returns;
  }
};

constexpr Exits goes_on{.next = true};

/// The jumps that may stand at a place.
struct Jumps {
  bool may_break = false;
  bool may_continue = false;
  bool in_continuing = false;
};

class BodyChecker {
 public:
  BodyChecker(Context& context, const Type* result)
      : context_(context), builder_(context.builder), result_(result) {}

  Exits check(const Statement& statement) {
    count_operations(context_, 1);
    const Scoped filtered(context_.severities, severities_in(statement));
    switch (statement.kind) {
      case Kind::block: return sequence(statement.children);
      case Kind::if_: return if_else(statement);
      case Kind::switch_: return switch_on(statement);
      case Kind::loop: return loop(statement);
      case Kind::for_: return for_loop(statement);
      case Kind::break_:
      case Kind::continue_: return break_or_continue(statement);
      case Kind::break_if: return break_if(statement);
      case Kind::return_: return return_from(statement);
      default: simple(statement); return goes_on;
    }
  }

 private:
  using Kind = Statement::Kind;

  Severities severities_in(const Statement& statement) {
    check_placement(context_, statement.attributes, {Attribute::Kind::diagnostic}, "a statement");
    return filtered_by(context_, statement.attributes);
  }

  /// What cannot be reached is checked all the same, and set aside.
  void unreachable(const ir::Builder::Fill& fill) {
    const ir::Block block = builder_.gather(fill);
    ir::Block& all = context_.unreachable.back();
    all.insert(all.end(), block.begin(), block.end());
  }

  Exits sequence(std::span<const Statement> statements) {
    Exits exits = goes_on;
    for (; !statements.empty() && exits.next; statements = statements.subspan(1)) {
      exits.next = false;
      exits |= check(statements.front());
    }
    if (statements.empty()) return exits;
    unreachable([&] {
      for (const Statement& statement : statements) check(statement);
    });
    return exits;
  }

  void simple(const Statement& statement) {
    switch (statement.kind) {
      case Kind::empty: break;
      case Kind::declaration: check_local(context_, statement.declared[0]); break;
      case Kind::call: check_call_for_effect(context_, statement.expressions[0]); break;
      case Kind::phony: {
        Operand ignored = check_value(context_, statement.expressions[0]);
        make_concrete(context_, ignored);
        break;
      }
      case Kind::discard:
        context_.restrict_to(ShaderStage::fragment, statement.span, name_of(Op::discard));
        context_.at(statement.span).emit(Op::discard, nullptr);
        break;
      default: check_assignment(context_, statement);
    }
  }

  /// Leaves the builder marking what it makes with the condition's span.
  ir::Value condition(const Statement& statement) {
    const Operand given =
        check_value(context_, statement.expressions[0], context_.scalar(Scalar::boolean));
    ir::Value value = value_of(context_, given);
    builder_.span = given.span;
    return value;
  }

  Exits if_else(const Statement& statement) {
    Exits exits;
    const bool has_else = statement.children.size() == 2;
    builder_.if_(
        condition(statement), [&] { exits |= check(statement.children[0]); },
        [&] { exits |= has_else ? check(statement.children[1]) : goes_on; });
    return exits;
  }

  /// Converts the selector to the type that it shares with the cases, and gives each clause's.
  ir::Cases check_cases(Operand& selector, std::span<const Statement> clauses) {
    Operands all;
    const Type* type = selector.type;
    for (const Statement& clause : clauses) {
      for (const Expression& value : clause.expressions) {
        const Type* given = all.emplace_back(early_value(context_, value, Phase::constant)).type;
        if (is_abstract(type->scalar) && given->is_integer_scalar()) type = given;
      }
    }
    type = context_.types().concrete(type);
    if (type != context_.scalar(Scalar::i32) && type != context_.scalar(Scalar::u32)) {
      context_.fail(selector.span, "a switch needs an i32 or a u32, not {}", type->name);
    }
    convert_to(context_, selector, type);

    ir::Cases cases;
    std::unordered_set<i64> seen;
    auto next = all.begin();
    for (const Statement& clause : clauses) {
      std::vector<i64>& values = cases.emplace_back();
      for (; values.size() < clause.expressions.size(); ++next) {
        convert_to(context_, *next, type);
        if (!seen.insert(values.emplace_back(known_integer(*next).value_or(0))).second) {
          context_.diagnostics.fail_if_used(next->span, "the case {} is repeated", values.back());
        }
      }
    }
    return cases;
  }

  Exits switch_on(const Statement& statement) {
    const Statement& body = statement.children[0];
    const std::span clauses = body.children;
    const auto defaults = std::ranges::count(clauses, Kind::default_clause, &Statement::kind);
    if (defaults != 1) {
      context_.diagnostics.fail_if_used(statement.span, "a switch needs one 'default', not {}",
                                        defaults);
    }
    Operand selector = check_value(context_, statement.expressions[0]);
    ir::Cases values = check_cases(selector, clauses);
    ir::Value value = value_of(context_, selector);
    ir::Value made = context_.at(selector.span).emit(Op::switch_, nullptr, {value});

    const Scoped filtered(context_.severities, severities_in(body));
    const Scoped breakable(jumps_.may_break, true);
    Exits exits{.next = defaults == 0};
    ir::Cases cases;
    ir::Block otherwise;
    for (std::size_t i = 0; i < clauses.size(); ++i) {
      ir::Block block = builder_.gather([&] { exits |= check(clauses[i].children[0]); });
      if (clauses[i].is(Kind::default_clause)) {
        otherwise = std::move(block);
      } else {
        made->blocks.push_back(std::move(block));
        cases.push_back(std::move(values[i]));
      }
    }
    made->blocks.push_back(std::move(otherwise));
    made->detail = std::move(cases);
    exits.next |= std::exchange(exits.breaks, false);
    return exits;
  }

  /// `continuing` may be null.
  Exits repeat(const Statement& whole, const std::function<Exits()>& check_body,
               const Statement* continuing) {
    Exits body;
    Exits after;
    const auto check_continuing = [&] {
      const Scoped allowed(jumps_, {.in_continuing = true});
      if (continuing != nullptr) after = check(*continuing);
    };
    ir::Block before;
    const Scoped innermost(context_.before_loop, &before);
    const ir::Block made = builder_.gather([&] {
      builder_.span = whole.span;
      builder_.loop(
          [&] {
            const Scoped allowed(jumps_, {true, true, jumps_.in_continuing});
            body = check_body();
          },
          [&] {
            body.next || body.continues ? check_continuing() : unreachable(check_continuing);
          });
    });
    for (ir::Value variable : before) builder_.keep(*variable);
    builder_.keep(*made[0]);

    const bool only_returns = body.returns && !body.next && !body.breaks && !body.continues;
    const Exits exits{.next = body.breaks || (after.breaks && !only_returns),
                      .returns = body.returns};
    if (!exits.next && !exits.returns) {
      context_.diagnostics.tolerate(Cause::endless_loop, whole.span, "this loop never ends");
    }
    return exits;
  }

  Exits loop(const Statement& statement) {
    const Statement& body = statement.children[0];
    const Scoped filtered(context_.severities, severities_in(body));
    std::span<const Statement> statements = body.children;
    const Statement* continuing = nullptr;
    if (!statements.empty() && statements.back().is(Kind::continuing)) {
      continuing = statements.back().children.data();
      statements = statements.first(statements.size() - 1);
    }
    return repeat(statement, [&] { return sequence(statements); }, continuing);
  }

  Exits for_loop(const Statement& statement) {
    check(statement.children[0]);
    const auto check_body = [&] {
      const bool has_condition = !statement.expressions.empty();
      if (has_condition) {
        builder_.if_(condition(statement), {}, [&] { builder_.emit(Op::break_, nullptr); });
      }
      Exits exits = check(statement.children[2]);
      exits.breaks |= has_condition;
      return exits;
    };
    return repeat(statement, check_body, &statement.children[1]);
  }

  Exits break_or_continue(const Statement& statement) {
    const bool breaks = statement.is(Kind::break_);
    const Op op = breaks ? Op::break_ : Op::continue_;
    if (breaks ? jumps_.may_break : jumps_.may_continue) {
      context_.at(statement.span).emit(op, nullptr);
      return {.breaks = breaks, .continues = !breaks};
    }
    if (jumps_.in_continuing) return refuse_leaving_continuing(statement, op);
    context_.diagnostics.fail_if_used(statement.span, "'{}' must be inside a loop{}", name_of(op),
                                      breaks ? " or a switch" : "");
    return goes_on;
  }

  Exits refuse_leaving_continuing(const Statement& statement, Op op) {
    context_.diagnostics.fail_if_used(statement.span, "'{}' cannot leave a 'continuing' block{}",
                                      name_of(op), op == Op::break_ ? "; use 'break if'" : "");
    return goes_on;
  }

  Exits break_if(const Statement& statement) {
    builder_.emit(Op::break_if, nullptr, {condition(statement)});
    return {.next = true, .breaks = true};
  }

  Exits return_from(const Statement& statement) {
    if (statement.expressions.empty() != (result_ == nullptr)) {
      context_.fail(statement.span, "this function returns {}",
                    result_ != nullptr ? result_->name : "nothing");
    }
    ir::Value value = nullptr;
    if (result_ != nullptr) {
      value = value_of(context_, check_value(context_, statement.expressions[0], result_));
    }
    if (jumps_.in_continuing) return refuse_leaving_continuing(statement, Op::return_);
    context_.at(statement.span).return_(value);
    return {.returns = true};
  }

  Context& context_;
  ir::Builder& builder_;
  const Type* result_;
  Jumps jumps_;
};

}  // namespace

void check_body(Context& context, const Declaration& function, const Type* result) {
  if (BodyChecker(context, result).check(function.body[0]).next && result != nullptr) {
    context.diagnostics.fail_if_used(
        function.span, "'{}' can reach its end without returning a value", function.name);
  }
}

}  // namespace quire::wgsl::check
