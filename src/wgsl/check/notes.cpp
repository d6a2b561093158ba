#include "wgsl/check/notes.hpp"

#include <algorithm>

#include "wgsl/check/cost.hpp"
#include "wgsl/check/directives.hpp"
#include "wgsl/check/expressions.hpp"
#include "wgsl/check/operands.hpp"

namespace quire::wgsl::check {

namespace {

/// Without its quotes and escapes.
std::string format_in(const Context& context, const Expression& literal) {
  std::string format;
  for (u32 at = 1; at + 1 < literal.text.size(); ++at) {
    const std::string_view pair = literal.text.substr(at, 2);
    if (pair[0] != '\\' && pair[0] != '{' && pair[0] != '}') {
      format += pair[0];
      continue;
    }
    if (pair != "{}" && pair != "{{" && pair != "}}" && pair != "\\\"" && pair != "\\\\") {
      const u32 begin = literal.span.begin + at;
      context.fail(
          {begin, begin + 1},
          R"(a format has only {{}} for a value, and {{{{, }}}}, \" and \\ for those characters)");
    }
    format += pair == "{}" ? ir::place_of_value : pair[1];
    ++at;
  }
  return format;
}

void check_print(Context& context, const Expression& call, std::span<const Expression> arguments) {
  if (arguments.empty() || !arguments[0].is(Expression::Kind::string))
    context.fail(call.span, R"('print' takes a format first, as in print("at {{}}", x))");
  std::string format = format_in(context, arguments[0]);
  if (const auto places = std::ranges::count(format, ir::place_of_value);
      places + 1 != std::ssize(arguments)) {
    context.fail(call.span, "the format has {} for a value, but {} given",
                 places == 1 ? "1 place" : fmt::format("{} places", places),
                 arguments.size() == 2 ? "1 is" : fmt::format("{} are", arguments.size() - 1));
  }
  ir::Values values;
  u64 scalars = 0;
  for (const Expression& argument : arguments.subspan(1)) {
    Operand value = check_value(context, argument);
    if (!value.type->is_constructible)
      context.fail(value.span, "{} cannot be printed", value.type->name);
    make_concrete(context, value);
    values.push_back(value_of(context, value));
    scalars += value.type->scalar_count;
  }
  if (scalars > ir::limit::printed_scalars) {
    context.fail(call.span, "this prints {} scalars, over the limit of {} for a line", scalars,
                 ir::limit::printed_scalars);
  }
  count_operations(context, scalars * ir::limit::operations_a_note);
  context.at(call.span).emit(Op::print, nullptr, std::move(values))->name = std::move(format);
}

}  // namespace

bool is_print_or_assert(const Expression& called) {
  return called.declaration == nullptr && (called.text == "print" || called.text == "assert");
}

void check_print_or_assert(Context& context, const Expression& call) {
  const Expression& called = call.operands[0];
  const std::span arguments = std::span(call.operands).subspan(1);
  require_our_extensions(context, called.span, called.text);
  if (!called.operands.empty())
    context.fail(called.span, "'{}' takes no template list", called.text);
  count_operations(context, 4 * ir::limit::operations_a_note);
  if (called.text == "print") return check_print(context, call, arguments);
  if (arguments.size() != 1) context.fail(call.span, "'assert' takes one bool");
  const Operand holds = check_value(context, arguments[0], context.scalar(Scalar::boolean));
  ir::Value value = value_of(context, holds);
  context.at(call.span).emit(Op::assert_, nullptr, {value});
}

}  // namespace quire::wgsl::check
