#include <algorithm>
#include <cmath>

#include "rewrite/passes.hpp"
#include "syntax/parser.hpp"

namespace quire::rewrite {

namespace {

syntax::Value fitted(const Decl& decl, double given) {
  using syntax::Scalar;
  const syntax::Type* type = decl.symbol->type;
  const auto number = std::isfinite(given)
                          ? syntax::convert({.real = given}, Scalar::abstract_float, type->scalar)
                          : std::nullopt;
  // The lowest i32 is the one integer that conversion leaves to the compiler.
  if (type->scalar == Scalar::i32 && given == INT32_MIN) return {type, {{.integer = INT32_MIN}}};
  if (!number || (!is_float(type->scalar) && static_cast<double>(number->integer) != given)) {
    fail("the override '{}' is {}, which cannot hold {}", decl.name, type->name, given);
  }
  return {type, {*number}};
}

}  // namespace

bool set_overrides(Module& module, const std::map<std::string, double>& values) {
  std::map<std::string, Decl*> by_key;
  std::vector<std::string> names;
  for (Decl& decl : module.decls) {
    if (decl.kind != Decl::Kind::override) continue;
    names.push_back(decl.name);
    by_key[decl.name] = &decl;
    if (const auto id = syntax::integer_attribute(decl, "id")) by_key[std::to_string(*id)] = &decl;
  }
  std::vector<const Decl*> given;
  for (const auto& [key, value] : values) {
    const auto found = by_key.find(key);
    if (found == by_key.end()) {
      fail("the kernel has no override '{}'; it has {}", key, quoted_list(names));
    }
    Decl& decl = *found->second;
    if (std::ranges::find(given, &decl) != given.end()) {
      fail("the override '{}' is given both by name and by id", decl.name);
    }
    given.push_back(&decl);
    decl.value = syntax::parse_expression(spell(fitted(decl, value)));
  }
  return !values.empty();
}

void freeze_overrides(Module& module) {
  for (Decl& decl : module.decls) {
    if (decl.kind != Decl::Kind::override) continue;
    decl.kind = Decl::Kind::constant;
    decl.attributes.clear();
    decl.type = make_name(decl.symbol->type->name);
    if (decl.symbol->value) decl.value = syntax::parse_expression(spell(*decl.symbol->value));
  }
}

}  // namespace quire::rewrite
