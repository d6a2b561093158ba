// An @align on a member raises the alignment of its struct. naga forgets that when it places the
// struct in another, and it is Firefox's compiler too.

#include <set>

#include "rewrite/passes.hpp"
#include "syntax/parser.hpp"

namespace quire::rewrite {

bool spell_out_alignment(Module& module) {
  bool changed = false;
  std::set<const syntax::Type*> with_align;
  for (const std::size_t place : module.semantics->order) {
    Decl& structure = module.decls[place];
    if (structure.kind != Decl::Kind::structure) continue;
    for (std::size_t i = 0; i < structure.members.size(); ++i) {
      Decl& member = structure.members[i];
      const syntax::Type* inner = structure.symbol->type->members[i].type;
      while (inner->is(syntax::Type::Kind::array)) inner = inner->element;
      if (member.attribute("align") == nullptr && with_align.contains(inner)) {
        member.attributes.push_back(
            {member.span, "align", {syntax::parse_expression(std::to_string(inner->alignment))}});
        changed = true;
      }
      if (member.attribute("align") != nullptr) with_align.insert(structure.symbol->type);
    }
  }
  return changed;
}

}  // namespace quire::rewrite
