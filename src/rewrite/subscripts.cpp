// A driver tests an access only against the edge of its binding, if that. An index into a part of
// fixed size could then reach another member, another element, or the rest of a slice's page.

#include "rewrite/passes.hpp"
#include "syntax/parser.hpp"
#include "syntax/walk.hpp"

namespace quire::rewrite {

namespace {

/// The edge that a driver tests may be rounded up, and an offset may wrap round, so a stray index
/// is sent to one place well past the edge.
constexpr std::string_view past_the_edge = R"(
fn quire_or_past(index: u32, count: u32) -> u32 { return select(count + 256u, index, index < count); })";

/// Whether nothing of the resource comes after this part of it.
bool ends_resource(const Expr& part) {
  if (part.kind != Expr::Kind::member) return part.kind == Expr::Kind::name;
  const std::vector<syntax::Type::Member>& members = part.operands[0].type->members;
  return !members.empty() && members.back().name == part.text && ends_resource(part.operands[0]);
}

}  // namespace

void confine_subscripts(Module& module, const Entry& entry) {
  const syntax::Type& word = *module.semantics->types.scalar(syntax::Scalar::u32);
  bool uses_helper = false;
  const auto confine = [&](Expr& expr) {
    if (expr.kind != Expr::Kind::index || !expr.is_reference || is_element(expr) ||
        expr.operands[1].stage == syntax::Stage::constant || !entry.resource_of(expr)) {
      return;
    }
    const syntax::Type& whole = *expr.operands[0].type;
    // Surplus invocations often run off the end of such an array, and must not hit its last
    // element.
    const bool may_miss = whole.is(syntax::Type::Kind::array) && ends_resource(expr.operands[0]);
    uses_helper |= may_miss;
    Expr& subscript = expr.operands[1];
    const syntax::Span span = subscript.span;
    std::vector<Expr> arguments;
    arguments.push_back(subscript.type == &word ? std::move(subscript)
                                                : make_conversion(word, std::move(subscript)));
    arguments.push_back({.text = fmt::format("{}u", whole.count - (may_miss ? 0 : 1))});
    subscript = make_call(may_miss ? "quire_or_past" : "min", std::move(arguments), span);
    subscript.type = &word;
  };
  for (Decl& decl : module.decls) syntax::each_expr(decl, confine);
  if (uses_helper) append_declarations(module, past_the_edge);
}

}  // namespace quire::rewrite
