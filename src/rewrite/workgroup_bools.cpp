// naga lays a bool out as one byte, and NVIDIA's driver then loses those in workgroup memory. So a
// workgroup variable holds a u32 for each, and values are converted as they are loaded and stored.

#include <algorithm>
#include <map>
#include <set>

#include "rewrite/passes.hpp"
#include "syntax/parser.hpp"
#include "syntax/walk.hpp"

namespace quire::rewrite {

namespace {

using syntax::Type;

bool has_bool(const Type& type) {
  if (type.is(Type::Kind::array)) return has_bool(*type.element);
  return type.is_plain() ? type.scalar == syntax::Scalar::boolean
                         : std::ranges::any_of(type.members, [](const Type::Member& member) {
                             return has_bool(*member.type);
                           });
}

bool holds_bools(const Expr& reference) {
  const Symbol* variable = syntax::root_of(reference).symbol;
  return reference.is_reference && variable != nullptr &&
         variable->space == syntax::Space::workgroup && has_bool(*reference.type);
}

class Widener {
 public:
  explicit Widener(Module& module) : module_(module) {}

  bool run() {
    bool any = false;
    for (Decl& decl : module_.decls) {
      if (decl.symbol->space != syntax::Space::workgroup || !has_bool(*decl.symbol->type)) continue;
      decl.type = syntax::parse_expression(widened(*decl.symbol->type));
      any = true;
    }
    if (!any) return false;
    for (Decl& decl : module_.decls) {
      for (Stmt& block : decl.body) syntax::each_stmt(block, [&](Stmt& stmt) { statement(stmt); });
    }
    append_declarations(module_, declarations_);
    return true;
  }

 private:
  enum class Way : std::uint8_t { in, out };

  void statement(Stmt& stmt) {
    if (stmt.kind != Stmt::Kind::assignment || !holds_bools(stmt.exprs[0])) {
      for (Expr& expr : own_expressions(stmt)) expression(expr);
      return;
    }
    subscripts(stmt.exprs[0]);
    expression(stmt.exprs[1]);
    convert(stmt.exprs[1], *stmt.exprs[0].type, Way::in);
  }

  void subscripts(Expr& reference) {
    syntax::each_subscript(reference, [&](Expr& subscript) { expression(subscript); });
  }

  void expression(Expr& expr) {
    const bool loads =
        holds_bools(expr) || (expr.builtin() == "workgroupUniformLoad" && has_bool(*expr.type));
    if (expr.is_reference || expr.is_unary("&")) {
      subscripts(expr.is_reference ? expr : expr.operands[0]);
    } else {
      for (Expr& operand : expr.operands) expression(operand);
    }
    if (loads) convert(expr, *expr.type, Way::out);
  }

  void convert(Expr& value, const Type& type, Way way) {
    Expr call = syntax::parse_expression(converter(type, way) + "()");
    call.span = value.span;
    call.operands.push_back(std::move(value));
    value = std::move(call);
  }

  /// The name of the type that memory holds.
  std::string widened(const Type& type) {
    if (!has_bool(type)) return type.name;
    if (type.is_plain())
      return module_.semantics->types.vector(syntax::Scalar::u32, type.count)->name;
    if (type.is(Type::Kind::array)) {
      // The count is kept as it is spelled, since it may be an override.
      return "array<" + widened(*type.element) +
             type.name.substr(std::string_view("array<").size() + type.element->name.size());
    }
    const std::string name = "quire_Wide_" + type.name;
    if (structures_.insert(&type).second) {
      std::string members;
      for (const Type::Member& member : type.members)
        members += fmt::format("{}: {},", member.name, widened(*member.type));
      declarations_ += fmt::format("struct {} {{ {} }}", name, members);
    }
    return name;
  }

  /// The name of what to call on a value on its way into memory, or out of it.
  std::string converter(const Type& type, Way way) {
    const std::string from = way == Way::in ? type.name : widened(type);
    const std::string to = way == Way::in ? widened(type) : type.name;
    if (!has_bool(type)) return "";
    if (type.is_plain()) return to;
    const auto [place, added] = converters_.try_emplace(
        {&type, way}, fmt::format("quire_convert_bools{}", converters_.size()));
    if (!added) return place->second;
    std::string body;
    for (const Type::Member& member : type.members) {
      body += fmt::format("quire_to.{0} = {1}(quire_from.{0});", member.name,
                          converter(*member.type, way));
    }
    if (type.is(Type::Kind::array)) {
      body = fmt::format(
          "for (var quire_i = 0u; quire_i < {}u; quire_i++) {{ quire_to[quire_i] = "
          "{}(quire_from[quire_i]); }}",
          type.count, converter(*type.element, way));
    }
    declarations_ +=
        fmt::format("fn {0}(quire_from: {1}) -> {2} {{ var quire_to: {2}; {3} return quire_to; }}",
                    place->second, from, to, body);
    return place->second;
  }

  Module& module_;
  std::set<const Type*> structures_;
  std::map<std::pair<const Type*, Way>, std::string> converters_;
  std::string declarations_;
};

}  // namespace

bool widen_workgroup_bools(Module& module) { return Widener(module).run(); }

}  // namespace quire::rewrite
