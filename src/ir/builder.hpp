// The only way to make instructions.
#pragma once

#include <functional>

#include "ir/module.hpp"

namespace quire::ir {

class Builder {
 public:
  /// For constants and globals alone.
  explicit Builder(Module& module) : module_(module) {}
  Builder(Module& module, Block& block) : module_(module), block_(&block) {}

  [[nodiscard]] Module& module() const { return module_; }
  [[nodiscard]] Types& types() const { return module_.types(); }

  /// What new instructions are marked with.
  Span span;
  /// Whether any operation could be noticed, as it can by the sanitizer.
  bool notices_all = false;

  Value constant(std::shared_ptr<const Constant> value);
  Value constant(Constant value);
  /// For a vector, in every component.
  Value integer(const Type* type, i64 value);
  Value real(const Type* type, double value);
  Value zero(const Type* type);
  /// A u32.
  Value word(u64 value);
  Value boolean(bool value);

  Value global(std::string name, const Type* type, Value initializer = nullptr);
  /// A global that becomes the module's next binding.
  Value binding(std::string name, const Type* type);
  Value parameter(Function& function, std::string name, const Type* type);
  Value input(Function& entry, std::string name, Input input);

  /// Adds an instruction to the block, taking the caller's word for its type.
  Value emit(Op op, const Type* type, Values operands = {});
  /// Adds one that was made before.
  void keep(Instruction& instruction) { block_->push_back(&instruction); }

  /// An operator or a builtin function.
  Value apply(Op op, Values operands);
  /// These two give `value` itself if it has the type.
  Value convert(const Type* type, Value value);
  Value bitcast(const Type* type, Value value);
  Value construct(const Type* type, Values parts);
  /// A scalar in each of `count` components. Anything else is left as it is.
  Value splat(Value value, u32 count);
  Value let(std::string name, Value constant);

  Value member(Value whole, u32 index);
  Value element(Value whole, Value index);
  /// A member or an element.
  Value part(Value whole, u32 index);
  Value swizzle(Value vector, Lanes lanes, u32 count);

  Value var(std::string name, const Type* type, Value initializer = nullptr);
  Value load(Value pointer);
  void store(Value pointer, Value value);
  Value pointer_at(Value address, const Type* type, Access access, u32 alignment);
  Value call(Function& callee, Values arguments);

  /// Adds instructions with this builder, which meanwhile adds them to an inner block.
  using Fill = std::function<void()>;
  Block gather(const Fill& fill);
  void if_(Value condition, const Fill& then, const Fill& otherwise = {});
  void loop(const Fill& body, const Fill& continuing = {});
  /// Runs `body` for each u32 from `first` that is below `end`.
  void count(Value first, u64 end, u64 step, const std::function<void(Value)>& body);
  /// `&&` for `bit_and`, and `||` for `bit_or`. It branches only if `right` could be noticed.
  Value short_circuit(Op op, Value left, const std::function<Value()>& right);
  void return_(Value result = nullptr);

 private:
  Value make(Op op, const Type* type, Values operands = {});
  /// As `emit`, but never what a later compiler would take for a constant expression.
  Value compute(Op op, const Type* type, Values operands);
  /// What a part of `whole` has, if `whole` is not a pointer; else a pointer to that.
  const Type* part_type(Value whole, u32 index);

  Module& module_;
  Block* block_ = nullptr;
};

/// Gives `value` a name, so that a writer will.
Value named(std::string name, Value value);

}  // namespace quire::ir
