// SPIR-V picks from an array or a matrix at run time only through a pointer. So such a value is put
// in a variable, once, where it is made. A constant goes in a table that all of its uses share.

#include <unordered_map>

#include "passes/passes.hpp"

namespace quire::passes {

namespace {

class Spiller {
 public:
  explicit Spiller(Module& module) : module_(module), is_indexed_(module.instruction_count()) {}

  void run() {
    for (Function* function : ir::functions_of(module_)) {
      if (!find_indexed(*function)) continue;
      ir::Block prologue;
      Builder b(module_, prologue);
      for (Value parameter : function->parameters) {
        if (is_indexed_[parameter->id]) spill(b, parameter);
      }
      ir::rewrite(module_, *function,
                  [&](Builder& at, Instruction& one) { return visit(at, one); });
      function->body.insert(function->body.begin(), prologue.begin(), prologue.end());
    }
  }

 private:
  /// Marks the outermost value of each such index, and gives whether there are any.
  bool find_indexed(const Function& function) {
    bool found = false;
    ir::each_instruction(function.body, [&](Instruction& element) {
      if (!element.is(Op::element) || ir::known_integer(*element.operands[1])) return;
      const Type* whole = element.operands[0]->type;
      if (whole->is_pointer() || whole->is_plain()) return;
      is_indexed_[ir::root_of(&element)->id] = true;
      found = true;
    });
    return found;
  }

  Value visit(Builder& b, Instruction& instruction) {
    if (is_indexed_[instruction.id]) {
      b.keep(instruction);
      spill(b, &instruction);
      return nullptr;
    }
    if (!instruction.is_part()) return &instruction;
    Value whole = instruction.operands[0];
    if (whole->is(Op::constant) && is_indexed_[whole->id]) spill(b, whole);
    const auto home = homes_.find(whole);
    if (home == homes_.end() || whole->type->is_plain()) return &instruction;
    Value pointer = instruction.is(Op::member) ? b.member(home->second, instruction.index())
                                               : b.element(home->second, instruction.operands[1]);
    Value part = b.load(pointer);
    homes_[part] = pointer;
    return part;
  }

  void spill(Builder& b, Value value) {
    Value constant = value->is(Op::let) ? value->operands[0] : value;
    homes_[value] =
        constant->is(Op::constant) ? table(constant) : b.var(value->name, value->type, value);
  }

  Value table(Value constant) {
    Value& made = tables_[&constant->constant()];
    if (made != nullptr) return made;
    const Type* pointer =
        module_.types().pointer(Space::private_, constant->type, ir::Access::read);
    return made = Builder(module_).global("table", pointer, constant);
  }

  Module& module_;
  /// By id.
  std::vector<bool> is_indexed_;
  /// A pointer to a copy of each value that has one.
  std::unordered_map<Value, Value> homes_;
  std::unordered_map<const ir::Constant*, Value> tables_;
};

}  // namespace

void spill_indexed_values(Module& module) { Spiller(module).run(); }

}  // namespace quire::passes
