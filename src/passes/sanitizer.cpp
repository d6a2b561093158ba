// The sanitizer's passes see the author's own operations, before any is guarded, merged or moved.

#include <map>

#include "passes/note_taker.hpp"

namespace quire::passes {

namespace {

using Site = Notes::Site;

/// Enough workgroups that few which run at once take turns.
constexpr u64 most_in_pool = 8192;
constexpr u64 most_pool_bytes = 64 * mebibyte;
/// The subgroup barriers that can be told apart between two of the workgroup's.
constexpr u32 subgroup_steps = 64;

void check_index(Builder& b, const Instruction& element, NoteTaker& taker) {
  const Type& whole = ir::whole_of(element);
  Value index = element.operands[1];
  const auto known = static_cast<u64>(ir::known_integer(*index).value_or(-1));
  if (whole.runtime_sized || known < whole.count) return;
  Value array = element.operands[0];
  const std::string_view name = array->is_part() || array->name.empty()
                                    ? b.module().source().text(array->span)
                                    : std::string_view(array->name);
  Value site = taker.add_site(b, {Site::Kind::index, element.span, std::string(name), {&whole}});
  Value inside = b.apply(Op::less, {as_word(b, index), b.word(whole.count)});
  taker.call(b, "check", {inside, site, as_pair(b, index)});
}

void check_divisor(Builder& b, const Instruction& division, NoteTaker& taker) {
  Value divisor = division.operands[1];
  if (!is_integer(divisor->type->scalar) || divisor->is(Op::constant)) return;
  Value site = taker.add_site(b, {Site::Kind::division, division.span});
  Value holds = b.apply(Op::not_equal, {divisor, b.zero(divisor->type)});
  if (divisor->type->count > 1) holds = b.apply(Op::all, {holds});
  taker.call(b, "check", {holds, site, b.zero(b.types().vector(Scalar::u32, 2))});
}

class MemoryWatcher {
 public:
  MemoryWatcher(Module& module, NoteTaker& taker) : module_(module), taker_(taker) {}

  void run() {
    survey();
    for (auto& [id, variable] : variables_) {
      if (variable.is_written) give_records(variable);
    }
    Notes& notes = taker_.notes;
    if (notes.workgroup_leaves > 0) {
      const u64 bytes = 4 * u64{Notes::words_a_leaf} * notes.workgroup_leaves;
      notes.pool = static_cast<u32>(std::clamp<u64>(most_pool_bytes / bytes, 1, most_in_pool));
      add_start("workgroup");
    }
    if (taker_.starts.empty()) return;
    ir::rewrite(module_, [&](Builder& b, Instruction& one) {
      count_barrier(b, one.op);
      if (const auto found = sites_.find(&one); found != sites_.end()) watch(b, one, found->second);
      return &one;
    });
  }

 private:
  struct Variable {
    Value global = nullptr;
    std::vector<const Instruction*> accesses{};
    bool is_written = false;
    u32 first_site = 0;
    /// Which of the starts it has, or for workgroup memory how many leaves come before it there.
    u64 place = 0;

    [[nodiscard]] bool is_local() const { return global->type->space == Space::workgroup; }
  };

  /// Where in its variable an access starts, and whether every index on the way is in range.
  struct Position {
    Value leaf;
    Value is_inside;
  };

  void survey() {
    for (const Function* function : ir::functions_of(module_)) {
      ir::each_instruction(function->body, [&](const Instruction& one) {
        if (one.is(Op::subgroup_barrier)) steps_ = subgroup_steps;
        // The notes' own code has no place in the source.
        if ((!one.is(Op::load) && !one.is(Op::store)) || one.span.empty()) return;
        Value root = ir::root_of(one.operands[0]);
        if (root->type->space != Space::storage && root->type->space != Space::workgroup) return;
        Variable& variable = variables_.try_emplace(root->id, Variable{root}).first->second;
        variable.accesses.push_back(&one);
        variable.is_written |= one.is(Op::store);
      });
    }
  }

  void add_start(const std::string& name) {
    ir::Types& types = module_.types();
    taker_.starts.push_back(Builder(module_).global(
        "records_of_" + name,
        types.pointer(Space::private_, types.scalar(Scalar::u32), ir::Access::read_write)));
  }

