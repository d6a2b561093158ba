// All that a caller needs to know of a function: what the specification calls its tags.
#pragma once

#include "wgsl/rules/uniformity.hpp"
#include "wgsl/rules/uniformity_graph.hpp"

namespace quire::wgsl::uniformity {

/// Something that a call gives to its callee.
struct Given {
  enum class Kind : std::uint8_t {
    control,
    argument,
    /// What a pointer into the function address space points to.
    contents,
  };

  Kind kind = Kind::control;
  u32 parameter = 0;
};

/// That something which is given to a call, of a function or a builtin, must be uniform.
struct Demand {
  const ir::Instruction* call = nullptr;
  Given given{};
  /// The call of a builtin that is the reason.
  const ir::Instruction* builtin = nullptr;
  Severity severity = Severity::error;
  /// If `call` is of a function, the demand in there that this one comes from.
  const Demand* inner = nullptr;
  /// The branch through which it bears on a value, once it has been traced to one.
  const ir::Instruction* branch = nullptr;
};

struct Summary {
  /// What callers must keep uniform, for the sake of a demand in the function.
  struct Need {
    Given given;
    Demand demand;
  };

  /// A result, or what a pointer parameter points to at the end.
  struct Output {
    /// Why it may differ between invocations whatever is given, or null.
    const ir::Instruction* source = nullptr;
    std::vector<Given> depends_on{};
  };

  std::vector<Need> needs;
  Output result;
  /// By parameter.
  std::vector<Output> contents;
};

/// A demand that is not met.
struct Failure {
  Demand demand;
  Variation variation;
};

}  // namespace quire::wgsl::uniformity
