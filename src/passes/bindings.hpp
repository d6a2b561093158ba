// The variables that a shader has for its slots.
#pragma once

#include "passes/passes.hpp"

namespace quire::passes {

struct Bindings {
  struct Resource {
    /// The variable that the author declared, which is no longer bound.
    Value original = nullptr;
    Value whole = nullptr;
    Values pages{};
    /// The word of the job's uniform that has its length. Its offset is in the next.
    std::size_t first_word = 0;
  };

  std::vector<Resource> resources;
  Value job = nullptr;
  Value indirect_count = nullptr;
  /// Holds a `Fault`.
  Value fault = nullptr;
};

/// Makes the shape's slots the module's bindings, in place of its resources.
Bindings declare_bindings(Module& module, const Shape& shape);

}  // namespace quire::passes
