#include "wgsl/check/operands.hpp"

#include <algorithm>

#include "wgsl/check/cost.hpp"
#include "wgsl/check/tolerated.hpp"
#include "wgsl/constants/evaluate.hpp"

namespace quire::wgsl::check {

namespace {

/// The shared constant that a `const` already has for this type, or null.
ir::Value shared_constant(const Symbol* named, const Type* type) {
  if (named == nullptr) return nullptr;
  const auto found = std::ranges::find(named->constants, type, &ir::Instruction::type);
  return found == named->constants.end() ? nullptr : *found;
}

struct Fault {
  Phase phase;
  std::string reason;
};

/// Applies the rules that hold when only some operands are early. A fault belongs to the first
/// phase that shows it.
std::optional<Fault> fault_in_arguments(Op op, std::span<const Operand> operands) {
  for (const Phase phase : {Phase::constant, Phase::override}) {
    if (std::ranges::find(operands, phase, &Operand::phase) == operands.end()) continue;
    std::vector<const Type*> types(operands.size());
    std::vector<const ir::Constant*> values(operands.size());
    for (std::size_t i = 0; i < operands.size(); ++i) {
      types[i] = operands[i].type;
      if (operands[i].phase <= phase) values[i] = operands[i].known.get();
    }
    try {
      check_arguments(op, types, values);
    } catch (const Undefined& undefined) {
      return Fault{phase, undefined.reason};
    }
  }
  return std::nullopt;
}

/// A number just past a float's largest, as the usual 3.4028235e38 is, is tolerated.
ir::Constant converted(Context& context, const Operand& operand, const Type* type) {
  try {
    return convert(*operand.known, type, /*strict=*/true);
  } catch (const Undefined& undefined) {
    ir::Constant rounded = convert(*operand.known, type);
    context.evaluation_fault(operand.phase, operand.span, undefined.reason, Cause::conversion);
    return rounded;
  }
}

ir::Constant fold(Context& context, Op op, const Type* result, std::span<const Operand> operands) {
  if (op == Op::convert) return converted(context, operands[0], result);
  std::vector<ir::Constant> values;
  values.reserve(operands.size());
  for (const Operand& operand : operands) values.push_back(*operand.known);
  return evaluate(op, result, values);
}

}  // namespace

Operand early_operand(ir::Constant value, Span span, Phase phase) {
  const Type* type = value.type;
  return {.type = type,
          .span = span,
          .phase = phase,
          .known = std::make_shared<const ir::Constant>(std::move(value))};
}

Operand runtime_operand(ir::Value value, Span span) {
  return {.type = value->type, .span = span, .value = value};
}

Operand reference_to(ir::Value pointer, Span span) {
  return {.type = pointer->type->element, .span = span, .is_reference = true, .value = pointer};
}

std::optional<i64> known_integer(const Operand& operand) {
  if (!operand.known) return std::nullopt;
  const i64 value = operand.known->scalars[0].integer;
  return value < 0 && is_unsigned(operand.type->scalar) ? INT64_MAX : value;
}

Phase latest_phase(std::span<const Operand> operands) {
  Phase latest = Phase::constant;
  for (const Operand& operand : operands) latest = std::max(latest, operand.phase);
  return latest;
}

bool are_known(std::span<const Operand> operands) {
  return std::ranges::all_of(operands, [](const Operand& one) { return one.known != nullptr; });
}

std::string describe_types(std::span<const Operand> operands) {
  constexpr std::size_t most_shown = 16;
  std::string text;
  for (const Operand& operand : operands.first(std::min(operands.size(), most_shown))) {
    text += (text.empty() ? "" : ", ") + operand.type->name;
  }
  return fmt::format("({}{})", text, operands.size() > most_shown ? ", ..." : "");
}

void require_whole_access(const Context& context, const Operand& operand) {
  if (operand.type->is(Type::Kind::atomic)) {
    context.fail(operand.span,
                 "{} can be used only through the atomic functions, such as atomicLoad",
                 operand.type->name);
  }
  if (!(operand.type->override_sized ? operand.type->element : operand.type)->is_constructible) {
    context.fail(operand.span, "{} cannot be read or written as a whole; '&' gives a pointer to it",
                 operand.type->name);
  }
  limit_value(context, operand.type, operand.span);
}

void load(Context& context, Operand& operand) {
  if (!operand.is_reference) return;
  require_whole_access(context, operand);
  ir::Value value = operand.type->override_sized ? load_override_sized(context, operand)
                                                 : context.at(operand.span).load(operand.value);
  operand = runtime_operand(value, operand.span);
}

void convert_to(Context& context, Operand& operand, const Type* type) {
  if (operand.type == type) return;
  if (!context.types().converts(operand.type, type)) {
    context.fail(operand.span, "expected {}, found {}", type->name, operand.type->name);
  }
  operand.type = type;
  if (!operand.known) return;
  try {
    operand.known = std::make_shared<const ir::Constant>(converted(context, operand, type));
  } catch (const Undefined& undefined) {
    context.evaluation_fault(operand.phase, operand.span, undefined.reason);
    operand.known = nullptr;
  }
}

void make_concrete(Context& context, Operand& operand) {
  convert_to(context, operand, context.types().concrete(operand.type));
}

ir::Value value_of(Context& context, const Operand& operand) {
  if (operand.phase == Phase::runtime) return operand.value;
  ir::Builder& builder = context.at(operand.span);
  // The kernel will be refused, or else this never runs.
  if (!operand.known) return builder.let("", builder.zero(operand.type));
  if (ir::Value shared = shared_constant(operand.named, operand.type)) return shared;
  ir::Value made = builder.constant(operand.known);
  if (operand.named != nullptr) {
    operand.named->constants.push_back(ir::named(std::string(operand.named->name), made));
  }
  return made;
}

ir::Value opaque_value_of(Context& context, const Operand& operand) {
  ir::Value value = value_of(context, operand);
  return value->is(Op::constant) ? context.at(operand.span).let("", value) : value;
}

Operand compute(Context& context, Op op, const Type* result, std::span<const Operand> operands,
                Span span) {
  const bool can_fold = op == Op::convert || is_evaluable(op);
  const Phase phase = can_fold ? latest_phase(operands) : Phase::runtime;
  std::optional<Fault> fault;
  if (is_evaluable(op)) fault = fault_in_arguments(op, operands);
  if (!fault && phase != Phase::runtime) {
    if (!are_known(operands)) return {.type = result, .span = span, .phase = phase};
    try {
      return early_operand(fold(context, op, result, operands), span, phase);
    } catch (const Undefined& undefined) {
      fault = {phase, undefined.reason};
    }
  }

  if (fault) {
    // What has no value as a constant has one at run time, where a fault that is tolerated goes.
    const bool waits =
        phase == Phase::runtime ||
        (context.evaluation.may_wait && fault->phase < context.evaluation.skipped_from &&
         std::ranges::none_of(
             operands, [](const Operand& o) { return is_abstract(o.type->scalar); }));
    std::optional shifted = waits ? std::nullopt : wide_shift(op, operands);
    context.evaluation_fault(
        fault->phase, span, std::move(fault->reason),
        waits || shifted ? std::optional(Cause::undefined_constant) : std::nullopt);
    if (shifted) return early_operand(std::move(*shifted), span, phase);
    if (!waits) return {.type = result, .span = span, .phase = phase};
  }
  ir::Values values;
  values.reserve(operands.size());
  for (const Operand& operand : operands) {
    values.push_back(fault ? opaque_value_of(context, operand) : value_of(context, operand));
  }
  return runtime_operand(context.at(span).emit(op, result, std::move(values)), span);
}

}  // namespace quire::wgsl::check
