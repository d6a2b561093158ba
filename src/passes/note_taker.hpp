// What the passes that leave notes share.
#pragma once

#include "ir/link.hpp"
#include "passes/notes.hpp"
#include "passes/passes.hpp"

namespace quire::passes {

class NoteTaker {
 public:
  NoteTaker(Module& module, const Module& library)
      : offered_(ir::functions_of(library)), linker_(module, "note_") {}

  /// Of a function of notes.wgsl.
  Value call(Builder& builder, std::string_view name, Values arguments);
  /// Gives its number.
  Value add_site(Builder& builder, Notes::Site site);

  Notes notes;
  /// The variables that hold where the records of each of `notes.watched` start, and then those of
  /// the workgroup's memory.
  Values starts;

 private:
  std::vector<Function*> offered_;
  ir::Linker linker_;
};

/// Reports an index past the end of anything of fixed size, and an integer division by zero.
void check_operations(Module& module, NoteTaker& taker);

/// Reports two accesses to memory that race. Each pointer must start from its variable.
void watch_memory(Module& module, NoteTaker& taker);

/// Leaves no `print` and no `assert`, and has each invocation start by noting which it is.
void take_notes(Module& module, NoteTaker& taker);

}  // namespace quire::passes
