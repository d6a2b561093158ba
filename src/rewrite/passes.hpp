// The passes, in the order in which `Program` runs them. Each takes a resolved module. Those that
// return a bool say whether it must be resolved again.
#pragma once

#include <map>
#include <string>
#include <vector>

#include <quire/reflection.hpp>

#include "rewrite/edit.hpp"
#include "rewrite/facts.hpp"
#include "rewrite/shape.hpp"

namespace quire::rewrite {

/// Makes each value, given by name or id, the initializer of its override.
bool set_overrides(Module& module, const std::map<std::string, double>& values);

/// Refuses a source or an entry point that would grow past the limits once it is compiled.
void check_cost(const Module& module, std::size_t entry);
/// An array or a struct counts for each of its scalars. Calls are not followed.
u64 operations_in(const Stmt& stmt);

/// Renames what shadows another name or starts with `quire_`, so that code can move between scopes
/// and generated code can use any predeclared name.
bool unshadow(Module& module);

/// Afterwards every access is written from its variable: no `let` holds a pointer, and a pointer
/// parameter is to a whole function or private variable. Expressions keep their types.
bool remove_pointers(Module& module);

/// Spells out the order of evaluation in compound assignments and in `&&` and `||`.
bool sequence_effects(Module& module);

/// Gives each `var` in a loop an initializer.
bool zero_loop_variables(Module& module);

/// Gives an @align to each member whose type owes its alignment to one.
bool spell_out_alignment(Module& module);

/// Makes workgroup variables hold u32 in place of bool.
bool widen_workgroup_bools(Module& module);

/// These replace valid WGSL that naga refuses, and refuse what it would miscompile.
bool adapt_constants_to_naga(Module& module);
bool adapt_to_naga(Module& module);

/// The entry point, its resources and its workgroup size, in a module that has been through the
/// passes above.
struct Entry {
  std::size_t function = 0;
  /// Places in the module.
  std::vector<std::size_t> resources;
  std::array<u32, 3> size{};

  /// The resource that a reference is part of.
  [[nodiscard]] std::optional<u32> resource_of(const Expr& reference) const;
};

/// One @builtin that the entry point receives, as a parameter or as a member of one.
struct Input {
  const Decl* parameter;
  const Decl* declaration;
  std::string_view builtin;
};
std::vector<Input> inputs_of(const Module& module, const Entry& entry);

/// What is written, read after what, and whether invocations work together.
void analyze_effects(const Module& module, const Entry& entry, Facts& facts);

/// Which elements a workgroup can touch. It also puts `quire_interior` into the length tests.
void analyze_indices(Module& module, const Entry& entry, Facts& facts);

/// About how deep the entry point's branches nest once a driver has removed its calls and jumps.
u32 branch_depth(const Module& module, const Entry& entry);

/// Keeps each index into a fixed-size part of a resource from reaching anything else.
void confine_subscripts(Module& module, const Entry& entry);

/// Works out `%` of signed integers from `/`.
void divide_for_remainders(Module& module);

/// Declares overrides as constants. naga validates a module that has overrides a second time, and
/// then refuses some valid functions.
void freeze_overrides(Module& module);

/// Ends a function with a `return` where naga would put one in each case of its last `switch`.
void return_after_switches(Module& module);

/// Writes out short loops that have a known number of turns. It must come last, since it leaves
/// several declarations for one symbol.
void unroll_loops(Module& module);

/// Sends each access to a runtime-sized array through a function that tests its range and picks its
/// page, and declares the bindings.
void page_arrays(Module& module, const Entry& entry, const Shape& shape,
                 const std::vector<Slot>& slots);

/// Statements that zero the module's workgroup memory, given `quire_thread_index`.
std::string zero_workgroup_memory(const Module& module, u32 threads);

/// Makes the entry point an ordinary function, which `quire_main` calls with the author's ids after
/// running `prologue`.
void wrap_entry(Module& module, const Entry& entry, const Facts& facts, const Shape& shape,
                std::string_view prologue);

}  // namespace quire::rewrite
