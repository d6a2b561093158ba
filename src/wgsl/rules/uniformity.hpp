// WGSL's uniformity analysis: invocations that must call a builtin together provably do.
#pragma once

#include <functional>

#include "ir/module.hpp"
#include "wgsl/rules/finding.hpp"

namespace quire::wgsl {

enum class Severity : std::uint8_t { off, info, warning, error };

struct NonUniform {
  Finding finding;
  Severity severity;
  /// Of the builtin that is not called uniformly.
  ir::Effect effect;
  /// Where the chain of calls to that builtin meets what is not uniform.
  const ir::Function* function;
};

/// `functions` are all of the source's, each after its callees. `severity_at` gives what the
/// diagnostic filters make of a call of a builtin. A function has at most one finding a severity.
std::vector<NonUniform> find_non_uniform_calls(
    const ir::Module& module, std::span<ir::Function* const> functions,
    const std::function<Severity(const ir::Instruction&)>& severity_at);

}  // namespace quire::wgsl
