#include "syntax/semantics.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "syntax/expression_resolver.hpp"
#include "syntax/walk.hpp"

namespace quire::syntax {

namespace {

/// Sorts the module's declarations so that each comes after those in its `uses`.
class Ordering {
 public:
  explicit Ordering(const Module& module) : module_(module), height_(module.decls.size()) {
    for (std::size_t i = 0; i < height_.size(); ++i) visit(i, 1);
  }

  std::vector<std::size_t> take() { return std::move(order_); }

 private:
  static constexpr u32 in_progress = ~u32{0};

  u32 visit(std::size_t place, u32 depth) {
    const Decl& decl = module_.decls[place];
    if (height_[place] == in_progress) {
      module_.source->fail(decl.span, "'{}' depends on itself", decl.name);
    }
    if (height_[place] != 0) return height_[place];
    height_[place] = in_progress;
    u32 height = 1;
    for (const Symbol* used : decl.symbol->uses) {
      if (depth <= limit::chain) height = std::max(height, visit(*used->global, depth + 1) + 1);
    }
    if (std::max(height, depth) > limit::chain) {
      module_.source->fail(decl.span, "'{}' is in a chain of declarations over the limit of {}",
                           decl.name, limit::chain);
    }
    order_.push_back(place);
    return height_[place] = height;
  }

  const Module& module_;
  std::vector<u32> height_;
  std::vector<std::size_t> order_;
};

class Resolver : ExpressionResolver {
 public:
  explicit Resolver(Module& module) : ExpressionResolver(module), module_(module) {}

  void run() {
    for (std::size_t i = 0; i < module_.decls.size(); ++i) {
      Symbol& symbol = make_symbol(module_.decls[i]);
      symbol.global = i;
      if (symbol.kind != Decl::Kind::assertion) declare(symbol);
    }
    // Declarations may come in any order. Outside functions no name is shadowed, so spelling alone
    // tells what must be resolved first.
    for (Decl& decl : module_.decls) {
      if (decl.kind == Decl::Kind::function) continue;
      each_expr(decl, [&](const Expr& expr) {
        const Symbol* used = expr.kind == Expr::Kind::name ? find(expr.text) : nullptr;
        if (used != nullptr) decl.symbol->uses.push_back(used);
      });
    }
    for (const std::size_t place : Ordering(module_).take()) {
      Decl& decl = module_.decls[place];
      decl.symbol->uses.clear();
      resolve_for(*decl.symbol);
      if (decl.kind != Decl::Kind::function) declaration(decl);
    }
    for (const auto part : {&Resolver::signature, &Resolver::body}) {
      for (Decl& decl : module_.decls) {
        resolve_for(*decl.symbol);
        if (decl.kind == Decl::Kind::function) (this->*part)(decl);
      }
    }
    module_.semantics->order = Ordering(module_).take();
    check_count("resources", limit::list,
                [](const Decl& d) { return d.symbol->space >= Space::uniform; });
    check_count("overrides", limit::list,
                [](const Decl& d) { return d.kind == Decl::Kind::override; });
    check_count("compute entry points", limit::short_list,
                [](const Decl& d) { return d.attribute("compute") != nullptr; });
  }

 private:
  void check_count(std::string_view what, u64 most, bool (*counts)(const Decl&)) const {
    const auto count = std::ranges::count_if(module_.decls, counts);
    if (std::cmp_greater(count, most)) {
      source().fail({}, "the source has {} {}, over the limit of {}", count, what, most);
    }
  }

  Symbol& make_symbol(Decl& decl) {
    decl.symbol = &module_.semantics->symbols.emplace_back(
        Symbol{.kind = decl.kind, .name = decl.name, .span = decl.span});
    return *decl.symbol;
  }

  void attributes(std::vector<Attribute>& all) {
    constexpr std::array with_values{"align", "binding",  "blend_src", "group",
                                     "id",    "location", "size",      "workgroup_size"};
    for (Attribute& attribute : all) {
      if (std::ranges::find(with_values, attribute.name) == with_values.end()) continue;
      const bool is_size = attribute.name == "workgroup_size";
      if (attribute.arguments.empty() || attribute.arguments.size() > (is_size ? 3 : 1)) {
        source().fail(attribute.span, "@{} takes {}", attribute.name,
                      is_size ? "one to three values" : "one value");
      }
      for (Expr& argument : attribute.arguments) {
        value(argument);
        const i64 known = evaluate_integer(argument).value_or(-1);
        if (argument.stage == Stage::override ? !is_size : known < 0 || known > INT32_MAX) {
          source().fail(argument.span, "@{} needs a constant integer from 0 to {}", attribute.name,
                        INT32_MAX);
        }
      }
    }
  }

