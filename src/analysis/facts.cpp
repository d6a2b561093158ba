#include "analysis/parts.hpp"

namespace quire::analysis {

Facts analyze(const ir::Module& module) {
  const std::vector<ir::Function*> functions = ir::functions_of(module);
  Facts facts;
  facts.resources.resize(module.bindings.size());
  find_effects(module, functions, facts);
  find_indices(module, functions, facts);
  find_padding_read(functions, facts);
#ifndef __EMSCRIPTEN__
  find_atomics(module, functions, facts);
#endif
  facts.branch_depth = branch_depth(module, functions);
  return facts;
}

}  // namespace quire::analysis
