// The typed form of a kernel, which every pass, analysis and writer works on.
//
// An instruction is also the value that it gives. Its operands were defined before it, in its own
// block or one around it, and evaluation is in the order of instructions. Control is structured,
// and passes values through a `var`. Loads, stores and conversions are explicit. Nothing abstract
// is left, and constant expressions have been worked out.
//
// A module is its entry point and what that reaches. Whatever a pass leaves behind stays in the
// arenas, and is never seen again.
#pragma once

#include <memory>
#include <span>
#include <variant>

#include "ir/arena.hpp"
#include "ir/constant.hpp"
#include "ir/operations.hpp"
#include "ir/source.hpp"

namespace quire::ir {

struct Function;
struct Instruction;

using Value = Instruction*;
using Values = std::vector<Value>;
using Block = std::vector<Instruction*>;

/// What a parameter of an entry point receives.
enum class Input : std::uint8_t {
  local_invocation_id,
  local_invocation_index,
  global_invocation_id,
  global_invocation_index,
  workgroup_id,
  workgroup_index,
  num_workgroups,
  subgroup_invocation_id,
  subgroup_size,
  subgroup_id,
  num_subgroups,
  /// Any input of a vertex or a fragment shader.
  other_stage,
};
constexpr bool is_per_subgroup(Input input) {
  return input >= Input::subgroup_invocation_id && input <= Input::num_subgroups;
}
std::string_view name_of(Input input);
const Type* type_of(const Types& types, Input input);

/// For a `swizzle`, the component that each of the result's comes from.
using Lanes = std::array<std::uint8_t, 4>;
/// For a `switch_`, the values of each clause but the default.
using Cases = std::vector<std::vector<i64>>;

struct Instruction {
  Op op = Op::constant;
  /// Counts up from 0 in its module, to index a table of facts.
  u32 id = 0;
  /// Null if it gives no value. A `global` is a pointer, but a texture or a sampler is itself.
  const Type* type = nullptr;
  Values operands{};
  std::vector<Block> blocks{};

  /// The number is a `member`'s place in its struct, a `global`'s among the module's bindings or
  /// handles, or what the address of a `pointer_at` is known to be a multiple of.
  std::variant<std::monostate, std::shared_ptr<const Constant>, u32, Function*, Lanes, Cases, Input>
      detail{};

  /// The author's, if it has one. Names need not differ.
  std::string name{};
  Span span{};

  [[nodiscard]] bool is(Op wanted) const { return op == wanted; }
  [[nodiscard]] bool is_part() const { return is(Op::member) || is(Op::element); }
  [[nodiscard]] const Constant& constant() const { return *std::get<1>(detail); }
  [[nodiscard]] u32 index() const { return std::get<u32>(detail); }
  [[nodiscard]] Function& callee() const { return *std::get<Function*>(detail); }
  [[nodiscard]] const Lanes& lanes() const { return std::get<Lanes>(detail); }
  [[nodiscard]] const Cases& cases() const { return std::get<Cases>(detail); }
  [[nodiscard]] Input input() const { return std::get<Input>(detail); }
};

struct Function {
  /// Counts up from 0 in its module.
  u32 id = 0;
  std::string name{};
  Span span{};
  /// Those of an entry point are each one `Input`.
  Values parameters{};
  const Type* result = nullptr;
  Block body{};
};

class Module {
 public:
  explicit Module(std::shared_ptr<const Source> source);
  Module(Module&&) noexcept = default;
  Module& operator=(Module&&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module() = default;

  /// It shares only the source and the types.
  [[nodiscard]] Module clone() const;

  [[nodiscard]] const Source& source() const { return *source_; }
  [[nodiscard]] Types& types() const { return *types_; }

  Function& add_function(std::string name, const Type* result, Span span = {});
  /// One more than the highest id.
  [[nodiscard]] std::size_t instruction_count() const { return instructions_.size(); }
  [[nodiscard]] std::size_t function_count() const { return functions_.size(); }
  /// All that were ever made, used or not.
  [[nodiscard]] const Values& globals() const { return globals_; }

  Function* entry = nullptr;
  std::array<u32, 3> workgroup_size{1, 1, 1};
  /// The globals in memory that the host binds, used or not. At first these are the entry point's
  /// resources, in the order that reflection gives them.
  Values bindings;
  /// The same for textures and samplers, which no pass adds to or takes from.
  Values handles;

 private:
  friend class Builder;

  Module(const Module&) = default;

  std::shared_ptr<const Source> source_;
  std::shared_ptr<Types> types_ = std::make_shared<Types>();
  Arena<Instruction> instructions_;
  Arena<Function> functions_;
  Values globals_;
};

/// Visits each instruction before those in its blocks.
void each_instruction(std::span<Instruction* const> block, auto&& visit) {
  for (Instruction* instruction : block) {
    visit(*instruction);
    for (const Block& inner : instruction->blocks) each_instruction(inner, visit);
  }
}

/// The entry point and all that it calls, each after its callees.
std::vector<Function*> functions_of(const Module& module);
/// Those that `functions` use, in the order they were made.
Values globals_of(std::span<Function* const> functions);

/// The type that a `member` or an `element` is a part of, even through a pointer.
inline const Type& whole_of(const Instruction& part) {
  const Type& type = *part.operands[0]->type;
  return type.is_pointer() ? *type.element : type;
}

/// The variable or the parameter that a pointer points into.
Value root_of(Value pointer);
/// The `element` of a runtime-sized array that a pointer is or points into, or null.
Value element_in(Value pointer);
/// The place among the module's bindings of the global that a pointer points into.
std::optional<u32> binding_of(Value pointer);
/// The value of a constant integer, even one behind a `let`.
std::optional<i64> known_integer(const Instruction& value);

}  // namespace quire::ir