  const Type* structure(Decl& decl) {
    std::vector<Types::Field> fields;
    std::set<std::string_view> names;
    for (Decl& member : decl.members) {
      attributes(member.attributes);
      const Types::Field field{member.name, type(*member.type),
                               integer_attribute(member, "align").value_or(0),
                               integer_attribute(member, "size").value_or(0)};
      const bool may_be_unsized = field.type->runtime_sized && &member == &decl.members.back();
      if (!names.insert(member.name).second) {
        source().fail(member.span, "'{}' has two members named '{}'", decl.name, member.name);
      }
      if (field.type->bytes == 0 || (field.type->runtime_array() != nullptr && !may_be_unsized)) {
        source().fail(member.span, "a struct cannot hold {} here", field.type->name);
      }
      fields.push_back(field);
    }
    if (fields.empty()) source().fail(decl.span, "a struct needs a member");
    return within_limits(types().structure(decl.name, fields), decl.span);
  }

  void declaration(Decl& decl) {
    Symbol& symbol = *decl.symbol;
    attributes(decl.attributes);
    if (decl.kind == Decl::Kind::structure) {
      symbol.type = structure(decl);
    } else if (decl.type) {
      symbol.type = type(*decl.type);
      if (decl.value) value(*decl.value, symbol.type);
    } else {
      symbol.type = value(*decl.value);
      if (decl.kind != Decl::Kind::constant) symbol.type = types().concrete(symbol.type);
    }
    if (decl.kind == Decl::Kind::var) variable(decl);
    const Stage latest = decl.kind == Decl::Kind::constant || decl.kind == Decl::Kind::assertion
                             ? Stage::constant
                         : symbol.global ? Stage::override
                                         : Stage::runtime;
    if (decl.value && decl.value->stage > latest) {
      source().fail(decl.value->span, "this must be a constant{}",
                    latest == Stage::override ? " or an override" : "");
    }
    if (decl.value && (decl.kind == Decl::Kind::constant || decl.kind == Decl::Kind::override)) {
      if (const std::optional known = evaluate(*decl.value)) {
        symbol.value = convert(*known, symbol.type);
      }
    }
    if (decl.kind == Decl::Kind::override && !symbol.type->is(Type::Kind::scalar)) {
      source().fail(decl.span, "an override must be a scalar, not {}", symbol.type->name);
    }
  }

  void variable(const Decl& decl) {
    Symbol& symbol = *decl.symbol;
    const std::vector<Expr>& qualifiers = decl.qualifiers;
    symbol.space = symbol.global ? Space::handle : Space::function;
    symbol.writable = !symbol.global;
    if (!qualifiers.empty()) {
      qualify(symbol, qualifiers.front(), qualifiers.size() > 1 ? &qualifiers.back() : nullptr);
    }
    const Type& type = *symbol.type;
    const bool placed = (symbol.space == Space::function) != symbol.global.has_value() &&
                        (symbol.space == Space::handle) == type.is(Type::Kind::handle) &&
                        (symbol.space == Space::storage || type.runtime_array() == nullptr);
    if (!placed || type.is(Type::Kind::pointer)) {
      source().fail(decl.span, "a var of type {} cannot be declared here {}", type.name,
                    qualifiers.empty() ? "without an address space" : "in this address space");
    }
    if (symbol.space >= Space::uniform &&
        (decl.attribute("group") == nullptr || decl.attribute("binding") == nullptr)) {
      source().fail(decl.span, "'{}' needs @group and @binding", decl.name);
    }
    if (symbol.space <= Space::private_) whole(&type, decl.span);
  }

  void signature(Decl& function) {
    attributes(function.attributes);
    attributes(function.result_attributes);
    for (Decl& parameter : function.members) {
      function.symbol->parameters.push_back(&make_symbol(parameter));
      declaration(parameter);
    }
    if (function.type) function.symbol->type = type(*function.type);
    if (function.type && function.symbol->type->is(Type::Kind::pointer)) {
      source().fail(function.type->span, "a function cannot return a pointer");
    }
  }

  void body(Decl& function) {
    const Scope scope(*this);
    result_ = function.symbol->type;
    for (const Decl& parameter : function.members) declare(*parameter.symbol);
    for (Stmt& stmt : function.body[0].children) statement(stmt);
  }

