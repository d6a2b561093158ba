// Where naga 27 departs from WGSL, other than in constants, pointers and the order of evaluation.

#include <algorithm>
#include <set>

#include "rewrite/passes.hpp"
#include "syntax/builtins.hpp"
#include "syntax/parser.hpp"
#include "syntax/walk.hpp"

namespace quire::rewrite {

namespace {

using syntax::Scalar;

bool breaks_out(const Stmt& stmt) { return jumps_out(stmt, "break"); }

/// Whether control can pass from the start of `stmt` to the statement after it.
bool falls_through(const Stmt& stmt) {
  const std::vector<Stmt>& children = stmt.children;
  switch (stmt.kind) {
    case Stmt::Kind::jump: return stmt.text == "discard";
    case Stmt::Kind::block:
    case Stmt::Kind::clause: return std::ranges::all_of(children, falls_through);
    case Stmt::Kind::if_else:
      return children.size() == 1 || std::ranges::any_of(children, falls_through);
    case Stmt::Kind::switch_on:
      return std::ranges::any_of(children, falls_through) ||
             std::ranges::any_of(children, breaks_out);
    case Stmt::Kind::loop: return std::ranges::any_of(children, breaks_out);
    case Stmt::Kind::for_loop: return !stmt.exprs.empty() || breaks_out(children.back());
    default: return true;
  }
}

class Adapter {
 public:
  explicit Adapter(Module& module) : module_(module) {}

  bool run() {
    for (syntax::Directive& directive : module_.directives) {
      std::erase_if(directive.arguments, [](const Expr& name) {
        return name.text == "subgroups" || name.text == "unrestricted_pointer_parameters";
      });
    }
    std::erase_if(module_.directives, [](const auto& d) { return d.arguments.empty(); });
    for (Decl& decl : module_.decls) {
      syntax::each_expr(decl, [&](Expr& expr) { expression(expr); });
      if (decl.kind == Decl::Kind::function) function(decl);
    }
    for (const std::string& helper : helpers_) append_declarations(module_, helper);
    return changed_;
  }

 private:
  void function(Decl& decl) {
    Stmt& body = decl.body[0];
    // Statements take only @diagnostic, for an analysis that naga does not make.
    syntax::each_stmt(body, [](Stmt& stmt) {
      for (auto* attributes : {&stmt.attributes, &stmt.body_attributes}) {
        std::erase_if(*attributes, [](const auto& a) { return a.name == "diagnostic"; });
      }
    });
    if (!decl.type) return;
    if (falls_through(body)) {
      module_.source->fail(decl.span, "'{}' can reach its end without returning a value",
                           decl.name);
    }
    bool loops = false;
    syntax::each_stmt(body.children.back(), [&](const Stmt& stmt) {
      loops |= stmt.kind == Stmt::Kind::loop || stmt.kind == Stmt::Kind::for_loop;
    });
    if (!loops) return;
    body.children.push_back({.kind = Stmt::Kind::jump,
                             .text = "return",
                             .exprs = {syntax::parse_expression(decl.symbol->type->name + "()")}});
    changed_ = true;
  }

  void expression(Expr& expr) {
    if (expr.kind == Expr::Kind::index && !is_element(expr)) return narrow_index(expr.operands[1]);
    const std::string_view builtin = expr.builtin();
    if (builtin == "subgroupElect" && expr.operands.size() == 1) {
      return call_helper(expr, "elect", "() -> bool { return subgroupExclusiveAdd(1u) == 0u; }");
    }
    if (expr.kind != Expr::Kind::call || expr.type == nullptr || syntax::callee(expr) != nullptr)
      return;
    if (expr.operands.size() < 2) return;
    if (!syntax::is_builtin_function(builtin)) {
      if (expr.type->is_plain()) convert_through_f32(expr, expr.operands[1]);
      return;
    }
    const syntax::Type& argument = *expr.operands[1].type;
    if (builtin == "saturate" && argument.scalar == Scalar::f16) {
      expr.operands[0].text = "clamp";
      for (const char* bound : {"(0)", "(1)"})
        expr.operands.push_back(syntax::parse_expression(argument.name + bound));
      changed_ = true;
      return;
    }
    if (builtin == "bitcast" && argument.is_plain() && argument.count != expr.type->count)
      return bitcast_reshaping(expr, argument);
    if (builtin == "workgroupUniformLoad" && argument.is(syntax::Type::Kind::pointer) &&
        argument.element->is(syntax::Type::Kind::atomic)) {
      expr.operands[0].text = "atomicLoad";
      return fence_around(expr);
    }
    refuse_miscompiled(expr, argument);
  }

