// All of a workgroup's threads share the work, with neighbours on neighbouring elements.

#include <algorithm>

#include "analysis/filled.hpp"
#include "passes/passes.hpp"

namespace quire::passes {

namespace {

/// naga guards each loop against running forever, which costs more than this many stores.
constexpr u64 most_stores_written_out = 32;

class Zeroer {
 public:
  Zeroer(Builder& builder, Value thread, u32 threads)
      : b_(builder), thread_(thread), threads_(threads) {}

  void zero(Value variable) {
    variable_ = variable;
    descend(variable->type->element, 1);
  }

 private:
  /// `path_` leads to `count` parts of this type.
  void descend(const Type* type, u64 count) {
    if (type->is(Type::Kind::array)) return descend(type->element, count * type->count);
    if (type->members.empty()) return share_out(count);
    for (u32 i = 0; i < type->part_count(); ++i) {
      path_.push_back(i);
      descend(type->part(i), count);
      path_.pop_back();
    }
  }

  void share_out(u64 count) {
    if (count > most_stores_written_out * threads_)
      return b_.count(thread_, count, threads_, [&](Value number) { zero_part(number, count); });
    for (u64 first = 0; first < count; first += threads_) {
      const auto zero_own = [&] {
        zero_part(first == 0 ? thread_ : b_.apply(Op::add, {thread_, b_.word(first)}), count);
      };
      if (first + threads_ <= count) {
        zero_own();
      } else {
        b_.if_(b_.apply(Op::less, {thread_, b_.word(count - first)}), zero_own);
      }
    }
  }

  /// One of the `count` parts that `path_` leads to.
  void zero_part(Value number, u64 count) {
    Value pointer = variable_;
    u64 inner = count;
    for (auto member = path_.begin();; pointer = b_.member(pointer, *member++)) {
      for (const Type* type = pointer->type->element; type->is(Type::Kind::array);
           type = type->element) {
        const bool is_outermost = inner == count;
        inner /= type->count;
        Value index = inner > 1 ? b_.apply(Op::divide, {number, b_.word(inner)}) : number;
        if (!is_outermost) index = b_.apply(Op::remainder, {index, b_.word(type->count)});
        pointer = b_.element(pointer, index);
      }
      if (member == path_.end()) break;
    }
    const Type* type = pointer->type->element;
    if (type->has_atomic) {
      b_.apply(Op::atomic_store, {pointer, b_.zero(type->element)});
    } else {
      b_.store(pointer, b_.zero(type));
    }
  }

  Builder& b_;
  Value thread_;
  u32 threads_;
  Value variable_ = nullptr;
  /// The member that is taken of each struct on the way.
  std::vector<u32> path_;
};

}  // namespace

void zero_workgroup_memory(Module& module) {
  const auto is_elsewhere = [](Value global) { return global->type->space != Space::workgroup; };
  if (std::ranges::all_of(module.globals(), is_elsewhere)) return;
  Values variables = ir::globals_of(ir::functions_of(module));
  std::erase_if(variables, is_elsewhere);
  for (Value filled : analysis::filled_variables(module)) std::erase(variables, filled);
  if (variables.empty()) return;

  Function& entry = *module.entry;
  ir::Block prologue;
  Builder b(module, prologue);
  Value thread = input_of(b, entry, "thread", ir::Input::local_invocation_index);
  const auto [x, y, z] = module.workgroup_size;
  Zeroer zeroer(b, thread, x * y * z);
  for (Value variable : variables) zeroer.zero(variable);
  b.apply(Op::workgroup_barrier, {});
  entry.body.insert(entry.body.begin(), prologue.begin(), prologue.end());
}

}  // namespace quire::passes
