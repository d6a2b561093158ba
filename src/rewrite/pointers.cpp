// A pointer in WGSL cannot be stored, returned or chosen at run time, so each one is a variable and
// a path that are known here, plus the values of the path's subscripts. A pointer `let` becomes its
// path. A function that takes pointers gets a variant for each set of paths that it is called with,
// which takes the subscripts instead.

#include <algorithm>
#include <deque>
#include <map>

#include "rewrite/passes.hpp"
#include "syntax/parser.hpp"
#include "syntax/printer.hpp"
#include "syntax/walk.hpp"

namespace quire::rewrite {

namespace {

bool is_pointer(const syntax::Type* type) {
  return type != nullptr && type->is(syntax::Type::Kind::pointer);
}

/// naga takes only function and private pointers as parameters.
bool is_to_buffer_or_workgroup(const syntax::Type* type) {
  return is_pointer(type) && type->space > syntax::Space::private_;
}

Expr dereference(Expr pointer) {
  const syntax::Type* target = pointer.type->element;
  Expr reference = make_unary("*", std::move(pointer));
  reference.type = target;
  reference.is_reference = true;
  return reference;
}

Decl make_parameter(const std::string& name, const std::string& type) {
  return {.kind = Decl::Kind::parameter, .name = name, .type = syntax::parse_expression(type)};
}

class PointerRemover {
 public:
  explicit PointerRemover(Module& module) : module_(module) {}

  bool run() {
    for (const Decl& decl : module_.decls) {
      if (takes(decl, is_pointer)) originals_.emplace(decl.symbol, decl);
    }
    changed_ = std::erase_if(module_.decls, [](const Decl& decl) {
                 return takes(decl, is_to_buffer_or_workgroup);
               }) > 0;
    for (Decl& decl : module_.decls) rewrite(decl, {});
    for (; !pending_.empty(); pending_.pop_front()) {
      rewrite(pending_.front().function, std::move(pending_.front().pointers));
      module_.decls.push_back(std::move(pending_.front().function));
    }
    return changed_;
  }

 private:
  /// For each pointer that is gone, the expression that stands in its place.
  using Pointers = std::map<const Symbol*, Expr>;

  struct Variant {
    Decl function;
    Pointers pointers;
  };

  static bool takes(const Decl& decl, bool (*wanted)(const syntax::Type*)) {
    return decl.kind == Decl::Kind::function &&
           std::ranges::any_of(decl.symbol->parameters, wanted, &Symbol::type);
  }

  void count_copy(syntax::Span cause) {
    if (++copies_ > syntax::limit::copied_operations) {
      module_.source->fail(
          cause, "writing out each pointer's path copies more operations than the limit of {}",
          syntax::limit::copied_operations);
    }
  }

  void rewrite(Decl& function, Pointers pointers) {
    expand_statements(function, [&](Stmt& stmt, std::vector<Stmt>& before) {
      const std::span own = own_expressions(stmt);
      for (Expr& root : own) syntax::each_expr(root, [&](Expr& expr) { simplify(expr, pointers); });
      const bool keeps_pointer = stmt.kind == Stmt::Kind::phony || !stmt.declared.empty();
      if (!keeps_pointer || own.empty() || !is_pointer(own[0].type)) return;
      pins_.value(own[0], before);
      if (!stmt.declared.empty()) pointers[stmt.declared[0].symbol] = std::move(own[0]);
      stmt = {};
      changed_ = true;
    });
  }

  void simplify(Expr& expr, const Pointers& pointers) {
    if (expr.kind == Expr::Kind::name && is_pointer(expr.type)) {
      if (const auto found = pointers.find(expr.symbol); found != pointers.end()) {
        syntax::each_expr(found->second, [&](const Expr&) { count_copy(expr.span); });
        expr = found->second;
      }
    } else if (expr.is_part()) {
      Expr& base = expr.operands[0];
      if (!is_pointer(base.type)) return;
      base = dereference(std::move(base));
      simplify(base, pointers);
    } else if ((expr.is_unary("*") && expr.operands[0].is_unary("&")) ||
               (expr.is_unary("&") && expr.operands[0].is_unary("*"))) {
      const syntax::Span span = expr.span;
      replace_with_operand(expr, 0);
      replace_with_operand(expr, 0);
      expr.span = span;
      changed_ = true;
    } else if (originals_.contains(syntax::callee(expr))) {
      specialize(expr);
    }
  }

  void specialize(Expr& call) {
    const Decl& original = originals_.at(syntax::callee(call));
    std::vector<Decl> parameters;
    std::vector<Expr> arguments;
    Pointers pointers;
    std::string key = original.name;
    for (std::size_t i = 0; i < original.members.size(); ++i) {
      const Decl& parameter = original.members[i];
      Expr& argument = call.operands[i + 1];
      if (!argument.is_unary("&") || (!is_to_buffer_or_workgroup(argument.type) &&
                                      argument.operands[0].kind == Expr::Kind::name)) {
        parameters.push_back(parameter);
        arguments.push_back(std::move(argument));
        continue;
      }
      pass_in_parts(argument, parameter.name, parameters, arguments);
      key += fmt::format(" {}={}", i, syntax::print(argument));
      pointers[parameter.symbol] = std::move(argument);
    }

    std::string name = original.name;
    if (!pointers.empty()) {
      for (const Decl& parameter : parameters) key += " " + syntax::print(*parameter.type);
      const auto [place, added] = variants_.try_emplace(key, variants_.size());
      name = fmt::format("quire_variant{}_{}", place->second, original.name);
      if (added) {
        syntax::each_stmt(original.body[0], [&](const Stmt&) { count_copy(call.span); });
        syntax::each_expr(original, [&](const Expr&) { count_copy(call.span); });
        pending_.push_back({original, std::move(pointers)});
        pending_.back().function.name = name;
        pending_.back().function.members = std::move(parameters);
      }
      changed_ = true;
    }
    call.operands.resize(1);
    call.operands[0].text = name;
    std::ranges::move(arguments, std::back_inserter(call.operands));
  }

  /// Moves what only the caller knows out of `pointer` and into arguments, leaving the names of the
  /// parameters that receive them.
  void pass_in_parts(Expr& pointer, const std::string& name, std::vector<Decl>& parameters,
                     std::vector<Expr>& arguments) {
    syntax::Types& types = module_.semantics->types;
    const auto pass = [&](Expr argument, const syntax::Type* type) {
      parameters.push_back(
          make_parameter(fmt::format("quire_part{}_{}", parameters.size(), name), type->name));
      arguments.push_back(std::move(argument));
      return make_name(parameters.back().name, type);
    };
    Expr& root = syntax::root_of(pointer.operands[0]);
    if (root.symbol == nullptr || !root.symbol->global) {
      const syntax::Type* type = types.pointer(pointer.type->space, root.type, true);
      root = dereference(pass(root.is_unary("*") ? root.operands[0] : make_unary("&", root), type));
    }
    syntax::each_subscript(pointer.operands[0], [&](Expr& subscript) {
      const syntax::Type* type = subscript.type;
      if (is_abstract(type->scalar)) type = types.scalar(syntax::Scalar::u32);
      subscript = pass(subscript, type);
    });
  }

  Module& module_;
  std::map<const Symbol*, Decl> originals_;
  std::map<std::string, std::size_t> variants_;
  std::deque<Variant> pending_;
  Pins pins_{"index"};
  u64 copies_ = 0;
  bool changed_ = false;
};

}  // namespace

bool remove_pointers(Module& module) { return PointerRemover(module).run(); }

}  // namespace quire::rewrite
