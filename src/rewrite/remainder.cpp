// naga gives Vulkan a signed remainder, which Vulkan leaves undefined if either side is negative.
// Division has no such gap.

#include <set>

#include "rewrite/passes.hpp"
#include "syntax/walk.hpp"

namespace quire::rewrite {

void divide_for_remainders(Module& module) {
  std::set<std::string> helpers;
  const auto replace = [&](Expr& expr) {
    if (expr.kind != Expr::Kind::binary || expr.text != "%" || expr.type == nullptr ||
        expr.stage != syntax::Stage::runtime || !is_signed(expr.type->scalar)) {
      return;
    }
    const syntax::Type& type = *expr.type;
    const std::string name = fmt::format("quire_remainder{}_{}", type.count, type.bytes);
    helpers.insert(fmt::format(
        "fn {0}(a: {1}, b: {1}) -> {1} {{ return select(a - a / b * b, {1}(0), b == {1}(0)); }}",
        name, type.name));
    // One side of a vector's remainder may be a scalar.
    for (Expr& side : expr.operands) {
      if (side.type != &type) side = make_conversion(type, std::move(side));
    }
    expr = make_call(name, std::move(expr.operands), expr.span);
    expr.type = &type;
  };
  for (Decl& decl : module.decls) syntax::each_expr(decl, replace);
  for (const std::string& helper : helpers) append_declarations(module, helper);
}

}  // namespace quire::rewrite
