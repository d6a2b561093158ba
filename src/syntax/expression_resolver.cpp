#include "syntax/expression_resolver.hpp"

#include <algorithm>

#include "syntax/overloads.hpp"
#include "syntax/printer.hpp"
#include "syntax/walk.hpp"

namespace quire::syntax {

using Kind = Type::Kind;

namespace {

bool names_type(const Symbol& symbol) {
  return symbol.kind == Decl::Kind::alias || symbol.kind == Decl::Kind::structure;
}

bool is_component(const Expr& reference) {
  if (!reference.is_part()) return false;
  const Type* base = reference.operands[0].type;
  return (base->is(Kind::pointer) ? base->element : base)->is(Kind::vector);
}

std::string types_of(std::span<const Expr> arguments) {
  constexpr std::size_t most_shown = 16;
  std::string text;
  for (const Expr& argument : arguments.first(std::min(arguments.size(), most_shown))) {
    text += (text.empty() ? "" : ", ") + argument.type->name;
  }
  return "(" + text + (arguments.size() > most_shown ? ", ...)" : ")");
}

}  // namespace

ExpressionResolver::ExpressionResolver(const Module& module)
    : source_(*module.source), types_(module.semantics->types) {
  for (const Directive& directive : module.directives) {
    has_f16_ |= directive.keyword == "enable" &&
                std::ranges::count(directive.arguments, "f16", &Expr::text) > 0;
  }
}

ExpressionResolver::Scope::Scope(ExpressionResolver& resolver)
    : resolver_(resolver),
      outer_start_(std::exchange(resolver.scope_start_, resolver.declared_.size())) {}

ExpressionResolver::Scope::~Scope() {
  for (; resolver_.declared_.size() > resolver_.scope_start_; resolver_.declared_.pop_back()) {
    resolver_.visible_.find(resolver_.declared_.back()->name)->second.pop_back();
  }
  resolver_.scope_start_ = outer_start_;
}

void ExpressionResolver::declare(Symbol& symbol) {
  std::vector<Visible>& outer = visible_[symbol.name];
  if (!outer.empty() && outer.back().order >= scope_start_) {
    source_.fail(symbol.span, "'{}' is already declared, at {}", symbol.name,
                 source_.locate(outer.back().symbol->span));
  }
  symbol.shadows = !outer.empty() || is_predeclared(symbol.name);
  outer.push_back({&symbol, declared_.size()});
  declared_.push_back(&symbol);
}

Symbol* ExpressionResolver::find(std::string_view name) const {
  const auto found = visible_.find(name);
  return found == visible_.end() || found->second.empty() ? nullptr : found->second.back().symbol;
}

Symbol* ExpressionResolver::use(Expr& name) {
  Symbol* symbol = find(name.text);
  name.symbol = symbol;
  name.type = nullptr;
  if (symbol == nullptr) return nullptr;
  if (!name.operands.empty()) source_.fail(name.span, "'{}' takes no template list", name.text);
  if (symbol->global && (user_->uses.empty() || user_->uses.back() != symbol)) {
    user_->uses.push_back(symbol);
  }
  return symbol;
}

void ExpressionResolver::qualify(Symbol& variable, const Expr& space, const Expr* access) const {
  constexpr std::array spaces{Space::function, Space::private_, Space::workgroup, Space::uniform,
                              Space::storage};
  const auto found = std::ranges::find(spaces, space.text, [](Space s) { return name_of(s); });
  if (found == spaces.end()) {
    source_.fail(space.span, "'{}' is not an address space of WGSL", print(space));
  }
  if (access != nullptr &&
      (*found != Space::storage || (access->text != "read" && access->text != "read_write"))) {
    source_.fail(access->span, "only storage takes an access mode, 'read' or 'read_write'");
  }
  variable.space = *found;
  variable.writable = *found < Space::uniform || (access != nullptr && access->text != "read");
}

const Type* ExpressionResolver::type(Expr& expr) {
  if (expr.kind != Expr::Kind::name) source_.fail(expr.span, "expected a type");
  if (const Symbol* symbol = use(expr)) {
    if (!names_type(*symbol)) source_.fail(expr.span, "'{}' is not a type", expr.text);
    return expr.type = symbol->type;
  }
  const std::optional name = predeclared_type(expr.text);
  if (!name) source_.fail(expr.span, "unknown type '{}'", expr.text);
  if (name->scalar == Scalar::f16 && !has_f16_)
    source_.fail(expr.span, "'{}' needs 'enable f16;' at the top of the source", expr.text);
  return expr.type = within_limits(generic_type(expr, *name), expr.span);
}

const Type* ExpressionResolver::within_limits(const Type* type, Span span) const {
  const auto check = [&](u64 amount, u64 most, std::string_view unit) {
    if (amount > most) {
      source_.fail(span, "this type has {} {}, over the limit of {}", amount, unit, most);
    }
  };
  check(type->depth, limit::nesting, "levels");
  check(type->parts, limit::type_parts, "members in all");
  check(type->bytes, limit::type_bytes, "bytes");
  check(type->name.size(), limit::name_bytes, "bytes in its name");
  return type;
}

const Type* ExpressionResolver::generic_type(Expr& expr, const TypeName& name) {
  std::vector<Expr>& arguments = expr.operands;
  if (name.kind == Kind::handle) {
    // Only the names of the module matter here, so that their declarations stay with it.
    for (Expr& argument : arguments) {
      each_expr(argument, [&](Expr& inner) {
        if (inner.kind == Expr::Kind::name) use(inner);
      });
    }
    return types_.handle(print(expr));
  }
  const std::size_t least = name.scalar ? 0 : name.kind == Kind::pointer ? 2 : 1;
  const std::size_t most = least + (name.kind == Kind::pointer || name.kind == Kind::array ? 1 : 0);
  if (arguments.size() < least || arguments.size() > most) {
    source_.fail(expr.span, "'{}' takes {}{} template arguments, not {}", expr.text, least,
                 most > least ? fmt::format(" or {}", most) : "", arguments.size());
  }
  if (name.kind == Kind::array) return array_type(expr);
  if (name.kind == Kind::pointer) {
    Symbol target;
    qualify(target, arguments[0], arguments.size() == 3 ? &arguments[2] : nullptr);
    return types_.pointer(target.space, type(arguments[1]), target.writable);
  }
  const Type* element = name.scalar ? types_.scalar(*name.scalar) : type(arguments[0]);
  if (!element->is(Kind::scalar)) source_.fail(arguments[0].span, "expected a scalar type");
  if (name.kind == Kind::atomic ? !is_integer(element->scalar)
                                : name.kind == Kind::matrix && !is_float(element->scalar)) {
    source_.fail(arguments[0].span, "'{}' cannot hold {}", expr.text, element->name);
  }
  if (name.kind == Kind::atomic) return types_.atomic(element);
  if (name.kind == Kind::matrix) return types_.matrix(element->scalar, name.count, name.rows);
  return types_.vector(element->scalar, name.count);
}

const Type* ExpressionResolver::array_type(Expr& expr) {
  const Type* element = type(expr.operands[0]);
  if (element->runtime_array() != nullptr || element->bytes == 0) {
    source_.fail(expr.operands[0].span, "an array cannot hold '{}'", element->name);
  }
  if (expr.operands.size() == 1) return types_.array(element, 0, "");
  Expr& count = expr.operands[1];
  value(count);
  const std::optional known = evaluate_integer(count);
  if (known ? *known < 1 || std::cmp_greater(*known, u32_max) : count.stage != Stage::override) {
    source_.fail(count.span, "an array's count must be a constant from 1 to {}{}", u32_max,
                 known ? fmt::format(", not {}", *known) : "");
  }
  return types_.array(
      element, static_cast<u32>(known.value_or(0)),
      count.stage == Stage::override ? print(count) : std::to_string(known.value_or(0)));
}

const Type* ExpressionResolver::value(Expr& expr) { return whole(place_or_value(expr), expr.span); }

const Type* ExpressionResolver::whole(const Type* type, Span span) const {
  if (type->bytes != 0 && !type->is_constructible()) {
    source_.fail(span, "{} cannot be read or written as a whole", type->name);
  }
  if (const u64 bytes = types_.concrete(type)->bytes; bytes > limit::local_bytes) {
    source_.fail(span, "this takes {} bytes, over the limit of {} for a value", bytes,
                 limit::local_bytes);
  }
  return type;
}

const Type* ExpressionResolver::place_or_value(Expr& expr) {
  expr.is_reference = false;
  const Type* type = infer(expr);
  if (type == nullptr) source_.fail(expr.span, "'{}' gives no value", expr.operands[0].text);
  if (expr.kind != Expr::Kind::name && expr.kind != Expr::Kind::call) {
    expr.stage = Stage::constant;
    for (const Expr& operand : expr.operands) expr.stage = std::max(expr.stage, operand.stage);
  }
  return expr.type = expr.stage == Stage::constant ? type : types_.concrete(type);
}

void ExpressionResolver::value(Expr& expr, const Type* wanted) {
  if (!types_.converts(value(expr), wanted)) {
    source_.fail(expr.span, "expected {}, found {}", wanted->name, expr.type->name);
  }
}

const Type* ExpressionResolver::infer(Expr& expr) {
  switch (expr.kind) {
    case Expr::Kind::name: return name(expr);
    case Expr::Kind::call: return call(expr);
    case Expr::Kind::unary: return unary(expr);
    case Expr::Kind::index: return index(expr);
    case Expr::Kind::member: return member(expr);
    case Expr::Kind::binary:
      value(expr.operands[0]);
      value(expr.operands[1]);
      return binary(expr.text, expr.operands[0], expr.operands[1], expr.span);
    case Expr::Kind::literal: break;
  }
  const std::optional literal = read_literal(expr.text);
  if (!literal) source_.fail(expr.span, "this number is malformed, or too large for its type");
  return types_.scalar(literal->first);
}

const Type* ExpressionResolver::name(Expr& expr) {
  const Symbol* symbol = use(expr);
  if (symbol == nullptr && !is_predeclared(expr.text)) {
    source_.fail(expr.span, "unknown name '{}'", expr.text);
  }
  if (symbol == nullptr || names_type(*symbol) || symbol->kind == Decl::Kind::function) {
    source_.fail(expr.span, "'{}' is not a value", expr.text);
  }
  expr.is_reference = symbol->kind == Decl::Kind::var && symbol->space != Space::handle;
  expr.stage = symbol->kind == Decl::Kind::constant   ? Stage::constant
               : symbol->kind == Decl::Kind::override ? Stage::override
                                                      : Stage::runtime;
  return symbol->type;
}

const Type* ExpressionResolver::address(const Expr& reference) {
  const Expr& root = root_of(reference);
  const Type* pointer = root.is_unary("*") ? root.operands[0].type : root.type;
  if (pointer == types_.unknown()) return pointer;
  if (pointer->is(Kind::pointer)) {
    return types_.pointer(pointer->space, reference.type, pointer->writable);
  }
  Symbol& variable = *find(root.text);
  ++variable.mutations;
  return types_.pointer(variable.space, reference.type, variable.writable);
}

const Type* ExpressionResolver::target(Expr& expr) {
  const Type* type = value(expr);
  if (!expr.is_reference) {
    source_.fail(expr.span, "this cannot be assigned to: only a var, or one part of it, can");
  }
  const Type* pointer = address(expr);
  if (pointer->is(Kind::pointer) && !pointer->writable) {
    source_.fail(expr.span, "'{}' is read-only, so it cannot be assigned to", print(root_of(expr)));
  }

  return type;
}

const Type* ExpressionResolver::unary(Expr& expr) {
  const Expr& operand = expr.operands[0];
  const Type* type = place_or_value(expr.operands[0]);
  if (expr.text == "&") {
    if (!operand.is_reference || is_component(operand))
      source_.fail(expr.span, "this has no address");
    return address(operand);
  }
  if (expr.text != "*") {
    if (unary_takes(expr.text, type)) return type;
    source_.fail(expr.span, "'{}' does not take {}", expr.text, type->name);
  }
  if (!type->is(Kind::pointer)) source_.fail(expr.span, "{} is not a pointer", type->name);
  expr.is_reference = true;
  return type->element;
}

const Type* ExpressionResolver::binary(std::string_view op, const Expr& left, const Expr& right,
                                       Span span) {
  const Type* result = binary_result(types_, op, left.type, right.type);
  if (result == nullptr) {
    source_.fail(span, "'{}' cannot combine {} and {}", op, left.type->name, right.type->name);
  }
  return result;
}

const Type* ExpressionResolver::base(Expr& expr) {
  const Type* type = place_or_value(expr.operands[0]);
  if (!expr.operands[0].is_reference) whole(type, expr.operands[0].span);
  expr.is_reference = expr.operands[0].is_reference || type->is(Kind::pointer);
  return type->is(Kind::pointer) ? type->element : type;
}

const Type* ExpressionResolver::index(Expr& expr) {
  const Type* outer = base(expr);
  Expr& subscript = expr.operands[1];
  const Type* type = value(subscript);
  if (type != types_.unknown() && !(type->is(Kind::scalar) && is_integer(type->scalar))) {
    source_.fail(subscript.span, "an index must be an integer, not {}", type->name);
  }
  if (outer->is(Kind::unknown) || outer->is(Kind::handle)) return types_.unknown();
  if (!outer->is(Kind::vector) && !outer->is(Kind::matrix) && !outer->is(Kind::array)) {
    source_.fail(expr.span, "{} cannot be indexed", outer->name);
  }
  if (subscript.stage == Stage::constant) {
    const i64 known = evaluate_integer(subscript).value_or(0);
    if (known < 0 ||
        std::cmp_greater_equal(known, outer->count != 0 ? outer->count : u32_max + 1)) {
      source_.fail(subscript.span, "index {} is out of range for {}", known, outer->name);
    }
  }
  return outer->element;
}

const Type* ExpressionResolver::member(Expr& expr) {
  const Type* outer = base(expr);
  if (outer == types_.unknown()) return outer;
  if (const Type::Member* found = outer->member(expr.text)) return found->type;
  for (const std::string_view letters : {"xyzw", "rgba"}) {
    if (outer->is(Kind::vector) && expr.text.size() <= 4 &&
        expr.text.find_first_not_of(letters.substr(0, outer->count)) == std::string::npos) {
      expr.is_reference &= expr.text.size() == 1;
      return types_.vector(outer->scalar, static_cast<u32>(expr.text.size()));
    }
  }
  source_.fail(expr.span, "{} has no member '{}'", outer->name, expr.text);
}

const Type* ExpressionResolver::call(Expr& expr) {
  Expr& called = expr.operands[0];
  const std::span arguments = std::span(expr.operands).subspan(1);
  const Symbol* symbol = use(called);
  expr.stage = Stage::constant;
  if (symbol != nullptr && symbol->kind == Decl::Kind::function) {
    if (!in_body())
      source_.fail(expr.span, "'{}' can be called only in a function's body", called.text);
    if (symbol->parameters.size() != arguments.size()) {
      source_.fail(expr.span, "'{}' takes {} arguments, not {}", called.text,
                   symbol->parameters.size(), arguments.size());
    }
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      value(arguments[i], symbol->parameters[i]->type);
    }
    expr.stage = Stage::runtime;
    return expr.type = symbol->type;
  }
  for (Expr& argument : arguments) {
    value(argument);
    expr.stage = std::max(expr.stage, argument.stage);
  }
  if (symbol != nullptr || predeclared_type(called.text)) {
    expr.type = constructor(expr);
    if (!constructor_takes(types_, expr.type, arguments)) refuse_arguments(expr);
    return expr.type;
  }
  if (!is_builtin_function(called.text)) {
    source_.fail(called.span, "unknown function '{}'", called.text);
  }
  return expr.type = builtin(expr);
}