  /// NVIDIA's driver refuses naga's range test of a 64-bit index, which loses the device.
  void narrow_index(Expr& index) {
    const syntax::Type* type = index.type;
    if (type == nullptr || (type->scalar != Scalar::i64 && type->scalar != Scalar::u64)) return;
    const syntax::Types& types = module_.semantics->types;
    changed_ = true;
    if (const std::optional known = evaluate_integer(index)) {
      index = make_constant(
          {types.scalar(Scalar::u32),
           {{.integer = static_cast<i64>(std::min(static_cast<u64>(*known), u32_max))}}});
      return;
    }
    const syntax::Span span = index.span;
    std::vector<Expr> limited;
    limited.push_back(make_conversion(*types.scalar(Scalar::u64), std::move(index)));
    limited.push_back({.text = "0xffffffff"});
    index = make_conversion(*types.scalar(Scalar::u32), make_call("min", std::move(limited), span));
  }

  /// naga has no conversion between bool and f16.
  void convert_through_f32(const Expr& call, Expr& argument) {
    const auto [low, high] = std::minmax(call.type->scalar, argument.type->scalar);
    if (low != Scalar::boolean || high != Scalar::f16) return;
    const syntax::Type* between = module_.semantics->types.with_scalar(argument.type, Scalar::f32);
    argument = make_conversion(*between, std::move(argument));
    changed_ = true;
  }

  void call_helper(Expr& call, const std::string& name, std::string_view rest) {
    call.operands[0] = make_name("quire_" + name);
    helpers_.insert(fmt::format("fn quire_{}{}", name, rest));
    changed_ = true;
  }

  /// naga's bitcast keeps its argument's shape, whatever type is asked for.
  void bitcast_reshaping(Expr& call, const syntax::Type& from) {
    const syntax::Type& to = *call.type;
    if (from.bytes == 8 * u64{from.count} || to.bytes == 8 * u64{to.count}) {
      module_.source->fail(
          call.span, "a 64-bit scalar cannot be split or joined by 'bitcast' here; use shifts");
    }
    const bool wide = to.bytes == 8;
    const std::string result =
        from.scalar == Scalar::f16
            ? fmt::format("bitcast<{}>({})", to.name,
                          wide ? "vec2u(pack2x16float(vec2f(v.xy)), pack2x16float(vec2f(v.zw)))"
                               : "pack2x16float(vec2f(v))")
        : wide
            ? "vec4h(vec4f(unpack2x16float(bitcast<u32>(v.x)), unpack2x16float(bitcast<u32>(v.y))))"
            : "vec2h(unpack2x16float(bitcast<u32>(v)))";
    call_helper(call,
                fmt::format("bitcast{}_{}_{}", to.bytes, static_cast<int>(from.scalar),
                            static_cast<int>(to.scalar)),
                fmt::format("(v: {}) -> {} {{ return {}; }}", from.name, to.name, result));
  }

  /// `after(before(), load)`, since arguments are evaluated in order.
  void fence_around(Expr& load) {
    const std::string type = load.type->name;
    const syntax::Span span = load.span;
    Expr before = make_call("", {}, span);
    call_helper(before, "barrier", "() -> bool { workgroupBarrier(); return true; }");
    const syntax::Type* result = load.type;
    load = make_call("", {std::move(before), std::move(load)}, span);
    load.type = result;
    call_helper(
        load, "uniform_" + type,
        fmt::format("(ready: bool, v: {0}) -> {0} {{ workgroupBarrier(); return v; }}", type));
  }

  void refuse_miscompiled(const Expr& call, const syntax::Type& argument) const {
    constexpr std::array bit_counts{"countLeadingZeros", "countTrailingZeros", "countOneBits",
                                    "firstLeadingBit",   "firstTrailingBit",   "reverseBits",
                                    "extractBits",       "insertBits"};
    constexpr std::array transcendental{
        "acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cos",  "cosh",    "exp",
        "exp2", "log",   "log2", "pow",   "sin",  "sinh",  "tan",   "tanh", "degrees", "radians"};
    const auto is_in = [&](const auto& names) {
      return std::ranges::find(names, call.builtin()) != names.end();
    };
    const bool wide_integer = argument.scalar == Scalar::i64 || argument.scalar == Scalar::u64;
    const bool wide_float = call.type->scalar == Scalar::f64;
    // naga gives the exponent of an f64 the wrong type.
    const bool wide_exponent = argument.scalar == Scalar::f64 && call.builtin() == "frexp";
    if (wide_exponent || (wide_integer ? is_in(bit_counts) : wide_float && is_in(transcendental))) {
      module_.source->fail(call.span, "'{}' has no 64-bit form on Vulkan; convert to 32 bits first",
                           call.builtin());
    }
  }

  Module& module_;
  std::set<std::string> helpers_;
  bool changed_ = false;
};

}  // namespace

bool adapt_to_naga(Module& module) { return Adapter(module).run(); }

}  // namespace quire::rewrite
