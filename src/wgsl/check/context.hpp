// The checker walks each declaration once, after those that it uses, and emits IR as it goes. This
// is what its parts share.
#pragma once

#include <unordered_map>

#include "ir/builder.hpp"
#include "wgsl/check/names.hpp"
#include "wgsl/rules/uniformity.hpp"

namespace quire::wgsl::check {

using ir::Op;
using ir::Scalar;
using ir::Space;
using ir::Span;
using ir::Type;
using syntax::Attribute;
using syntax::Declaration;
using syntax::Expression;
using syntax::Statement;

/// When the specification has an expression evaluated. The first two are "early": overrides have
/// their values by now, so they differ from constants only in the rules.
enum class Phase : std::uint8_t { constant, override, runtime };

enum class ShaderStage : std::uint8_t { compute, fragment, vertex };
inline constexpr std::array shader_stages{ShaderStage::compute, ShaderStage::fragment,
                                          ShaderStage::vertex};

struct Symbol;

/// An expression that has been checked.
struct Operand {
  /// For a reference, the type that is stored there. Null for a call that gives no value.
  const Type* type = nullptr;
  Span span{};
  Phase phase = Phase::runtime;
  bool is_reference = false;
  /// At run time. That of a reference is a pointer.
  ir::Value value = nullptr;
  /// For an early one. It is null after a fault, or a missing override, that may turn out not to
  /// matter.
  std::shared_ptr<const ir::Constant> known{};
  /// The `const` array, struct or matrix that this is the whole of.
  Symbol* named = nullptr;
};

struct Symbol {
  std::string_view name;
  /// For an alias or a struct, this has only the type.
  Operand meaning;
  /// The shared constant for each type that a `const` has been used as.
  ir::Values constants;
};

/// What else is known of a declaration at module scope.
struct Global {
  struct Restriction {
    Span span;
    std::string_view what;
  };

  ir::Function* function = nullptr;
  std::optional<ShaderStage> stage;
  std::array<u32, 3> workgroup_size{1, 1, 1};

  std::optional<Space> space;
  /// As it is declared.
  const Type* stored = nullptr;
  u32 group = 0;
  u32 binding = 0;
  std::optional<u32> override_id;

  /// For each stage, something that it cannot do and that this does, directly or not.
  std::array<std::optional<Restriction>, 3> barred_from;

  /// With every call written out.
  u64 operations = 0;
  u64 variable_bytes = 0;
};

/// A fault in an override expression, which matters only if the entry point reaches it.
struct DeferredFault {
  u32 global;
  Finding finding;
  /// If it is tolerated.
  std::optional<Cause> cause;
};

struct Enabled {
  bool f16 = false;
  bool subgroups = false;
  bool clip_distances = false;
  bool dual_source_blending = false;
  bool primitive_index = false;
};

/// What the diagnostic filters in force make of a call that is not uniform.
struct Severities {
  Severity derivative = Severity::error;
  Severity subgroup = Severity::error;
};

/// What becomes of an early expression that has no value.
struct Evaluation {
  /// Nothing does from this phase on, since `&&` or `||` skips the expression.
  Phase skipped_from = Phase::runtime;
  /// Whether it could be left to run time, as it could not in an array's count.
  bool may_wait = true;
};

struct Context {
  Context(std::shared_ptr<const ir::Source> source, const Options& options);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context() = default;

  [[nodiscard]] ir::Types& types() const { return module.types(); }
  [[nodiscard]] const Type* scalar(Scalar scalar) const { return types().scalar(scalar); }
  [[nodiscard]] const std::vector<Declaration>& declarations() const { return tree.declarations; }
  /// The one being checked.
  [[nodiscard]] Global& global() { return globals[current->id]; }

  /// The builder, marking what it makes with `span`.
  ir::Builder& at(Span span) {
    builder.span = span;
    return builder;
  }

  template <class... Args>
  [[noreturn]] void fail(Span span, fmt::format_string<Args...> format, Args&&... arguments) const {
    diagnostics.fail(span, format, std::forward<Args>(arguments)...);
  }

  /// Reports a fault that evaluating an expression of that phase has shown. It is tolerated if it
  /// has a `cause`.
  void evaluation_fault(Phase phase, Span span, std::string message,
                        std::optional<Cause> cause = std::nullopt);

  /// These note that the declaration being checked uses `what`, which not every stage may.
  void bar_from(ShaderStage stage, Span span, std::string_view what);
  void restrict_to(ShaderStage stage, Span span, std::string_view what);

  const Options& options;
  ir::Module module;
  /// What is emitted outside any function, on the way to an error.
  ir::Block stray;
  ir::Builder builder{module, stray};
  Diagnostics diagnostics;
  syntax::Tree tree;
  Names names;
  Enabled enabled;

  /// By a declaration's id.
  std::vector<Symbol> symbols;
  std::vector<Global> globals;
  std::unordered_map<const Type*, const Declaration*> structs;
  /// The counts that override-sized arrays have been given, other than by a name alone.
  std::map<std::string, u32> array_counts;
  /// What stands for a struct with atomics where it is read-only.
  std::unordered_map<const Type*, const Type*> read_only_structs;
  bool has_read_only_atomics = false;

  const Declaration* current = nullptr;
  Evaluation evaluation;
  Severities severities;
  /// What is to come just before the innermost loop.
  ir::Block* before_loop = nullptr;

  std::vector<DeferredFault> deferred;
  /// By a function's id in the module, the statements that control never comes to.
  std::vector<ir::Block> unreachable;
  /// Of each call that a filter could apply to.
  std::unordered_map<const ir::Instruction*, Severity> call_severities;
  /// Of the whole source, with no call written out.
  u64 operations = 0;
};

/// Gives a variable another value while it lives.
template <class T>
class Scoped {
 public:
  Scoped(T& variable, T value) : variable_(variable), outer_(std::exchange(variable, value)) {}
  Scoped(const Scoped&) = delete;
  Scoped& operator=(const Scoped&) = delete;
  ~Scoped() { variable_ = outer_; }

 private:
  T& variable_;
  T outer_;
};

}  // namespace quire::wgsl::check
