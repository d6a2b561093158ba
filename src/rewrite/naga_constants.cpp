// naga 27 evaluates some constants wrongly or not at all. It also takes a constant vector for a
// flat list of scalars: one that holds other vectors aborts it, and one that holds a zero value
// such as `vec2f()` reaches the driver as invalid code, which loses the device.

#include "rewrite/passes.hpp"
#include "syntax/walk.hpp"

namespace quire::rewrite {

namespace {

class ConstantAdapter {
 public:
  explicit ConstantAdapter(const syntax::Source& source) : source_(source) {}

  void adapt(Expr& expr) {
    if (expr.stage != syntax::Stage::runtime && fold(expr)) return;
    const bool constructs = expr.kind == Expr::Kind::call && expr.operands[0].type != nullptr;
    if ((constructs && is_integer(expr.type->scalar) && expr.type->is_plain()) ||
        expr.builtin() == "clamp")
      check_halves(expr);
    for (Expr& operand : expr.operands) adapt(operand);

    const syntax::Type* type = expr.type;
    if (expr.stage == syntax::Stage::runtime || type == nullptr || !type->is_plain()) return;
    const std::size_t arguments = expr.operands.size() - 1;
    if (constructs && arguments == 0) {
      expr.operands.push_back({.text = type->scalar == syntax::Scalar::boolean ? "false" : "0"});
      changed_ = true;
    } else if (constructs && arguments > 1 && arguments < type->count) {
      flatten(expr);
    } else if (expr.is_part() && !is_abstract(type->scalar)) {
      // It may be a zero value, which a conversion spells out.
      expr = make_conversion(*type, std::move(expr));
      changed_ = true;
    }
  }

  [[nodiscard]] bool changed() const { return changed_; }

 private:
  /// naga has no constant bitcast or matrix product, and gives 1 for the sign of 0.0.
  bool fold(Expr& expr) {
    const bool beyond_naga =
        expr.builtin() == "bitcast" || expr.builtin() == "sign" || syntax::is_matrix_product(expr);
    const std::optional value = beyond_naga ? evaluate(expr) : std::nullopt;
    if (!value) return false;
    expr = make_constant(*value);
    return changed_ = true;
  }

  /// naga lets a constant f16 become infinite or NaN, and aborts when it converts or clamps that.
  void check_halves(const Expr& call) const {
    if (call.stage == syntax::Stage::runtime) return;
    for (const Expr& argument : std::span(call.operands).subspan(1)) {
      if (argument.type->scalar != syntax::Scalar::f16 || evaluate(argument)) continue;
      source_.fail(argument.span,
                   "this f16 constant is out of range, or could not be worked out; use f32");
    }
  }

  /// A swizzle's result is flat.
  void flatten(Expr& vector) {
    Expr flat{
        Expr::Kind::member, vector.span, std::string("xyzw", vector.type->count), {}, vector.type};
    flat.operands.push_back(std::move(vector));
    vector = std::move(flat);
    changed_ = true;
  }

  const syntax::Source& source_;
  bool changed_ = false;
};

}  // namespace

bool adapt_constants_to_naga(Module& module) {
  ConstantAdapter adapter(*module.source);
  for (Decl& decl : module.decls) syntax::each_root(decl, [&](Expr& root) { adapter.adapt(root); });
  return adapter.changed();
}

}  // namespace quire::rewrite
