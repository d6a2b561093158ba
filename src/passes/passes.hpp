// Each pass takes a valid module and leaves one. driver.cpp has their order, with the reasons.
#pragma once

#include <unordered_set>

#include "analysis/facts.hpp"
#include "ir/edit.hpp"
#include "passes/shape.hpp"

namespace quire::passes {

using ir::Builder;
using ir::Function;
using ir::Instruction;
using ir::Module;
using ir::Op;
using ir::Scalar;
using ir::Space;
using ir::Type;
using ir::Value;
using ir::Values;

/// What `overlap_loads` leaves for `page_arrays` to heed.
struct Overlapped {
  /// Elements of runtime-sized arrays whose indices need no test.
  std::unordered_set<Value> in_range;
  /// Loads that the author's kernel might not have made, so that the plan's proofs leave them out.
  std::unordered_set<Value> speculative;
};

/// Afterwards a pointer parameter is to a whole local variable, and no two are to the same one. No
/// parameter is a texture or a sampler.
void specialize_pointers(Module& module);

/// Cuts long chains of `else if` into short ones.
void shorten_chains(Module& module);

/// Drops what has no effect and whose value nothing uses.
void remove_unused(Module& module);

/// Gives WGSL's results for integer division, shifts, and conversion from float to integer.
void define_arithmetic(Module& module);

/// Keeps each index into something of fixed size from reaching anything else, and makes it a u32.
void clamp_indices(Module& module);

/// Drops the guards of those two that are sure to change nothing. No later pass may move code out
/// of a branch or a loop.
void remove_needless_guards(Module& module);

/// Does what WebGPU does of itself for the index that `clamp_indices` sends past a resource's end.
void guard_last_arrays(Module& module);

/// An index as a u32. One that is negative or too large stays out of range.
Value as_word(Builder& b, Value index);
/// An index as the two words of an i64.
Value as_pair(Builder& b, Value index);

/// What a load or an atomic gives out of range. `operands` are those after its pointer.
Value result_out_of_range(Builder& builder, Op op, const Type* type,
                          std::span<const Value> operands);

/// Makes an `fma` of each float product that is written in a sum, or that a builtin sums.
void fuse_multiply_adds(Module& module);

/// The entry point's parameter for an input, which it gains if it has none.
Value input_of(Builder& builder, Function& entry, std::string name, ir::Input input);

/// Has an invocation start by zeroing its share of the workgroup's memory, if that could be seen.
void zero_workgroup_memory(Module& module);

/// Makes workgroup variables hold u32 in place of bool.
void widen_workgroup_bools(Module& module);

/// Makes each `atomic<f32>` an `atomic<u32>` that holds its bits, unless the device has all the
/// operations that its variable meets.
void emulate_float_atomics(Module& module, const Capabilities::Floats& device);

/// Leaves no external texture, no sampling at the base level alone, and no size of a level that is
/// not there.
void simplify_textures(Module& module);

/// Replaces forms of builtins that some compiler lacks or gets wrong.
void simplify_builtins(Module& module);
/// The same, where the replacement is worse or Tint would refuse it.
void adapt_to_naga(Module& module);

/// For a device that `misrounds_doubles`.
void round_doubles_by_floor(Module& module);

/// Takes each test of an index against a length as passed.
void assume_interior(Module& module, const analysis::Facts& facts);

/// Makes the shape's sizes constants.
void assume_sizes(Module& module, const Shape& shape);

/// Keeps the bits of a result from depending on what a driver can tell from a shape. It gives the
/// variable that `wrap_entry` must set to 1, or null.
Value hide_inexact_operands(Module& module, const Capabilities& device);

/// What `page_arrays` leaves for the entry point to use.
struct Paged {
  /// A thread that calls `fetch` with its index and stores the result in `held` has loaded its
  /// element of `resource`.
  struct Preload {
    u32 resource;
    Function* fetch;
    Value held;
  };

  Value job = nullptr;
  Value indirect_count = nullptr;
  /// If the shape is checked. It takes the members of `Fault` after the flag, in pairs of words.
  Function* report = nullptr;
  std::vector<Preload> preloads{};

  /// The member of the job's uniform that starts at a word of `parameter`.
  Value load_parameter(Builder& builder, std::size_t word) const;
  /// A u32 that no driver can tell to be 0.
  Value unknown_zero(Builder& builder) const;
};

/// Makes the shape's slots the module's bindings, and sends each access to a runtime-sized array
/// through a function that tests its range and picks its page.
Paged page_arrays(Module& module, const Shape& shape, const Overlapped& overlapped,
                  Dialect dialect);

/// What `report` is told of where an access is.
Value span_of(Builder& builder, const Instruction& access);

/// Sends each load and store of a texel through a function that tests its range.
void guard_texels(Module& module, const Paged& paged);

/// Makes the entry point an ordinary function, which a new one calls with the author's ids.
void wrap_entry(Module& module, const analysis::Facts& facts, const Shape& shape,
                const Paged& paged, Value unknown_one);

/// Writes out short loops that have a known number of turns.
void unroll_loops(Module& module, Dialect dialect);

/// Has counted loops run several turns at a time, with the loads of them all made first. It may
/// load what the author would not have, so it is not for a checked shape.
Overlapped overlap_loads(Module& module, const Shape& shape);

/// Keeps a driver from knowing the step of a counter that must wrap round to end its loop.
void hide_wrapping_steps(Module& module, const Paged& paged);

/// Makes each index into a resource seem to differ between threads, for a device that has
/// `loads_after_break`.
void scatter_uniform_indices(Module& module);

/// Replaces the bindings, which are `slots`, with one block of words as `block_layout` has it.
void bind_by_address(Module& module, std::span<const Slot> slots, u32 push_bytes);

/// Leaves only builtins that are one instruction of SPIR-V, with the arguments that it defines.
void expand_builtins(Module& module);

/// Gives the operands of each operation one shape, and leaves only conversions between numbers.
void match_operand_shapes(Module& module);

/// Afterwards only a pointer or a vector has an index that is not known.
void spill_indexed_values(Module& module);

}  // namespace quire::passes