  void assignment(Stmt& stmt) {
    const Type* stored = target(stmt.exprs[0]);
    if (stmt.text == "=") return value(stmt.exprs[1], stored);
    if (stmt.exprs.size() == 1) {
      if (stored->is(Type::Kind::scalar) && is_integer(stored->scalar)) return;
      source().fail(stmt.span, "'{}' needs an integer, not {}", stmt.text, stored->name);
    }
    value(stmt.exprs[1]);
    const std::string_view op = std::string_view(stmt.text).substr(0, stmt.text.size() - 1);
    const Type* result = binary(op, stmt.exprs[0], stmt.exprs[1], stmt.span);
    if (!types().converts(result, stored)) {
      source().fail(stmt.span, "expected {}, found {}", stored->name, result->name);
    }
  }

  void call_for_effect(Expr& expr) {
    const Type* result = call(expr);
    const bool has_effect = callee(expr) != nullptr || expr.builtin().starts_with("atomic") ||
                            is_collective_function(expr.builtin());
    if (!has_effect && result != types().unknown()) {
      source().fail(expr.span, "the result of '{}' must be used", expr.operands[0].text);
    }
  }

  void jump(Stmt& stmt) {
    if (stmt.text != "return") return;
    if (stmt.exprs.empty() != (result_ == nullptr)) {
      source().fail(stmt.span, "this function returns {}",
                    result_ != nullptr ? result_->name : "nothing");
    }
    if (result_ != nullptr) value(stmt.exprs[0], result_);
  }

  void statement(Stmt& stmt) {
    switch (stmt.kind) {
      case Stmt::Kind::declaration: {
        Decl& decl = stmt.declared[0];
        Symbol& symbol = make_symbol(decl);
        declaration(decl);
        if (decl.kind != Decl::Kind::assertion) declare(symbol);
        break;
      }
      case Stmt::Kind::assignment: assignment(stmt); break;
      case Stmt::Kind::call: call_for_effect(stmt.exprs[0]); break;
      case Stmt::Kind::phony: value(stmt.exprs[0]); break;
      case Stmt::Kind::jump: jump(stmt); break;
      default: compound(stmt);
    }
  }

  void compound(Stmt& stmt) {
    const Scope scope(*this);
    std::span children = stmt.children;
    if (stmt.kind == Stmt::Kind::for_loop) {
      statement(children[0]);
      children = children.subspan(1);
    }
    for (Expr& expr : stmt.exprs) {
      if (stmt.kind != Stmt::Kind::switch_on && stmt.kind != Stmt::Kind::clause) {
        value(expr, types().scalar(Scalar::boolean));
      } else if (expr.text != "default") {
        value(expr);
      }
    }
    for (Stmt& child : children) statement(child);
  }

  Module& module_;
  const Type* result_ = nullptr;
};

}  // namespace

void resolve(Module& module) {
  module.semantics = std::make_shared<Semantics>();
  Resolver(module).run();
}

std::vector<bool> reachable(const Module& module, const std::vector<std::size_t>& roots) {
  std::vector<bool> reached(module.decls.size());
  for (const std::size_t root : roots) reached[root] = true;
  const std::vector<std::size_t>& order = module.semantics->order;
  for (auto place = order.rbegin(); place != order.rend(); ++place) {
    if (!reached[*place]) continue;
    for (const Symbol* used : module.decls[*place].symbol->uses) reached[*used->global] = true;
  }
  return reached;
}

std::optional<u32> integer_attribute(const Decl& decl, std::string_view name) {
  const Attribute* attribute = decl.attribute(name);
  if (attribute == nullptr) return std::nullopt;
  return static_cast<u32>(evaluate_integer(attribute->arguments[0]).value_or(0));
}

const Symbol* callee(const Expr& expr) {
  const Symbol* symbol = expr.kind == Expr::Kind::call ? expr.operands[0].symbol : nullptr;
  return symbol != nullptr && symbol->kind == Decl::Kind::function ? symbol : nullptr;
}

bool is_matrix_product(const Expr& expr) {
  if (expr.kind != Expr::Kind::binary || expr.text != "*" || expr.type == nullptr) return false;
  const Type& a = *expr.operands[0].type;
  const Type& b = *expr.operands[1].type;
  return (a.is(Type::Kind::matrix) || b.is(Type::Kind::matrix)) && a.count > 1 && b.count > 1;
}

}  // namespace quire::syntax