const Type* ExpressionResolver::builtin(Expr& expr) {
  Expr& called = expr.operands[0];
  const std::span arguments = std::span(expr.operands).subspan(1);
  if (!is_constant_function(called.text)) expr.stage = Stage::runtime;
  if (called.text == "bitcast") {
    if (called.operands.size() != 1) source_.fail(called.span, "'bitcast' needs a type");
    const Type* made = type(called.operands[0]);
    if (!bitcast_takes(types_, made, arguments)) refuse_arguments(expr);
    return made;
  }
  if (!called.operands.empty()) {
    source_.fail(called.span, "'{}' takes no template list", called.text);
  }
  // naga's own short form of subgroupBallot(true).
  if (called.text == "subgroupBallot" && arguments.empty()) return types_.vector(Scalar::u32, 4);
  const std::optional result = builtin_result(types_, called.text, arguments);
  if (!result) refuse_arguments(expr);
  return *result;
}

void ExpressionResolver::refuse_arguments(const Expr& call) const {
  source_.fail(call.span, "'{}' does not take {}", print(call.operands[0]),
               types_of(std::span(call.operands).subspan(1)));
}

const Type* ExpressionResolver::constructor(Expr& expr) {
  Expr& called = expr.operands[0];
  const std::span arguments = std::span(expr.operands).subspan(1);
  const auto name = called.symbol == nullptr ? predeclared_type(called.text) : std::nullopt;
  if (!name || name->scalar || !called.operands.empty() || name->kind > Kind::array) {
    return type(called);
  }

  // The arguments decide what it is made of.
  Scalar scalar = name->kind == Kind::matrix ? Scalar::abstract_float : Scalar::abstract_int;
  for (const Expr& argument : arguments) {
    if (argument.type == types_.unknown()) return called.type = argument.type;
    scalar = common_scalar(scalar, argument.type->scalar).value_or(argument.type->scalar);
  }
  if (name->kind == Kind::vector) return called.type = types_.vector(scalar, name->count);
  if (arguments.empty() || (name->kind == Kind::matrix && !is_float(scalar)))
    refuse_arguments(expr);
  if (name->kind == Kind::matrix)
    return called.type = types_.matrix(scalar, name->count, name->rows);
  const auto count = static_cast<u32>(arguments.size());
  const Type* element = types_.with_scalar(arguments[0].type, scalar);
  return called.type =
             within_limits(types_.array(element, count, std::to_string(count)), expr.span);
}

}  // namespace quire::syntax
