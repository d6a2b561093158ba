// The terms of a kernel's values, as its instructions are traced in order. A value is a list of its
// scalars. Only those that are bools or 32-bit integers have terms, and only in small values.
#pragma once

#include "analysis/facts.hpp"
#include "analysis/ranges/locals.hpp"

namespace quire::analysis {

class ValueTerms {
 public:
  /// `resources` must know what is written.
  ValueTerms(const ir::Module& module, std::span<const ResourceFacts> resources, Terms& terms,
             Paths& paths, Locals& locals);

  static bool has_terms(const ir::Type* type);

  /// An unknown, if the value has no terms.
  TermId of(ir::Value value, u32 scalar = 0);

  /// For an instruction that is not control.
  void execute(const ir::Instruction& instruction);
  void forget(const ir::Instruction& value);
  /// A pointer must be to a whole variable.
  void pass(ir::Value argument, const ir::Instruction& parameter);

  /// Makes a variable, which holds `first` or else zero. A call has one for its result.
  void declare(const ir::Instruction& variable, const ir::Type* type, ir::Value first = nullptr);
  void store_whole(const ir::Instruction& variable, ir::Value value);
  /// Makes a call's value what its variable holds.
  void take_result(const ir::Instruction& call);
  /// Those of its scalars that have terms, if it has been declared.
  [[nodiscard]] std::vector<Locals::Cell> cells_of(const ir::Instruction& variable) const;

  /// How many scalars it has made.
  [[nodiscard]] u64 work() const { return scalars_.size(); }

 private:
  struct Variable {
    Locals::Cell first = 0;
    /// Null unless it has been declared, and has terms.
    const ir::Type* type = nullptr;
  };

  /// Where a load from a resource that the kernel does not write may start, as in a `Column`.
  struct Source {
    u32 resource = 0;
    std::vector<u64> offsets;
    u64 stride = 0;
    TermId index = Terms::nothing;
  };

  void define(const ir::Instruction& value, const auto& term_of_scalar);
  TermId any_of(const std::vector<TermId>& choices);
  std::pair<u32, u32> parts_named_by(const ir::Instruction& part);
  std::vector<u32> places_of(const ir::Instruction& part, const std::vector<u32>& wholes);
  std::vector<u32> places_in_variable(ir::Value pointer);
  void load(const ir::Instruction& load);
  std::optional<Source> source_of(const ir::Instruction& load);
  TermId word_of(const Source& source, const ir::Type* type, u32 scalar);
  TermId bits_of_float(ir::Value value, u32 scalar);
  void store(ir::Value pointer, ir::Value value);
  void take_part(const ir::Instruction& part);
  void construct(const ir::Instruction& whole);
  TermId compute(const ir::Instruction& result, u32 lane);
  TermId input_term(ir::Input input, u32 axis);

  const ir::Module& module_;
  std::span<const ResourceFacts> resources_;
  Terms& terms_;
  Paths& paths_;
  Locals& locals_;
  std::array<TermId, 3> threads_{};
  /// These two are by id. The first tells where in `scalars_` a value starts.
  std::vector<u32> firsts_;
  std::vector<Variable> variables_;
  std::vector<TermId> scalars_;
};

}  // namespace quire::analysis
