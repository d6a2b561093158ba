#include <unordered_map>
#include <unordered_set>

#include "rewrite/passes.hpp"
#include "syntax/walk.hpp"

namespace quire::rewrite {

bool unshadow(Module& module) {
  const auto is_ours = [](const Symbol& symbol) { return symbol.name.starts_with("quire_"); };
  std::unordered_set<std::string_view> taken;
  std::vector<const Symbol*> clashing;
  for (const Symbol& symbol : module.semantics->symbols) {
    taken.insert(symbol.name);
    if (symbol.shadows || is_ours(symbol)) clashing.push_back(&symbol);
  }
  if (clashing.empty()) return false;

  std::unordered_map<const Symbol*, std::string> renamed;
  u32 suffix = 0;
  for (const Symbol* symbol : clashing) {
    // With its underscore, `quire` would become one of ours too.
    const bool prefixed = is_ours(*symbol) || symbol->name == "quire";
    std::string& name = renamed[symbol];
    do {
      name = fmt::format("{}{}_{}", prefixed ? "my_" : "", symbol->name, ++suffix);
    } while (taken.contains(name));
  }

  const auto rename = [&](const Symbol* symbol, std::string& name) {
    if (const auto found = renamed.find(symbol); found != renamed.end()) name = found->second;
  };
  for (Decl& global : module.decls) {
    syntax::each_decl(global, [&](Decl& decl) { rename(decl.symbol, decl.name); });
    syntax::each_expr(global, [&](Expr& expr) { rename(expr.symbol, expr.text); });
  }
  return true;
}

}  // namespace quire::rewrite
