#include "write/wgsl/writer.hpp"

#include <algorithm>

#include "write/wgsl/expressions.hpp"

namespace quire::write {

using ir::Instruction;
using ir::Op;

namespace {

/// All that WGSL promises.
constexpr u32 deepest_braces = 127;

/// Whether some way through the block has that as its last instruction.
bool ends_with(const ir::Block& block, Op op) {
  return !block.empty() &&
         (block.back()->is(op) || std::ranges::any_of(block.back()->blocks, [&](const auto& inner) {
            return ends_with(inner, op);
          }));
}

class Writer {
 public:
  explicit Writer(const ir::Module& module)
      : module_(module),
        functions_(ir::functions_of(module)),
        inlining_(module, functions_),
        expressions_(module, inlining_, declarations_, text_) {}

  std::string write(Dialect dialect) {
    is_compiled_ = dialect != Dialect::spirv;
    declarations_.first_handle = module_.bindings.size();
    // The earliest to be declared keep their names.
    const std::string entry = expressions_.declare(*module_.entry);
    for (ir::Value global : ir::globals_of(functions_)) declarations_.global(*global);
    for (const ir::Function* function : functions_) {
      declarations_.names.start_function();
      text_ += '\n';
      if (function == module_.entry) {
        const auto [x, y, z] = module_.workgroup_size;
        text_ += fmt::format("@compute @workgroup_size({}, {}, {})\n", x, y, z);
      }
      write_function(*function,
                     function == module_.entry ? entry : expressions_.declare(*function));
    }
    return declarations_.text(dialect) + text_;
  }

 private:
  void write_function(const ir::Function& function, const std::string& name) {
    text_.append("fn ").append(name).append("(");
    for (const ir::Value& parameter : function.parameters) {
      if (&parameter != function.parameters.data()) text_ += ", ";
      if (&function == module_.entry) {
        text_ += fmt::format("@builtin({}) ", name_of(parameter->input()));
        declarations_.uses_subgroups |= is_per_subgroup(parameter->input());
      }
      text_.append(expressions_.declare(*parameter)).append(": ");
      text_ += declarations_.type(parameter->type);
    }
    const std::string result =
        function.result != nullptr ? declarations_.type(function.result) : "";
    text_ += result.empty() ? ") {\n" : ") -> " + result + " {\n";
    statements(function.body);
    // naga would put a return in each case of a last switch, which lavapipe then nests too deep.
    if (result.empty() && ends_with(function.body, Op::switch_)) text_ += "  return;\n";
    // Nor can it tell that a last loop is never left.
    if (!result.empty() && ends_with(function.body, Op::loop))
      text_ += "  return " + result + "();\n";
    text_ += "}\n";
  }

  std::string& start_line() { return text_.append(std::size_t{2} * indent_, ' '); }

  void statements(const ir::Block& block) {
    ++indent_;
    for (const Instruction* instruction : block) {
      if (inlining_.is_inlined(*instruction)) continue;
      if (!instruction->blocks.empty()) check_depth(*instruction);
      start_line();
      switch (instruction->op) {
        case Op::if_: write_if(*instruction); break;
        case Op::switch_: write_switch(*instruction); break;
        case Op::loop: write_loop(*instruction); break;
        default: write_simple(*instruction); break;
      }
      text_ += '\n';
    }
    --indent_;
  }

  void check_depth(const Instruction& instruction) const {
    // A switch and a loop may each open two.
    if (indent_ + 2 <= deepest_braces || !is_compiled_) return;
    module_.source().fail(instruction.span,
                          "blocks nest deeper here than the limit of {}, counting each `else if` "
                          "that has an element or a call after `&&` or `||`",
                          deepest_braces);
  }

  void braces(const ir::Block& block) {
    text_ += " {\n";
    statements(block);
    start_line() += '}';
  }

  /// The block's one statement, if it has just one.
  [[nodiscard]] const Instruction* only_statement(const ir::Block& block) const {
    const auto is_statement = [&](const Instruction* one) { return !inlining_.is_inlined(*one); };
    return std::ranges::count_if(block, is_statement) == 1 ? block.back() : nullptr;
  }