  void give_records(Variable& variable) {
    Notes& notes = taker_.notes;
    const Type& type = *variable.global->type->element;
    variable.first_site = static_cast<u32>(notes.sites.size());
    for (const Instruction* access : variable.accesses) {
      sites_[access] = static_cast<u32>(notes.sites.size());
      notes.sites.push_back({access->is(Op::store) ? Site::Kind::write : Site::Kind::read,
                             access->span,
                             variable.global->name,
                             {&type}});
    }
    if (variable.is_local()) {
      variable.place =
          std::exchange(notes.workgroup_leaves, notes.workgroup_leaves + leaves_in(type));
      return;
    }
    const u64 element_leaves =
        type.runtime_array() != nullptr ? leaves_in(*type.runtime_array()) : 0;
    variable.place = notes.watched.size();
    notes.watched.push_back(
        {variable.global->index(), leaves_in(type) - element_leaves, element_leaves});
    add_start(variable.global->name);
  }

  void count_barrier(Builder& b, Op op) {
    if (op == Op::subgroup_barrier) {
      taker_.call(b, "pass_subgroup_barrier", {b.word(steps_)});
    } else if (op == Op::storage_barrier || op == Op::workgroup_barrier ||
               op == Op::workgroup_uniform_load) {
      // The last loads between two barriers, where nothing can be written.
      taker_.call(b, "pass_barrier", {b.word(op == Op::storage_barrier ? 0 : 1), b.word(steps_)});
    }
  }

  static Position position_of(Builder& b, Value pointer) {
    if (!pointer->is_part()) return {b.word(0), b.boolean(true)};
    Value outer = pointer->operands[0];
    auto [leaf, is_inside] = position_of(b, outer);
    const Type& whole = ir::whole_of(*pointer);
    if (whole.is_plain()) return {leaf, is_inside};
    if (pointer->is(Op::member)) {
      u64 before = 0;
      for (u32 i = 0; i < pointer->index(); ++i) before += leaves_in(*whole.part(i));
      return {b.apply(Op::add, {leaf, b.word(before)}), is_inside};
    }
    Value index = as_word(b, pointer->operands[1]);
    Value count = whole.runtime_sized ? b.apply(Op::array_length, {outer}) : b.word(whole.count);
    Value skipped = b.apply(Op::multiply, {index, b.word(leaves_in(*whole.element))});
    return {b.apply(Op::add, {leaf, skipped}),
            b.apply(Op::bit_and, {is_inside, b.apply(Op::less, {index, count})})};
  }

  void watch(Builder& b, const Instruction& access, u32 site) {
    Value pointer = access.operands[0];
    const Variable& variable = variables_.at(ir::root_of(pointer)->id);
    Value start = variable.is_local()
                      ? b.apply(Op::add, {b.load(taker_.starts.back()),
                                          b.word(Notes::words_a_leaf * variable.place)})
                      : b.load(taker_.starts[static_cast<std::size_t>(variable.place)]);
    const auto [leaf, is_inside] = position_of(b, pointer);
    Value count =
        b.apply(Op::select, {b.word(0), b.word(leaves_in(*pointer->type->element)), is_inside});
    Value sites = b.constant({b.types().vector(Scalar::u32, 3),
                              {{site}, {variable.first_site}, {std::ssize(variable.accesses)}}});
    taker_.call(b, access.is(Op::store) ? "watch_write" : "watch_read",
                {start, leaf, count, sites, b.word(variable.is_local() ? taker_.notes.pool : 0),
                 b.word(steps_)});
  }

  Module& module_;
  NoteTaker& taker_;
  /// By id, so that their order is always the same.
  std::map<u32, Variable> variables_;
  std::unordered_map<const Instruction*, u32> sites_;
  u32 steps_ = 1;
};

}  // namespace

void check_operations(Module& module, NoteTaker& taker) {
  ir::rewrite(module, [&](Builder& b, Instruction& one) {
    if (one.is(Op::element)) check_index(b, one, taker);
    if (one.is(Op::divide) || one.is(Op::remainder)) check_divisor(b, one, taker);
    return &one;
  });
}

void watch_memory(Module& module, NoteTaker& taker) { MemoryWatcher(module, taker).run(); }

}  // namespace quire::passes