  void write_if(const Instruction& first) {
    for (const Instruction* branch = &first;;) {
      const ir::Block& otherwise = branch->blocks[1];
      const Instruction* next = only_statement(otherwise);
      const bool chains = next != nullptr && next->is(Op::if_);
      if (branch->blocks[0].empty() && !otherwise.empty() && !chains) {
        text_ += "if !";
        expressions_.use_whole(*branch->operands[0]);
        return braces(otherwise);
      }
      text_ += "if ";
      expressions_.use(*branch->operands[0]);
      braces(branch->blocks[0]);
      if (otherwise.empty()) return;
      text_ += " else";
      if (!chains) return braces(otherwise);
      text_ += ' ';
      branch = next;
    }
  }

  void write_switch(const Instruction& choice) {
    text_ += "switch ";
    expressions_.use(*choice.operands[0]);
    text_ += " {\n";
    ++indent_;
    for (std::size_t clause = 0; clause < choice.blocks.size(); ++clause) {
      write_selectors(choice, clause);
      braces(choice.blocks[clause]);
      text_ += '\n';
    }
    --indent_;
    start_line() += '}';
  }

  void write_selectors(const Instruction& choice, std::size_t clause) {
    if (clause == choice.cases().size()) {
      start_line() += "default";
      return;
    }
    start_line() += "case ";
    for (const i64& value : choice.cases()[clause]) {
      if (&value != choice.cases()[clause].data()) text_ += ", ";
      text_ += scalar_literal(choice.operands[0]->type->scalar, {.integer = value});
    }
  }

  void write_loop(const Instruction& loop) {
    ++loops_;
    text_ += "loop {\n";
    statements(loop.blocks[0]);
    if (!loop.blocks[1].empty()) {
      ++indent_;
      start_line() += "continuing";
      braces(loop.blocks[1]);
      text_ += '\n';
      --indent_;
    }
    start_line() += '}';
    --loops_;
  }

  // Kept out of the recursion above, whose frames must be small.
  [[gnu::noinline]] void write_simple(const Instruction& instruction) {
    const ir::Values& operands = instruction.operands;
    if (instruction.is(Op::store)) {
      expressions_.use(*operands[0]);
      text_ += " = ";
      expressions_.use(*operands[1]);
    } else if (is_jump(instruction.op)) {
      text_ += instruction.is(Op::break_if) ? "break if" : name_of(instruction.op);
      if (!operands.empty()) text_ += ' ';
      if (!operands.empty()) expressions_.use(*operands[0]);
    } else if (instruction.is(Op::var)) {
      write_variable(instruction);
    } else if (!inlining_.is_used(instruction)) {
      if (instruction.type != nullptr) text_ += "_ = ";
      expressions_.define(instruction);
    } else if (is_builtin(instruction.op) && instruction.type->is_builtin_result) {
      write_builtin_result(instruction);
    } else {
      // naga would take a `let` of a constant for a constant.
      text_ += instruction.is(Op::let) ? "var " : "let ";
      text_.append(expressions_.declare(instruction)).append(" = ");
      expressions_.define(instruction);
    }
    text_ += ';';
  }

  void write_variable(const Instruction& variable) {
    const std::string& type = declarations_.type(variable.type->element);
    text_.append("var ").append(expressions_.declare(variable));
    if (!variable.operands.empty()) {
      text_ += " = ";
      return expressions_.use(*variable.operands[0]);
    }
    // naga zeroes a variable once for each call, however often it is reached.
    text_ += loops_ > 0 ? " = " + type + "()" : ": " + type;
  }

  /// Its own type has no name, so it could not be passed on.
  void write_builtin_result(const Instruction& call) {
    const ir::Type* type = call.type;
    const std::string unnamed = declarations_.names.local("result");
    text_ += fmt::format("let {} = ", unnamed);
    expressions_.define(call);
    text_ += ";\n";
    start_line() += fmt::format("let {0} = {1}({2}.{3}, {2}.{4})", expressions_.declare(call),
                                declarations_.type(type), unnamed, type->members[0].name,
                                type->members[1].name);
  }

  const ir::Module& module_;
  std::vector<ir::Function*> functions_;
  Inlining inlining_;
  Declarations declarations_;
  std::string text_;
  Expressions expressions_;
  u32 indent_ = 0;
  u32 loops_ = 0;
  /// Otherwise it is only for people to read.
  bool is_compiled_ = true;
};

}  // namespace

std::string wgsl(const ir::Module& module, Dialect dialect) {
  return Writer(module).write(dialect);
}

}  // namespace quire::write
